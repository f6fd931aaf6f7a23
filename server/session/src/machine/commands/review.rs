//! The user's decisions on a draft.

use std::sync::Arc;

use agent::Rejected;
use plan::Plan;

use super::building::{approve, revise, shown_draft};
use crate::approval::ByUser;
use crate::draft::{Draft, Selection};
use crate::machine::core::Machine;
use crate::machine::effect::{Drawing, Job};
use crate::machine::state::{Goal, Offer, State, Work};
use crate::machine::submission::Submission;
use crate::refusal::{Result, require};
use crate::{Code, Refusal};

/// The draft that a decision is about.
fn to_decide(state: &State, plan: &Plan) -> Result<(Draft, Goal)> {
    let draft = shown_draft(state, plan).filter(|_| state.running.is_none());
    draft.ok_or_else(Refusal::nothing_in_review)
}

pub(super) fn accept(
    machine: &mut Machine,
    user: ByUser,
    selection: &Selection,
    plan: &Arc<Plan>,
    shown: Option<String>,
) -> Result {
    let (draft, goal) = to_decide(&machine.state, plan)?;
    require(
        shown.is_none_or(|shown| draft.is_as_shown(&shown)),
        Code::Outdated,
        "The draft has changed since that was offered. Read it again, then choose anew.",
    )?;
    let (picked, rest) = draft.split(selection)?;
    if goal == Goal::Preview {
        let whole =
            "Nothing waits in review. plan.exit applies the preview, or accept a part of it.";
        require(*selection != Selection::All, Code::NothingInReview, whole)?;
        let stale = "The plan has changed since this preview was built. Preview it again first.";
        require(!draft.is_stale(plan), Code::Outdated, stale)?;
        machine.leave(&user, None);
        approve(machine, plan);
    }
    machine.keep(draft.clone(), true);
    let job = Job::Apply { draft: draft.into(), picked, rest, approval: user.into() };
    machine.start(job, Work::Other);
    Ok(())
}

pub(super) fn reject(
    machine: &mut Machine,
    selection: &Selection,
    reason: Option<Submission>,
    plan: &Arc<Plan>,
) -> Result {
    let (mut draft, goal) = to_decide(&machine.state, plan)?;
    // A reason for one part, or for a direct request, asks the builder for another try.
    let is_about_plan =
        *selection == Selection::All && draft.assignment.approved && !draft.has_landed();
    let again = reason.is_some() && !is_about_plan;
    draft.reject(selection, again)?;
    machine.stop_ahead();
    (machine.state.retry, machine.state.error, machine.state.offer) = (None, None, Offer::None);
    let reason = reason.map(|mut sent| {
        sent.message.add_context(&format!("That is why I rejected {selection}."));
        sent.message.rejected = Some(match selection {
            Selection::All => Rejected::All,
            Selection::Step(step) => Rejected::Step(*step),
            Selection::File { name, .. } => Rejected::File(name.clone()),
        });
        sent
    });
    if !draft.is_empty() {
        machine.note(&format!("You rejected the changes for {}.", selection.name()));
        machine.keep(draft.clone(), goal == Goal::Review);
    } else if draft.has_landed() {
        machine.conclude(draft.clone());
    } else {
        machine.note("You rejected the change set. Nothing was changed.");
        machine.draw(Drawing::NoDraft("Rejected. Nothing was changed.".to_owned()));
        let record = &mut machine.state.record;
        // That conversation believes in edits that are gone.
        (record.review, record.follow_up) = Default::default();
        if draft.assignment.approved {
            record.draft = None;
            if !again {
                machine.enter_plan_mode();
            }
        }
    }
    match reason {
        Some(reason) if again => revise(machine, draft, reason, goal),
        Some(reason) => {
            machine.enqueue(&reason);
            machine.research(plan);
        }
        None => machine.finish_drawing(),
    }
    Ok(())
}

/// A plan's review becomes its preview again.
pub(super) fn postpone(machine: &mut Machine) {
    let state = &mut machine.state;
    let is_plans = |draft: &mut Arc<Draft>| draft.assignment.approved && state.running.is_none();
    if let Some(draft) = state.record.review.take_if(is_plans) {
        state.record.draft = Some(draft);
        machine.enter_plan_mode();
        machine.draw(Drawing::Draft);
    }
}
