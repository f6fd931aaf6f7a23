//! Provider wires, streaming and retries.
//!
//! [`Models::open`] turns the settings into a [`Model`]: `catalog` and `discovery` choose a
//! provider, `endpoint` connects to it, and `probe` asks what the model can do. [`Model::reply`]
//! then sends a [`Conversation`] through one of the adapters in `wire`.

mod abilities;
mod catalog;
mod conversation;
mod discovery;
mod endpoint;
mod environment;
mod error;
mod fault;
mod key;
mod model;
mod models;
mod probe;
mod stream;
mod wire;

use std::fmt;
use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use catalog::key_variables;
pub use conversation::Conversation;
pub use error::{Error, ErrorKind};
pub use model::Model;
pub use models::Models;

/// A tool that the model may call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: serde_json::Value,
}

/// The model's request to run a tool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// Unique within its reply.
    pub id: String,
    pub name: String,
    /// JSON text, which may be malformed.
    pub arguments: String,
}

/// The answer to a [`Call`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    pub id: String,
    pub content: String,
    pub is_error: bool,
}

/// What happens while a reply streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// The next piece of text.
    Text(&'a str),
    Thinking,
    /// A call's arguments have grown.
    Arguments {
        name: &'a str,
        so_far: &'a str,
    },
    /// The request will be sent again. What streamed before is void.
    Retry {
        wait: Duration,
        reason: &'a str,
    },
}

/// One turn of the model's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<Call>,
    /// The model ran out of room: the text is partial, and no call may be run, even if it parses.
    pub cut_off: bool,
    pub usage: Usage,
}

/// Tokens, as the provider counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Includes the cached ones.
    pub input: u64,
    pub output: u64,
    pub cached: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cached = self.cached.saturating_add(more.cached);
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, output, cached } = self;
        write!(f, "{input} tokens in ({cached} cached), {output} out")
    }
}
