//! A conversation that only grows, kept in the provider's own JSON.
//!
//! Answered turns are serialised once and then copied into each request. That keeps prompt caches
//! and thinking signatures valid, and makes a long conversation no dearer than a copy.

use config::Api;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::wire::{self, Answer, Turn};
use crate::{Tool, ToolResult};

/// Code takes fewer bytes per token than prose, and too high an estimate is the safer one.
const BYTES_PER_TOKEN: u64 = 3;

/// Everything that one model has been told and has said.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conversation {
    pub(crate) api: Api,
    pub(crate) model: String,
    pub(crate) system: String,
    pub(crate) tools: Vec<Tool>,
    /// The items up to the model's last turn, as JSON joined by commas.
    history: String,
    /// One for each call in the model's last turn.
    answers: Vec<Answer>,
    /// What the user has said since. It is kept apart so that it can be sent as one message:
    /// many chat templates reject two in a row.
    unanswered: Vec<String>,
    /// The size of everything but `answers` and `unanswered`.
    settled_tokens: u64,
}

impl Conversation {
    pub(crate) fn new(api: Api, model: &str, system: &str, tools: Vec<Tool>) -> Self {
        let mut history = String::new();
        append(&mut history, wire::of(api).opening(system));
        let tool_bytes = serde_json::to_vec(&tools).map_or(0, |json| json.len());
        Self {
            api,
            model: model.into(),
            system: system.into(),
            tools,
            history,
            answers: Vec::new(),
            unanswered: Vec::new(),
            settled_tokens: estimate(system.len() + tool_bytes),
        }
    }

    /// Any call still without a result is first answered with "cancelled".
    pub fn push_user(&mut self, text: &str) {
        self.cancel_open_calls();
        // Anthropic rejects a blank message.
        if !text.trim().is_empty() {
            self.unanswered.push(text.into());
        }
    }

    /// A result for a call that is not open is dropped, since no provider would take it.
    pub fn push_results(&mut self, results: Vec<ToolResult>) {
        for ToolResult { id, content, is_error } in results {
            if let Some(answer) = self.answers.iter_mut().find(|call| call.open && call.id == id) {
                (answer.content, answer.is_error, answer.open) = (content, is_error, false);
            }
        }
    }

    /// The last size that the provider reported, plus an estimate of what was added since.
    pub fn tokens(&self) -> u64 {
        let answers = self.answers.iter().map(|answer| &answer.content);
        let added = answers.chain(&self.unanswered).map(String::len).sum();
        self.settled_tokens.saturating_add(estimate(added))
    }

    /// The items that the model has yet to answer, as JSON joined by commas.
    pub(crate) fn news(&mut self) -> String {
        self.cancel_open_calls();
        if self.answers.is_empty() && self.unanswered.is_empty() {
            // A request that ends in the model's own turn is a prefill, which newer models reject.
            self.unanswered.push("Continue.".into());
        }
        let mut news = String::new();
        append(&mut news, wire::of(self.api).news(&self.answers, &self.unanswered));
        news
    }

    /// The conversation comes last, so that each body begins with the one before it.
    pub(crate) fn body(&self, fields: Map<String, Value>, news: &str) -> String {
        let fields = Value::Object(fields).to_string();
        let fields = fields.strip_suffix('}').unwrap_or(&fields);
        let list = wire::of(self.api).list_field();
        let comma = if self.history.is_empty() { "" } else { "," };
        [fields, ",\"", list, "\":[", &self.history, comma, news, "]}"].concat()
    }

    /// Adds the `news` that were sent, and the model's answer to them.
    pub(crate) fn settle(&mut self, news: &str, turn: &Turn) {
        append(&mut self.history, [news]);
        let before_turn = self.history.len();
        append(&mut self.history, &turn.items);
        let estimated = self.tokens().saturating_add(estimate(self.history.len() - before_turn));
        let usage = turn.reply.usage;
        self.settled_tokens =
            if usage.input > 0 { usage.input.saturating_add(usage.output) } else { estimated };
        self.answers = turn.reply.calls.iter().map(Answer::open).collect();
        self.unanswered.clear();
    }

    fn cancel_open_calls(&mut self) {
        for answer in self.answers.iter_mut().filter(|answer| answer.open) {
            (answer.content, answer.is_error, answer.open) = ("cancelled".into(), true, false);
        }
    }
}

fn append(list: &mut String, items: impl IntoIterator<Item = impl ToString>) {
    for item in items {
        if !list.is_empty() {
            list.push(',');
        }
        list.push_str(&item.to_string());
    }
}

fn estimate(bytes: usize) -> u64 {
    (bytes as u64).div_ceil(BYTES_PER_TOKEN)
}
