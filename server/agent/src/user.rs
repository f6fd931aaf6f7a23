//! What a turn hears from the user and tells them.

use async_trait::async_trait;
use plan::Question;
use serde::{Deserialize, Serialize};
use workspace::View;

/// The user's side of a turn. It has no way to leave plan mode or to apply a change.
#[async_trait]
pub trait User: Send + Sync {
    /// The code as it is now.
    fn view(&self) -> View;
    /// Must not block: it is called between the model's tokens.
    fn tell(&self, event: Event<'_>);
    /// What the user sent since the last call.
    fn messages(&self) -> Vec<Message>;
    async fn ask(&self, questions: Vec<Question>) -> Message;
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// What is going on, for the progress line.
    Activity(&'a str),
    /// A line of the research trail.
    Trail(&'a str),
    /// The next piece of the model's reply.
    Text(&'a str),
    Spent(model::Usage),
    /// What a sub-agent read and found, to be kept beside the plan.
    Notes {
        task: &'a str,
        notes: &'a str,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Message {
    /// The user's own words, which every later conversation of the plan is told.
    pub words: String,
    /// What goes with them this once: selected code, attached files, the places of notes, hand
    /// edits. It can quote plan text that the user deletes later, so the builder never sees it.
    pub context: String,
}

impl Message {
    pub fn new(words: impl Into<String>) -> Self {
        Self { words: words.into(), context: String::new() }
    }

    pub fn add_context(&mut self, context: &str) {
        paragraph(&mut self.context, context);
    }

    pub fn join(&mut self, other: &Message) {
        paragraph(&mut self.words, &other.words);
        self.add_context(&other.context);
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.context.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        let mut text = self.words.clone();
        paragraph(&mut text, &self.context);
        text
    }

    /// Whether the user wants no more questions.
    pub(crate) fn says_proceed(&self) -> bool {
        self.words.trim().trim_end_matches(['.', '!']).eq_ignore_ascii_case("proceed")
    }
}

/// Appends `more` after a blank line.
pub(crate) fn paragraph(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(more);
}
