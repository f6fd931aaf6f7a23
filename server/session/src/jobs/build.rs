//! Building a draft: the model's turns, the plan's checks, and the rounds in which it fixes what failed.
//! Nothing lands here.

use agent::Passed;
use config::Role;

use super::check_inputs;
use super::checks::{self, Baseline};
use super::consent;
use super::inspect::inspect;
use super::turn::{ModelTurn, or_continue};
use super::worker::Worker;
use crate::allowed_commands::RunOn;
use crate::draft::Draft;
use crate::machine::{Report, Stop};
use crate::{Check, Level, Verdict};

const FIX_ROUNDS: usize = 3;
const FIX: &str = "These checks failed on your edits, which are still staged. Fix each cause without weakening a test. If a cause lies outside what you were asked to build, or in the check itself, leave it and say so.";

/// With `ask`, the user is first asked to consent to the plan's checks. False if they did not, and
/// there was nothing else to do.
pub(super) async fn run(worker: &Worker, draft: &mut Draft, ask: bool) -> Result<bool, Stop> {
    // An unbuilt plan's checks are about work that a direct request does not do.
    let is_about_plan = draft.assignment.approved || worker.state.record.has_built();
    let commands =
        if is_about_plan { plan::parse(&draft.assignment.plan).commands() } else { Vec::new() };
    if ask && !consent::for_checks(worker, &commands, RunOn::Sandbox).await? && !draft.complete {
        worker.announce(Level::Info, "Nothing was run.");
        return Ok(false);
    }
    // Code that was complete already is not fixed, because the user may have read it as it is.
    let (mut baseline, mut rounds, mut can_fix) = (Baseline::default(), 0, false);
    let (mut checked, mut is_fix) = (None, false);
    worker.commands.lock().install = draft.install.clone();
    loop {
        let mut passed = Passed::default();
        // A message that came just as the model finished still counts.
        while !draft.complete || worker.has_messages() {
            (can_fix, passed) = model_turn(worker, draft, std::mem::take(&mut is_fix)).await?;
        }
        if checked.as_ref() == Some(&draft.stage.changes) {
            break;
        }
        let inputs = check_inputs::now(worker, draft, &commands)?;
        if ask || !check_inputs::have_passed(worker, draft, inputs.as_ref()).await? {
            checks::rehearse(worker, draft, &commands, &passed, &mut baseline).await?;
            draft.check_inputs = inputs;
        }
        checked = Some(draft.stage.changes.clone());
        let for_model = |check: &Check| {
            let output =
                worker.commands.lock().unless_repeated(&check.command, check.output.clone());
            Check { output, ..check.clone() }
        };
        let failed = draft.checks.iter().filter(|check| check.verdict == Verdict::Failed);
        let failed = crate::checks::for_model(failed.map(for_model));
        if let Some(failed) = failed.filter(|_| can_fix && rounds < FIX_ROUNDS) {
            rounds += 1;
            (draft.complete, is_fix) = (false, true);
            draft.pending.add_context(&format!("{FIX}\n\n{failed}"));
        }
    }
    inspect(draft, &worker.memory.lock(), &worker.context)?;
    Ok(true)
}

/// Tells whether the model can work from a command's output, as a guided one cannot, and which
/// commands it has just seen pass.
async fn model_turn(
    worker: &Worker,
    draft: &mut Draft,
    is_fix: bool,
) -> Result<(bool, Passed), Stop> {
    let turn = ModelTurn::open(worker, Role::Build).await?;
    let mut message = std::mem::take(&mut draft.pending);
    message.join(&worker.take_messages());
    if !draft.assignment.approved {
        message.add_context(&turn.editor_context());
    } else if draft.thread.is_empty() || message.words.is_empty() && !is_fix {
        message.add_context(&instruction(draft));
    }
    let take_stated =
        |draft: &mut Draft| draft.bounds.extend(std::mem::take(&mut *worker.stated.lock()));
    take_stated(draft);
    draft.assignment.bounds = worker.context.bounds_of(draft);
    draft.complete = false;

    let before = draft.stage.changes.clone();
    let built =
        turn.on(&mut draft.thread).build(&draft.assignment, &mut draft.stage, or_continue(message));
    let result = turn.finish(built, |built| &built.reply).await;
    take_stated(draft);
    draft.install = worker.commands.lock().install.clone();
    draft.revised(&before);
    let built = result?;
    draft.complete = true;
    worker.report(Report::Staged(draft.clone().into()));
    Ok((turn.model.strategy() == config::Strategy::Tools, built.passed))
}

fn instruction(draft: &Draft) -> String {
    let all = plan::parse(&draft.assignment.plan).steps.len() == draft.assignment.steps.len();
    let steps: Vec<_> = draft.assignment.steps.iter().map(usize::to_string).collect();
    let what = match all {
        true => "the approved plan".to_owned(),
        false => format!("only these steps of the approved plan: {}", steps.join(", ")),
    };
    match draft.thread.is_empty() && draft.stage.changes.is_empty() {
        true => format!("Build {what}."),
        false => format!("Your edits so far are still staged. Go on to build {what}."),
    }
}
