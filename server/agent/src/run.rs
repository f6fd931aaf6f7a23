//! The loop: ask the model, run its calls, and go on until it makes none or one ends the turn.

use std::sync::atomic::Ordering;

use config::Budget;
use futures::future::BoxFuture;
use model::{Call, Reply, ToolResult};
use parking_lot::Mutex;
use workspace::View;

use crate::builder::Builder;
use crate::calls::{Dispatcher, Results};
use crate::chat::Chat;
use crate::error::Error;
use crate::event::{ContextFill, Event};
use crate::guided::Guided;
use crate::job::{Goal, Job, Objection};
use crate::memory::Memory;
use crate::message::{Message, paragraph};
use crate::planner::{PlanPage, Planner};
use crate::stage::{Assignment, Passed, Stage};
use crate::strategy::{News, Strategy};
use crate::stuck::StuckDetector;
use crate::sub_agent::SubAgentUser;
use crate::thread::Thread;
use crate::turn::Turn;

const CUT_OFF: &str = "Your reply was cut off at the output limit, so nothing in it was run. Send it again in smaller parts.";
const SUB_AGENT_TURNS: u32 = 30;

#[derive(Clone, Debug)]
pub struct Planned {
    /// What the model said last.
    pub reply: String,
    /// Whether the model wrote the plan or offered it.
    pub offered: bool,
}

#[derive(Clone, Debug)]
pub struct Built {
    /// What the model said last.
    pub reply: String,
    pub passed: Passed,
}

#[derive(Clone, Debug)]
pub struct Critique {
    /// What the model said last.
    pub reply: String,
    pub objections: Vec<Objection>,
}

impl Turn<'_> {
    /// `base` is the text against which `page` will merge the first revision.
    pub async fn plan(
        mut self,
        page: &dyn PlanPage,
        base: &str,
        message: Message,
    ) -> Result<Planned, Error> {
        let mut planner = Planner::new(page, base, &message, self.is_guided());
        let reply = run(&mut self, Job::Plan(&mut planner), message).await?;
        match planner.written {
            Some(plan) => self.memory.lock().note_plan(plan, &reply),
            None => self.memory.lock().conclude(&reply),
        }
        Ok(Planned { reply, offered: planner.offered })
    }

    pub async fn build(
        mut self,
        assignment: &Assignment,
        stage: &mut Stage,
        message: Message,
    ) -> Result<Built, Error> {
        let mut builder = Builder::new(assignment, stage, self.user.view(), self.is_guided());
        let reply = run(&mut self, Job::Build(&mut builder), message).await;
        let passed = builder.close();
        Ok(Built { reply: reply?, passed })
    }

    /// Answers a side question, with only the tools that read.
    pub async fn answer(mut self, plan: &str, message: Message) -> Result<String, Error> {
        run(&mut self, Job::Answer(plan), message).await
    }

    /// Like [`Self::answer`], with a tool that marks faults in the plan.
    pub async fn critique(mut self, plan: &str, message: Message) -> Result<Critique, Error> {
        let mut objections = Vec::new();
        let reply = run(&mut self, Job::Critique(plan, &mut objections), message).await?;
        Ok(Critique { reply, objections })
    }
}

/// Gives what the model said last.
async fn run(turn: &mut Turn<'_>, mut job: Job<'_, '_>, message: Message) -> Result<String, Error> {
    let mut strategy: Box<dyn Strategy> = match job {
        Job::Explore => Box::new(Chat::default()),
        _ if turn.is_guided() => Box::new(Guided::default()),
        _ => Box::new(Chat::default()),
    };
    let mut dispatcher = Dispatcher::new(turn, &job, &message, explore);
    turn.memory.lock().note_said(&message.words);
    turn.note_attached(&message);
    let mut news = News { results: Vec::new(), message };
    let mut detector = StuckDetector::default();
    for requests in 1.. {
        let reply = strategy.next(turn, &job, std::mem::take(&mut news)).await?;
        turn.user.tell(Event::Usage(reply.usage));
        if let Some(conversation) = &turn.thread.conversation {
            let fill =
                ContextFill { used: conversation.tokens(), size: turn.model.context_tokens() };
            turn.user.tell(Event::Context(fill));
        }
        let fresh = reply.usage.input.saturating_sub(reply.usage.cached);
        turn.spent.fetch_add(fresh + reply.usage.output, Ordering::Relaxed);

        let Results { results, closing } = if reply.cut_off {
            job.stream(None);
            cut_off(&reply)
        } else {
            dispatcher.run(turn, &mut job, &reply.calls).await
        };
        news.results = results;
        let ends = closing.is_some() || reply.calls.is_empty() && !reply.cut_off;
        if !ends && job.planner().is_some_and(|planner| planner.written.is_none()) {
            turn.memory.lock().conclude(&reply.text);
        }
        let said = said(turn, &reply, closing);
        let stuck = if ends { None } else { detector.check(&reply.calls, &mut news.results).err() };
        if let Some(error) = stuck.map(Error::Stuck).or_else(|| over_budget(turn, requests)) {
            strategy.record(turn.thread, &mut news);
            return if ends { Ok(said) } else { Err(error) };
        }

        for message in turn.user.messages() {
            turn.memory.lock().note_said(&message.words);
            turn.note_attached(&message);
            news.message.join(&message);
            detector = StuckDetector::default();
        }
        if reply.cut_off && reply.calls.is_empty() {
            news.message.add_context(CUT_OFF);
        } else if ends && news.message.is_empty() {
            let reminder = match &mut job {
                Job::Plan(planner) => planner.reminder(&said),
                _ => None,
            };
            let Some(reminder) = reminder else {
                if let Some(call) = plan_in_reply(&job, &said) {
                    dispatcher.run(turn, &mut job, &[call]).await;
                }
                strategy.record(turn.thread, &mut news);
                return Ok(said);
            };
            turn.user.tell(Event::Text("\n\n"));
            news.message.add_context(reminder);
        }
    }
    unreachable!("the budget ends the loop")
}

/// A small model may write its whole plan as its reply, even when it has been told to use the tool.
fn plan_in_reply(job: &Job<'_, '_>, reply: &str) -> Option<Call> {
    let is_unwritten =
        matches!((job, job.goal()), (Job::Plan(_), Goal::Plan(page)) if page.trim().is_empty());
    let title =
        reply.match_indices("# ").find(|(at, _)| *at == 0 || reply[..*at].ends_with('\n'))?.0;
    let content = &reply[title..];
    let is_plan =
        is_unwritten && content.contains("\n## Steps") && !plan::parse(content).steps.is_empty();
    let arguments = serde_json::json!({"content": content}).to_string();
    is_plan.then(|| Call { id: String::new(), name: "plan_write".into(), arguments })
}

fn cut_off(reply: &Reply) -> Results {
    let refusal = |id| ToolResult { id, content: CUT_OFF.to_owned(), is_error: true };
    let results = reply.calls.iter().map(|call| refusal(call.id.clone())).collect();
    Results { results, closing: None }
}

/// The reply's text, and then that of the call that ended the turn, which has not been shown yet.
fn said(turn: &Turn<'_>, reply: &Reply, closing: Option<String>) -> String {
    let mut said = reply.text.clone();
    if let Some(closing) = closing.filter(|closing| !said.contains(closing.trim())) {
        paragraph(&mut said, &closing);
        turn.user.tell(Event::Text(&said[reply.text.len()..]));
    }
    said
}

fn over_budget(turn: &Turn<'_>, requests: u32) -> Option<Error> {
    if requests >= turn.budget.turns {
        return Some(Error::Budget(format!("{requests} model turns")));
    }
    let is_spent = turn.spent.load(Ordering::Relaxed) >= turn.budget.tokens;
    is_spent.then(|| Error::Budget(format!("{} tokens", turn.budget.tokens)))
}

/// Runs a sub-agent in a conversation of its own. Boxed, because a turn awaits this and this awaits a turn.
fn explore<'a>(
    parent: &'a Turn<'a>,
    task: String,
    view: View,
) -> BoxFuture<'a, Result<String, String>> {
    Box::pin(async move {
        let user = SubAgentUser::new(parent.user, view);
        let memory = Mutex::new(Memory::default());
        let mut turn = Turn {
            model: parent.explorer.unwrap_or(parent.model),
            budget: &Budget { turns: SUB_AGENT_TURNS, ..*parent.budget },
            thread: &mut Thread::default(),
            memory: &memory,
            user: &user,
            ..*parent
        };
        let summary = run(&mut turn, Job::Explore, Message::new(&task)).await;
        summary.iter().for_each(|summary| parent.memory.lock().conclude(summary));
        let summary = summary.map_err(|error| format!("The sub-agent failed: {error}"));
        parent.memory.lock().absorb(memory.into_inner());
        let (Ok(said) | Err(said)) = &summary;
        user.report(&task, said);
        summary
    })
}
