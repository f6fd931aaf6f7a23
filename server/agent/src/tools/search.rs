//! `search`: the likeliest files for some words.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use workspace::{Hit, View};

use super::tool::{Access, Context, Effect, Runnable, Running, Tool};

const HITS: usize = 10;
const BUDGET: Duration = Duration::from_secs(10);
const OUTLINE_LINES: usize = 16;

/// Rank source files for some words, with their outlines. Use it when you do not know the names.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Search {
    query: String,
}

impl Tool for Search {
    const NAME: &str = "search";
    const ACCESS: Access = Access::Read;
}

impl Runnable for Search {
    fn title(&self) -> Option<String> {
        Some(format!("Ranking files for {}", self.query))
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            Ok(Effect::Text(match &view.search(&self.query, HITS, Some(BUDGET))[..] {
                [] => "No source file has these words. Try others, or grep.".to_owned(),
                hits => outlines(view, hits),
            }))
        })
    }
}

/// Each file's name and its definitions; of a long outline, those nearest to the best lines.
pub(crate) fn outlines(view: &View, hits: &[Hit]) -> String {
    let mut text = String::new();
    for hit in hits {
        let _ = writeln!(text, "{}", view.name(&hit.path));
        let mut outline = view.quick_outline(&hit.path);
        let left_out = outline.len().saturating_sub(OUTLINE_LINES);
        outline.sort_by_key(|definition| {
            let distance = |&line: &usize| {
                definition.line.saturating_sub(line) + line.saturating_sub(definition.end_line)
            };
            hit.lines.iter().map(distance).min()
        });
        outline.truncate(OUTLINE_LINES);
        outline.sort_by_key(|definition| definition.line);
        for definition in outline {
            let _ = writeln!(text, "  {}: {}", definition.line, definition.signature);
        }
        if left_out > 0 {
            let _ = writeln!(text, "  and {left_out} more");
        }
    }
    text
}
