//! What the user sends, and the joining of text for a model.

use std::fmt::Write;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    /// The user's own words, which every later conversation of the plan is told.
    pub words: String,
    /// What goes with them this once: selected code, attached files, the places of notes, hand
    /// edits. It can quote plan text that the user deletes later, so the builder never sees it.
    pub context: String,
    /// The files that `context` quotes.
    pub attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<model::Image>,
    /// Quotes of attached files outside the workspace, which no tool can read again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
    /// The plan's notes that `words` holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The staged changes for whose rejection `words` gives the reason.
    pub rejected: Option<Rejected>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// The selected lines, from 1.
    pub lines: Option<RangeInclusive<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rejected {
    All,
    Step(usize),
    File(String),
}

impl Message {
    pub fn new(words: impl Into<String>) -> Self {
        Self { words: words.into(), ..Self::default() }
    }

    pub fn add_context(&mut self, context: &str) {
        paragraph(&mut self.context, context);
    }

    pub fn join(&mut self, other: &Message) {
        paragraph(&mut self.words, &other.words);
        self.add_context(&other.context);
        self.attachments.extend_from_slice(&other.attachments);
        self.images.extend_from_slice(&other.images);
        self.outside.extend_from_slice(&other.outside);
        self.notes.extend_from_slice(&other.notes);
        self.rejected = other.rejected.clone().or(self.rejected.take());
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.context.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        let mut text = self.words.clone();
        paragraph(&mut text, &self.context);
        self.outside.iter().for_each(|quote| paragraph(&mut text, quote));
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

/// Appends `body` under a title, unless it is blank.
pub(crate) fn section(text: &mut String, title: &str, body: &str) {
    if !body.trim().is_empty() {
        let _ = write!(text, "=== {title} ===\n{body}");
        text.push_str(if body.ends_with('\n') { "\n" } else { "\n\n" });
    }
}
