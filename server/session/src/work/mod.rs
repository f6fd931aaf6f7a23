//! The slow work that commands start. One piece runs at a time for each plan.

mod asking;
mod build;
mod building;
mod landing;
mod planning;
mod review;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use agent::{Event, Message, Thread, Turn};
use async_trait::async_trait;
use config::{Config, Mode, Role};
use futures::FutureExt;
use model::Model;
use plan::Question;
use tokio_util::sync::CancellationToken;
use workspace::View;

pub(crate) use self::build::Build;
use crate::open_plan::OpenPlan;
use crate::{Level, Phase, Refusal, Session};

/// Why work ended early.
pub(crate) enum Stop {
    Cancelled,
    Failed(String),
}

impl<T: Into<Refusal>> From<T> for Stop {
    fn from(refusal: T) -> Self {
        Self::Failed(refusal.into().0)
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

    async fn unless_cancelled<T, E: Into<Stop>>(
        &self,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Stop> {
        self.cancel.run_until_cancelled(work).await.ok_or(Stop::Cancelled)?.map_err(Into::into)
    }

    /// Gets ready for a turn with the role's model.
    async fn talk(&self, role: Role) -> Result<Talk, Stop> {
        let session = &self.session;
        session.editor.progress(Some(if matches!(role, Role::Plan) {
            "Researching"
        } else {
            "Building"
        }));
        let config = session.config()?;
        let model = self.unless_cancelled(session.models.open(&config, role)).await?;
        session.state.lock().model = Some(model.name().to_owned());
        if model.discovered() {
            let choice = format!(
                "Using the model {}. To choose another, see {}.",
                model.name(),
                config::user_file().display()
            );
            session.tell_once(Level::Info, &choice);
        }
        let spent = parking_lot::Mutex::default();
        Ok(Talk { start: session.view()?, run: self.clone(), role, config, model, spent })
    }
}

/// The user's side of a turn.
struct Talk {
    run: Run,
    role: Role,
    config: Config,
    model: Model,
    /// Serves if the editor closes the workspace's last folder meanwhile.
    start: View,
    spent: parking_lot::Mutex<model::Usage>,
}

impl Talk {
    fn turn<'a>(&'a self, thread: &'a mut Thread) -> Turn<'a> {
        Turn {
            model: &self.model,
            budget: &self.config.budget,
            thread,
            memory: &self.run.plan.memory,
            user: self,
        }
    }

    /// Runs a turn, and notes what it said and cost.
    async fn hear(
        &self,
        turn: impl Future<Output = Result<String, agent::Error>>,
    ) -> Result<(), Stop> {
        let reply = self.run.unless_cancelled(turn).await;
        let model::Usage { input, output, cached } = *self.spent.lock();
        if input + output > 0 {
            self.run
                .plan
                .conversation
                .trail(&format!("{input} tokens in ({cached} cached), {output} out"));
        }
        self.run.plan.live.lock().reply =
            Some(reply?.trim().to_owned()).filter(|reply| !reply.is_empty());
        Ok(())
    }
}

#[async_trait]
impl agent::User for Talk {
    fn view(&self) -> View {
        self.run.session.view().unwrap_or_else(|_| self.start.clone())
    }

    fn tell(&self, event: Event<'_>) {
        let Run { session, plan, .. } = &self.run;
        match event {
            Event::Activity(activity) => session.editor.progress(Some(activity)),
            Event::Trail(line) => plan.conversation.trail(line),
            Event::Text(piece) => plan.conversation.reply(piece),
            Event::Spent(usage) => {
                *self.spent.lock() += usage;
                plan.work.lock().tokens += usage;
                plan.touch();
            }
        }
    }

    fn messages(&self) -> Vec<Message> {
        let message = self.run.plan.take_inbox();
        if message.is_empty() { Vec::new() } else { vec![self.with_hand_edits(message)] }
    }

    async fn ask(&self, questions: Vec<Question>) -> Message {
        self.with_hand_edits(self.run.ask(questions).await)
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
