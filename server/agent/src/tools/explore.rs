//! `explore`: a sub-agent that reads in a context of its own and returns a summary.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// Give a broad question to a read-only sub-agent, and get a summary. Several run side by side.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Explore {
    /// It sees nothing else
    task: String,
}

impl Tool for Explore {
    const NAME: &str = "explore";
    const ACCESS: Access = Access::Delegate;
}

impl Runnable for Explore {
    fn title(&self) -> Option<String> {
        Some(format!("Exploring: {}", self.task))
    }

    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        at_once(Ok(Effect::Explore(self.task.clone())))
    }
}
