//! What the loop is to do next.

use serde_json::Value;

/// The turn ends when there are no calls.
#[derive(Default)]
pub(super) struct Next {
    pub calls: Vec<(&'static str, Value)>,
    pub text: String,
}
