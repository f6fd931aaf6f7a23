//! A request as the model received it.

use serde_json::Value;
use std::collections::HashMap;
use std::time::Instant;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub raw: String,
    /// `null` if the body is not JSON.
    pub body: Value,
    pub arrived: Instant,
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        list(&self.body["messages"])
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        list(&self.body["tools"])
            .iter()
            .filter_map(|tool| tool["function"]["name"].as_str())
            .collect()
    }

    /// What all messages say. The arguments of the model's own calls are left out.
    pub fn text(&self) -> String {
        text(self.messages())
    }

    /// What the messages since the model's last turn say.
    pub fn latest(&self) -> String {
        text(self.news())
    }

    pub fn system(&self) -> String {
        text(self.messages().iter().filter(|message| is_system(message)))
    }

    /// The bytes of instructions and tool schemas.
    pub fn fixed_bytes(&self) -> usize {
        self.system().len() + self.body.get("tools").map_or(0, |tools| tools.to_string().len())
    }

    /// The results of the calls in the model's last turn.
    pub fn results(&self) -> Vec<String> {
        self.news()
            .into_iter()
            .filter(|message| message["role"] == "tool")
            .map(|message| text([message]))
            .collect()
    }

    pub(super) fn news(&self) -> Vec<&Value> {
        let since = self
            .messages()
            .rsplit(|message| message["role"] == "assistant")
            .next()
            .unwrap_or_default();
        since.iter().filter(|message| !is_system(message)).collect()
    }
}

fn is_system(message: &Value) -> bool {
    message["role"] == "system" || message["role"] == "developer"
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text<'a>(messages: impl IntoIterator<Item = &'a Value>) -> String {
    let parts = messages.into_iter().flat_map(|message| {
        let content = &message["content"];
        content
            .as_str()
            .into_iter()
            .chain(list(content).iter().filter_map(|part| part["text"].as_str()))
    });
    parts.collect::<Vec<_>>().join("\n")
}
