//! `report_finding`: how a second opinion marks a fault in the plan.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};
use crate::job::Objection;

/// Mark a fault in the plan.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ReportFinding {
    /// Left out for the plan as a whole
    step: Option<usize>,
    /// A sentence or two, with `path:line`
    finding: String,
}

impl Tool for ReportFinding {
    const NAME: &str = "report_finding";
    const ACCESS: Access = Access::Critique;
}

impl Runnable for ReportFinding {
    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        at_once(Ok(Effect::Object(Objection { step: self.step, text: self.finding.clone() })))
    }
}
