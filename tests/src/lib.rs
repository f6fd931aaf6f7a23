//! The story language: this workspace, the model says this, the user does that, the buffers now hold this.
//! It drives the real binary and shares no code with it. `tests/README.md` shows how to write a story.
#![expect(clippy::disallowed_methods, reason = "stories set up files and start the product")]

mod binary;
mod editor;
mod fixture;
pub mod mcp;
mod model;
pub mod real;
mod seeds;
mod story;
mod terminal;
mod wait;

pub use binary::binary;
pub use editor::*;
pub use fixture::unindent;
pub use model::*;
pub use seeds::seeds;
pub use serde_json::{Value, json};
pub use story::{Snapshot, Story};
pub use terminal::{Outcome, Running};
pub use wait::{PATIENCE, poll};

/// Asserts that a text holds another, and shows both if it does not.
#[macro_export]
macro_rules! assert_has {
    ($text:expr, $part:expr $(,)?) => {
        match (&$text, &$part) {
            (text, part) => assert!(text.contains(&part[..]), "{part:?} is missing from:\n{text}"),
        }
    };
}

/// Asserts that a text does not hold another, and shows both if it does.
#[macro_export]
macro_rules! assert_lacks {
    ($text:expr, $part:expr $(,)?) => {
        match (&$text, &$part) {
            (text, part) => assert!(!text.contains(&part[..]), "{part:?} must not be in:\n{text}"),
        }
    };
}
