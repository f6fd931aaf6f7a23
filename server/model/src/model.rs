//! A model as callers see it, whoever serves it.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use config::{Api, RoleSettings, Strategy};
use serde_json::Value;

use crate::wire::Listener;
use crate::{Conversation, Error, ErrorKind, Event, Reply, Tool, Usage};

/// What serves a model: a provider over HTTP, or the editor.
#[async_trait]
pub(crate) trait Backend: Send + Sync {
    /// The form in which its conversations are kept.
    fn api(&self) -> Api;
    fn strategy(&self) -> Strategy;
    fn context_tokens(&self) -> Option<u64>;
    fn takes_images(&self) -> bool;
    async fn reply(
        &self,
        conversation: &mut Conversation,
        schema: Option<&Value>,
        on: &mut Listener<'_>,
    ) -> Result<Reply, Error>;
}

/// A model, ready to be asked.
#[derive(Clone)]
pub struct Model {
    backend: Arc<dyn Backend>,
    name: String,
    discovered: bool,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("name", &self.name).finish_non_exhaustive()
    }
}

/// An id may come from a server, so control characters in it are escaped.
pub(crate) fn full_name(provider: &str, id: &str) -> String {
    format!("{provider}/{}", id.escape_debug())
}

impl Model {
    pub(crate) fn new(
        name: String,
        backend: impl Backend + 'static,
        settings: &RoleSettings,
    ) -> Self {
        Self { backend: Arc::new(backend), name, discovered: settings.model.is_none() }
    }

    /// "provider/model".
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The settings name no model and this one was found, so the user is to be told.
    pub fn discovered(&self) -> bool {
        self.discovered
    }

    pub fn strategy(&self) -> Strategy {
        self.backend.strategy()
    }

    pub fn context_tokens(&self) -> Option<u64> {
        self.backend.context_tokens()
    }

    /// False if the model is known to lack images. It is then sent a notice in their place.
    pub fn takes_images(&self) -> bool {
        self.backend.takes_images()
    }

    pub fn converse(&self, system: &str, tools: Vec<Tool>) -> Conversation {
        Conversation::new(self.backend.api(), &self.name, system, tools)
    }

    /// Whether `conversation` was held with this model on this wire.
    pub fn continues(&self, conversation: &Conversation) -> bool {
        conversation.api == self.backend.api() && conversation.model == self.name
    }

    /// Sends one short request, since only an answer proves the address, the key and the name.
    pub async fn test(&self, tools: Vec<Tool>) -> Result<(), Error> {
        let mut conversation = self.converse("Answer in one word.", tools);
        conversation.push_user("Say OK.");
        self.reply(&mut conversation, None, &mut |_| {}).await.map(drop)
    }

    /// Asks for the next turn, which joins the conversation only on success. `schema` constrains
    /// the text to JSON. Dropping the future cancels the request.
    pub async fn reply(
        &self,
        conversation: &mut Conversation,
        schema: Option<&Value>,
        on: &mut (dyn FnMut(Event<'_>) + Send),
    ) -> Result<Reply, Error> {
        if !self.continues(conversation) {
            let (earlier, name) = (&conversation.model, &self.name);
            let message = format!(
                "This conversation was held with {earlier}, so {name} cannot continue it. Start a new one."
            );
            return Err(Error::new(ErrorKind::BadHistory, message));
        }
        let reply = self.backend.reply(conversation, schema, on).await?;
        // `cargo xtask eval` reads these fields.
        let Usage { input, cached, output, .. } = reply.usage;
        tracing::info!(input_tokens = input, cached_tokens = cached, output_tokens = output);
        Ok(reply)
    }
}
