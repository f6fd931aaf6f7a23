//! What a turn works with.

use std::path::Path;
use std::sync::atomic::AtomicU64;

use config::Budget;
use model::Model;
use parking_lot::Mutex;
use workspace::{Excerpt, View};

use crate::event::Notice;
use crate::host::Host;
use crate::instructions;
use crate::memory::{FilePart, Memory};
use crate::message::{Message, section};
use crate::thread::Thread;
use crate::user::User;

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
    pub host: &'a dyn Host,
    pub thread: &'a mut Thread,
    pub memory: &'a Mutex<Memory>,
    pub user: &'a dyn User,
}

/// Decides the instructions and the tools.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Planner,
    Builder,
    /// Answers a side question.
    Answerer,
    /// Gives a second opinion on the plan.
    Critic,
    /// A sub-agent.
    Explorer,
}

impl Turn<'_> {
    pub(crate) fn is_guided(&self) -> bool {
        self.model.strategy() == config::Strategy::Guided
    }

    /// Keeps what goes with a message for later conversations.
    pub(crate) fn note_attached(&self, message: &Message) {
        self.memory.lock().note_attached(message);
        if !message.images.is_empty() && (self.is_guided() || !self.model.takes_images()) {
            self.user.notify(Notice::ImagesLeftOut { model: self.model.name().to_owned() });
        }
    }

    /// Notes that the model is shown an excerpt. False if the conversation holds it already.
    pub(crate) fn show(&mut self, view: &View, part: &FilePart, excerpt: &Excerpt) -> bool {
        let name = view.name(&excerpt.path);
        self.memory.lock().saw(&name, part.offset, part.limit, excerpt.fingerprint);
        self.thread.send(excerpt)
    }

    /// Adds the instructions for a folder that the conversation does not hold yet.
    pub(crate) fn instruct(&mut self, view: &View, folder: &Path, text: &mut String) {
        if !self.thread.folders.insert(folder.to_owned()) {
            return;
        }
        for file in instructions::for_folder(view, folder) {
            if self.thread.send(&file) {
                self.user.notify(Notice::Following { file: view.name(&file.path) });
                section(text, &instructions::title(view, &file), &file.text);
            }
        }
    }
}
