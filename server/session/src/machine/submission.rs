//! What the user sends, once its attachments are read.

use agent::{Memory, Message};
use plan::Bounds;

/// A message of the user's, ready for a model.
#[derive(Clone, Default)]
pub(crate) struct Submission {
    pub message: Message,
    /// The names of the files and images that go with it.
    pub attachments: Vec<String>,
    /// What could not go with it, and why.
    pub warnings: Vec<String>,
    /// What it states may be changed, if it is a request for a change.
    pub bounds: Bounds,
    /// The files that a builder is given with it.
    pub files: Vec<String>,
    pub reads: Vec<Quote>,
}

/// A part of a file that goes with a message.
#[derive(Clone)]
pub(crate) struct Quote {
    pub name: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    pub fingerprint: u64,
}

impl Submission {
    pub fn of(words: &str) -> Self {
        Self { message: Message::new(words), ..Self::default() }
    }

    pub fn remember_in(&self, memory: &mut Memory) {
        for Quote { name, offset, limit, fingerprint } in &self.reads {
            memory.saw(name, *offset, *limit, *fingerprint);
        }
    }
}
