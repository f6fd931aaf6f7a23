//! `grep`: the lines that match a regular expression.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use workspace::Around;

use super::arguments::given;
use super::tool::{Access, Context, Effect, Runnable, Running, Tool};

/// Find lines that match a Rust regex. Unless you give `context`, a few hits come with their whole definitions.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Grep {
    pattern: String,
    /// A file or folder
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
    /// Lines around each match
    context: Option<usize>,
    /// Matches to skip
    offset: Option<usize>,
}

impl Tool for Grep {
    const NAME: &str = "grep";
    const ACCESS: Access = Access::Read;
}

impl Runnable for Grep {
    fn title(&self) -> Option<String> {
        Some(match given(&self.path) {
            Some(path) => format!("Searching {path} for {}", self.pattern),
            None => format!("Searching for {}", self.pattern),
        })
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            let ignore_case = self.ignore_case.unwrap_or(false);
            let matches = view.grep(&workspace::Grep {
                pattern: self.pattern.clone(),
                path: given(&self.path),
                glob: given(&self.glob),
                ignore_case,
                around: self.context.map_or(Around::Definitions, Around::Lines),
                offset: self.offset.unwrap_or(0),
            })?;
            let flags = if ignore_case { "i" } else { "" };
            Ok(Effect::Matches { pattern: format!("(?{flags}:{})", self.pattern), matches })
        })
    }
}
