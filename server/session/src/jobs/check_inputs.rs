//! Whether a draft's checks would see just what they saw when they last passed.

use std::time::{Duration, SystemTime};

use super::worker::Worker;
use crate::Verdict;
use crate::draft::{CheckInputs, Draft};
use crate::refusal::Result;

/// A file's time can lag the clock by a tick.
const TICK: Duration = Duration::from_millis(20);

pub(super) fn now(
    worker: &Worker,
    draft: &Draft,
    commands: &[plan::Command],
) -> Result<Option<CheckInputs>> {
    if commands.is_empty() {
        return Ok(None);
    }
    let (config, at) = (worker.context.config()?, SystemTime::now() - TICK);
    let lines: Vec<_> = commands.iter().map(|command| &command.line).collect();
    let shown = worker.context.store.consents().files;
    let settings =
        text::fingerprint(&format!("{:?}", (lines, &config.read_roots, config.limits, shown)));
    let (unsaved, staged) = (worker.context.view()?.differences(), draft.stage.changes.overlay());
    Ok(Some(CheckInputs { at, settings, unsaved, staged }))
}

/// The disk is looked at last, since that takes a walk.
pub(super) async fn have_passed(
    worker: &Worker,
    draft: &Draft,
    now: Option<&CheckInputs>,
) -> Result<bool> {
    let (Some(then), Some(now)) = (&draft.check_inputs, now) else { return Ok(false) };
    let stands = |check: &crate::Check| check.verdict == Verdict::Passed && !check.outdated;
    let is_same =
        (then.settings, &then.unsaved, &then.staged) == (now.settings, &now.unsaved, &now.staged);
    if !is_same || draft.checks.is_empty() || !draft.checks.iter().all(stands) {
        return Ok(false);
    }
    let (view, at) = (worker.view()?, then.at);
    let folders = [view.tops(), worker.context.config()?.read_roots].concat();
    let is_older =
        move || folders.iter().all(|top| view.survey(top).is_ok_and(|it| it.changed < at));
    Ok(tokio::task::spawn_blocking(is_older).await.unwrap_or(false))
}
