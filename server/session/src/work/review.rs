//! The checks that can hold a change set, and the review in which the user decides it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use agent::WorkspaceFacts;
use text::{Change, ChangeSet};

use super::{Build, Run, Stop};
use crate::commands::Approval;
use crate::open_plan::OpenPlan;
use crate::{Action, Level, Phase, Session, Showing, Staged, StagedFile};

impl Session {
    /// Shows what is left after a part was rejected.
    pub(crate) fn start_review(self: &Arc<Self>, plan: &Arc<OpenPlan>, build: Build) {
        self.start(plan, async move |run| run.go_on_reviewing(build).await);
    }

    pub(crate) fn start_accept(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        mut build: Build,
        picked: ChangeSet,
        rest: ChangeSet,
        approval: Approval,
    ) {
        self.start(plan, async move |run| {
            match run.land_staged(&mut build, &picked, approval).await {
                Ok(true) => build.stage.changes = rest,
                Ok(false) => run.fail("That overlaps what was typed meanwhile, so nothing was applied. Have the marked file built again, or reject it.".to_owned()),
                Err(Stop::Failed(error)) => run.fail(error),
                Err(Stop::Cancelled) => {}
            }
            run.go_on_reviewing(build).await
        });
    }

    /// All that was left is rejected. With a `reason` in the inbox, planning goes on from it.
    pub(crate) fn end_review(self: &Arc<Self>, plan: &Arc<OpenPlan>, build: Build, reason: bool) {
        if build.has_landed() {
            return self.start_review(plan, build);
        }
        let replan = reason && build.order.approved;
        plan.set_aside(self, build);
        plan.live.lock().requested = plan::Bounds::default();
        plan.conversation.notice("You rejected the change set. Nothing was changed.");
        let rejected = plan.clone();
        tokio::spawn(async move {
            rejected.diff.close("Rejected. Nothing was changed.").await;
            tokio::task::spawn_blocking(move || rejected.save());
        });
        if replan {
            self.start_planning(plan);
        } else {
            plan.phase.send_replace(Phase::Idle);
        }
    }

    /// Puts the preview or review on the diff page.
    pub(crate) async fn draw_staged(&self, plan: &OpenPlan) {
        let staged = plan.live.lock().staged.clone();
        let build = plan
            .work
            .lock()
            .staged
            .as_ref()
            .map(|build| (build.stage.changes.clone(), plan::parse(&build.order.plan)));
        if let (Some(staged), Some((changes, parsed)), Ok(view)) = (staged, build, self.view()) {
            plan.diff.show_staged(&staged, &changes, &parsed, &view).await;
        }
    }
}

impl Run {
    async fn go_on_reviewing(&self, build: Build) -> Result<Phase, Stop> {
        if build.stage.changes.net().is_empty() {
            self.conclude(&build).await;
            return Ok(Phase::Idle);
        }
        self.present(&build, false).await
    }

    /// What the build may change without a review.
    pub(super) fn bounds(&self, build: &Build, preview: bool) -> plan::Bounds {
        let mut bounds = plan::Bounds::allowing(&self.session.state.lock().options.allow);
        if preview {
            // As the exit that applies it will be bounded: it must name the steps unless they are all that is left.
            let parsed = plan::parse(&build.order.plan);
            let are_named = build.order.steps != self.plan.steps_left(&parsed);
            bounds.extend(parsed.bounds(are_named.then_some(&build.order.steps)));
        } else {
            let live = self.plan.live.lock();
            bounds.extend(live.approved.clone());
            bounds.extend(live.requested.clone());
        }
        bounds
    }

    /// The set's files, each with what would hold it in review.
    pub(super) fn inspect(&self, build: &Build, preview: bool) -> Result<Staged, Stop> {
        let view = self.session.view()?;
        let net = build.stage.changes.net();
        let overlaps = super::landing::rebase(&view, &net).err().unwrap_or_default();
        let overlaps: HashMap<_, _> =
            overlaps.iter().map(|overlap| (&*overlap.path, &overlap.what)).collect();
        let bounds = self.bounds(build, preview);
        let facts = WorkspaceFacts { view: &view, memory: &self.plan.memory, planned: &[] };
        let deletes = net.iter().any(|change| change.after.is_none());
        let unsaved = if deletes { view.differences() } else { Default::default() };

        let file = |change: &Change| {
            let overlap = change.paths().find_map(|path| overlaps.get(path));
            let outside = change
                .paths()
                .map(|path| view.name(path))
                .find(|name| !bounds.allows(name, &facts));
            let namer = if build.order.approved { "the plan" } else { "your request" };
            let syntax = build.stage.syntax_errors.get(change.path());
            let reasons = [
                outside.map(|name| {
                    let name = if name == view.name(change.path()) { "it" } else { &name };
                    format!("outside {namer}, which does not state {name}")
                }),
                syntax.map(|error| format!("new syntax error, {error}")),
                overlap.map(|what| format!("overlap: {what}")),
                (change.after.is_none() && unsaved.contains_key(change.path()))
                    .then(|| "it would be deleted with edits that are not saved".to_owned()),
            ];
            let held =
                reasons.into_iter().flatten().reduce(|all, reason| format!("{all}; {reason}"));
            StagedFile {
                path: view.name(change.path()),
                action: Action::of(change),
                held,
                overlaps: overlap.is_some(),
                change: change.clone(),
            }
        };
        let steps: BTreeSet<_> =
            build.stage.changes.changes().iter().filter_map(|change| change.step).collect();
        let mut files: Vec<_> = net.iter().map(file).collect();
        let checks = self.plan.work.lock().results.of(&build.stage.changes).to_vec();
        for check in checks.iter().filter(|check| check.verdict.holds()) {
            // It is the whole set that failed, but the file that the output names is the one to read.
            let named = files.iter().position(|file| check.output.contains(&file.path));
            if let Some(StagedFile { held, .. }) = files.get_mut(named.unwrap_or(0)) {
                *held =
                    Some(held.take().map_or(check.to_string(), |held| format!("{held}; {check}")));
            }
        }
        Ok(Staged { preview, steps: steps.into_iter().collect(), files, checks })
    }

    /// Keeps the set, and shows it as a preview or for review.
    pub(super) async fn present(&self, build: &Build, preview: bool) -> Result<Phase, Stop> {
        let Self { session, plan, .. } = self;
        let staged = self.inspect(build, preview)?;
        let files = crate::wording::count(staged.files.len(), "file");
        let held = staged.files.iter().find_map(|file| {
            Some(format!("{}: {}", file.path, file.held.as_ref()?.lines().next()?))
        });
        let checks = crate::checks::summary(&staged.checks);
        match (preview, held) {
            (true, None) => self.announce(
                Level::Info,
                &format!("The preview changes {files}. Exit plan applies it.{checks}"),
            ),
            (true, Some(held)) => self.announce(
                Level::Warning,
                &format!("The preview changes {files}, and would be held in review. {held}"),
            ),
            (false, None) => self.announce(
                Level::Hint,
                &format!("Changes to {files} wait in review. Accept or reject them.{checks}"),
            ),
            (false, Some(held)) => {
                self.announce(Level::Warning, &format!("The change set waits in review. {held}"))
            }
        }
        plan.work.lock().staged = Some(build.clone());
        plan.live.lock().staged = Some(staged);
        session.draw_staged(plan).await;
        plan.diff.page.show(Showing::Suggested);
        Ok(if preview { Phase::Idle } else { Phase::Review })
    }
}
