//! What outlasts a turn: one model conversation, and what every conversation of a plan is told.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use workspace::Excerpt;

/// What a new conversation needs in order not to repeat the research.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The user's messages and answers, oldest first.
    pub(crate) said: Vec<String>,
    /// Oldest first.
    pub(crate) reads: Vec<Read>,
    /// The files of which the model saw some lines without reading them, each with the patterns
    /// that matched there.
    pub(crate) glimpsed: BTreeMap<String, BTreeSet<String>>,
    /// What the model said last in each turn of planning that wrote no plan.
    pub(crate) conclusions: Vec<String>,
    /// The plan that the model wrote last, and what it then said of it.
    pub(crate) summary: Option<(String, String)>,
    /// The task, and the plan that the guided strategy first wrote for it.
    pub(crate) guided_draft: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Read {
    pub name: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// Of the whole file at the time.
    pub fingerprint: u64,
}

impl Memory {
    /// The model's summary of its plan, unless the user has since changed or deleted a line: it
    /// would tell the builder of steps that are gone.
    pub(crate) fn summary_of(&self, plan: &str) -> Option<&str> {
        let (written, summary) = self.summary.as_ref()?;
        let lines: BTreeSet<&str> = plan.lines().collect();
        written.lines().all(|line| lines.contains(line)).then_some(summary)
    }

    /// Notes that the model was shown part of a file.
    pub fn saw(
        &mut self,
        name: &str,
        offset: Option<usize>,
        limit: Option<usize>,
        fingerprint: u64,
    ) {
        self.reads.retain(|read| (&*read.name, read.offset, read.limit) != (name, offset, limit));
        self.reads.push(Read { name: name.to_owned(), offset, limit, fingerprint });
    }

    pub(crate) fn glimpse(&mut self, name: &str, patterns: impl IntoIterator<Item = String>) {
        self.glimpsed.entry(name.to_owned()).or_default().extend(patterns);
    }

    pub(crate) fn hear(&mut self, words: &str) {
        if !words.is_empty() && self.said.last().is_none_or(|last| last != words) {
            self.said.push(words.to_owned());
        }
    }
}

/// One conversation with a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Thread {
    pub(crate) conversation: Option<model::Conversation>,
    /// The excerpts that the conversation holds, by fingerprint.
    sent: BTreeSet<u64>,
    /// The folders whose instructions it has been given.
    pub(crate) folders: BTreeSet<PathBuf>,
    /// Of its tool list. No provider may see that change, so another list starts a new conversation.
    pub(crate) tools: u64,
    /// Each file as the model last knew it, by fingerprint.
    pub(crate) known: BTreeMap<PathBuf, u64>,
}

impl Thread {
    pub fn is_empty(&self) -> bool {
        self.conversation.is_none()
    }

    /// Notes that an excerpt goes into the conversation. False if it is there already.
    pub(crate) fn send(&mut self, excerpt: &Excerpt) -> bool {
        let same_file = self.known.insert(excerpt.path.clone(), excerpt.fingerprint)
            == Some(excerpt.fingerprint);
        let key = format!("{}\n{}\n{}", excerpt.path.display(), excerpt.fingerprint, excerpt.text);
        self.sent.insert(text::fingerprint(&key)) || !same_file
    }
}
