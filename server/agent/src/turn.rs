//! The loop: ask the model, run its calls, and go on until it answers without one.

use async_trait::async_trait;
use config::Budget;
use futures::future::join_all;
use model::{Call, Model, Reply, ToolResult};
use parking_lot::Mutex;
use plan::Question;
use serde::Deserialize;
use workspace::{Excerpt, View};

use crate::builder::Builder;
use crate::chat::Chat;
use crate::guided::Guided;
use crate::planner::Planner;
use crate::stuck::Watch;
use crate::tools::research::{Found, Lookup, ReadFile};
use crate::tools::{Outcome, arguments, blocking};
use crate::{Event, Memory, Message, Order, PlanPage, Stage, Thread, User};

const QUESTION_ROUNDS: u32 = 4;
const QUESTIONS_PER_ROUND: usize = 10;
const ASSUME: &str = "Ask nothing more. Go on with your best assumptions, and state them.";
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
    pub budget: &'a Budget,
    pub thread: &'a mut Thread,
    pub memory: &'a Mutex<Memory>,
    pub user: &'a dyn User,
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
    fn goal(&self) -> Goal<'_>;
    fn view(&self, user: &dyn User) -> View;
    async fn call(&mut self, turn: &mut Turn<'_>, call: &Call) -> Outcome;
    /// Sees a call's arguments while they stream; `None` withdraws what it saw.
    fn glimpse(&self, _call: Option<(&str, &str)>) {}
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
        let reply = self.run(&mut planner, message).await?;
        if !reply.is_empty() {
            self.memory.lock().conclusions.push(reply.clone());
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
        self.run(&mut builder, message).await
    }

    async fn run(&mut self, job: &mut dyn Job, message: Message) -> Result<String, Error> {
        let mut strategy: Box<dyn Strategy> = match self.model.strategy() {
            config::Strategy::Tools => Box::new(Chat::default()),
            config::Strategy::Guided => Box::new(Guided::default()),
        };
        let mut rounds_left = if message.says_proceed() { 0 } else { QUESTION_ROUNDS };
        self.memory.lock().hear(&message.words);
        let mut news = News { results: Vec::new(), message };
        let mut watch = Watch::default();
        let (mut turns, mut tokens) = (0, 0);
        loop {
            let reply = strategy.next(self, job, std::mem::take(&mut news)).await?;
            self.user.tell(Event::Spent(reply.usage));
            turns += 1;
            tokens += reply.usage.input.saturating_sub(reply.usage.cached) + reply.usage.output;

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
                _ if tokens >= self.budget.tokens => {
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

    /// Neighbouring look-ups run side by side. Other calls run in order, so a read sees the edit before it.
    async fn run_calls(
        &mut self,
        job: &mut dyn Job,
        calls: &[Call],
        rounds_left: &mut u32,
    ) -> Vec<Outcome> {
        let mut outcomes = Vec::with_capacity(calls.len());
        while let Some(call) = calls.get(outcomes.len()) {
            let lookups: Vec<_> = calls[outcomes.len()..].iter().map_while(Lookup::parse).collect();
            if !lookups.is_empty() {
                outcomes.extend(self.look_up(job.view(self.user), lookups).await);
            } else if call.name == "ask_user" {
                outcomes.push(self.ask(call, rounds_left).await);
            } else {
                outcomes.push(job.call(self, call).await);
            }
        }
        outcomes
    }

    async fn look_up(&mut self, view: View, lookups: Vec<Result<Lookup, String>>) -> Vec<Outcome> {
        let user = self.user;
        let found = join_all(lookups.into_iter().map(|lookup| {
            let view = view.clone();
            async move {
                let lookup = lookup?;
                let what = lookup.describe();
                user.tell(Event::Activity(&what));
                let found = blocking(move || lookup.run(&view)).await;
                trail(user, &what, found.as_ref().err());
                found
            }
        }))
        .await;
        let outcome = |found: Result<Found, String>| match found? {
            Found::Text(text) => Ok(text),
            Found::Excerpt(read, excerpt) if self.show(&view, &read, &excerpt) => Ok(excerpt.text),
            Found::Excerpt(read, _) => {
                Ok(format!("{} is unchanged since you were given it above.", read.path))
            }
        };
        found.into_iter().map(outcome).collect()
    }

    /// Notes that the model is shown an excerpt. False if the conversation holds it already.
    pub(crate) fn show(&mut self, view: &View, read: &ReadFile, excerpt: &Excerpt) -> bool {
        self.memory.lock().saw(
            &view.name(&excerpt.path),
            read.offset,
            read.limit,
            excerpt.fingerprint,
        );
        self.thread.send(excerpt)
    }

    async fn ask(&mut self, call: &Call, rounds_left: &mut u32) -> Outcome {
        #[derive(Deserialize)]
        struct Ask {
            questions: Vec<Asked>,
        }
        #[derive(Deserialize)]
        struct Asked {
            question: String,
            options: Option<Vec<String>>,
        }

        let Ask { questions } = arguments(call)?;
        if *rounds_left == 0 {
            return Err(ASSUME.to_owned());
        }
        if !(1..=QUESTIONS_PER_ROUND).contains(&questions.len()) {
            return Err(format!("Ask between 1 and {QUESTIONS_PER_ROUND} questions."));
        }
        let questions: Vec<_> = questions
            .into_iter()
            .map(|asked| Question {
                question: asked.question,
                options: asked.options.unwrap_or_default(),
            })
            .collect();
        let asked: Vec<_> = questions.iter().map(|question| question.question.clone()).collect();
        let answer = self.user.ask(questions).await;
        self.memory.lock().hear(&format!("(Asked: {})\n{}", asked.join(" "), answer.words));
        *rounds_left = if answer.says_proceed() { 0 } else { *rounds_left - 1 };
        Ok(if *rounds_left == 0 { format!("{}\n\n{ASSUME}", answer.text()) } else { answer.text() })
    }
}

/// Adds a call to the trail, with the first line of its error.
pub(crate) fn trail(user: &dyn User, what: &str, error: Option<&String>) {
    match error.and_then(|error| error.lines().next()) {
        Some(error) => user.tell(Event::Trail(&format!("{what}: {error}"))),
        None => user.tell(Event::Trail(what)),
    }
}

fn result(call: &Call, outcome: Outcome) -> ToolResult {
    let is_error = outcome.is_err();
    ToolResult { id: call.id.clone(), content: outcome.unwrap_or_else(|error| error), is_error }
}
