//! Chooses a model when the settings name none.

use std::sync::Arc;

use config::{Api, Config};
use serde_json::Value;

use crate::catalog::{BUILT_IN, Server, built_in};
use crate::endpoint::Endpoint;
use crate::environment::Environment;
use crate::wire::{items, text};
use crate::{Error, ErrorKind, Models, probe};

pub(crate) async fn discover(
    models: &Models,
    config: &Config,
) -> Result<(Arc<Endpoint>, String), Error> {
    let mut hint = String::new();
    for name in candidates(config, &models.environment) {
        let server = Server::resolve(&name, config, &models.environment)?;
        let default_model = built_in(&name).and_then(|known| known.default_model);
        let variable = server.settings.api_key_env.as_ref();
        let lacks_key = variable.is_some_and(|key| models.environment.get(key.name()).is_none());
        if lacks_key && !config.providers.contains_key(&name) {
            continue;
        }
        let endpoint = models.endpoint(server, config).await?;
        if let Some(model) = default_model {
            return Ok((endpoint, model.into()));
        }
        match served(&endpoint).await {
            Some(Some(model)) => return Ok((endpoint, model)),
            Some(None) if endpoint.server.api == Api::Ollama => {
                hint = " Ollama is running but has no chat model: `ollama pull` one.".into();
            }
            None if config.providers.contains_key(&name) => {
                hint = format!(" No model server answers at {}.", endpoint.server.origin());
            }
            _ => {}
        }
    }
    let file = config.file.display();
    Err(Error::new(
        ErrorKind::NoModel,
        match config.providers.keys().next() {
            Some(name) => format!(
                "No model is configured.{hint} Add `model = \"{name}/MODEL\"` under [plan] in {file}."
            ),
            None => format!(
                "No model is configured.{hint} Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, \
             OPENROUTER_API_KEY or DEEPSEEK_API_KEY; or start Ollama, llama.cpp or LM Studio; or \
             set `model` under [plan] in {file}."
            ),
        },
    ))
}

/// Someone who has set up providers does not want their code sent to any other.
fn candidates(config: &Config, environment: &Environment) -> Vec<String> {
    if !config.providers.is_empty() {
        return config.providers.keys().cloned().collect();
    }
    match environment.get("PLAN_LS_DISCOVER") {
        Some(names) => {
            let names = names.split(',').filter_map(|name| built_in(name.trim()));
            names.map(|known| known.name.into()).collect()
        }
        None => BUILT_IN.iter().map(|known| known.name.into()).collect(),
    }
}

/// `None` if no model server answers; else the model to use, if it has one.
async fn served(endpoint: &Endpoint) -> Option<Option<String>> {
    let server = &endpoint.server;
    let can_chat =
        |model: &Value, key| !text(&model[key]).is_empty() && !text(&model[key]).contains("embed");
    if server.api == Api::Ollama {
        let list = probe::ask(endpoint.get(server.url("/v1", "api/tags"))).await.ok()?;
        let usable = list["models"].as_array()?.iter().filter(|model| {
            // A cloud model would send the code away, which nobody expects of a local server.
            can_chat(model, "name")
                && model["remote_host"].is_null()
                && !text(&model["details"]["family"]).contains("bert")
        });
        let largest = usable.max_by_key(|model| (model["size"].as_u64(), text(&model["name"])));
        return Some(largest.map(|model| text(&model["name"]).into()));
    }
    let list = probe::model_list(endpoint).await.ok()?;
    let usable: Vec<_> =
        items(&list["data"]).iter().filter(|model| can_chat(model, "id")).collect();
    // The first of a gateway's many models would be an arbitrary choice with a price.
    let first = usable.first().filter(|_| usable.len() == 1 || server.is_loopback());
    Some(first.map(|model| text(&model["id"]).into()))
}
