//! The one way from a change set to the editor: rebase, store both sides, apply, report.

use std::path::PathBuf;
use std::sync::Arc;

use text::{Change, ChangeSet, Overlap};
use workspace::{Kind, View};

use super::{Build, Run, Stop};
use crate::commands::Approval;
use crate::open_plan::OpenPlan;
use crate::store::Applied;
use crate::wording::count;
use crate::{ApplyError, Check, Landed, Level, Phase, Session, Verdict};

/// How often a set is rebased again because the user typed just as it was sent.
const ATTEMPTS: usize = 20;
const NAMED_FILES: usize = 5;

pub(super) fn rebase(view: &View, net: &[Change]) -> Result<Vec<Change>, Vec<Overlap>> {
    // A file that is not text can only be moved, and stands as empty in a change.
    text::rebase(net, &|path| {
        view.text(path).ok().or_else(|| (view.kind(path) == Some(Kind::File)).then(|| "".into()))
    })
}

impl Session {
    pub(crate) fn start_undo(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        applied: Applied,
        approval: Approval,
    ) {
        self.start(plan, async move |run| {
            let session = &run.session;
            if let Err(overlap) =
                run.land(&text::invert(&applied.changes), None, &[], approval).await?
            {
                let name = session.view()?.name(&overlap.path);
                return Err(format!(
                    "Nothing was undone, because it would lose what you typed in {name}: {}",
                    overlap.what
                )
                .into());
            }
            session.undo.remove(&applied);
            if let Some(owner) = session.load_unless_held(&applied.plan).ok().flatten() {
                owner.unbuild(&applied.steps);
                owner.save();
                session.release(&owner);
            }
            Ok(Phase::Idle)
        });
    }
}

impl OpenPlan {
    fn unbuild(&self, steps: &[u64]) {
        let mut work = self.work.lock();
        work.built.retain(|built| !steps.contains(&built.fingerprint));
        work.built_text = None;
        work.results = Default::default();
        // That conversation believes in edits that are gone.
        work.follow_up = agent::Thread::default();
    }
}

impl Run {
    /// Lands part or all of a build. False if it overlaps the user's typing, and nothing was changed.
    pub(super) async fn land_staged(
        &self,
        build: &mut Build,
        changes: &ChangeSet,
        approval: Approval,
    ) -> Result<bool, Stop> {
        let view = self.session.view()?;
        let net = changes.net();
        let mut after = build.clone();
        after.landed(changes, net.iter().flat_map(Change::paths).map(|path| view.name(path)));
        let parsed = plan::parse(&build.order.plan);
        let done = |build: &Build| -> Vec<usize> {
            let reports = build.outcomes(&parsed).into_iter();
            reports
                .filter(|report| {
                    build.has_landed() && !matches!(report.outcome, plan::Outcome::NotDone)
                })
                .map(|report| report.step)
                .collect()
        };
        let (earlier, now) = (done(build), done(&after));
        let steps = parsed
            .steps
            .iter()
            .filter(|step| now.contains(&step.number) && !earlier.contains(&step.number));

        let checks = self.plan.work.lock().results.of(changes).to_vec();
        let landed = self
            .land(&net, Some(steps.map(|step| step.fingerprint).collect()), &checks, approval)
            .await?
            .is_ok();
        if landed {
            *build = after;
        }
        Ok(landed)
    }

    /// `builds` names the steps that the changes build; an undo has none, and is not itself stored.
    async fn land(
        &self,
        net: &[Change],
        builds: Option<Vec<u64>>,
        checks: &[Check],
        _: Approval,
    ) -> Result<Result<(), Overlap>, Stop> {
        let Self { session, plan, .. } = self;
        session.editor.progress(Some("Applying the changes"));
        for _ in 0..ATTEMPTS {
            let view = session.view()?;
            // A stored set may be older than a link or a secret pattern that now covers its path.
            for path in net.iter().flat_map(Change::paths) {
                if view.resolve_for_change(&path.to_string_lossy())? != path {
                    return Err(format!(
                        "Nothing was changed, because {} has become a link.",
                        view.name(path)
                    )
                    .into());
                }
            }
            let changes = match rebase(&view, net) {
                Ok(changes) if changes.is_empty() => {
                    self.announce(
                        Level::Info,
                        "The files are like that already, so nothing was changed.",
                    );
                    return Ok(Ok(()));
                }
                Ok(changes) => changes,
                Err(mut overlaps) => return Ok(Err(overlaps.swap_remove(0))),
            };
            let record =
                builds.clone().map(|steps| Applied::new(plan.id.clone(), steps, changes.clone()));
            let stored = record.as_ref().is_none_or(|record| session.undo.push(record));
            // Editors delete at once, so only the store could bring the file back after a crash.
            let result = if !stored && changes.iter().any(|change| change.after.is_none()) {
                Err(ApplyError::Failed(
                    "The change set deletes a file, and no copy of it could be stored first."
                        .to_owned(),
                ))
            } else {
                session.editor.apply(&changes).await
            };
            if let (Some(record), Err(ApplyError::Stale | ApplyError::Failed(_))) =
                (&record, &result)
            {
                session.undo.remove(record);
            }
            match result {
                Ok(landed) => {
                    self.report(
                        &view,
                        if builds.is_some() { "Changed" } else { "Undid the change to" },
                        &changes,
                        &landed,
                        checks,
                    );
                    return Ok(Ok(()));
                }
                Err(ApplyError::Stale) => {
                    tokio::time::sleep(std::time::Duration::from_millis(20)).await
                }
                Err(error) => return Err(error.to_string().into()),
            }
        }
        Err("The files kept changing, so nothing was applied. Try again when you have stopped typing.".into())
    }

    fn report(
        &self,
        view: &View,
        verb: &str,
        changes: &[Change],
        landed: &Landed,
        checks: &[Check],
    ) {
        let list = |paths: &[PathBuf]| {
            let names: Vec<_> =
                paths.iter().take(NAMED_FILES).map(|path| view.name(path)).collect();
            let more = paths.len().checked_sub(NAMED_FILES).filter(|more| *more > 0);
            names.join(", ") + &more.map(|more| format!(" and {more} more")).unwrap_or_default()
        };
        let changed: Vec<_> = changes.iter().map(|change| change.path().to_owned()).collect();
        let mut message = format!("{verb} {}.", list(&changed));
        if !landed.unsaved.is_empty() {
            message += &format!(" {} unsaved.", count(landed.unsaved.len(), "file"));
        }
        if !landed.unconfirmed.is_empty() {
            message += &format!(
                " Unconfirmed, as the editor reports nothing on it: {}.",
                list(&landed.unconfirmed)
            );
        }
        if !landed.lingering.is_empty() {
            message += &format!(
                " Close the buffer of {}, or saving it brings the file back.",
                list(&landed.lingering)
            );
        }
        let is_fine = |check: &Check| matches!(check.verdict, Verdict::Passed | Verdict::Skipped);
        let level = if checks.iter().all(is_fine) { Level::Info } else { Level::Warning };
        self.announce(level, &(message + &crate::checks::summary(checks)));
    }
}
