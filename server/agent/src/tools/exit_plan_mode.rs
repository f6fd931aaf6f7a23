//! `exit_plan_mode`: offers the plan to the user. It does not leave plan mode, which only they can.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// Offer the written plan to the user, who alone can approve it, and end your turn.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ExitPlanMode {
    /// A line for the user
    reply: Option<String>,
}

impl Tool for ExitPlanMode {
    const NAME: &str = "exit_plan_mode";
    const ACCESS: Access = Access::Plan;
    const ENDS_TURN: bool = true;
}

impl Runnable for ExitPlanMode {
    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        at_once(match context.planner.map(|planner| planner.page.text()) {
            Some(plan) if !plan.trim().is_empty() => Ok(Effect::EndTurn {
                reply: self.reply.clone().unwrap_or_default(),
                result: "The plan is offered. You are still in plan mode.",
            }),
            _ => Err("There is no plan to offer. Write it with plan_write first.".to_owned()),
        })
    }
}
