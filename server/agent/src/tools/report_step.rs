//! `report_step`: how a step ended.

use std::sync::Arc;

use plan::{Outcome, StepReport};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// Say how a step ended and why. A step that you built as written needs no report.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ReportStep {
    step: usize,
    #[schemars(with = "String", extend("enum" = [Outcome::Done, Outcome::Adapted, Outcome::NotDone]))]
    outcome: Outcome,
    note: String,
}

impl Tool for ReportStep {
    const NAME: &str = "report_step";
    const ACCESS: Access = Access::Build;
}

impl Runnable for ReportStep {
    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        let Self { step, outcome, ref note } = *self;
        at_once(Ok(Effect::Report(StepReport { step, outcome, note: note.clone() })))
    }
}
