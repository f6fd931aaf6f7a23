//! Limits and prices, and the list of models to pick from.

use config::Api;
use plan_ls_model::{Models, Usage};
use serde_json::json;

use crate::script::*;
use crate::server::Server;

#[tokio::test]
async fn a_listed_model_has_its_context_anywhere_and_its_price_only_at_its_provider() {
    let api = Api::Messages;
    let usage = json!({"input_tokens": 100, "cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 1500,
        "cache_creation": {"ephemeral_1h_input_tokens": 500}});
    let start = vec![json!({"type": "message_start", "message": {"usage": usage}})];
    let answer = stream(api, [turn(api, "Hi", &[]), start, end(api, false)].concat());
    let price = 100 * 4 + 10_000 / 5 + 1000 * 5 + 500 * 8 + 7 * 20;
    for (provider, id, context, cost) in [
        ("anthropic", "claude-opus-5-6", Some(1_000_000), Some(price)),
        ("team", "claude-opus-5-6", Some(1_000_000), None),
        ("anthropic", "unheard-of", None, None),
    ] {
        let server = Server::start([answer.clone()]).await;
        let more =
            format!("providers.{provider} = {{ api = 'messages', base_url = '{}' }}", server.url);
        let model = open_with(&format!("{provider}/{id}"), &more, &[]).await.unwrap();
        assert_eq!(model.context_tokens(), context);
        assert_eq!(Dialog::new(model).reply().await.usage.microdollars, cost);
    }
}

#[tokio::test]
async fn openrouter_states_its_own_cost() {
    let usage = json!({"usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.25}});
    let server = Server::start([stream(
        Api::Chat,
        [delta(json!({"content": "Hi"})), usage, json!("[DONE]")],
    )])
    .await;
    let more = format!("providers.openrouter.base_url = '{}'", server.url);
    let usage =
        Dialog::new(open_with("openrouter/m", &more, &[]).await.unwrap()).reply().await.usage;
    assert_eq!(usage.to_string(), "9 tokens in (0 cached), 1 out, about $0.25");
}

#[test]
fn a_sum_has_a_price_only_if_every_part_has() {
    let priced = Usage { input: 1, microdollars: Some(5), ..Usage::default() };
    let mut sum = Usage::default();
    for part in [priced, Usage::default(), priced] {
        sum += part;
    }
    assert_eq!(sum.microdollars, Some(10));
    sum += Usage { input: 1, ..Usage::default() };
    sum += priced;
    assert_eq!(sum.to_string(), "4 tokens in (0 cached), 0 out");
}

#[tokio::test]
async fn the_list_has_the_configured_model_and_those_of_each_usable_provider() {
    let ids = json!({"data": [{"id": "gpt-6.2-sol"}, {"id": "whisper-1"}]});
    let server = Server::start([])
        .await
        .page("/v1/models", ids)
        .page("/api/tags", json!({"models": [{"name": "coder"}]}));
    let models = Models::with_environment([
        ("PLAN_LS_DISCOVER", "anthropic,openai,ollama"),
        ("OPENAI_API_KEY", "key"),
        ("OPENAI_BASE_URL", &server.url),
        ("OLLAMA_HOST", &server.url),
    ]);
    let list = models.list(&settings("plan.model = 'ollama/mine'")).await;
    let names: Vec<_> = list.iter().map(|choice| &choice.name).collect();
    assert_eq!(names, ["ollama/mine", "openai/gpt-6.2-sol", "ollama/coder"]);
    assert_says(list[1].detail.as_ref().unwrap(), &["k context", "per million tokens"]);
    assert_eq!(list[2].detail, None);
}
