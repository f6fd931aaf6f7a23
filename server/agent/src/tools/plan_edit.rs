//! `plan_edit`: a revision of a part of the plan. It is merged like a whole one.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use text::Miss;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// Replace `old`, which must occur once in the plan, with `new`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct PlanEdit {
    old: String,
    new: String,
}

impl Tool for PlanEdit {
    const NAME: &str = "plan_edit";
    const ACCESS: Access = Access::Plan;
}

impl Runnable for PlanEdit {
    fn title(&self) -> Option<String> {
        Some("Editing the plan".to_owned())
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        let planner = context.planner.expect("only a planner has this tool");
        let latest = planner.latest();
        let notes: Vec<_> = plan::parse(latest).notes.into_iter().map(|note| note.text).collect();
        let edit = |plan: &str| text::replace(plan, &self.old, &self.new, text::Places::One);
        let or_in = |plan: &str, miss| match miss {
            Miss::Absent { .. } => edit(plan),
            miss => Err(miss),
        };
        // The model may quote the plan as it wrote it, with the user's notes, or as it was edited since.
        let edited = edit(&plan::without_notes(latest, &notes))
            .or_else(|miss| or_in(latest, miss))
            .or_else(|miss| or_in(&planner.page.text(), miss));
        at_once(edited.map(Effect::Revise).map_err(|miss| format!("The plan: {miss}")))
    }
}
