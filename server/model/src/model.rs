//! One model at one effort: asks it for a reply until there is one, or a reason to stop.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use config::{Api, Effort, RoleSettings, Strategy};
use parking_lot::Mutex;
use serde_json::Value;

use crate::abilities::Abilities;
use crate::endpoint::Endpoint;
use crate::fault::Fault;
use crate::wire::{self, Listener, Request, Turn};
use crate::{Conversation, Error, ErrorKind, Event, Reply, Tool, Usage, stream};

/// Caps on constrained output. A grammar cannot make a model stop, and a small one on a CPU
/// would repeat itself for many minutes.
const SMALL_SCHEMA_TOKENS: u64 = 2048;
const SCHEMA_TOKENS: u64 = 16_384;

/// A model, ready to be asked.
#[derive(Clone)]
pub struct Model {
    endpoint: Arc<Endpoint>,
    /// The provider's name for it.
    id: String,
    name: String,
    /// Shared with every later opening of the same model.
    abilities: Arc<Mutex<Abilities>>,
    effort: Effort,
    strategy: Strategy,
    discovered: bool,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Model {
    pub(crate) fn new(
        endpoint: Arc<Endpoint>,
        id: String,
        abilities: Arc<Mutex<Abilities>>,
        settings: &RoleSettings,
    ) -> Self {
        let strategy = abilities.lock().strategy(settings.strategy);
        Self {
            name: format!("{}/{}", endpoint.server.name, id.escape_debug()),
            endpoint,
            id,
            abilities,
            effort: settings.effort,
            strategy,
            discovered: settings.model.is_none(),
        }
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
        self.strategy
    }

    pub fn context_tokens(&self) -> Option<u64> {
        let configured = self.endpoint.server.settings.context_tokens;
        configured.map(u64::from).or(self.abilities.lock().context)
    }

    pub fn converse(&self, system: &str, tools: Vec<Tool>) -> Conversation {
        Conversation::new(self.api(), &self.name, system, tools)
    }

    /// Whether `conversation` was held with this model on this wire.
    pub fn continues(&self, conversation: &Conversation) -> bool {
        conversation.api == self.api() && conversation.model == self.name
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
            return Err(Error::new(
                ErrorKind::BadHistory,
                format!(
                    "This conversation was held with {}, so {} cannot continue it. Start a new one.",
                    conversation.model, self.name
                ),
            ));
        }
        let news = conversation.news();
        // Concessions are kept only once they have worked: a complaint may have been misread.
        let mut abilities = self.abilities.lock().clone();
        let mut usage = Usage::default();
        let (mut retries, mut was_empty) = (0, false);
        loop {
            let request = self.request(conversation, schema, &abilities);
            let outcome = self.attempt(&request, &news, on).await;
            let fault = match outcome.inspect(|turn| usage += turn.reply.usage) {
                Ok(turn) if !turn.is_blank() => {
                    *self.abilities.lock() = abilities;
                    conversation.settle(&news, &turn);
                    // `cargo xtask eval` reads these fields.
                    tracing::info!(
                        input_tokens = usage.input,
                        cached_tokens = usage.cached,
                        output_tokens = usage.output
                    );
                    return Ok(Reply { usage, ..turn.reply });
                }
                Ok(turn) if turn.reply.cut_off => {
                    Fault::NoAnswer { context_full: turn.context_full }
                }
                Ok(_) => Fault::Empty,
                Err(fault) => fault,
            };
            let reason = fault.describe(&self.name, &self.endpoint);
            tracing::debug!("{reason}");
            let wait = if fault.complaint().is_some_and(|it| abilities.concede(it, self.effort)) {
                Duration::ZERO
            } else if matches!(fault, Fault::Empty) && !was_empty {
                was_empty = true;
                Duration::ZERO
            } else if let Some(wait) = fault.wait(retries) {
                retries += 1;
                wait
            } else {
                if fault.is_bad_key() {
                    self.endpoint.forget_key();
                }
                return Err(fault.into_error(&self.name, &self.endpoint));
            };
            on(Event::Retry { wait, reason: &reason });
            tokio::time::sleep(wait).await;
        }
    }

    fn api(&self) -> Api {
        self.abilities.lock().api
    }

    fn request<'a>(
        &'a self,
        conversation: &'a Conversation,
        schema: Option<&'a Value>,
        abilities: &'a Abilities,
    ) -> Request<'a> {
        let effort = abilities.nearest(self.effort);
        let context = self.context_tokens();
        let thinks = abilities.thinks && effort > Some(Effort::None);
        let greedy = self.strategy == Strategy::Guided && !thinks;
        let schema_cap = schema.map(|_| {
            let cap = if abilities.needs_guidance && !thinks {
                SMALL_SCHEMA_TOKENS
            } else {
                SCHEMA_TOKENS
            };
            [abilities.max_output, context.map(|size| size / 2)]
                .into_iter()
                .flatten()
                .fold(cap, u64::min)
        });
        let configured = self.endpoint.server.settings.max_output_tokens.map(u64::from);
        let max_output = configured.or(schema_cap);
        Request {
            model: &self.id,
            conversation,
            schema,
            abilities,
            effort,
            context,
            max_output,
            greedy,
        }
    }

    async fn attempt(
        &self,
        request: &Request<'_>,
        news: &str,
        on: &mut Listener<'_>,
    ) -> Result<Turn, Fault> {
        let wire = wire::of(request.abilities.api);
        let mut fields = wire.fields(request);
        fields.retain(|name, value| {
            !value.is_null() && !request.abilities.rejected.contains(&name.as_str())
        });
        let body = request.conversation.body(fields, news);
        let post = self.endpoint.post(wire.url(&self.endpoint.server), body);
        let mut reader = wire.reader(request);
        stream::exchange(post, self.endpoint.silence_limit(), wire.framing(), &mut *reader, on)
            .await?;
        let mut turn = reader.finish(on)?;
        let Usage { input, output, .. } = turn.reply.usage;
        // llama.cpp stops one token short of its context.
        let used = input.saturating_add(output).saturating_add(1);
        turn.context_full |= turn.reply.cut_off && request.context.is_some_and(|size| used >= size);
        Ok(turn)
    }
}
