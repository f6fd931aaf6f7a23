//! Runs a plan's checks on a draft, in the sandbox, and judges how they end.

use std::collections::HashMap;

use config::Config;
use host::{Ending, Job, Rehearsed};
use workspace::View;

use super::inspect::rebase;
use super::sandboxed::{self, LIVE_LINES, shown, shown_line};
use super::worker::Worker;
use crate::allowed_commands::{AllowedCommands, RunOn};
use crate::draft::Draft;
use crate::machine::Stop;
use crate::{Check, Event, Verdict};

/// How much of a failure's output is kept.
pub(super) const OUTPUT_ROOM: usize = 8_000;

/// What each command did without the change. It is run only to explain a failure, and only once.
#[derive(Default)]
pub(super) struct Baseline(HashMap<String, Result<Rehearsed, String>>);

/// Leaves the results with the draft. A check that the model has just seen pass is not run again.
pub(super) async fn rehearse(
    worker: &Worker,
    draft: &mut Draft,
    commands: &[plan::Command],
    passed: &agent::Passed,
    baseline: &mut Baseline,
) -> Result<(), Stop> {
    let mut checks = Vec::new();
    if !commands.is_empty() {
        let view = worker.context.view()?;
        // A set that overlaps the user's typing is held for that, and one that is empty lands nothing.
        let net = rebase(&view, &draft.stage.changes.net()).unwrap_or_default();
        if !net.is_empty() {
            let view = view.with_net(&net);
            let due: Vec<_> =
                commands.iter().filter(|it| !passed.covers(&it.line, &view)).cloned().collect();
            let mut ran = check_all(worker, &due, view, baseline).await?.into_iter().peekable();
            let check = |command: &plan::Command| {
                let ran = ran.next_if(|check| check.command == command.line);
                let count = || worker.commands.lock().passed.get(&command.line).copied().flatten();
                ran.unwrap_or_else(|| Check::passing(&command.line, count()))
            };
            checks = commands.iter().map(check).collect();
        }
    }
    // Exit after a preview runs the checks again, and their output would bury its result.
    let is_news = |check: &&Check| {
        let is_same = |told: &Check| {
            !told.outdated
                && (&told.command, told.verdict, &told.hidden)
                    == (&check.command, check.verdict, &check.hidden)
        };
        check.verdict != Verdict::Skipped && !draft.checks.iter().any(is_same)
    };
    for check in checks.iter().filter(is_news) {
        worker.record(Event::Check { check: check.clone(), sandboxed: true });
    }
    draft.checks = checks;
    Ok(())
}

pub(super) async fn check_all(
    worker: &Worker,
    commands: &[plan::Command],
    view: View,
    baseline: &mut Baseline,
) -> Result<Vec<Check>, Stop> {
    let config = worker.context.config()?;
    let permits =
        AllowedCommands::for_checks(&config, &worker.context.store, commands, RunOn::Sandbox);
    let allowed: Vec<_> =
        commands.iter().filter_map(|it| Some((it, permits.for_check(it)?))).collect();
    let mut runs = run_all(worker, &allowed, &view, &config, true).await?;

    // A command may need what an earlier one made, so those run too.
    let needs_baseline = |(command, _): &(&plan::Command, _)| {
        let failed =
            |run: &Rehearsed| matches!(run.ran.ending, Ending::Exit(code) if !command.passes(code));
        runs[&command.line].as_ref().is_ok_and(failed) && !baseline.0.contains_key(&command.line)
    };
    if let Some(last) = allowed.iter().rposition(needs_baseline) {
        let unchanged = view.clone().with_net(&[]);
        baseline.0.extend(run_all(worker, &allowed[..=last], &unchanged, &config, false).await?);
    }
    let has_loopback =
        !runs.is_empty() && worker.context.sandbox().await.is_ok_and(|it| it.has_loopback());
    let check = |command: &plan::Command| match runs.remove(&command.line) {
        None => skipped(command),
        Some(Err(why)) => Check::new(&command.line, Verdict::NotRun, why),
        Some(Ok(run)) => {
            let before = baseline.0.get(&command.line).and_then(|before| before.as_ref().ok());
            judge(command, &run, before, &view, has_loopback)
        }
    };
    Ok(commands.iter().map(check).collect())
}

async fn run_all(
    worker: &Worker,
    commands: &[(&plan::Command, Vec<String>)],
    view: &View,
    config: &Config,
    is_changed: bool,
) -> Result<HashMap<String, Result<Rehearsed, String>>, Stop> {
    let install = worker.commands.lock().install.as_ref().filter(|_| is_changed).map(|it| it.id);
    let how = if is_changed { "" } else { " without the change" };
    let mut runs = HashMap::new();
    for (command, words) in commands {
        worker.activity(&format!("Rehearsing {}{how}", command.line));
        let job = Job { install, ..Job::new(words.clone(), view.clone(), config, runs.is_empty()) };
        let mut on_line = stream(worker, &format!("$ {}{how}", command.line));
        let run = sandboxed::run(worker, job, &mut on_line);
        runs.insert(command.line.clone(), worker.unless_cancelled(run).await?);
    }
    Ok(runs)
}

/// Shows the heading, and then a check's lines until there are too many or a private key begins.
fn stream<'a>(worker: &'a Worker, heading: &str) -> impl FnMut(&str) + Send + use<'a> {
    let show = move |text: String| worker.record(Event::Live { text });
    show(heading.to_owned());
    let (mut so_far, mut room) = (String::new(), LIVE_LINES);
    move |line: &str| {
        if room == 0 {
            return;
        }
        let line = shown_line(line);
        so_far.extend([&line, "\n"]);
        room = if workspace::holds_private_key(so_far.as_bytes()) { 0 } else { room - 1 };
        show(if room == 0 { "[The rest is not shown while it runs.]".to_owned() } else { line });
    }
}

pub(super) fn skipped(command: &plan::Command) -> Check {
    Check::new(&command.line, Verdict::Skipped, "it needs your consent")
}

/// The result by the ending alone. `output` is masked.
pub(super) fn ended(command: &plan::Command, ending: &Ending, output: &str) -> Check {
    let check = |verdict, note: String| Check {
        output: shown(output, OUTPUT_ROOM),
        ..Check::new(&command.line, verdict, note)
    };
    let note = match *ending {
        Ending::Stopped(limit) => return check(Verdict::Stopped, limit.to_string()),
        Ending::Exit(code) if command.passes(code) => {
            return Check::passing(&command.line, host::passed(output).filter(|_| code == 0));
        }
        Ending::Exit(0) => "with exit code 0, which its `!` forbids".to_owned(),
        Ending::Exit(code @ (126 | 127)) => format!(
            "with exit code {code}, as a program is missing or cannot be started. Install it on PATH, add its folder to `read_roots`, or correct the check"
        ),
        Ending::Exit(code) => format!("with exit code {code}"),
    };
    check(Verdict::Failed, note)
}

/// The exit code decides. What the output and the run without the change say are only hints.
fn judge(
    command: &plan::Command,
    run: &Rehearsed,
    before: Option<&Rehearsed>,
    view: &View,
    has_loopback: bool,
) -> Check {
    let mut check = ended(command, &run.ran.ending, &run.ran.output);
    // A `!` check is meant to fail before the change, and a missing program is explained already.
    let (Verdict::Failed, Ending::Exit(1..126 | 128..)) = (check.verdict, &run.ran.ending) else {
        return check;
    };
    if before.is_some_and(|it| matches!(it.ran.ending, Ending::Exit(code) if !command.passes(code)))
    {
        check.note += " (it failed before the change too)";
        if !has_loopback && host::was_denied_a_socket(&run.ran.output) {
            check.note += " (this sandbox lets no test start a server)";
        }
    }
    if let Some(needs) = host::obstacle(&run.ran.output, &run.hidden, &run.stand_ins) {
        check.note += &format!(" (it may need {needs}, which the sandbox does not give)");
    }
    check.hidden = sandboxed::hidden(run, view);
    if !check.hidden.is_empty() {
        check.note += &format!(" (hidden from it: {})", check.hidden.join(", "));
    }
    check
}
