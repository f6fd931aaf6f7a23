//! `explore`: a sub-agent that reads in a context of its own and returns a summary.
//!
//! It is given neither the plan's page nor a stage, and a user who says nothing.

use std::fmt::Write;

use async_trait::async_trait;
use config::Budget;
use futures::future::BoxFuture;
use model::Call;
use parking_lot::Mutex;
use plan::Question;
use serde::Deserialize;
use workspace::View;

use crate::chat::Chat;
use crate::tools::{self, Outcome, arguments};
use crate::turn::{Goal, Job, Role, Turn};
use crate::{Event, Memory, Message, Thread, User};

const TURNS: u32 = 30;

/// Boxed, because a turn awaits this and this awaits a turn.
pub(crate) fn explore<'a>(
    parent: &'a Turn<'_>,
    call: &'a Call,
    view: View,
) -> BoxFuture<'a, Outcome> {
    #[derive(Deserialize)]
    struct Explore {
        task: String,
    }

    Box::pin(async move {
        let Explore { task } = arguments(call)?;
        parent.user.tell(Event::Trail(&format!("Exploring: {task}")));
        let listener = Listener { user: parent.user, view, trail: Mutex::default() };
        let memory = Mutex::new(Memory::default());
        let mut turn = Turn {
            model: parent.explorer.unwrap_or(parent.model),
            budget: &Budget { turns: TURNS, ..*parent.budget },
            thread: &mut Thread::default(),
            memory: &memory,
            user: &listener,
            ..*parent
        };
        let summary = turn
            .run(Box::new(Chat::default()), &mut Explorer(String::new()), Message::new(&task))
            .await;
        let summary = summary.map_err(|error| format!("The sub-agent failed: {error}"));

        let Memory { reads, glimpsed, .. } = memory.into_inner();
        for (name, patterns) in glimpsed {
            parent.memory.lock().glimpse(&name, patterns);
        }
        for read in reads {
            parent.memory.lock().saw(&read.name, read.offset, read.limit, read.fingerprint);
        }
        let (Ok(said) | Err(said)) = &summary;
        let notes = format!("# {task}\n\n{said}\n\n## What was read\n\n{}", listener.trail.lock());
        parent.user.tell(Event::Notes { task: &task, notes: &notes });
        summary
    })
}

/// Holds the plan that the question is about.
pub(crate) struct Explorer(pub String);

#[async_trait]
impl Job for Explorer {
    fn role(&self) -> Role {
        Role::Explorer
    }

    fn goal(&self) -> Goal<'_> {
        Goal::Plan(self.0.clone())
    }

    fn view(&self, user: &dyn User) -> View {
        user.view()
    }

    async fn call(&mut self, turn: &mut Turn<'_>, call: &Call) -> Outcome {
        Err(tools::blocked(turn, Role::Explorer, call))
    }
}

/// Passes on the trail and the cost, and nothing else.
struct Listener<'a> {
    user: &'a dyn User,
    view: View,
    trail: Mutex<String>,
}

#[async_trait]
impl User for Listener<'_> {
    fn view(&self) -> View {
        self.view.clone()
    }

    fn tell(&self, event: Event<'_>) {
        match event {
            Event::Trail(line) => {
                let _ = writeln!(self.trail.lock(), "    {}", line.replace('\n', " "));
                self.user.tell(Event::Trail(&format!("Sub-agent: {line}")));
            }
            Event::Activity(_) | Event::Spent(_) => self.user.tell(event),
            Event::Text(_) | Event::Notes { .. } => {}
        }
    }

    fn messages(&self) -> Vec<Message> {
        Vec::new()
    }

    async fn ask(&self, _: Vec<Question>) -> Message {
        Message::new("proceed")
    }
}
