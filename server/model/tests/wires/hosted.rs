//! What particular hosted providers ask of a request.

use config::{Api, Effort, Role};
use plan_ls_model::{ErrorKind, Event, Models, Tool, ToolResult};
use serde_json::{Value, json};

use crate::script::*;
use crate::server::{Answer, Server};

const ONLY_ON_RESPONSES: &str = "Function tools with reasoning_effort are not supported for m in \
    /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";

async fn built_in(name: &str, server: &Server) -> Dialog {
    let more = format!("providers.{name}.base_url = '{}'", server.url);
    Dialog::new(open_with(&format!("{name}/m"), &more, &[]).await.unwrap())
}

/// The wait before the first retry, which is not sat out.
async fn first_wait(api: Api, answer: Answer) -> u128 {
    let (mut dialog, _) = Dialog::scripted(api, [answer]).await;
    let (sender, mut waits) = tokio::sync::mpsc::unbounded_channel();
    let mut on = |event: Event<'_>| {
        if let Event::Retry { wait, .. } = event {
            sender.send(wait.as_millis()).unwrap();
        }
    };
    tokio::select! {
        reply = dialog.model.reply(&mut dialog.conversation, None, &mut on) => panic!("{reply:?}"),
        wait = waits.recv() => wait.unwrap(),
    }
}

#[tokio::test]
async fn a_wait_is_also_read_from_the_body_and_from_inside_a_stream() {
    let gemini = json!([{"error": {"code": 429, "message": "You exceeded your current quota", "details": [
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure"},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"},
    ]}}]);
    assert_eq!(first_wait(Api::Chat, Answer::new(429, gemini)).await, 37_000);
    for (more, wait) in [
        (json!({"message": "Rate limit reached. Please try again in 11.054s. Visit us."}), 11_054),
        (json!({"message": "Please try again in 1m2s."}), 62_000),
        (json!({"message": "Please try again in 20ms."}), 20),
        (json!({"message": "Slow down", "headers": {"Retry-After": "45"}}), 45_000),
    ] {
        let mut error = more;
        error["code"] = "rate_limit_exceeded".into();
        let failed = json!({"type": "response.failed", "response": {"error": error}});
        assert_eq!(first_wait(Api::Responses, stream(Api::Responses, [failed])).await, wait);
    }
}

#[tokio::test]
async fn a_choice_at_the_top_of_a_tools_schema_is_merged_into_one_object() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let parameters = json!({
        "$defs": {"byId": {"properties": {"id": number, "kind": {"const": "id"}}, "required": ["id", "kind"]}},
        "allOf": [{"properties": {"repo": text}, "required": ["repo"]}, {"$ref": "#"}],
        "oneOf": [{"$ref": "#/$defs/byId"}, {"properties": {"url": text, "kind": {"const": "url"}}, "required": ["url", "kind"]}],
    });
    for is_circular in [true, false] {
        let mut parameters = parameters.clone();
        if !is_circular {
            parameters["allOf"].as_array_mut().unwrap().pop();
        }
        let (mut dialog, server) =
            Dialog::scripted(Api::Messages, [says(Api::Messages, "Hi")]).await;
        let tool = Tool { name: "issue".into(), description: "Gets one.".into(), parameters };
        dialog.conversation = dialog.model.converse("", vec![tool]);
        dialog.reply().await;
        let tool = &server.bodies()[0]["tools"][0];
        let schema = &tool["input_schema"];
        assert_eq!(
            (&schema["type"], schema.get("oneOf"), schema.get("allOf")),
            (&json!("object"), None, None)
        );
        if !is_circular {
            let kind = json!({"anyOf": [{"const": "id"}, {"const": "url"}]});
            assert_eq!(
                schema["properties"],
                json!({"repo": text, "id": number, "url": text, "kind": kind})
            );
            assert_eq!(schema["required"], json!(["kind", "repo"]));
            assert_says(
                tool["description"].as_str().unwrap(),
                &[r#"[["id","kind"],["url","kind"]]"#],
            );
        }
    }
}

#[tokio::test]
async fn anthropic_is_asked_to_stream_arguments_unless_a_gateway_objects() {
    let unknown =
        rejects(400, "tools.0.custom.eager_input_streaming: Extra inputs are not permitted");
    let (mut dialog, server) =
        Dialog::scripted(Api::Messages, [unknown, says(Api::Messages, "Hi")]).await;
    dialog.reply().await;
    let asked = |body: &Value| body["tools"][0]["eager_input_streaming"].as_bool();
    assert_eq!(server.bodies().iter().map(asked).collect::<Vec<_>>(), [Some(true), None]);
}

#[tokio::test]
async fn an_error_result_is_never_empty() {
    let api = Api::Messages;
    let calling = stream(api, [turn(api, "", &["{}"]), end(api, false)].concat());
    let (mut dialog, server) = Dialog::scripted(api, [calling, says(api, "Ok")]).await;
    dialog.reply().await;
    dialog.conversation.push_results(vec![ToolResult {
        id: "call1".into(),
        content: " ".into(),
        is_error: true,
    }]);
    dialog.reply().await;
    assert_eq!(
        server.bodies()[1]["messages"][2]["content"][0]["content"],
        "It failed, with no message."
    );
}

#[tokio::test]
async fn each_failure_has_its_code() {
    let encrypted =
        json!({"error": {"message": "Bad reasoning item", "code": "invalid_encrypted_content"}});
    for (answer, code) in [
        (Answer::new(400, encrypted), "bad_history"),
        (rejects(400, "tool_result: content cannot be empty if `is_error` is true"), "bad_history"),
        (rejects(400, "prompt is too long"), "overflow"),
        (rejects(400, "no"), "request_rejected"),
        (rejects(401, "no"), "bad_key"),
        (rejects(402, "no"), "quota_spent"),
        (rejects(404, "no"), "unknown_model"),
        (rejects(429, "no").header("retry-after", 999), "rate_limited"),
    ] {
        let server = Server::start([answer]).await;
        let mut dialog = Dialog::with(Api::Responses, &server, "api_key_env = 'MY_KEY'").await;
        let error = dialog.ask(None).await.unwrap_err();
        assert_eq!((error.code(), server.requests().len()), (code, 1), "{error}");
        assert_eq!(error.variable().map(|it| it.name()), (code == "bad_key").then_some("MY_KEY"));
    }
    let error = open_with("openai/m", "", &[]).await.unwrap_err();
    assert_eq!((error.code(), error.variable().unwrap().name()), ("missing_key", "OPENAI_API_KEY"));
}

#[tokio::test]
async fn a_model_that_reasons_with_tools_only_on_responses_is_asked_there() {
    let hello = says(Api::Responses, "Hi");
    let (mut dialog, server) =
        Dialog::scripted(Api::Chat, [rejects(400, ONLY_ON_RESPONSES), hello.clone(), hello]).await;
    dialog.reply().await;
    dialog.reply().await;
    let targets: Vec<_> = server.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, ["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
    let body = &server.bodies()[1];
    assert_eq!(
        (&body["reasoning"]["effort"], &body["instructions"]),
        (&json!("medium"), &json!("Be brief."))
    );
    assert_eq!(body["input"], json!([{"role": "user", "content": "Hello"}]));
}

#[tokio::test]
async fn a_conversation_that_began_on_chat_must_start_afresh_on_responses() {
    let answers =
        [says(Api::Chat, "Hi"), rejects(400, ONLY_ON_RESPONSES), says(Api::Responses, "Hi")];
    let (mut dialog, _) = Dialog::scripted(Api::Chat, answers).await;
    dialog.reply().await;
    assert_eq!(*dialog.ask(None).await.unwrap_err().kind(), ErrorKind::BadHistory);
    assert_eq!(Dialog::new(dialog.model).reply().await.text, "Hi");
}

#[tokio::test]
async fn where_responses_is_not_served_the_user_hears_that_reasoning_is_off() {
    let answers = [rejects(400, ONLY_ON_RESPONSES), rejects(404, "no"), says(Api::Chat, "Hi")];
    let (mut dialog, server) = Dialog::scripted(Api::Chat, answers).await;
    dialog.reply().await;
    assert_eq!(server.bodies()[2]["reasoning_effort"], "none");
    assert_says(&dialog.retries[1].1, &["reasoning turned off"]);
}

#[tokio::test]
async fn a_schema_goes_into_the_prompt_where_it_cannot_be_enforced() {
    let schema = json!({"properties": {"title": {"type": "string"}}});
    let unavailable = rejects(400, "This response_format type is unavailable now");
    let json = says(Api::Chat, "{}");
    for (name, answers) in
        [("deepseek", vec![json.clone()]), ("openrouter", vec![unavailable, json])]
    {
        let server = Server::start(answers).await;
        built_in(name, &server).await.ask(Some(&schema)).await.unwrap();
        let body = server.bodies().pop().unwrap();
        assert_eq!(body["response_format"], json!({"type": "json_object"}));
        assert_says(
            body["messages"][1]["content"].as_str().unwrap(),
            &["JSON", &schema.to_string()],
        );
        assert_eq!(server.requests().len(), if name == "deepseek" { 1 } else { 2 });
    }
}

#[tokio::test]
async fn gemini_is_not_sent_store_and_its_thinking_is_counted() {
    let usage =
        json!({"usage": {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 407}});
    let server = Server::start([stream(
        Api::Chat,
        [delta(json!({"content": "Hi"})), usage, json!("[DONE]")],
    )])
    .await;
    assert_eq!(built_in("gemini", &server).await.reply().await.usage.output, 307);
    assert_eq!(server.bodies()[0].get("store"), None);
}

#[tokio::test]
async fn max_is_an_effort() {
    for (api, pointer) in [
        (Api::Chat, "/reasoning_effort"),
        (Api::Responses, "/reasoning/effort"),
        (Api::Messages, "/output_config/effort"),
    ] {
        let server = Server::start([says(api, "Hi")]).await;
        let config = provider(api, &server.url, "[build]\neffort = 'max'");
        assert_eq!(config.builder.effort, Effort::Max);
        Dialog::new(Models::with_environment([]).open(&config, Role::Build).await.unwrap())
            .reply()
            .await;
        assert_eq!(server.bodies()[0].pointer(pointer).unwrap(), "max");
    }
}

#[tokio::test]
async fn a_planners_cache_lasts_an_hour_once_most_of_it_is_paid_for() {
    for (role, expected) in [(Role::Plan, [None, Some("1h"), None]), (Role::Build, [None; 3])] {
        let server = Server::start(vec![says(Api::Messages, "Hi"); 3]).await;
        let config = provider(Api::Messages, &server.url, "");
        let mut dialog =
            Dialog::new(Models::with_environment([]).open(&config, role).await.unwrap());
        for added in [0, 30, 3000] {
            dialog.conversation.push_user(&"x".repeat(added));
            dialog.reply().await;
        }
        let bodies = server.bodies();
        let lifetimes: Vec<_> =
            bodies.iter().map(|body| body["cache_control"]["ttl"].as_str()).collect();
        assert_eq!(lifetimes, expected);
        // An hour's marker may not follow a shorter one.
        assert!(
            bodies.iter().all(|body| body["system"][0]["cache_control"] == body["cache_control"])
        );
    }
}
