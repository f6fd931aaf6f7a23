//! Asks a server what its model can do. An answer that makes no sense teaches nothing.

use std::time::Duration;

use config::{Api, Effort};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::abilities::{Abilities, OLLAMA_CONTEXT, Thinking};
use crate::endpoint::{Endpoint, read_start};
use crate::wire::{items, text};

const PATIENCE: Duration = Duration::from_secs(2);
const MAX_ANSWER: usize = 4 << 20;
/// Models below this plan without reading and cannot edit through tool calls.
const SMALL_PARAMETERS: f64 = 5e9;

/// The server is down or still loading, so it is worth asking again later.
pub(crate) struct NotReady;

/// The JSON that the server answers with, or null.
pub(crate) async fn ask(request: RequestBuilder) -> Result<Value, NotReady> {
    let response = match request.timeout(PATIENCE).send().await {
        Ok(response) => response,
        Err(error) if error.is_connect() => return Err(NotReady),
        // A server that ignores probes must not cost this wait at every turn.
        Err(_) => return Ok(Value::Null),
    };
    let status = response.status().as_u16();
    let body = read_start(response, MAX_ANSWER).await;
    match status {
        200 => Ok(serde_json::from_slice(&body).unwrap_or_default()),
        401 | 429 | 502..=504 => Err(NotReady),
        _ => Ok(Value::Null),
    }
}

pub(crate) async fn model_list(endpoint: &Endpoint) -> Result<Value, NotReady> {
    ask(endpoint.get(endpoint.server.url("/v1", "v1/models"))).await
}

pub(crate) async fn abilities(endpoint: &Endpoint, id: &str) -> Result<Abilities, NotReady> {
    let server = &endpoint.server;
    if server.api == Api::Ollama {
        // With no answer, the model may be pulled by the next turn.
        return ollama(endpoint, id).await?.ok_or(NotReady);
    }
    if server.is_local()
        && let Some(abilities) = local(endpoint, id).await?
    {
        return Ok(abilities);
    }
    let mut abilities = Abilities::assumed(server.api);
    if server.api == Api::Messages {
        let model = ask(endpoint.get(server.url("/v1", &format!("v1/models/{id}")))).await?;
        read_anthropic(&model, &mut abilities);
    }
    Ok(abilities)
}

/// vLLM and llama.cpp describe a model in their list, and llama.cpp says more in `/props`.
async fn local(endpoint: &Endpoint, id: &str) -> Result<Option<Abilities>, NotReady> {
    let list = model_list(endpoint).await?;
    let model = match items(&list["data"]) {
        // llama.cpp serves its one model under any name.
        [only] if only["meta"].is_object() => only,
        all => all.iter().find(|model| is_named(model, id)).unwrap_or(&Value::Null),
    };
    // Ollama's compatible endpoints silently drop what does not fit, so its own is used instead.
    if model["owned_by"] == "library"
        && let Some(abilities) = ollama(endpoint, id).await?
    {
        return Ok(Some(abilities));
    }
    let props = ask(endpoint.get(endpoint.server.url("/v1", "props"))).await?;
    let context = size(&props["default_generation_settings"]["n_ctx"]);
    let context = context.or(size(&model["max_model_len"]));
    let small = is_small(model["meta"]["n_params"].as_f64());
    let lacks_tools = props["chat_template_caps"]["supports_tools"] == false;
    let abilities = Abilities {
        context,
        needs_guidance: small || lacks_tools,
        is_llama_cpp: model["owned_by"] == "llamacpp",
        thinks: text(&props["chat_template"]).contains("think"),
        ..Abilities::assumed(endpoint.server.api)
    };
    Ok((context.is_some() || abilities.needs_guidance).then_some(abilities))
}

fn is_named(model: &Value, id: &str) -> bool {
    text(&model["id"]).strip_prefix(id).is_some_and(|rest| matches!(rest, "" | ":latest"))
}

async fn ollama(endpoint: &Endpoint, id: &str) -> Result<Option<Abilities>, NotReady> {
    let url = endpoint.server.url("/v1", "api/show");
    let model = ask(endpoint.post(url, json!({"model": id}).to_string())).await?;
    let (info, capabilities) = (&model["model_info"], items(&model["capabilities"]));
    if !info.is_object() && !model["details"].is_object() && capabilities.is_empty() {
        return Ok(None);
    }
    let can = |what: &str| capabilities.iter().any(|capability| capability == what);
    let family = text(&info["general.architecture"]);
    let (thinking, efforts) = match family {
        _ if !can("thinking") => (Thinking::Switch, vec![]),
        "gptoss" => (Thinking::Level, vec![Effort::Low, Effort::Medium, Effort::High]),
        _ => (Thinking::Switch, vec![Effort::None, Effort::Medium]),
    };
    let parameters = info["general.parameter_count"].as_f64();
    let small = is_small(parameters.or(rounded_count(text(&model["details"]["parameter_size"]))));
    let lacks_tools = !capabilities.is_empty() && !can("tools");
    let longest = size(&info[format!("{family}.context_length")]);
    Ok(Some(Abilities {
        context: Some(longest.unwrap_or(OLLAMA_CONTEXT).min(OLLAMA_CONTEXT)),
        needs_guidance: endpoint.server.is_local() && (small || lacks_tools),
        thinks: can("thinking"),
        thinking,
        efforts,
        ..Abilities::assumed(Api::Ollama)
    }))
}

fn read_anthropic(model: &Value, abilities: &mut Abilities) {
    abilities.context = size(&model["max_input_tokens"]);
    abilities.max_output = size(&model["max_tokens"]);
    let capabilities = &model["capabilities"];
    if !capabilities["thinking"].is_object() {
        return;
    }
    let takes = |kind: &str| capabilities["thinking"]["types"][kind]["supported"] == true;
    if takes("adaptive") {
        let off = if takes("disabled") { "disabled" } else { "between_tools" };
        abilities.thinking = Thinking::Adaptive { off };
        abilities.efforts.retain(|&effort| match effort {
            Effort::None => takes(off),
            level => capabilities["effort"][level.to_string()]["supported"] == true,
        });
    } else if takes("enabled") {
        abilities.thinking = Thinking::Budget;
    } else {
        abilities.efforts.clear();
    }
}

fn size(value: &Value) -> Option<u64> {
    value.as_u64().filter(|&size| size > 0)
}

fn is_small(parameters: Option<f64>) -> bool {
    parameters.is_some_and(|count| count > 0.0 && count < SMALL_PARAMETERS)
}

/// Reads "1.7B" or "134.52M".
fn rounded_count(count: &str) -> Option<f64> {
    let (number, unit) = [("M", 1e6), ("B", 1e9)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((count.strip_suffix(suffix)?, unit)))?;
    Some(number.parse::<f64>().ok()? * unit)
}
