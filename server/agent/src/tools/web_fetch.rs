//! `web_fetch`: a page from a domain that the user allows.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::page;
use super::tool::{Access, Context, Effect, Runnable, Running, Spec, Tool};
use crate::host::Capabilities;
use crate::turn::Role;

/// Fetch a page as text, from:
#[derive(Deserialize, JsonSchema)]
pub(super) struct WebFetch {
    url: String,
    /// Bytes to skip
    offset: Option<usize>,
}

impl Tool for WebFetch {
    const NAME: &str = "web_fetch";
    const ACCESS: Access = Access::Read;

    fn offer(mut spec: Spec, _: Role, capabilities: &Capabilities) -> Option<Spec> {
        let domains = Some(&capabilities.web_domains).filter(|domains| !domains.is_empty())?;
        Arc::make_mut(&mut spec).description += &format!(" {}.", domains.join(", "));
        Some(spec)
    }
}

impl Runnable for WebFetch {
    fn title(&self) -> Option<String> {
        Some(format!("Fetching {}", self.url))
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        Box::pin(async move {
            let text = context.host.fetch(&self.url).await?;
            let more = |next| format!("Fetch it with offset {next} for more.");
            Ok(Effect::Text(page(&text, self.offset.unwrap_or(0), more)))
        })
    }
}
