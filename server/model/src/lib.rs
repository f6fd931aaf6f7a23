//! Models: choosing one, and asking it.
//!
//! [`Models::open`] turns the settings into a [`Model`], which is served over `http` or by the
//! `editor`. For the former, `provider` and `discovery` choose a server, `auth` gets its key,
//! `endpoint` connects to it, and `probe` and `catalog` say what the model can do and costs.
//! [`Model::reply`] then sends a [`Conversation`] through one of the adapters in `wire`.

mod auth;
mod capabilities;
mod catalog;
mod conversation;
mod discovery;
mod editor;
mod endpoint;
mod environment;
mod error;
mod failure;
mod http;
mod image;
mod listing;
mod model;
mod models;
mod probe;
mod provider;
mod stream;
mod usage;
mod wire;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use auth::{Account, SignIn};
pub use conversation::Conversation;
pub use editor::{EditorModel, EditorModels, Part};
pub use error::{Error, ErrorKind};
pub use image::{Image, ImageError};
pub use listing::Choice;
pub use model::Model;
pub use models::Models;
pub use provider::key_variables;
pub use usage::Usage;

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
