//! The user's side of one turn with a model.

use std::sync::atomic::AtomicU64;

use agent::{Event, Message, Thread, Turn};
use async_trait::async_trait;
use config::{Config, Role};
use model::Model;
use parking_lot::Mutex;
use plan::Question;
use workspace::View;

use super::outside::Reach;
use super::{Run, Stop};
use crate::Level;

impl Run {
    /// Gets ready for a turn with the role's model.
    pub(super) async fn talk(&self, role: Role) -> Result<Talk, Stop> {
        let session = &self.session;
        session.editor.progress(Some(if matches!(role, Role::Plan) {
            "Researching"
        } else {
            "Building"
        }));
        let config = session.config()?;
        let model = self.unless_cancelled(session.models.open(&config, role)).await??;
        session.state.lock().model = Some(model.name().to_owned());
        if model.discovered() {
            let choice = format!(
                "Using the model {}. To choose another, see {}.",
                model.name(),
                config::user_file().display()
            );
            session.tell_once(Level::Info, &choice);
        }
        let explorer = match config.explorer.model {
            Some(_) => {
                Some(self.unless_cancelled(session.models.open(&config, Role::Explore)).await??)
            }
            None => None,
        };
        let start = session.view()?;
        let reach = self.reach(&config, role, &start).await?;
        let (spent, budget_used) = Default::default();
        Ok(Talk {
            run: self.clone(),
            role,
            config,
            reach,
            model,
            explorer,
            start,
            spent,
            budget_used,
        })
    }
}

/// The user's side of a turn.
pub(super) struct Talk {
    pub run: Run,
    pub role: Role,
    pub config: Config,
    pub reach: Reach,
    pub model: Model,
    explorer: Option<Model>,
    /// Serves if the editor closes the workspace's last folder meanwhile.
    start: View,
    spent: Mutex<model::Usage>,
    budget_used: AtomicU64,
}

impl Talk {
    pub fn turn<'a>(&'a self, thread: &'a mut Thread) -> Turn<'a> {
        Turn {
            model: &self.model,
            budget: &self.config.budget,
            thread,
            memory: &self.run.plan.memory,
            user: self,
            outside: self,
            explorer: self.explorer.as_ref(),
            spent: &self.budget_used,
            instructions: &self.config.instructions,
        }
    }

    /// Runs a turn, and notes what it said and cost.
    pub async fn hear(
        &self,
        turn: impl Future<Output = Result<String, agent::Error>>,
    ) -> Result<(), Stop> {
        let reply = self.run.unless_cancelled(turn).await;
        let spent = *self.spent.lock();
        if spent.input + spent.output > 0 {
            self.run.plan.conversation.trail(&spent.to_string());
        }
        self.run.plan.live.lock().reply =
            Some(reply??.trim().to_owned()).filter(|reply| !reply.is_empty());
        Ok(())
    }
}

#[async_trait]
impl agent::User for Talk {
    fn view(&self) -> View {
        let view = self.run.session.view().unwrap_or_else(|_| self.start.clone());
        view.with_cancel(self.run.cancel.clone())
    }

    fn tell(&self, event: Event<'_>) {
        let Run { session, plan, .. } = &self.run;
        match event {
            Event::Activity(activity) => session.editor.progress(Some(activity)),
            Event::Trail(line) => plan.conversation.trail(line),
            Event::Text(piece) => plan.conversation.reply(piece),
            Event::Notes { task, notes } => plan.keep_notes(task, notes),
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
