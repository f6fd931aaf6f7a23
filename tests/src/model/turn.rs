//! The words of a script: what the model says and calls in one turn, and how that turn goes wrong.

use crate::wait::{PATIENCE, Watched};
use serde_json::{Value, json};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Turn {
    pub(super) text: String,
    /// Names and argument texts.
    pub(super) calls: Vec<(String, String)>,
    pub(super) cut_off: bool,
    /// Input, output and cached tokens.
    pub(super) usage: Option<[usize; 3]>,
    /// Each happens once the stream has sent its text.
    pub(super) breaks: Vec<(String, Break)>,
    pub(super) failure: Option<(u16, String)>,
    pub(super) headers: Vec<(String, String)>,
}

#[derive(Clone)]
pub(super) enum Break {
    Pause(Gate),
    Drop,
}

pub fn say(text: &str) -> Turn {
    Turn { text: text.to_owned(), ..Turn::default() }
}

pub fn call(tool: &str, arguments: Value) -> Turn {
    raw_call(tool, &arguments.to_string())
}

/// A call whose arguments need not be JSON.
pub fn raw_call(tool: &str, arguments: &str) -> Turn {
    Turn { calls: vec![(tool.to_owned(), arguments.to_owned())], ..Turn::default() }
}

pub fn http_error(status: u16, message: &str) -> Turn {
    Turn { failure: Some((status, message.to_owned())), ..Turn::default() }
}

pub fn read(path: &str) -> Turn {
    call("read_file", json!({"path": path}))
}

pub fn grep(pattern: &str) -> Turn {
    call("grep", json!({"pattern": pattern}))
}

pub fn glob(pattern: &str) -> Turn {
    call("glob", json!({"pattern": pattern}))
}

pub fn search(query: &str) -> Turn {
    call("search", json!({"query": query}))
}

pub fn git(command: &str) -> Turn {
    call("git", json!({ "command": command }))
}

pub fn ask(question: &str, options: &[&str]) -> Turn {
    call("ask_user", json!({"questions": [{"question": question, "options": options}]}))
}

pub fn write_plan(content: &str) -> Turn {
    call("plan_write", json!({"content": content}))
}

pub fn edit_plan(old: &str, new: &str) -> Turn {
    call("plan_edit", json!({"old": old, "new": new}))
}

pub fn finish() -> Turn {
    call("finish", json!({"reply": "Done."}))
}

/// Ends the turn, unless a call beside it fails or the plan has a new finding.
pub fn offer_exit() -> Turn {
    call("exit_plan_mode", json!({}))
}

pub fn edit(path: &str, old: &str, new: &str) -> Turn {
    call("edit_file", json!({"path": path, "old": old, "new": new}))
}

pub fn write(path: &str, content: &str) -> Turn {
    call("write_file", json!({"path": path, "content": content}))
}

pub fn move_file(from: &str, to: &str) -> Turn {
    call("move_file", json!({"from": from, "to": to}))
}

pub fn run(command: &str) -> Turn {
    call("run", json!({"command": command}))
}

pub fn delete(path: &str) -> Turn {
    call("delete_file", json!({"path": path}))
}

impl Turn {
    /// Adds another turn's text and calls to this one.
    pub fn and(mut self, other: Turn) -> Turn {
        self.text += &other.text;
        self.calls.extend(other.calls);
        self
    }

    /// Adds an argument to the last call.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Turn {
        let (_, text) = self.calls.last_mut().expect("a call to add the argument to");
        let mut arguments: Value = serde_json::from_str(text).unwrap();
        arguments[name] = value.into();
        *text = arguments.to_string();
        self
    }

    /// Says which step of the plan the last call serves.
    pub fn step(self, number: usize) -> Turn {
        self.with("step", number)
    }

    /// Ends at the token limit.
    pub fn cut_off(self) -> Turn {
        Turn { cut_off: true, ..self }
    }

    /// Reports these tokens, instead of one for every four bytes.
    pub fn usage(self, input: usize, output: usize, cached: usize) -> Turn {
        Turn { usage: Some([input, output, cached]), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Turn {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sends nothing until the gate is released.
    pub fn paused(self, gate: &Gate) -> Turn {
        self.paused_after("", gate)
    }

    /// Streams up to the end of `text`, in the reply or in a call's arguments, and waits at the gate.
    pub fn paused_after(mut self, text: &str, gate: &Gate) -> Turn {
        self.breaks.push((text.to_owned(), Break::Pause(gate.clone())));
        self
    }

    /// Streams up to the end of `text`, and drops the connection.
    pub fn dropped_after(mut self, text: &str) -> Turn {
        self.breaks.push((text.to_owned(), Break::Drop));
        self
    }
}

/// Holds a stream, so that the user can act at a known moment.
#[derive(Clone, Default)]
pub struct Gate(Arc<Watched<Passage>>);

#[derive(Default)]
struct Passage {
    reached: bool,
    released: bool,
}

impl Gate {
    pub fn new() -> Gate {
        Gate::default()
    }

    /// Waits until the stream stands at the gate.
    #[track_caller]
    pub fn reached(&self) {
        self.0.until("the model to reach its gate", |passage| passage.reached.then_some(()));
    }

    pub fn release(&self) {
        self.0.change(|passage| passage.released = true);
    }

    /// Whether the gate was released. It outwaits the story, so that a stall cannot end by itself.
    pub(super) fn pass(&self) -> bool {
        self.0.change(|passage| passage.reached = true);
        self.0.within(PATIENCE * 10, |passage| passage.released.then_some(())).is_some()
    }
}
