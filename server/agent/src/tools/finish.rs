//! `finish`: ends a build's turn in the same reply as its last edits.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool, at_once};

/// End your turn, unless a call beside this one fails. Send it with your last edits.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Finish {
    /// A sentence or two for the user
    #[schemars(required)]
    reply: Option<String>,
}

impl Tool for Finish {
    const NAME: &str = "finish";
    const ACCESS: Access = Access::Build;
    const ENDS_TURN: bool = true;
}

impl Runnable for Finish {
    fn run(self: Arc<Self>, _: Context<'_>) -> Running<'_> {
        let reply = self.reply.clone().unwrap_or_default();
        at_once(Ok(Effect::EndTurn { reply, result: "Handed in." }))
    }
}
