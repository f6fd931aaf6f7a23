//! A conversation that only grows, kept in the provider's own JSON.
//!
//! Answered turns are serialised once and then copied into each request. That keeps prompt caches
//! and thinking signatures valid, and makes a long conversation no dearer than a copy.

use config::Api;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::wire::{self, CallResult, Pending, Turn};
use crate::{Image, Tool, ToolResult};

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
    answers: Vec<CallResult>,
    /// What the user has said since. It is kept apart so that it can be sent as one message:
    /// many chat templates reject two in a row.
    unanswered: Vec<String>,
    /// These go with `unanswered`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    images: Vec<Image>,
    /// The size of `history`, with the instructions and the tools.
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
            images: Vec::new(),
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

    /// Shows an image with the next request, after any results and text.
    pub fn push_image(&mut self, image: Image) {
        if !self.images.contains(&image) {
            self.images.push(image);
        }
    }

    /// A result for a call that is not open is dropped, since no provider would take it.
    pub fn push_results(&mut self, results: Vec<ToolResult>) {
        for ToolResult { id, content, is_error } in results {
            // Anthropic rejects an empty error, in this request and in every later one.
            let is_blank_error = is_error && content.trim().is_empty();
            let content =
                if is_blank_error { "It failed, with no message.".into() } else { content };
            if let Some(answer) = self.answers.iter_mut().find(|call| call.open && call.id == id) {
                (answer.content, answer.is_error, answer.open) = (content, is_error, false);
            }
        }
    }

    /// The last size that the provider reported, plus an estimate of what was added since.
    pub fn tokens(&self) -> u64 {
        let answers = self.answers.iter().map(|answer| &answer.content);
        let added = answers.chain(&self.unanswered).map(String::len).sum();
        let images: u64 = self.images.iter().map(|image| image.tokens).sum();
        self.settled_tokens.saturating_add(estimate(added) + images)
    }

    pub(crate) fn has_new_images(&self) -> bool {
        !self.images.is_empty()
    }

    /// Whether the provider has seen at least half of it.
    pub(crate) fn is_mostly_sent(&self) -> bool {
        self.is_started() && self.settled_tokens >= self.tokens() / 2
    }

    fn is_started(&self) -> bool {
        self.history
            != wire::of(self.api)
                .opening(&self.system)
                .map_or_else(String::new, |it| it.to_string())
    }

    /// Changes the wire, which only a conversation that the model has not yet answered can do.
    pub(crate) fn move_to(&mut self, api: Api) -> bool {
        if api != self.api && !self.is_started() {
            self.history.clear();
            append(&mut self.history, wire::of(api).opening(&self.system));
            self.api = api;
        }
        api == self.api
    }

    /// The items that the model has yet to answer. `schema` is one that the wire cannot enforce.
    pub(crate) fn pending(&mut self, with_images: bool, schema: Option<&Value>) -> Vec<Value> {
        self.cancel_open_calls();
        let mut said = self.unanswered.clone();
        if !with_images && self.has_new_images() {
            said.push("[An image is left out here, since this model cannot see it. Say so if it matters.]".into());
        }
        said.extend(
            schema.map(|schema| format!("Answer with only JSON that fits this schema: {schema}")),
        );
        if self.answers.is_empty() && said.is_empty() {
            // A request that ends in the model's own turn is a prefill, which newer models reject.
            said.push("Continue.".into());
        }
        let images = if with_images { &self.images[..] } else { &[] };
        wire::of(self.api).pending(&Pending { results: &self.answers, said: &said, images })
    }

    /// The conversation comes last, so that each body begins with the one before it.
    pub(crate) fn body(&self, fields: Map<String, Value>, pending: &[Value]) -> String {
        let mut new = String::new();
        append(&mut new, pending);
        let fields = Value::Object(fields).to_string();
        let fields = fields.strip_suffix('}').unwrap_or(&fields);
        let list = wire::of(self.api).list_field();
        let comma = if self.history.is_empty() { "" } else { "," };
        [fields, ",\"", list, "\":[", &self.history, comma, &new, "]}"].concat()
    }

    /// Adds the `pending` items that were sent, and the model's answer to them.
    pub(crate) fn settle(&mut self, pending: &[Value], turn: &Turn) {
        append(&mut self.history, pending);
        let before_turn = self.history.len();
        append(&mut self.history, &turn.items);
        let estimated = self.tokens().saturating_add(estimate(self.history.len() - before_turn));
        let usage = turn.reply.usage;
        self.settled_tokens =
            if usage.input > 0 { usage.input.saturating_add(usage.output) } else { estimated };
        self.answers = turn.reply.calls.iter().map(CallResult::open).collect();
        self.unanswered.clear();
        self.images.clear();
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

pub(crate) fn estimate(bytes: usize) -> u64 {
    (bytes as u64).div_ceil(BYTES_PER_TOKEN)
}
