//! The slow work that commands start. One piece runs at a time for each plan.

mod asking;
mod build;
mod building;
mod consent;
mod ending;
mod landing;
mod leave;
mod outside;
mod planning;
mod rehearsal;
mod review;
mod run_tool;
mod talk;
mod undoing;
mod verifying;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use agent::{Message, Thread};
use config::Mode;
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

pub(crate) use self::build::Build;
use self::talk::Talk;
use crate::open_plan::OpenPlan;
use crate::{Level, Phase, Refusal, Session};

/// Why work ended early.
pub(crate) enum Stop {
    Cancelled,
    Failed(String),
}

impl<T: Into<Refusal>> From<T> for Stop {
    fn from(refusal: T) -> Self {
        Self::Failed(refusal.into().message)
    }
}

/// A piece of work in progress.
#[derive(Clone)]
pub(crate) struct Run {
    pub session: Arc<Session>,
    pub plan: Arc<OpenPlan>,
    cancel: CancellationToken,
}

impl Session {
    /// Runs `work` in the background. The phase is `working` from now until it gives the next one.
    pub(crate) fn start<F>(self: &Arc<Self>, plan: &Arc<OpenPlan>, work: impl FnOnce(Run) -> F)
    where
        F: Future<Output = Result<Phase, Stop>> + Send + 'static,
    {
        let run =
            Run { session: self.clone(), plan: plan.clone(), cancel: CancellationToken::new() };
        {
            let mut live = plan.live.lock();
            (live.error, live.reply, live.offer) = (None, None, None);
            live.cancel = run.cancel.clone();
        }
        plan.phase.send_replace(Phase::Working);
        let work = AssertUnwindSafe(work(run.clone())).catch_unwind();
        tokio::spawn(async move {
            let crashed = || {
                Err("plan-ls hit a fault of its own in this turn. Nothing is lost; please report it.".into())
            };
            run.finish(work.await.unwrap_or_else(|_| crashed())).await;
        });
    }
}

impl Run {
    async fn finish(self, ending: Result<Phase, Stop>) {
        let Self { session, plan, .. } = &self;
        let interrupted = ending.is_err();
        let phase = ending.unwrap_or_else(|stop| {
            match stop {
                Stop::Cancelled => plan.conversation.notice("Cancelled."),
                Stop::Failed(error) => self.fail(error),
            }
            Phase::Idle
        });
        plan.withdraw_consent();
        self.withdraw_questions().await;
        let notes = std::mem::take(&mut plan.live.lock().sent_notes);
        if !interrupted && !notes.is_empty() {
            plan.page.change(|now| Some(plan::without_notes(now, &notes))).await;
        }
        plan.conversation.flush().await;
        let saving = plan.clone();
        let _ = tokio::task::spawn_blocking(move || saving.save()).await;

        // A command that cancels holds the lock while it waits for this very ending.
        let _in_order = tokio::select! {
            guard = session.in_order.lock() => Some(guard),
            () = self.cancel.cancelled() => None,
        };
        let waiting =
            !interrupted && !self.cancel.is_cancelled() && !plan.work.lock().inbox.is_empty();
        if waiting && phase == Phase::Idle && session.mode() == Mode::Plan {
            return session.start_planning(plan);
        }
        if waiting {
            self.announce(
                Level::Info,
                "Your last message came too late for this turn. plan.send sends it.",
            );
        }
        let revision = plan.revision();
        let offered = {
            let mut live = plan.live.lock();
            live.interrupted = interrupted || waiting;
            live.offer = live.offer.take().filter(|_| !interrupted).map(|_| revision);
            live.offer.clone()
        };
        session.editor.progress(None);
        plan.phase.send_replace(phase);
        session.publish();
        if let Some(revision) = offered {
            session.offer_exit(plan, revision);
        }
    }

    /// Reports a failure, whatever the phase will be.
    fn fail(&self, error: String) {
        self.announce(Level::Error, &error);
        self.plan.live.lock().error = Some(error);
    }

    /// Tells the user, and notes it in the conversation.
    pub fn announce(&self, level: Level, message: &str) {
        self.plan.conversation.notice(message);
        self.session.editor.notify(level, message);
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        self.cancel.run_until_cancelled(work).await.ok_or(Stop::Cancelled)
    }
}

impl OpenPlan {
    /// All the messages that wait, as one.
    fn take_inbox(&self) -> Message {
        let mut all = Message::default();
        std::mem::take(&mut self.work.lock().inbox).iter().for_each(|message| all.join(message));
        all
    }

    /// On a change of mode: a message meant for one mode must not be acted on in the other.
    pub(crate) fn forget_requests(&self) {
        {
            let mut work = self.work.lock();
            work.inbox.clear();
            work.follow_up = Thread::default();
        }
        let mut live = self.live.lock();
        live.requested = plan::Bounds::default();
        live.interrupted = false;
    }
}

/// What a turn is told when the user sends nothing new after a failure.
fn or_continue(mut message: Message) -> Message {
    if message.is_empty() {
        message.add_context("Your last turn was interrupted. Continue with what I asked.");
    }
    message
}
