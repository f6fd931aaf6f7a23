//! `glob`: files by the shape of their paths.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool};

/// List files whose paths match a pattern such as src/**/*.rs.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Glob {
    pattern: String,
    offset: Option<usize>,
}

impl Tool for Glob {
    const NAME: &str = "glob";
    const ACCESS: Access = Access::Read;
}

impl Runnable for Glob {
    fn title(&self) -> Option<String> {
        Some(format!("Listing {}", self.pattern))
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            Ok(Effect::Text(view.glob(&self.pattern, self.offset.unwrap_or(0))?))
        })
    }
}
