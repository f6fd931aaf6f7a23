//! What every conversation of a plan is told.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use model::Image;
use serde::{Deserialize, Serialize};

use crate::message::{Message, paragraph};
use crate::sizing;

/// What is kept of a message that has overflowed the model's context, in bytes.
const KEPT_OF_OVERSIZED: usize = 4000;
/// The latest conclusions are kept up to this, and the very latest whatever its length.
const CONCLUSIONS_BYTES: usize = 6000;

/// What a new conversation needs in order not to repeat the research.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// The user's messages and answers, oldest first.
    pub(crate) said: Vec<String>,
    /// Oldest first.
    pub(crate) reads: Vec<Read>,
    /// The files of which the model saw some lines without reading them, each with the patterns
    /// that matched there.
    #[serde(alias = "glimpsed")]
    pub(crate) searched: BTreeMap<String, BTreeSet<String>>,
    /// What the planner said other than about its plan, and what sub-agents reported. Oldest first.
    pub(crate) conclusions: Vec<String>,
    /// The plan that the model wrote last, and what it then said of it.
    pub(crate) summary: Option<(String, String)>,
    /// The task, and the plan that the guided strategy first wrote for it.
    pub(crate) guided_draft: Option<(String, String)>,
    /// The latest that the user sent, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) images: Vec<Image>,
    /// As in [`Message::outside`], oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) outside: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Read {
    pub name: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// Of the whole file at the time.
    pub fingerprint: u64,
}

impl Read {
    /// From 1.
    pub fn lines(&self) -> Range<usize> {
        let first = self.offset.unwrap_or(1).max(1);
        first..first.saturating_add(self.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX))
    }
}

/// Some lines of a file, as `read_file` is asked for them.
#[derive(Clone, Debug)]
pub(crate) struct FilePart {
    pub path: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

impl Memory {
    /// The model's summary of its plan, unless the user has since changed or deleted a line: it
    /// would tell the builder of steps that are gone.
    pub(crate) fn summary_of(&self, plan: &str) -> Option<&str> {
        let (written, summary) = self.summary.as_ref()?;
        let lines: BTreeSet<&str> = plan.lines().collect();
        written.lines().all(|line| lines.contains(line)).then_some(summary)
    }

    /// What was said of a plan still holds for a revision that only adds to it.
    pub(crate) fn note_plan(&mut self, plan: String, reply: &str) {
        let mut summary = self.summary_of(&plan).unwrap_or_default().to_owned();
        if !summary.contains(reply) {
            paragraph(&mut summary, reply);
        }
        self.summary = Some((plan, summary));
    }

    pub(crate) fn conclude(&mut self, words: &str) {
        if !words.trim().is_empty() {
            self.conclusions.push(words.to_owned());
            self.conclusions = self.latest_conclusions().to_vec();
        }
    }

    pub(crate) fn latest_conclusions(&self) -> &[String] {
        let mut bytes = 0;
        let fitting = self.conclusions.iter().rev().take_while(|it| {
            bytes += it.len();
            bytes <= CONCLUSIONS_BYTES
        });
        &self.conclusions[self.conclusions.len().saturating_sub(fitting.count().max(1))..]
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

    /// Notes that the model was shown some lines of a file, which matched these patterns.
    pub(crate) fn found(&mut self, name: &str, patterns: impl IntoIterator<Item = String>) {
        self.searched.entry(name.to_owned()).or_default().extend(patterns);
    }

    pub(crate) fn note_said(&mut self, words: &str) {
        if !words.is_empty() && self.said.last().is_none_or(|last| last != words) {
            self.said.push(words.to_owned());
        }
    }

    pub(crate) fn note_attached(&mut self, message: &Message) {
        self.outside.retain(|quote| !message.outside.contains(quote));
        self.outside.extend_from_slice(&message.outside);
        self.images.retain(|image| !message.images.contains(image));
        self.images.extend_from_slice(&message.images);
        while !Image::fit_together(&self.images) {
            self.images.remove(0);
        }
    }

    /// Takes in what a sub-agent was shown.
    pub(crate) fn absorb(&mut self, other: Memory) {
        for (name, patterns) in other.searched {
            self.found(&name, patterns);
        }
        for read in other.reads {
            self.saw(&read.name, read.offset, read.limit, read.fingerprint);
        }
    }

    /// Keeps only the ends of long messages, which would overflow every later conversation too.
    pub(crate) fn shorten_said(&mut self) {
        for said in self.said.iter_mut().filter(|said| said.len() > 2 * KEPT_OF_OVERSIZED) {
            sizing::shorten(said, KEPT_OF_OVERSIZED);
        }
    }
}
