//! `read_file`: numbered lines of a file, or one of its definitions.

use std::sync::Arc;

use model::Image;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::given;
use super::tool::{Access, Context, Effect, Runnable, Running, Tool};
use crate::memory::FilePart;

/// Read a file with line numbers, unsaved edits included, or an image. Paths are relative to the workspace.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadFile {
    path: String,
    /// First line, from 1
    offset: Option<usize>,
    /// Number of lines
    limit: Option<usize>,
    /// Read just this definition, such as Type.method
    symbol: Option<String>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const ACCESS: Access = Access::Read;
}

impl Runnable for ReadFile {
    fn title(&self) -> Option<String> {
        let path = &self.path;
        Some(match (given(&self.symbol), self.offset) {
            (Some(symbol), _) => format!("Reading {symbol} in {path}"),
            (_, Some(line @ 2..)) => format!("Reading {path} from line {line}"),
            _ => format!("Reading {path}"),
        })
    }

    fn file(&self) -> Option<&str> {
        Some(&self.path)
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            if Image::has_extension(&self.path) {
                let image = Image::new(&view.bytes(&self.path)?);
                return Ok(Effect::Image(image.map_err(|why| format!("{} {why}.", self.path))?));
            }
            let mut part =
                FilePart { path: self.path.clone(), offset: self.offset, limit: self.limit };
            let places =
                given(&self.symbol).map(|symbol| view.definition_lines(&self.path, &symbol));
            let places = places.transpose()?.unwrap_or_default();
            let mut excerpt = match places.first() {
                Some(lines) => {
                    (part.offset, part.limit) = (Some(lines.start), Some(lines.len()));
                    view.read_definition(&part.path, lines)?
                }
                None => view.read(&part.path, part.offset, part.limit)?,
            };
            // A later conversation is given what was shown, which may be less than was asked for.
            if let Some(rest) = excerpt.left_out.last().filter(|lines| lines.end == usize::MAX) {
                part.limit = Some(rest.start - part.offset.unwrap_or(1).max(1));
            }
            if let [_, others @ ..] = &places[..]
                && !others.is_empty()
            {
                let others: Vec<_> =
                    others.iter().map(|it| format!("{}-{}", it.start, it.end - 1)).collect();
                excerpt.text +=
                    &format!("[The name is also defined at lines {}.]\n", others.join(", "));
            }
            Ok(Effect::Excerpt(part, excerpt))
        })
    }
}
