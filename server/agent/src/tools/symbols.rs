//! `symbols`: a file's outline, or where a name is defined and used.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::given;
use super::tool::{Access, Context, Effect, Runnable, Running, Tool};

/// With `name`: its definitions and every use in code. With only `path`: that file's outline.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Symbols {
    name: Option<String>,
    path: Option<String>,
    offset: Option<usize>,
}

impl Tool for Symbols {
    const NAME: &str = "symbols";
    const ACCESS: Access = Access::Read;
}

impl Runnable for Symbols {
    fn title(&self) -> Option<String> {
        Some(match given(&self.name) {
            Some(name) => format!("Finding the uses of {name}"),
            None => format!("Outlining {}", self.path.as_deref().unwrap_or(".")),
        })
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            let [name, path] = [&self.name, &self.path].map(|it| it.as_deref().unwrap_or_default());
            let matches = view.symbols(name, path, self.offset.unwrap_or(0))?;
            let word = name.rsplit(['.', ':']).next().unwrap_or_default();
            Ok(Effect::Matches { pattern: format!(r"\b{}\b", regex::escape(word)), matches })
        })
    }
}
