//! The requests so far: what a provider would have cached of the next, and what the player has not
//! seen of it.

use std::fmt::Write;

use serde_json::Value;

#[derive(Default)]
pub struct History {
    /// Each request's tools and messages as one text, with the number of its conversation.
    requests: Vec<(String, usize)>,
}

pub struct Seen {
    pub shown: String,
    pub bytes: usize,
    /// The longest start that it shares with an earlier request.
    pub cached_bytes: usize,
}

impl History {
    pub fn add(&mut self, request: &Value) -> Seen {
        let (tools, messages) = (items(&request["tools"]), items(&request["messages"]));
        let text: String = tools.iter().chain(messages).map(Value::to_string).collect();
        let shared = |(earlier, _): &(String, usize)| {
            earlier.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count()
        };
        let cached_bytes = self.requests.iter().map(shared).max().unwrap_or(0);
        let continued = self.requests.iter().rfind(|(earlier, _)| text.starts_with(earlier));
        let last_reply = messages.iter().rposition(|message| message["role"] == "assistant");

        let mut shown = String::new();
        let (conversation, news) = match continued.zip(last_reply) {
            Some((&(_, conversation), last_reply)) => {
                let _ = writeln!(shown, "Conversation {conversation} goes on.");
                (conversation, &messages[last_reply + 1..])
            }
            None => {
                let conversation = self.requests.iter().map(|it| it.1).max().unwrap_or(0) + 1;
                let _ = writeln!(
                    shown,
                    "Conversation {conversation} starts. In it you know only what it says."
                );
                for tool in tools {
                    let _ = writeln!(shown, "\n##### Tool\n{}", tool["function"]);
                }
                (conversation, messages)
            }
        };
        news.iter().for_each(|message| show(message, &mut shown));
        if let Some(form) = request.get("response_format") {
            let _ = writeln!(shown, "\n##### Your text must be JSON of this form\n{form}");
        }
        let bytes = text.len();
        self.requests.push((text, conversation));
        Seen { shown, bytes, cached_bytes }
    }
}

fn show(message: &Value, shown: &mut String) {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let title = match message.get("tool_call_id") {
        Some(id) => format!("Result of {}", text(id)),
        None => format!("Message from the {}", text(&message["role"])),
    };
    let _ = writeln!(shown, "\n##### {title}\n{}", text(&message["content"]).trim_end());
    for call in items(&message["tool_calls"]).iter().map(|call| &call["function"]) {
        let _ = writeln!(shown, "CALL {} {}", text(&call["name"]), text(&call["arguments"]));
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_new_conversation_is_shown_and_paid_for_in_full() {
        let request = |messages: &[(&str, &str)]| {
            let messages =
                messages.iter().map(|(role, text)| json!({"role": role, "content": text}));
            json!({"tools": [{"function": {"name": "grep"}}], "messages": messages.collect::<Vec<_>>()})
        };
        let (rules, task) = (("system", "RULES"), ("user", "TASK"));
        let mut history = History::default();

        let first = history.add(&request(&[rules, task]));
        let second = history.add(&request(&[rules, task, ("assistant", "PLAN"), ("user", "NOTE")]));
        let third = history.add(&request(&[rules, ("user", "BUILD")]));

        let holds = |seen: &Seen| {
            ["grep", "RULES", "TASK", "PLAN", "NOTE"].map(|it| seen.shown.contains(it))
        };
        assert_eq!(holds(&first), [true, true, true, false, false]);
        assert_eq!(holds(&second), [false, false, false, false, true]);
        assert_eq!(holds(&third), [true, true, false, false, false]);
        assert_eq!((first.cached_bytes, second.cached_bytes), (0, first.bytes));
        assert!((1..first.bytes).contains(&third.cached_bytes));
    }
}
