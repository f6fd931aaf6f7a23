//! A turn of building: of an approved plan, a preview or a direct request.

use std::sync::Arc;

use agent::Order;
use config::{Mode, Role};

use super::rehearsal::Baseline;
use super::{Build, Run, Stop, or_continue};
use crate::commands::Approval;
use crate::open_plan::OpenPlan;
use crate::{Level, Phase, Session, Verdict, checks};

const MEND_ROUNDS: usize = 3;
const MEND: &str = "The plan's verification was run on your staged edits. Mend the cause of each failure below, without weakening a test. If it lies outside what you were asked to build, change nothing and say so.";

impl Session {
    /// With no approval the build is a preview: nothing can land.
    pub(crate) fn start_build(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        mut build: Build,
        approval: Option<Approval>,
    ) {
        plan.live.lock().staged = None;
        self.start(plan, async move |run| {
            let ending = run.build(&mut build, approval).await;
            if ending.is_err() {
                run.plan.set_aside(&run.session, build);
            }
            ending
        });
    }

    /// A direct request or a follow-up, which is in the inbox.
    pub(crate) fn start_request(
        self: &Arc<Self>,
        plan: &Arc<OpenPlan>,
        approval: Approval,
        files: Vec<String>,
    ) {
        let mut build = Build::new(Order {
            plan: plan.text().to_string(),
            approved: false,
            files,
            ..Order::default()
        });
        build.thread = plan.work.lock().follow_up.clone();
        self.start_build(plan, build, Some(approval));
    }

    /// Has the model work on the set in review again, with what is in the inbox.
    pub(crate) fn revise_staged(self: &Arc<Self>, plan: &Arc<OpenPlan>, approval: Approval) {
        let build = plan.work.lock().staged.clone();
        let mut build = build.unwrap_or_default();
        (build.complete, build.in_review) = (false, true);
        self.start_build(plan, build, Some(approval));
    }
}

impl Run {
    async fn build(&self, build: &mut Build, approval: Option<Approval>) -> Result<Phase, Stop> {
        let session = &self.session;
        if std::mem::take(&mut build.asks_leave)
            && !self.ask_leave(&plan::parse(&build.order.plan).commands()).await?
            && !build.complete
        {
            self.plan.work.lock().results = Default::default();
            self.announce(Level::Info, "Nothing was run.");
            return Ok(Phase::Idle);
        }
        if approval.is_none() && !build.complete {
            self.plan.conversation.notice("Building a preview, which changes none of your files.");
        }
        self.build_and_mend(build, approval.is_none()).await?;
        let review = std::mem::take(&mut build.in_review) || session.mode() == Mode::Pair;
        let staged = self.inspect(build, approval.is_none())?;
        if self.cancel.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        if staged.files.is_empty() {
            self.announce(
                Level::Info,
                "The model made no change. Its reply is in the conversation.",
            );
            if approval.is_some() {
                self.conclude(build).await;
            }
            return Ok(Phase::Idle);
        }
        let held = staged.files.iter().any(|file| file.held.is_some());
        match approval {
            Some(approval) if !review && !held => {
                let changes = build.stage.changes.clone();
                if self.land_staged(build, &changes, approval).await? {
                    self.conclude(build).await;
                    return Ok(Phase::Idle);
                }
                self.present(build, false).await
            }
            approval => self.present(build, approval.is_none()).await,
        }
    }

    /// Has the model finish, rehearses its work, and hands failures back to it. A set that was
    /// complete already is not mended, because the user may have read it as it is.
    async fn build_and_mend(&self, build: &mut Build, preview: bool) -> Result<(), Stop> {
        // A message that came just as the model finished still counts.
        let has_message = || !self.plan.work.lock().inbox.is_empty();
        let (mut baseline, mut rounds, mut can_mend) = (Baseline::default(), 0, false);
        let mut rehearsed = None;
        loop {
            while !build.complete || has_message() {
                build.order.bounds = self.bounds(build, preview);
                can_mend = self.build_turn(build).await?;
            }
            if rehearsed.as_ref() == Some(&build.stage.changes) {
                return Ok(());
            }
            let checks = self.rehearse(build, &mut baseline).await?;
            rehearsed = Some(build.stage.changes.clone());
            let failed = checks.iter().filter(|check| check.verdict == Verdict::Failed);
            if let Some(failed) =
                checks::for_model(failed).filter(|_| can_mend && rounds < MEND_ROUNDS)
            {
                rounds += 1;
                build.complete = false;
                build.pending.add_context(&format!("{MEND}\n\n{failed}"));
            }
        }
    }

    /// False for a model that is guided, and so cannot work from a command's output.
    async fn build_turn(&self, build: &mut Build) -> Result<bool, Stop> {
        let talk = self.talk(Role::Build).await?;
        let mut message = self.plan.take_inbox();
        message.join(&std::mem::take(&mut build.pending));
        if build.order.approved && (build.thread.is_empty() || message.words.is_empty()) {
            message.add_context(&instruction(build));
        }
        if !build.order.approved {
            message.add_context(&self.session.whereabouts(&self.session.view()?));
        }
        build.complete = false;
        talk.hear(talk.turn(&mut build.thread).build(
            &build.order,
            &mut build.stage,
            or_continue(message),
        ))
        .await?;
        build.complete = true;
        Ok(talk.model.strategy() == config::Strategy::Tools)
    }
}

fn instruction(build: &Build) -> String {
    let all = plan::parse(&build.order.plan).steps.len() == build.order.steps.len();
    let steps: Vec<_> = build.order.steps.iter().map(usize::to_string).collect();
    let what = if all {
        "the approved plan".to_owned()
    } else {
        format!("only these steps of the approved plan: {}", steps.join(", "))
    };
    if build.thread.is_empty() && build.stage.changes.is_empty() {
        format!("Build {what}.")
    } else {
        format!("Your edits so far are still staged. Go on to build {what}.")
    }
}
