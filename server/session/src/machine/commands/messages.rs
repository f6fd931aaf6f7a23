//! What a message means, which depends on the plan's mode and phase.

use std::sync::Arc;

use agent::Assignment;
use plan::{Bounds, Plan};

use super::building::{build_plan, revise, shown_draft};
use crate::approval::ByUser;
use crate::draft::Draft;
use crate::machine::core::Machine;
use crate::machine::state::{Goal, Work};
use crate::machine::submission::Submission;
use crate::refusal::{Result, require};
use crate::{Code, Phase};

pub(super) fn send(
    machine: &mut Machine,
    user: ByUser,
    sent: Submission,
    plan: &Arc<Plan>,
) -> Result {
    let state = &machine.state;
    let continues = sent.message.is_empty();
    require(
        !continues || state.can_continue(),
        Code::NothingToSend,
        "There is nothing to send. Give a message, add a `>>` note to the plan, or write in the conversation's compose area.",
    )?;
    match (state.phase(), state.retry.clone().filter(|_| continues)) {
        (Phase::Working | Phase::Asking, _) => machine.steer(sent),
        (_, Some((draft, goal))) => {
            machine.approval = Some(user.into());
            revise(machine, Arc::unwrap_or_clone(draft), Submission::default(), goal);
        }
        (Phase::Review, _) => rework(machine, sent, plan)?,
        (Phase::Idle, _) if state.modes.is_planning() => {
            machine.enqueue(&sent);
            machine.research(plan);
        }
        (Phase::Idle, _) => follow_up(machine, user, sent, plan, Goal::Land(None)),
    }
    Ok(())
}

/// A request that also has the files of the steps which the user has had built.
pub(super) fn follow_up(
    machine: &mut Machine,
    user: ByUser,
    mut sent: Submission,
    plan: &Plan,
    goal: Goal,
) {
    let built = machine.state.record.outcomes(plan);
    let built: Vec<_> = built.iter().map(|report| report.step).collect();
    if !built.is_empty() {
        let stated = std::mem::replace(&mut sent.bounds, plan.bounds(Some(&built)));
        sent.bounds.extend(stated);
    }
    request_change(machine, user, sent, plan, goal);
}

pub(super) fn request_change(
    machine: &mut Machine,
    user: ByUser,
    sent: Submission,
    plan: &Plan,
    goal: Goal,
) {
    let assignment = Assignment {
        plan: plan.text().to_owned(),
        files: sent.files.clone(),
        ..Assignment::default()
    };
    let mut draft = Draft::new(assignment, Bounds::default());
    draft.request.clone_from(&sent.message.words);
    draft.thread = (*machine.state.record.follow_up).clone();
    machine.approval = Some(user.into());
    revise(machine, draft, sent, goal);
}

pub(super) fn rework(machine: &mut Machine, sent: Submission, plan: &Plan) -> Result {
    let state = &machine.state;
    match (&state.running, shown_draft(state, plan), &state.ahead) {
        (Some(running), ..) if matches!(running.work, Work::Build(_)) => machine.steer(sent),
        (Some(_), ..) => state.require_no_job()?,
        (None, _, Some((_, draft))) => {
            build_plan(machine, (**draft).clone(), Goal::Preview);
            machine.steer(sent);
        }
        (None, Some((draft, goal)), None) => revise(machine, draft, sent, goal),
        (None, None, None) => {
            return Err(
                Code::NoDraft.because("There is no draft to rework. plan.preview builds one.")
            );
        }
    }
    Ok(())
}
