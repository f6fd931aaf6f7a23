//! A reply as the player types it, and as the chat wire spells it.

use anyhow::{Context, Result, ensure};
use serde_json::{Deserializer, Map, Value, json};

use crate::eval::usage::Usage;

pub const FORM: &str = "A reply is any text, and then any calls. Each call starts a line: \
    CALL tool_name {\"argument\": \"as JSON\"}";
const CALL: &str = "CALL ";

#[derive(Debug)]
pub struct Reply {
    text: String,
    /// Names and arguments.
    calls: Vec<(String, String)>,
}

impl Reply {
    pub fn parse(typed: &str) -> Result<Self> {
        let lines = typed.split_inclusive('\n').take_while(|line| !line.starts_with(CALL));
        let (text, mut rest) = typed.split_at(lines.map(str::len).sum());
        let mut calls = Vec::new();
        while let Some(call) = rest.strip_prefix(CALL) {
            let (name, arguments) = call.split_once(char::is_whitespace).context(FORM)?;
            let mut values = Deserializer::from_str(arguments).into_iter::<Map<String, Value>>();
            let value = values.next().context(FORM)?;
            let value =
                value.with_context(|| format!("the arguments of {name} are no JSON object"))?;
            calls.push((name.to_owned(), Value::from(value).to_string()));
            rest = arguments[values.byte_offset()..].trim_start();
        }
        ensure!(rest.is_empty(), "there is text after a call. {FORM}");
        ensure!(!typed.trim().is_empty(), "it is empty");
        Ok(Self { text: text.trim().to_owned(), calls })
    }

    pub fn bytes(&self) -> usize {
        let calls = self.calls.iter().map(|(name, arguments)| name.len() + arguments.len());
        self.text.len() + calls.sum::<usize>()
    }

    /// `number` is the request's, and keeps the ids of calls apart.
    pub fn stream(&self, number: usize, usage: Usage) -> String {
        let call = |(index, (name, arguments)): (usize, &(String, String))| {
            json!({
                "index": index,
                "id": format!("call_{number}_{}", index + 1),
                "type": "function",
                "function": {"name": name, "arguments": arguments},
            })
        };
        let calls: Vec<_> = self.calls.iter().enumerate().map(call).collect();
        let event = json!({
            "choices": [{
                "index": 0,
                "delta": {"role": "assistant", "content": self.text, "tool_calls": calls},
                "finish_reason": if calls.is_empty() { "stop" } else { "tool_calls" },
            }],
            "usage": {
                "prompt_tokens": usage.input,
                "completion_tokens": usage.output,
                "prompt_tokens_details": {"cached_tokens": usage.cached},
            },
        });
        format!("data: {event}\n\ndata: [DONE]\n\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_text_and_then_calls() {
        let reply =
            Reply::parse("Looking.\nCALL grep {\n \"pattern\": \"CALL x\"\n}\n\nCALL finish {}\n")
                .unwrap();
        assert_eq!(reply.text, "Looking.");
        let calls = [("grep", r#"{"pattern":"CALL x"}"#), ("finish", "{}")];
        assert_eq!(reply.calls, calls.map(|(name, arguments)| (name.into(), arguments.into())));
        for bad in ["", "CALL grep", "CALL grep {\"a\": }", "CALL grep {}\nMore text."] {
            assert!(Reply::parse(bad).is_err(), "{bad}");
        }
    }
}
