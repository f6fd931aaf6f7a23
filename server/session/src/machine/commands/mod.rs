//! What each of the user's commands does to a plan. Each refuses before it changes anything.

mod building;
mod messages;
mod review;
mod verifying;

use std::sync::Arc;

use plan::Plan;

pub(super) use self::building::build_ahead;
use self::building::{build_plan, chosen_steps, draft_for, exit, require_text};
use self::messages::{request_change, rework, send};
use self::review::{accept, postpone, reject};
use self::verifying::{fix, verify};
use super::core::Machine;
use super::effect::{Effect, Job};
use super::input::{Action, Request};
use super::state::{Goal, Prompt, Work};
use crate::draft::Selection;
use crate::refusal::{Result, require};
use crate::{Answer, Code, Phase};

pub(super) fn execute(machine: &mut Machine, request: Request) -> Result {
    let Request { action, user, guard, plan, composing } = request;
    let state = &machine.state;
    require(
        guard.revision.is_none_or(|revision| revision == state.revision(plan.text())),
        Code::Outdated,
        "The plan has changed since that was offered. Read it again, then choose anew.",
    )?;
    if action.needs_idle() {
        state.require_idle()?;
    }
    match action {
        Action::Enter(task) => {
            machine.enter_plan_mode();
            if let Some(task) = task {
                machine.enqueue(&task);
                machine.research(&plan);
            }
        }
        Action::Send(sent) => send(machine, user, sent, &plan)?,
        Action::Do(sent) => {
            machine.leave(&user, None);
            request_change(machine, user, sent, &plan, Goal::Land(None));
        }
        Action::Rework(sent) => rework(machine, sent, &plan)?,
        Action::Ask(sent) => {
            machine.record(&sent);
            start_side_job(machine, Job::Ask(plan, sent.message));
        }
        Action::Critique => {
            require_text(&plan)?;
            start_side_job(machine, Job::Critique(plan));
        }
        Action::Exit { mode, steps, remark } => {
            require(
                !composing,
                Code::Unsent,
                "The conversation's compose area holds an unsent message. Send it with plan.send, or delete it.",
            )?;
            exit(machine, user, &plan, (mode, steps, remark), guard.draft)?;
        }
        Action::Preview { steps } => {
            let draft = draft_for(state, &plan, chosen_steps(state, &plan, steps.as_deref())?);
            machine.enter_plan_mode();
            machine.forget_requests();
            build_plan(machine, draft, Goal::Preview);
        }
        Action::Answer(answer) => machine.decide(answer),
        Action::Accept(_) if matches!(state.prompt(), Some(Prompt::Consent(_))) => {
            machine.decide(Answer::Yes);
        }
        Action::Reject(_, reason) if matches!(state.prompt(), Some(Prompt::Consent(_))) => {
            match reason {
                Some(reason) => machine.steer(reason),
                None => machine.decide(Answer::No),
            }
        }
        Action::Accept(selection) => accept(machine, user, &selection, &plan, guard.draft)?,
        Action::Reject(selection, reason) => reject(machine, &selection, reason, &plan)?,
        Action::Postpone => postpone(machine),
        Action::Leave(mode) => {
            if state.modes.is_planning() {
                machine.emit(Effect::Export);
            }
            machine.leave(&user, mode);
        }
        Action::Switch(mode) => machine.state.modes.switch(&user, mode)?,
        Action::Verify => verify(machine, &plan)?,
        Action::Fix => fix(machine, user, &plan)?,
        Action::Undo { decision, redo } => {
            machine.start(Job::Undo { decision, redo, approval: user.into() }, Work::Other)
        }
        Action::Restore(number) => machine.start(Job::Restore(number), Work::Other),
        Action::Model(name) => {
            let record = &mut machine.state.record;
            record.context.take_if(|_| record.model != Some(name.to_string()));
            (record.model, record.chosen_model) = (Some(name.to_string()), Some(name));
        }
        Action::Cancel => cancel(machine, &plan)?,
    }
    Ok(())
}

fn start_side_job(machine: &mut Machine, job: Job) {
    let id = machine.spawn(job);
    machine.state.side_jobs.push(id);
    if machine.state.running.is_none() {
        (machine.state.error, machine.state.reply) = (None, None);
    }
}

fn cancel(machine: &mut Machine, plan: &Arc<Plan>) -> Result {
    let state = &mut machine.state;
    // While the user is still told "working", they mean that work and not the review behind it.
    if state.shown_phase() == Phase::Review && state.side_jobs.is_empty() {
        return reject(machine, &Selection::All, None, plan);
    }
    let running = state.running.as_mut().map(|running| {
        running.cancelled = true;
        running.id
    });
    machine.effects.extend(state.side_jobs.iter().copied().chain(running).map(Effect::Cancel));
    machine.close_prompt();
    machine.stop_ahead();
    Ok(())
}
