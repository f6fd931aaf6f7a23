//! `plan_write`: a revision of the whole plan.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// Replace the plan document.
#[derive(Deserialize, JsonSchema)]
pub(super) struct PlanWrite {
    /// The whole plan, in Markdown
    content: String,
}

impl Tool for PlanWrite {
    const NAME: &str = "plan_write";
    const ACCESS: Access = Access::Plan;
}

impl Runnable for PlanWrite {
    fn title(&self) -> Option<String> {
        Some("Writing the plan".to_owned())
    }

    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        at_once(Ok(Effect::Revise(self.content.clone())))
    }
}
