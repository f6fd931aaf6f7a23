//! The models that the user could pick.

use std::time::Duration;

use config::{Api, Config, Role};
use futures::future::join_all;
use serde::Serialize;
use serde_json::Value;

use crate::endpoint::Endpoint;
use crate::model::full_name;
use crate::provider::{Flavor, Server};
use crate::wire::{items, text};
use crate::{Models, catalog, discovery, editor, probe};

/// A key command may wait for a password, and the other providers' models are not to wait with it.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Choice {
    /// "provider/model".
    pub name: String,
    /// Its context and prices, as far as they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Choice {
    fn new(provider: &str, id: &str, context: Option<u64>) -> Self {
        let listed = catalog::find(provider, id);
        let context =
            context.or_else(|| listed?.context).map(|size| format!("{}k context", size / 1000));
        let prices = listed.and_then(|entry| entry.prices).map(|prices| {
            format!("${} in, ${} out per million tokens", prices.input, prices.output)
        });
        let parts: Vec<_> = context.into_iter().chain(prices).collect();
        Self {
            name: full_name(provider, id),
            detail: (!parts.is_empty()).then(|| parts.join(", ")),
        }
    }
}

impl Models {
    /// The configured models, then those of the editor and of each provider that can be used.
    pub async fn list(&self, config: &Config) -> Vec<Choice> {
        let roles = [Role::Plan, Role::Build, Role::Explore];
        let configured: Vec<_> = roles.iter().flat_map(|&role| &config.role(role).model).collect();
        let mut providers = discovery::candidates(config, &self.environment);
        for name in &configured {
            if !providers.contains(&name.provider) {
                providers.insert(0, name.provider.clone());
            }
        }
        let offers =
            providers.iter().map(|name| tokio::time::timeout(PATIENCE, self.offered(name, config)));
        let (offered, own) = futures::join!(join_all(offers), self.editor_models());

        let configured =
            configured.iter().map(|name| Choice::new(&name.provider, &name.model, None));
        let own = own.iter().map(|it| Choice::new(editor::PROVIDER, &it.id, it.max_input_tokens));
        let mut choices: Vec<_> = configured
            .chain(own)
            .chain(offered.into_iter().flatten().flatten().flatten())
            .collect();
        let mut seen = std::collections::HashSet::new();
        choices.retain(|choice| seen.insert(choice.name.clone()));
        choices
    }

    async fn offered(&self, name: &str, config: &Config) -> Option<Vec<Choice>> {
        let server = Server::resolve(name, config, &self.environment).ok()?;
        let endpoint = self.endpoint(server, config).await.ok()?;
        let listed = || catalog::models_of(name).map(|entry| entry.model.to_owned());
        let ids: Vec<_> = match endpoint.server.flavor {
            // Their lists are another service's, with permissions of its own.
            Flavor::Bedrock | Flavor::Vertex | Flavor::Azure => listed().collect(),
            // Their lists are mostly of models for speech, images and search.
            _ if matches!(name, "openai" | "gemini") => {
                let served = served(&endpoint).await?;
                listed().filter(|id| served.contains(id)).collect()
            }
            _ => served(&endpoint).await?,
        };
        Some(ids.iter().map(|id| Choice::new(name, id, None)).collect())
    }
}

/// The chat models that a server lists, the one to prefer first. `None` if it does not answer.
pub(crate) async fn served(endpoint: &Endpoint) -> Option<Vec<String>> {
    let server = &endpoint.server;
    let ids = |models: Vec<&Value>, key: &str| {
        // Gemini puts "models/" before each id.
        let prefix = if server.name == "gemini" { "models/" } else { "" };
        let ids = models.iter().map(|model| text(&model[key]));
        let ids = ids.map(|id| id.strip_prefix(prefix).unwrap_or(id));
        ids.filter(|id| !id.is_empty() && !id.contains("embed")).map(String::from).collect()
    };
    if server.api == Api::Ollama {
        let list = probe::ask(endpoint.get(server.url("/v1", "api/tags"))).await.ok()?;
        // A cloud model would send the code away, which nobody expects of a local server.
        let is_usable = |model: &&Value| {
            model["remote_host"].is_null() && !text(&model["details"]["family"]).contains("bert")
        };
        let mut models: Vec<_> = list["models"].as_array()?.iter().filter(is_usable).collect();
        models.sort_by_key(|&model| {
            std::cmp::Reverse((model["size"].as_u64(), text(&model["name"])))
        });
        return Some(ids(models, "name"));
    }
    let list = probe::model_list(endpoint).await.ok()?;
    Some(if server.flavor == Flavor::ChatGpt {
        let shown = items(&list["models"]).iter().filter(|model| model["visibility"] == "list");
        ids(shown.collect(), "slug")
    } else {
        ids(items(&list["data"]).iter().collect(), "id")
    })
}
