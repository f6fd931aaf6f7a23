//! The loop: ask the model, run its calls, and go on until it answers without one.

use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use config::Budget;
use model::{Call, Model, Reply, ToolResult};
use parking_lot::Mutex;
use workspace::View;

use crate::builder::Builder;
use crate::calls::QUESTION_ROUNDS;
use crate::chat::Chat;
use crate::guided::Guided;
use crate::planner::Planner;
use crate::stuck::Watch;
use crate::tools::Outcome;
use crate::{Event, Memory, Message, Order, Outside, PlanPage, Stage, Thread, User};

const CUT_OFF: &str = "Your reply was cut off at the output limit, so nothing in it was run. Send it again in smaller parts.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] model::Error),
    #[error(
        "The model was stopped because it {0}. Send a message to redirect it, or try another model."
    )]
    Stuck(String),
    #[error(
        "Stopped at the budget of {0}. Send a message to go on, or raise `[budget]` in the config."
    )]
    Budget(String),
    #[error("The change cannot be built: {0}")]
    Unbuildable(String),
}

/// Everything from a user's message to the model's answer. Dropping the future cancels it.
pub struct Turn<'a> {
    pub model: &'a Model,
    /// The sub-agents' model, if it is another one.
    pub explorer: Option<&'a Model>,
    pub budget: &'a Budget,
    /// The tokens counted against the budget, by sub-agents too.
    pub spent: &'a AtomicU64,
    /// The user's own, for every project.
    pub instructions: &'a str,
    pub outside: &'a dyn Outside,
    pub thread: &'a mut Thread,
    pub memory: &'a Mutex<Memory>,
    pub user: &'a dyn User,
}

/// Decides the instructions and the tools.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Planner,
    Builder,
    Explorer,
}

/// What the turn is for.
pub(crate) enum Goal<'a> {
    /// Holds the plan as it stands.
    Plan(String),
    Build(&'a Order, &'a Stage),
}

/// Planning or building: the part of a turn that owns more than the shared tools.
#[async_trait]
pub(crate) trait Job: Send + Sync {
    fn role(&self) -> Role;
    fn goal(&self) -> Goal<'_>;
    fn view(&self, user: &dyn User) -> View;
    async fn call(&mut self, turn: &mut Turn<'_>, call: &Call) -> Outcome;
    /// Sees a call's arguments while they stream; `None` withdraws what it saw.
    fn glimpse(&self, _call: Option<(&str, &str)>) {}
    /// Whether the work is handed in, so that only a closing word is missing.
    fn is_handed_in(&self) -> bool {
        false
    }
    /// What to tell a model that ends its turn with `reply` too early.
    fn reminder(&mut self, _reply: &str) -> Option<&'static str> {
        None
    }
}

/// What a strategy is told before it is asked for the next calls.
#[derive(Default)]
pub(crate) struct News {
    pub results: Vec<ToolResult>,
    pub message: Message,
}

/// A way to get the next calls out of a model.
#[async_trait]
pub(crate) trait Strategy: Send {
    /// Is also called when the turn stops early, so that the results are not lost.
    fn record(&mut self, _thread: &mut Thread, _news: &mut News) {}
    async fn next(
        &mut self,
        turn: &mut Turn<'_>,
        job: &dyn Job,
        news: News,
    ) -> Result<Reply, Error>;
}

impl Turn<'_> {
    /// Returns what the model said last.
    pub async fn plan(mut self, page: &dyn PlanPage, message: Message) -> Result<String, Error> {
        let mut planner = Planner::new(page, &message);
        let reply = self.run(self.strategy(), &mut planner, message).await?;
        match planner.written {
            Some(plan) => self.memory.lock().summary = Some((plan, reply.clone())),
            None if reply.is_empty() => {}
            None => self.memory.lock().conclusions.push(reply.clone()),
        }
        Ok(reply)
    }

    /// Returns what the model said last.
    pub async fn build(
        mut self,
        order: &Order,
        stage: &mut Stage,
        message: Message,
    ) -> Result<String, Error> {
        let mut builder = Builder::new(order, stage, self.user.view());
        self.run(self.strategy(), &mut builder, message).await
    }

    /// Answers a question about the code or the plan, and changes neither.
    pub async fn answer(mut self, plan: &str, message: Message) -> Result<String, Error> {
        self.run(
            Box::new(Chat::default()),
            &mut crate::explorer::Explorer(plan.to_owned()),
            message,
        )
        .await
    }

    fn strategy(&self) -> Box<dyn Strategy> {
        match self.model.strategy() {
            config::Strategy::Tools => Box::new(Chat::default()),
            config::Strategy::Guided => Box::new(Guided::default()),
        }
    }

    pub(crate) async fn run(
        &mut self,
        mut strategy: Box<dyn Strategy>,
        job: &mut dyn Job,
        message: Message,
    ) -> Result<String, Error> {
        let mut rounds_left = if message.says_proceed() { 0 } else { QUESTION_ROUNDS };
        self.memory.lock().hear(&message.words);
        let mut news = News { results: Vec::new(), message };
        let mut watch = Watch::default();
        let mut turns = 0;
        loop {
            let reply = strategy.next(self, job, std::mem::take(&mut news)).await?;
            self.user.tell(Event::Spent(reply.usage));
            turns += 1;
            self.spent.fetch_add(
                reply.usage.input.saturating_sub(reply.usage.cached) + reply.usage.output,
                Ordering::Relaxed,
            );

            let outcomes = if reply.cut_off {
                job.glimpse(None);
                vec![Err(CUT_OFF.to_owned()); reply.calls.len()]
            } else {
                self.run_calls(job, &reply.calls, &mut rounds_left).await
            };
            news.results = reply
                .calls
                .iter()
                .zip(outcomes)
                .map(|(call, outcome)| result(call, outcome))
                .collect();
            let ends = reply.calls.is_empty() && !reply.cut_off;
            let stop = match (!ends).then(|| watch.check(&reply.calls, &mut news.results)) {
                Some(Err(what)) => Some(Error::Stuck(what)),
                _ if turns >= self.budget.turns => {
                    Some(Error::Budget(format!("{turns} model turns")))
                }
                _ if self.spent.load(Ordering::Relaxed) >= self.budget.tokens => {
                    Some(Error::Budget(format!("{} tokens", self.budget.tokens)))
                }
                _ => None,
            };
            if let Some(error) = stop {
                strategy.record(self.thread, &mut news);
                return if ends { Ok(reply.text) } else { Err(error) };
            }

            for message in self.user.messages() {
                self.memory.lock().hear(&message.words);
                news.message.join(&message);
            }
            if reply.cut_off && reply.calls.is_empty() {
                news.message.add_context(CUT_OFF);
            } else if ends && news.message.is_empty() {
                match job.reminder(&reply.text) {
                    Some(reminder) => news.message.add_context(reminder),
                    None => return Ok(reply.text),
                }
            }
        }
    }
}

fn result(call: &Call, outcome: Outcome) -> ToolResult {
    let is_error = outcome.is_err();
    ToolResult { id: call.id.clone(), content: outcome.unwrap_or_else(|error| error), is_error }
}
