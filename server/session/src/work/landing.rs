//! The one way from a change set to the editor: rebase, store both sides, apply, report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use text::{Change, ChangeSet, Overlap};
use workspace::{Kind, View};

use super::{Build, Run, Stop};
use crate::commands::Approval;
use crate::store::disk;
use crate::undo::{Intent, Originals, Purpose};
use crate::wording::{count, list};
use crate::{ApplyError, Check, Landed, Level, Verdict};

/// How often a set is rebased again because the user typed just as it was sent.
const ATTEMPTS: usize = 20;

pub(super) fn current(view: &View, path: &Path) -> Option<Arc<str>> {
    let is_file = || view.kind(path) == Some(Kind::File);
    view.text(path).ok().or_else(|| is_file().then(|| text::NOT_TEXT.into()))
}

pub(super) fn rebase(view: &View, net: &[Change]) -> Result<Vec<Change>, Vec<Overlap>> {
    text::rebase(net, &|path| current(view, path))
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
        let intent = Intent {
            plan: self.plan.id.clone(),
            steps: steps.map(|step| step.fingerprint).collect(),
            draft: after.draft,
            purpose: Purpose::Apply,
        };
        let landed =
            self.land(&net, &intent, &Originals::default(), &checks, approval).await?.is_ok();
        if landed {
            *build = after;
        }
        Ok(landed)
    }

    pub(super) async fn land(
        &self,
        net: &[Change],
        intent: &Intent,
        originals: &Originals,
        checks: &[Check],
        _: Approval,
    ) -> Result<Result<(), Overlap>, Stop> {
        let session = &self.session;
        let is_undo = matches!(intent.purpose, Purpose::Undo(_));
        session.editor.progress(Some("Applying the changes"));
        for _ in 0..ATTEMPTS {
            let view = session.view()?;
            // A stored set may be older than a link or a secret pattern that now covers its path.
            for path in net.iter().flat_map(Change::paths) {
                view.folder_of(path)?;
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
            let (record, stored) = session.undo.add(intent.clone(), &changes);
            let is_stored = session.store.check(stored).is_some();
            let mut edits = changes.clone();
            edits.retain(|change| !originals.writes(change));
            // Editors delete at once, so only the store could bring the file back after a crash.
            let result = if !is_stored && !is_undo && edits.iter().any(|it| it.after.is_none()) {
                Err(ApplyError::Failed(
                    "The change set deletes a file, and no copy of it could be stored first."
                        .to_owned(),
                ))
            } else {
                session.editor.apply(&edits).await
            };
            if let Err(ApplyError::Stale | ApplyError::Failed(_)) = result {
                session.undo.discard(&record);
            }
            match result {
                Ok(landed) => {
                    tidy(&view, &changes, originals)?;
                    self.report(&view, is_undo, &changes, &landed, checks);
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
        is_undo: bool,
        changes: &[Change],
        landed: &Landed,
        checks: &[Check],
    ) {
        let list = |paths: &[PathBuf]| list(paths.iter().map(|path| view.name(path)));
        let sentence = |(verb, deleted): (&str, bool)| {
            let own = changes.iter().filter(|it| (!is_undo && it.after.is_none()) == deleted);
            let paths: Vec<_> = own.map(|change| change.path().to_owned()).collect();
            (!paths.is_empty()).then(|| format!("{verb} {}.", list(&paths)))
        };
        let verbs =
            [(if is_undo { "Undid the change to" } else { "Changed" }, false), ("Deleted", true)];
        let mut message = verbs.into_iter().filter_map(sentence).collect::<Vec<_>>().join(" ");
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

/// Does what no edit can: gives a restored file its permissions and bytes, and removes the folders
/// that the changes left empty.
fn tidy(view: &View, changes: &[Change], originals: &Originals) -> Result<(), String> {
    for change in changes {
        originals.restore(change).map_err(|error| {
            format!("{} could not be restored as it was: {error}", view.name(change.path()))
        })?;
    }
    for path in changes.iter().filter_map(Change::vacates) {
        if let Ok(folder) = view.folder_of(path) {
            disk::remove_empty_folders(path, folder);
        }
    }
    Ok(())
}
