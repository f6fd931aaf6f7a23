//! What a job's news does to a plan, and above all what follows when it ends.

use std::sync::Arc;

use config::Mode;
use plan::Plan;
use text::ChangeSet;

use super::core::Machine;
use super::effect::{Drawing, Effect, Job};
use super::input::{Ending, Output, Report, Stop};
use super::state::{Goal, JobId, Offer, Prompt, Running, Work};
use super::submission::Submission;
use crate::approval::Approval;
use crate::draft::Draft;
use crate::{Answer, Code, Event, Level, PageKind, Refusal, Showing};

pub(super) fn take(machine: &mut Machine, id: JobId, report: Report) {
    let state = &mut machine.state;
    let is_running = state.running.as_ref().is_some_and(|running| running.id == id);
    let is_ahead = state.ahead.as_ref().is_some_and(|(ahead, _)| *ahead == id);
    let is_unseen = state.shown_draft().is_none() && state.retry.is_none();
    match report {
        Report::Spent(usage) => state.record.tokens += usage,
        Report::Context(fill) if is_running => state.record.context = Some(fill),
        Report::Model(name) if is_running => state.record.model = Some(name),
        Report::Revised(seen, memory) if is_running => {
            (state.record.seen, state.record.memory) = (seen, memory);
        }
        Report::Annotated(before, after) if state.record.built_text == Some(before) => {
            state.record.built_text = Some(after)
        }
        // A draft that is on show stays, until its successor has been looked at.
        Report::Staged(draft)
            if draft.assignment.approved && (is_ahead || is_running && is_unseen) =>
        {
            machine.state.record.draft = Some(with_hand_edits(machine, *draft).into());
        }
        Report::Awaits(prompt, messages_used) if is_running => {
            awaits(machine, prompt, messages_used)
        }
        Report::Awaits(Prompt::Consent(_), _) => machine.emit(Effect::Decide(id, Answer::No)),
        // Nobody would see them, and an empty answer has the model go on by its assumptions.
        Report::Awaits(Prompt::Questions(_), _) => {
            machine.emit(Effect::Tell(id, Submission::default()))
        }
        Report::Ended(ending) if is_running => ended(machine, *ending),
        Report::Ended(ending) if is_ahead => built_ahead(machine, *ending),
        Report::Ended(ending) if state.side_jobs.contains(&id) => {
            side_job_ended(machine, id, *ending)
        }
        // From a job that has given way.
        _ => {}
    }
}

fn awaits(machine: &mut Machine, prompt: Prompt, messages_used: usize) {
    let state = &mut machine.state;
    let Some(running) = state.running.as_mut().filter(|running| !running.cancelled) else { return };
    state.prompts += 1;
    match &prompt {
        // The job takes the message that is on its way for its answer.
        Prompt::Questions(_) if state.record.inbox.len() > messages_used => {}
        Prompt::Questions(questions) => {
            running.prompt = Some(prompt.clone());
            machine.withdraw_questions();
            machine.state.record.questions.clone_from(questions);
            machine.emit(Effect::Record(Event::Questions { questions: questions.clone() }));
            machine.draw(Drawing::AddQuestions(questions.clone()));
            machine.finish_drawing();
        }
        Prompt::Consent(consent) => {
            running.prompt = Some(prompt.clone());
            machine.spend_offers();
            machine.emit(Effect::Record(Event::Consent(consent.clone())));
            machine.finish_drawing();
        }
    }
}

/// The pages show the state, so the user can be asked about it.
pub(super) fn drawn(machine: &mut Machine, number: u64, plan: &Arc<Plan>) {
    let state = &mut machine.state;
    if state.drawing.take_if(|last| *last == number).is_none() {
        return;
    }
    if state.prompt().is_some() {
        machine.emit(Effect::Prompt);
    } else if state.running.is_none() && state.offer == Offer::Due {
        state.offer = Offer::None;
        if !state.record.inbox.is_empty() {
            // It came just as the model finished.
            machine.research(plan);
        } else if !plan.conflicts.is_empty() {
            let clash = "The revision clashes with what you typed. Both are in the plan; pick a side with the quick fix.";
            machine.emit(Effect::Notify(Level::Warning, clash.to_owned()));
        } else if !(state.record.has_built() && state.record.is_built(plan)) {
            state.offer = Offer::Made(text::fingerprint(plan.text()));
            machine.emit(Effect::Offer);
        }
    }
}

fn ended(machine: &mut Machine, ending: Ending) {
    let Ending { mut stop, output, messages_used, reply, memory } = ending;
    machine.close_prompt();
    let state = &mut machine.state;
    let Some(Running { work, cancelled, .. }) = state.running.take() else { return };
    let approval = machine.approval.take();
    let used = state.record.inbox.drain(..messages_used.min(state.record.inbox.len()));
    let notes = used.flat_map(|message| message.notes.clone()).collect();
    state.reply = reply.or(state.reply.take());
    state.record.memory = memory.into();
    // A cancel that overtook the end of a build still keeps it from landing.
    if cancelled && matches!(work, Work::Build(_)) {
        stop.get_or_insert(Stop::Cancelled);
    }
    let succeeded = stop.is_none();
    match stop {
        Some(Stop::Cancelled) => machine.note("Cancelled."),
        Some(Stop::Failed(refusal)) => fail(machine, refusal),
        None => {}
    }
    let has_late_message = !machine.state.record.inbox.is_empty();
    match (output, work) {
        (Output::Research { thread, revised, offered }, Work::Research) => {
            machine.state.record.planning = thread.into();
            machine.state.record.interrupted = !succeeded;
            if revised {
                machine.state.record.findings.retain(|finding| finding.step.is_some());
            }
            if succeeded {
                researched(machine, notes, revised, offered || has_late_message && !cancelled);
            }
        }
        (Output::Built(draft), Work::Build(goal)) => {
            let draft = with_hand_edits(machine, *draft);
            if !succeeded {
                set_aside(machine, draft);
            } else if has_late_message {
                machine.approval = approval;
                machine.build(draft, goal);
            } else {
                built(machine, draft, &goal, approval);
            }
        }
        (Output::Applied { draft, blocked }, _) => {
            let draft = with_hand_edits(machine, *draft);
            applied(machine, draft, blocked, succeeded);
        }
        (Output::Checks(checks), _) => machine.state.record.checks = checks,
        _ => {}
    }
    if machine.state.running.is_none() {
        if has_late_message && succeeded && machine.state.offer != Offer::Due {
            let late = "Your last message came too late for this turn. plan.send sends it.";
            machine.announce(Level::Info, late.to_owned());
        }
        machine.finish_drawing();
    }
}

fn fail(machine: &mut Machine, refusal: Refusal) {
    machine.announce(Level::Error, refusal.message.clone());
    machine.state.error = Some(refusal);
}

fn with_hand_edits(machine: &Machine, mut draft: Draft) -> Draft {
    machine.hand_edits.iter().for_each(|edit| draft.edit(edit));
    draft
}

fn researched(machine: &mut Machine, notes: Vec<String>, revised: bool, offered: bool) {
    // A note that changed nothing is still open.
    if revised && !notes.is_empty() {
        machine.draw(Drawing::RemoveNotes(notes));
    }
    let state = &mut machine.state;
    if offered {
        state.offer = Offer::Due;
    } else if state.record.seen.trim().is_empty() {
        machine.draw(Drawing::Show(PageKind::Conversation, Showing::Suggested));
    } else {
        let first = state.reply.as_deref().and_then(|reply| reply.lines().next());
        let news =
            format!("The plan is as it was. The model replied: {}", first.unwrap_or("nothing."));
        machine.emit(Effect::Notify(Level::Hint, news));
    }
    if !revised && !machine.state.record.seen.trim().is_empty() {
        machine.note("The plan is as it was.");
    }
}

/// A build stopped short. A plan's work is kept for the next exit to continue.
fn set_aside(machine: &mut Machine, mut draft: Draft) {
    machine.state.record.inbox.clear();
    if machine.state.record.review.is_some() || !draft.assignment.approved {
        return;
    }
    let retry = machine.state.retry.take().filter(|(_, goal)| *goal == Goal::Preview);
    machine.enter_plan_mode();
    if retry.is_none() {
        let shown = machine.state.shown_draft().map(|shown| shown.fingerprint());
        draft.shown = draft.complete && shown == Some(draft.fingerprint());
        machine.keep(draft, false);
    }
    machine.state.retry = retry;
}

fn built(machine: &mut Machine, draft: Draft, goal: &Goal, approval: Option<Approval>) {
    machine.state.retry = None;
    if draft.is_empty() {
        let unchanged = "The model made no change. See its reply.";
        machine.announce(Level::Info, unchanged.to_owned());
        if *goal == Goal::Preview {
            machine.state.record.draft = None;
            machine.draw(Drawing::NoDraft("The preview changes nothing.".to_owned()));
        } else {
            machine.conclude(draft);
        }
        return;
    }
    let is_as_shown =
        |shown: &Option<String>| shown.as_ref().is_none_or(|it| draft.is_as_shown(it));
    let may_land = matches!(goal, Goal::Land(shown) if is_as_shown(shown))
        && machine.state.modes.now() == Mode::Execute
        && !draft.is_held();
    match approval.filter(|_| may_land) {
        Some(approval) => {
            let (picked, rest) = (draft.stage.changes.clone(), ChangeSet::default());
            let reply = machine.state.reply.take();
            machine.start(Job::Apply { draft: draft.into(), picked, rest, approval }, Work::Other);
            machine.state.reply = reply;
        }
        None if *goal == Goal::Preview => machine.present(draft, false),
        None => {
            // An accept that was meant for the code before is not one for this.
            machine.spend_offers();
            machine.present(draft, true);
        }
    }
}

fn applied(machine: &mut Machine, draft: Draft, blocked: bool, succeeded: bool) {
    let in_review = machine.state.record.review.is_some();
    if blocked && in_review {
        let overlap = "That overlaps what was typed meanwhile, so nothing was applied. Have the held file built again, or reject it.";
        fail(machine, Code::Overlap.because(overlap));
    }
    if draft.is_empty() {
        machine.conclude(draft);
    } else if in_review {
        machine.keep(draft, true);
    } else if succeeded {
        machine.present(draft, true);
    } else {
        set_aside(machine, draft);
    }
}

fn built_ahead(machine: &mut Machine, ending: Ending) {
    machine.state.ahead = None;
    let Output::Built(draft) = ending.output else { return };
    let mut draft = with_hand_edits(machine, *draft);
    draft.shown = ending.stop.is_none() && !draft.is_empty();
    // An exit asks the model again, and so lets the user hear why there is no change.
    if draft.is_empty() {
        machine.state.record.draft = None;
    }
    match ending.stop {
        Some(Stop::Failed(why)) => machine.note(&format!("No draft was built ahead. {why}")),
        _ if draft.shown => {
            machine.announce(Level::Hint, format!("Draft ready: {}.", draft.summary()))
        }
        _ => {}
    }
    if !draft.is_empty() {
        machine.keep(draft, false);
    }
    machine.draw(Drawing::Finish(0));
}

fn side_job_ended(machine: &mut Machine, id: JobId, ending: Ending) {
    let state = &mut machine.state;
    state.side_jobs.retain(|job| *job != id);
    let mut page = PageKind::Conversation;
    match ending.output {
        Output::Answer(thread) => state.record.side_questions = thread.into(),
        Output::Findings(findings) => {
            page = if findings.is_empty() { page } else { PageKind::Plan };
            state.record.findings = findings;
        }
        _ => {}
    }
    let is_alone = state.running.is_none();
    match ending.stop {
        Some(Stop::Failed(refusal)) if is_alone => fail(machine, refusal),
        Some(Stop::Failed(refusal)) => machine.announce(Level::Error, refusal.message),
        Some(Stop::Cancelled) => {}
        None => {
            state.reply = ending.reply;
            machine.draw(Drawing::Show(page, Showing::Suggested));
        }
    }
    if is_alone {
        machine.finish_drawing();
    }
}
