//! Which model is used, and with which strategy.

use config::{Api, Role, Strategy};
use plan_ls_model::{Error, Model, Models};
use serde_json::{Value, json};

use crate::script::*;
use crate::server::Server;

async fn discover(file: &str, variables: &[(&str, &str)]) -> Result<Model, Error> {
    Models::with_environment(variables.iter().copied()).open(&settings(file), Role::Plan).await
}

fn shown(parameters: f64, capabilities: &[&str]) -> Value {
    json!({"capabilities": capabilities, "model_info": {
        "general.architecture": "llama", "general.parameter_count": parameters, "llama.context_length": 8192,
    }})
}

#[tokio::test]
async fn a_key_variable_is_enough_and_comes_before_a_local_server() {
    let server = Server::start([says(Api::Messages, "Hi")]).await;
    let url = server.url.as_str();
    let variables =
        [("ANTHROPIC_API_KEY", "sk-a"), ("ANTHROPIC_BASE_URL", url), ("OLLAMA_HOST", url)];
    let model = discover("", &variables).await.unwrap();
    assert!(model.discovered() && model.name().starts_with("anthropic/claude-"));
    Dialog::new(model).reply().await;
    assert_eq!(server.requests()[0].headers["x-api-key"], "sk-a");
}

#[tokio::test]
async fn ollama_offers_its_largest_chat_model_that_runs_here() {
    let tags = json!({"models": [
        {"name": "tiny", "size": 1},
        {"name": "coder:30b", "size": 30},
        {"name": "qwen3-embedding", "size": 40},
        {"name": "huge:cloud", "size": 50, "remote_host": "elsewhere"},
    ]});
    let server = Server::start([]).await.page("/api/tags", tags);
    let host = server.url.replace("http://", "");
    let variables = [("OLLAMA_HOST", host.as_str()), ("PLAN_LS_DISCOVER", "openai, ollama")];
    assert_eq!(discover("", &variables).await.unwrap().name(), "ollama/coder:30b");

    server.page("/api/tags", json!({"models": []}));
    assert_says(&discover("", &variables).await.unwrap_err().to_string(), &["ollama pull"]);
}

#[tokio::test]
async fn declared_providers_are_the_only_candidates() {
    let server = Server::start([]).await.page("/v1/models", json!({"data": [{"id": "only"}]}));
    let file = format!("[providers.mine]\napi = 'chat'\nbase_url = '{}/v1'", server.url);
    let variables = [("OPENAI_API_KEY", "sk-a"), ("OPENAI_BASE_URL", &server.url)];
    assert_eq!(discover(&file, &variables).await.unwrap().name(), "mine/only");
}

#[tokio::test]
async fn with_no_usable_model_the_user_is_told_what_to_do() {
    for (file, words) in [
        ("", &["No model is configured", "ANTHROPIC_API_KEY", "Ollama", "config.toml"][..]),
        ("plan.model = 'antropic/x'", &["config.toml", "`antropic`", "one of: anthropic"]),
        ("plan.model = 'openai/x'", &["OPENAI_API_KEY is not set"]),
        ("plan.model = 'a/x'\nproviders.a.api = 'chat'", &["[providers.a] needs a `base_url`"]),
        ("plan.model = 'a/x'\nproviders.a = {}", &["[providers.a] needs `api`"]),
    ] {
        let error = discover(file, &[("PLAN_LS_DISCOVER", "none")]).await.unwrap_err();
        assert_says(&error.to_string(), words);
    }
}

#[tokio::test]
async fn only_a_small_or_toolless_local_model_is_guided() {
    let listed = |parameters: f64| json!({"data": [{"id": "x", "meta": {"n_params": parameters}}]});
    let toolless = json!({"chat_template_caps": {"supports_tools": false}});
    for (api, path, page, strategy) in [
        (Api::Ollama, "/api/show", shown(1.7e9, &["tools"]), Strategy::Guided),
        (Api::Ollama, "/api/show", shown(27e9, &["completion"]), Strategy::Guided),
        (Api::Ollama, "/api/show", shown(8e9, &["tools"]), Strategy::Tools),
        (Api::Ollama, "/api/show", json!("nonsense"), Strategy::Tools),
        (Api::Chat, "/v1/models", listed(3e9), Strategy::Guided),
        (Api::Messages, "/v1/models", listed(3e9), Strategy::Guided),
        (Api::Chat, "/v1/models", listed(30e9), Strategy::Tools),
        (Api::Chat, "/v1/models", listed(0.0), Strategy::Tools),
        (Api::Chat, "/props", toolless, Strategy::Guided),
        (Api::Chat, "/props", json!([1]), Strategy::Tools),
    ] {
        let server = Server::start([]).await.page(path, &page);
        let mut config = provider(api, &server.url, "");
        let model = open(&config).await.unwrap();
        assert_eq!((model.strategy(), model.discovered()), (strategy, false), "{page}");
        config.planner.strategy = Some(Strategy::Tools);
        assert_eq!(open(&config).await.unwrap().strategy(), Strategy::Tools);
    }
}

#[tokio::test]
async fn a_server_is_probed_once() {
    let props = json!({"default_generation_settings": {"n_ctx": 4096}});
    let server = Server::start([]).await.page("/props", props);
    let (models, config) = (Models::with_environment([]), provider(Api::Chat, &server.url, ""));
    for role in [Role::Plan, Role::Build] {
        assert_eq!(models.open(&config, role).await.unwrap().context_tokens(), Some(4096));
    }
    assert_eq!(server.state.lock().probes.len(), 2);
}

#[tokio::test]
async fn ollama_behind_its_compatible_address_is_spoken_to_on_its_own_wire() {
    let server = Server::start([says(Api::Ollama, "Hi")])
        .await
        .page("/v1/models", json!({"data": [{"id": "m:latest", "owned_by": "library"}]}))
        .page("/api/show", shown(8e9, &["tools"]));
    Dialog::with(Api::Chat, &server, "").await.reply().await;
    assert_eq!(server.requests()[0].target, "/api/chat");
    assert_eq!(server.bodies()[0]["options"]["num_ctx"], 8192);
}

#[tokio::test]
async fn llama_cpp_is_guided_over_the_only_wire_on_which_it_obeys_a_schema() {
    let list = json!({"data": [{"id": "x", "owned_by": "llamacpp", "meta": {"n_params": 3e9}}]});
    for (strategy, api) in [(None, Api::Chat), (Some(Strategy::Tools), Api::Messages)] {
        let server = Server::start([says(api, "Hi")]).await.page("/v1/models", &list);
        let mut config = provider(Api::Messages, &server.url, "");
        config.planner.strategy = strategy;
        assert_eq!(Dialog::new(open(&config).await.unwrap()).reply().await.text, "Hi");
        assert_eq!(server.bodies()[0]["temperature"] == 0, strategy.is_none());
    }
}

#[tokio::test]
async fn llama_cpp_is_given_a_cap_on_responses_where_its_own_would_go_unreported() {
    let list = json!({"data": [{"id": "x", "owned_by": "llamacpp", "meta": {"n_params": 8e9}}]});
    let props = json!({"default_generation_settings": {"n_ctx": 4096}});
    let server = Server::start([says(Api::Responses, "Hi")]).await;
    let server = server.page("/v1/models", list).page("/props", props);
    Dialog::with(Api::Responses, &server, "").await.reply().await;
    assert_eq!(server.bodies()[0]["max_output_tokens"], 4096);
}
