//! `diagnostics`: what the editor's other language servers report.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::page;
use super::tool::{Access, Context, Effect, Runnable, Running, Spec, Tool, at_once};
use crate::host::Capabilities;
use crate::turn::Role;

/// The errors and warnings that the user's editor shows, without staged edits.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Diagnostics {
    path: Option<String>,
}

impl Tool for Diagnostics {
    const NAME: &str = "diagnostics";
    const ACCESS: Access = Access::Read;

    fn offer(spec: Spec, _: Role, capabilities: &Capabilities) -> Option<Spec> {
        capabilities.diagnostics.then_some(spec)
    }
}

impl Runnable for Diagnostics {
    fn title(&self) -> Option<String> {
        Some("Reading the editor's diagnostics".to_owned())
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        let listing = context.host.diagnostics(&context.view, self.path.as_deref());
        at_once(listing.map(|text| Effect::Text(page(&text, 0, |_| "Give a path.".into()))))
    }
}
