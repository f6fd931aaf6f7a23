//! An effort that a model lacks becomes the nearest that it has.

use config::{Api, Effort};
use serde_json::{Value, json};

use crate::script::*;
use crate::server::Server;

/// The last request's body, when the server first answers with `complaints`.
async fn sent(api: Api, effort: Effort, model: Value, complaints: &[&str]) -> Value {
    let answers = complaints.iter().map(|words| rejects(400, words)).chain([says(api, "Hi")]);
    let server =
        Server::start(answers).await.page("/api/show", &model).page("/v1/models/m", &model);
    let mut config = provider(api, &server.url, "");
    config.planner.effort = effort;
    Dialog::new(open(&config).await.unwrap()).reply().await;
    server.bodies().pop().unwrap()
}

#[tokio::test]
async fn a_rejected_level_gives_way_to_the_nearest() {
    let listed = "effort: supported values are 'none', 'low', 'medium' and 'high'";
    for (api, pointer) in [(Api::Chat, "/reasoning_effort"), (Api::Responses, "/reasoning/effort")]
    {
        for (wanted, complaints, expected) in [
            (Effort::None, &[][..], Some("none")),
            (Effort::Xhigh, &[listed], Some("high")),
            (Effort::Minimal, &[listed], Some("low")),
            (Effort::None, &["Reasoning is mandatory", "No effort 'minimal'"], Some("low")),
            (Effort::Medium, &["Unsupported parameter: 'reasoning.effort'"], None),
        ] {
            let body = sent(api, wanted, Value::Null, complaints).await;
            assert_eq!(body.pointer(pointer).and_then(Value::as_str), expected, "{api} {wanted}");
        }
    }
}

#[tokio::test]
async fn a_concession_that_did_not_help_is_forgotten() {
    let unrelated = rejects(400, "reasoning_content is missing");
    let answers = [unrelated.clone(), unrelated, says(Api::Chat, "Hi")];
    let (mut dialog, server) = Dialog::scripted(Api::Chat, answers).await;
    assert_says(&dialog.failure().await, &["reasoning_content is missing"]);
    dialog.reply().await;
    assert_eq!(server.bodies()[2]["reasoning_effort"], "medium");
}

#[tokio::test]
async fn anthropic_models_think_as_their_listing_says() {
    let yes = json!({"supported": true});
    let model = |kinds: Value| {
        let effort = json!({"low": yes, "medium": yes, "high": yes});
        json!({"max_tokens": 8192, "capabilities": {"thinking": {"types": kinds}, "effort": effort}})
    };
    let adaptive = json!({"type": "adaptive"});
    for (kinds, wanted, thinking, level) in [
        (json!({"adaptive": yes}), Effort::Xhigh, adaptive.clone(), json!("high")),
        (json!({"adaptive": yes}), Effort::None, adaptive, json!("low")),
        (
            json!({"adaptive": yes, "disabled": yes}),
            Effort::None,
            json!({"type": "disabled"}),
            Value::Null,
        ),
        (
            json!({"enabled": yes}),
            Effort::High,
            json!({"type": "enabled", "budget_tokens": 4096}),
            Value::Null,
        ),
        (json!({"disabled": yes}), Effort::High, Value::Null, Value::Null),
    ] {
        let body = sent(Api::Messages, wanted, model(kinds), &[]).await;
        assert_eq!((&body["thinking"], &body["output_config"]["effort"]), (&thinking, &level));
        assert_eq!(body["max_tokens"], 8192);
    }
}

#[tokio::test]
async fn an_older_anthropic_model_behind_a_gateway_gets_a_budget() {
    let complaint = "adaptive thinking is not supported on this model";
    let body = sent(Api::Messages, Effort::Medium, Value::Null, &[complaint]).await;
    assert_eq!(body["thinking"], json!({"type": "enabled", "budget_tokens": 8192}));
}

#[tokio::test]
async fn ollama_hears_of_effort_only_for_a_model_that_thinks() {
    for (capability, family, wanted, think) in [
        ("tools", "llama", Effort::High, None),
        ("thinking", "qwen3", Effort::Minimal, Some(json!(true))),
        ("thinking", "qwen3", Effort::None, Some(json!(false))),
        ("thinking", "gptoss", Effort::Xhigh, Some(json!("high"))),
    ] {
        let model =
            json!({"capabilities": [capability], "model_info": {"general.architecture": family}});
        assert_eq!(sent(Api::Ollama, wanted, model, &[]).await.get("think"), think.as_ref());
    }
}

#[tokio::test]
async fn none_turns_off_the_thinking_in_a_template_of_llama_cpp() {
    let props = json!({"default_generation_settings": {"n_ctx": 4096}, "chat_template": "<think>"});
    let server = Server::start([says(Api::Chat, "Hi")]).await.page("/props", props);
    let mut config = provider(Api::Chat, &server.url, "");
    config.planner.effort = Effort::None;
    Dialog::new(open(&config).await.unwrap()).reply().await;
    assert_eq!(server.bodies()[0]["chat_template_kwargs"]["enable_thinking"], false);
}
