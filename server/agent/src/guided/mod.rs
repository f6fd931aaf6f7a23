//! The `guided` strategy, for models that are too small to drive tools.
//!
//! The server picks and reads the files, and puts one small request to the model at a time, each
//! in a conversation of its own. Choices are made in a schema that lists only real files and
//! lines. Code is written as a plain block, since small models garble it inside a JSON string.
//! The answers become the calls that a capable model would have made, and pass the same checks.

mod ask;
mod building;
mod cleanup;
mod next;
mod phrases;
mod pieces;
mod planning;
mod prose;
mod rename;
mod rewrite;
mod sources;
mod splice;
mod steps;
mod work;

use async_trait::async_trait;
use model::{Call, Reply};
use serde_json::Value;

use self::ask::Asker;
use self::building::Building;
use crate::error::Error;
use crate::job::{Goal, Job};
use crate::strategy::{News, Strategy};
use crate::thread::Thread;
use crate::turn::{Role, Turn};

#[derive(Default)]
pub(crate) struct Guided {
    building: Building,
    /// How a turn of planning ends, once it has done its work.
    closing: Option<String>,
}

#[async_trait]
impl Strategy for Guided {
    async fn next(
        &mut self,
        turn: &mut Turn<'_>,
        job: &Job<'_, '_>,
        news: News,
    ) -> Result<Reply, Error> {
        // What another model was told earlier no longer says how the files stand.
        *turn.thread = Thread::default();
        let mut asker = Asker::new(turn, job.view(turn.user));
        let next = match job.goal() {
            Goal::Plan(plan) => {
                let only_answers = job.role() != Role::Planner;
                planning::next(&mut asker, &plan, news, only_answers, &mut self.closing).await?
            }
            Goal::Build(assignment, stage) => {
                self.building.next(&mut asker, assignment, stage, news).await?
            }
        };
        let call = |(id, (name, arguments)): (usize, (&str, Value))| Call {
            id: id.to_string(),
            name: name.to_owned(),
            arguments: arguments.to_string(),
        };
        let calls = next.calls.into_iter().enumerate().map(call).collect();
        Ok(Reply { text: next.text, calls, cut_off: false, usage: asker.usage })
    }
}
