//! The end of a build: what is recorded of one that is decided, and what is kept of one that is not.

use plan::{Outcome, Plan, StepReport};

use super::{Build, Run};
use crate::open_plan::{BuiltStep, OpenPlan};
use crate::wording::utc_now;
use crate::{Level, Session, Showing};

impl Run {
    /// Records how the steps ended, once nothing is left to decide.
    pub(super) async fn conclude(&self, build: &Build) {
        let Self { session, plan, .. } = self;
        let parsed = plan::parse(&build.order.plan);
        let reports = build.outcomes(&parsed);
        plan.note_built(build, &parsed, &reports);
        // An editor with one view is left on this page.
        let applied: String =
            build.landed_files.iter().map(|name| format!("\n# Applied: {name}")).collect();
        plan.diff.close(&format!("Nothing waits in review.{applied}")).await;
        self.tell_outcomes(&reports, build.has_landed());

        if parsed.is_exec_plan && build.has_landed() {
            let recorded = plan::record_progress(&build.order.plan, &reports, &utc_now());
            plan.page.merge(&build.order.plan, &recorded).await;
            plan.revisions.keep(&plan.text());
            session.update_copy(plan);
        } else if !build.has_landed() && !plan.is_plan() {
            plan.conversation.flush().await;
            plan.conversation.page.show(Showing::Suggested);
        }
    }

    /// The conversation lists every step. A step that did not go as planned is also a warning.
    fn tell_outcomes(&self, reports: &[StepReport], has_landed: bool) {
        let line = |StepReport { step, outcome, note }: &StepReport| {
            format!("Step {step}: {outcome}. {note}").trim_end().to_owned()
        };
        let items: Vec<_> = reports.iter().map(|report| format!("- {}", line(report))).collect();
        if !items.is_empty() {
            self.plan.conversation.notice(&items.join("\n"));
        }
        let notable: Vec<_> =
            reports.iter().filter(|report| report.outcome != Outcome::Done).map(line).collect();
        if has_landed && !notable.is_empty() {
            self.session.editor.notify(Level::Warning, &notable.join(" "));
        }
    }
}

impl OpenPlan {
    fn note_built(&self, build: &Build, parsed: &Plan, reports: &[StepReport]) {
        let mut work = self.work.lock();
        for report in reports {
            let Some(&plan::Step { fingerprint, .. }) = parsed.step(report.step) else { continue };
            work.built.retain(|built| built.fingerprint != fingerprint);
            work.built.push(BuiltStep {
                fingerprint,
                outcome: report.outcome,
                note: report.note.clone(),
            });
        }
        if build.order.approved && build.has_landed() {
            work.built_text = Some(text::fingerprint(&build.order.plan));
        }
        work.follow_up = build.thread.clone();
        work.staged.take_if(|kept| build.order.approved || !kept.order.approved);
        drop(work);

        let mut live = self.live.lock();
        live.staged = None;
        live.requested = plan::Bounds::default();
    }

    /// A build ended without landing. A plan's work is kept for the next exit to continue.
    pub(super) fn set_aside(&self, session: &Session, mut build: Build) {
        self.live.lock().staged = None;
        let mut work = self.work.lock();
        if build.order.approved {
            build.in_review = false;
            work.staged = Some(build);
            drop(work);
            session.enter_plan_mode();
        } else {
            // The conversation believes in edits that are gone.
            work.follow_up = agent::Thread::default();
            work.staged.take_if(|kept| !kept.order.approved);
        }
    }
}
