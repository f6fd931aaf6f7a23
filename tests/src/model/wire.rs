//! Spells a turn as a stream of the chat wire or of Ollama's.

use super::turn::{Break, Turn};
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wire {
    Chat,
    Ollama,
}

pub(super) enum Piece {
    Bytes(String),
    Break(Break),
}

impl Wire {
    pub fn of(path: &str) -> Option<Wire> {
        match path {
            "/v1/chat/completions" => Some(Wire::Chat),
            "/api/chat" => Some(Wire::Ollama),
            _ => None,
        }
    }

    pub fn content_type(self) -> &'static str {
        match self {
            Wire::Chat => "text/event-stream",
            Wire::Ollama => "application/x-ndjson",
        }
    }

    pub fn error(self, message: &str) -> Value {
        match self {
            Wire::Chat => json!({"error": {"message": message}}),
            Wire::Ollama => json!({"error": message}),
        }
    }

    /// `number` is the request's, and keeps the ids of calls apart.
    pub fn stream(self, turn: &Turn, number: usize, request_bytes: usize) -> Vec<Piece> {
        let mut stream = Stream { wire: self, breaks: turn.breaks.clone(), pieces: Vec::new() };
        stream.spell(&turn.text, false, |text| Some(json!({"role": "assistant", "content": text})));
        for (index, (name, arguments)) in turn.calls.iter().enumerate() {
            if self == Wire::Chat {
                let (id, function) =
                    (format!("call_{number}_{index}"), json!({"name": name, "arguments": ""}));
                stream.delta(json!({"tool_calls": [{"index": index, "id": id, "type": "function", "function": function}]}));
                stream.spell(arguments, true, |part| {
                    Some(json!({"tool_calls": [{"index": index, "function": {"arguments": part}}]}))
                });
            } else {
                // Ollama sends a call only once it is whole, so a break inside it comes before it.
                stream.spell(arguments, true, |_| None);
                let arguments =
                    serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments));
                let calls =
                    json!([{"function": {"index": index, "name": name, "arguments": arguments}}]);
                stream.delta(json!({"role": "assistant", "content": "", "tool_calls": calls}));
            }
        }
        assert!(stream.breaks.is_empty(), "the turn never says {:?}", stream.breaks[0].0);

        let said = turn.text.len()
            + turn.calls.iter().map(|(_, arguments)| arguments.len()).sum::<usize>();
        let [input, output, cached] = turn.usage.unwrap_or([request_bytes / 4, said / 4, 0]);
        let reason = match self {
            _ if turn.cut_off => "length",
            Wire::Chat if !turn.calls.is_empty() => "tool_calls",
            _ => "stop",
        };
        if self == Wire::Chat {
            stream.event(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}));
            stream.event(json!({"choices": [], "usage": {
                "prompt_tokens": input,
                "completion_tokens": output,
                "prompt_tokens_details": {"cached_tokens": cached},
            }}));
            stream.event("[DONE]");
        } else {
            stream.event(json!({
                "message": {"role": "assistant", "content": ""},
                "done": true,
                "done_reason": reason,
                "prompt_eval_count": input,
                "eval_count": output,
            }));
        }
        stream.pieces
    }
}

struct Stream {
    wire: Wire,
    /// Those not yet placed, in order.
    breaks: Vec<(String, Break)>,
    pieces: Vec<Piece>,
}

impl Stream {
    /// Sends `text` in small deltas, with the breaks that belong in it.
    fn spell(&mut self, mut text: &str, is_json: bool, delta: impl Fn(&str) -> Option<Value>) {
        // A huge text goes in few deltas, or the script would be what a benchmark measures.
        let size = (text.len() / 200).max(48);
        loop {
            let stop = self.breaks.first().and_then(|(mark, _)| {
                let quoted = json!(mark).to_string();
                let mark = if is_json { &quoted[1..quoted.len() - 1] } else { mark };
                Some(text.find(mark)? + mark.len())
            });
            let (mut before, rest) = text.split_at(stop.unwrap_or(text.len()));
            while !before.is_empty() {
                let (part, later) = before.split_at(before.ceil_char_boundary(size));
                delta(part).into_iter().for_each(|delta| self.delta(delta));
                before = later;
            }
            if stop.is_none() {
                return;
            }
            self.pieces.push(Piece::Break(self.breaks.remove(0).1));
            text = rest;
        }
    }

    fn delta(&mut self, delta: Value) {
        self.event(match self.wire {
            Wire::Chat => json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}),
            Wire::Ollama => json!({"message": delta, "done": false}),
        });
    }

    fn event(&mut self, event: impl std::fmt::Display) {
        self.pieces.push(Piece::Bytes(match self.wire {
            Wire::Chat => format!("data: {event}\n\n"),
            Wire::Ollama => format!("{event}\n"),
        }));
    }
}
