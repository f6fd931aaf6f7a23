//! Ordinary turns, on every wire.

use config::Api;
use plan_ls_model::{ToolResult, Usage};
use serde_json::{Value, json};

use crate::script::*;
use crate::server::{Answer, Server};

const A: &str = r#"{"path":"é.rs"}"#;
const B: &str = r#"{"path":"b.rs"}"#;

fn calling(api: Api, arguments: &[&str]) -> Answer {
    stream(api, [turn(api, "Looking → 🦀", arguments), end(api, false)].concat())
}

fn result(id: &str, content: &str) -> ToolResult {
    ToolResult { id: id.into(), content: content.into(), is_error: false }
}

#[tokio::test]
async fn text_and_parallel_calls_are_read_however_the_bytes_are_split() {
    on_each_wire(async |api| {
        for size in [1, 2, 3, 7, 64, 10_000] {
            let (mut dialog, _) =
                Dialog::scripted(api, [calling(api, &[A, B]).in_pieces(size)]).await;
            let reply = dialog.reply().await;
            assert_eq!([&reply.text, &dialog.shown], ["Looking → 🦀"; 2]);
            let calls: Vec<_> = reply.calls.iter().map(|it| [&it.id, &it.arguments]).collect();
            assert_eq!(calls, [["call1", A], ["call2", B]], "{api}");
            assert_eq!(dialog.arguments, format!("read_file {B}"));
            assert_eq!(reply.usage, Usage { input: 100, output: 7, ..Usage::default() });
            assert!(!reply.cut_off);
        }
    })
    .await;
}

#[tokio::test]
async fn each_request_extends_the_last_byte_for_byte_also_after_storage() {
    on_each_wire(async |api| {
        let answers = [calling(api, &[A, B]), says(api, "Done"), says(api, "Welcome")];
        let (mut dialog, server) = Dialog::scripted(api, answers).await;
        dialog.reply().await;
        dialog.conversation.push_results(vec![result("call2", "two"), result("call1", "one")]);
        dialog.reply().await;
        dialog.conversation = serde_json::from_value(json!(dialog.conversation)).unwrap();
        dialog.conversation.push_user("Thanks");
        dialog.reply().await;

        // A cache's lifetime is no part of the prompt.
        let mut requests = server.requests();
        requests.iter_mut().for_each(|it| it.body = it.body.replace(r#","ttl":"1h""#, ""));
        for pair in requests.windows(2) {
            let earlier = pair[0].body.strip_suffix("]}").unwrap();
            assert!(pair[1].body.starts_with(earlier), "{api}: {}", pair[1].body);
        }
        let place = |text| requests[2].body.find(text).unwrap();
        assert!(["Hello", "é.rs", "\"one", "\"two", "Done", "Thanks"].map(place).is_sorted());
        assert_eq!(server.bodies().len(), 3);
    })
    .await;
}

#[tokio::test]
async fn a_connection_is_used_again() {
    on_each_wire(async |api| {
        let (mut dialog, server) = Dialog::scripted(api, vec![says(api, "Hi"); 10]).await;
        for _ in 0..10 {
            dialog.reply().await;
            tokio::task::yield_now().await;
        }
        assert!(server.state.lock().connections <= 5);
    })
    .await;
}

#[tokio::test]
async fn every_call_gets_one_result_and_user_messages_do_not_double() {
    on_each_wire(async |api| {
        let (mut dialog, server) =
            Dialog::scripted(api, [calling(api, &[A, B]), says(api, "Ok")]).await;
        dialog.reply().await;
        dialog.conversation.push_results(vec![result("call1", "kept"), result("nobody", "stray")]);
        dialog.conversation.push_user("First");
        dialog.conversation.push_user("Second");
        dialog.conversation.push_results(vec![result("call2", "late")]);
        dialog.reply().await;

        let body = &server.requests()[1].body;
        let counts = ["kept", "cancelled", "stray", "late", "First", "Second", "\"user\""]
            .map(|text| body.matches(text).count());
        assert_eq!(counts, [1, 1, 0, 0, 1, 1, 2], "{api}: {body}");
    })
    .await;
}

#[tokio::test]
async fn malformed_arguments_reach_the_caller_but_do_not_poison_later_requests() {
    on_each_wire(async |api| {
        let answers = [calling(api, &["{\"oops"]), says(api, "Sorry")];
        let (mut dialog, server) = Dialog::scripted(api, answers).await;
        assert_eq!(dialog.reply().await.calls[0].arguments, "{\"oops");
        dialog.reply().await;
        assert!(!server.requests()[1].body.contains("oops"), "{api}");
    })
    .await;
}

#[tokio::test]
async fn size_is_the_last_count_plus_an_estimate() {
    let (mut dialog, _) = Dialog::scripted(Api::Chat, [says(Api::Chat, "Hi")]).await;
    dialog.reply().await;
    assert_eq!(dialog.conversation.tokens(), 107);
    dialog.conversation.push_user(&"x".repeat(300));
    assert_eq!(dialog.conversation.tokens(), 207);
}

#[tokio::test]
async fn a_conversation_stays_with_its_wire() {
    let (mut chat, server) = Dialog::scripted(Api::Chat, []).await;
    chat.model = Dialog::with(Api::Messages, &server, "").await.model;
    assert!(!chat.model.continues(&chat.conversation));
    assert_says(&chat.failure().await, &["Start a new one"]);
}

#[tokio::test]
async fn each_wire_asks_for_privacy_caching_and_a_whole_prompt() {
    on_each_wire(async |api| {
        let (mut dialog, server) = Dialog::scripted(api, [says(api, "Hi")]).await;
        dialog.reply().await;
        let marker = json!({"type": "ephemeral"});
        let (path, fields) = match api {
            Api::Chat => ("/v1/chat/completions", json!({"/store": false})),
            Api::Responses => ("/v1/responses", json!({"/store": false, "/tools/0/strict": false})),
            Api::Messages => (
                "/v1/messages",
                json!({"/cache_control": marker, "/system/0/cache_control": marker}),
            ),
            Api::Ollama => (
                "/api/chat",
                json!({"/truncate": false, "/shift": false, "/options/num_ctx": 32768}),
            ),
        };
        assert_eq!(server.requests()[0].target, path);
        for (pointer, value) in fields.as_object().unwrap() {
            assert_eq!(server.bodies()[0].pointer(pointer), Some(value), "{api} {pointer}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_schema_constrains_and_caps_the_output() {
    let schema = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    on_each_wire(async |api| {
        let server = Server::start([says(api, "{}")]).await;
        let server = server
            .page("/v1/models", json!({"data": [{"id": "m", "meta": {"n_params": 1.7e9}}]}))
            .page("/api/show", json!({"details": {"parameter_size": "1.7B"}}));
        Dialog::with(api, &server, "").await.ask(Some(&schema)).await.unwrap();
        let (format, cap) = match api {
            Api::Chat => ("/response_format/json_schema/schema", "/max_tokens"),
            Api::Responses => ("/text/format/schema", "/max_output_tokens"),
            Api::Messages => ("/output_config/format/schema", "/max_tokens"),
            Api::Ollama => ("/format", "/options/num_predict"),
        };
        let body = &server.bodies()[0];
        assert_eq!(body.pointer(format), Some(&schema), "{api}");
        assert_eq!(body.pointer(cap), Some(&json!(2048)), "{api}");
    })
    .await;
}

/// The request that follows a turn made of `events`.
async fn sent_back(api: Api, events: Vec<Value>) -> Value {
    let answers = [stream(api, [events, end(api, false)].concat()), says(api, "Ok")];
    let (mut dialog, server) = Dialog::scripted(api, answers).await;
    dialog.reply().await;
    dialog.reply().await;
    server.bodies().remove(1)
}

#[tokio::test]
async fn thinking_blocks_go_back_with_their_signatures() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let body = sent_back(
        Api::Messages,
        vec![
            start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "sig"}}),
            start(1, json!({"type": "redacted_thinking", "data": "opaque"})),
            start(2, json!({"type": "text", "text": ""})),
            start(
                3,
                json!({"type": "tool_use", "id": "t", "name": "read_file", "input": {}, "novel": 1}),
            ),
        ],
    );
    let blocks = json!([
        {"type": "thinking", "thinking": "", "signature": "sig"},
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "tool_use", "id": "t", "name": "read_file", "input": {}, "novel": 1},
    ]);
    assert_eq!(body.await["messages"][1]["content"], blocks);
}

#[tokio::test]
async fn reasoning_items_and_phases_go_back() {
    let items = [
        json!({"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "opaque"}),
        json!({"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Hm"}]}),
    ];
    let done = items.iter().map(|item| json!({"type": "response.output_item.done", "item": item}));
    let body = sent_back(Api::Responses, done.collect()).await;
    assert_eq!(body["input"].as_array().unwrap()[1..3], items);
}

#[tokio::test]
async fn reasoning_fields_of_compatible_servers_go_back() {
    let detail = |text, signature| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let extra = json!({"google": {"thought_signature": "opaque"}});
    let body = sent_back(
        Api::Chat,
        vec![
            delta(json!({"reasoning_content": "Let ", "reasoning_details": [detail("Let ", "")]})),
            delta(json!({"reasoning_content": "me", "reasoning_details": [detail("me", "sig")]})),
            delta(
                json!({"tool_calls": [{"id": "t", "function": {"name": "read_file"}, "extra_content": extra}]}),
            ),
        ],
    );
    let message = &body.await["messages"][2];
    assert_eq!(message["reasoning_content"], "Let me");
    assert_eq!(message["reasoning_details"], json!([detail("Let me", "sig")]));
    assert_eq!(message["tool_calls"][0]["extra_content"], extra);

    let events = vec![json!({"message": {"thinking": "Let me", "content": "Hi"}})];
    assert_eq!(sent_back(Api::Ollama, events).await["messages"][2]["thinking"], "Let me");
}

#[tokio::test]
async fn cached_tokens_count_as_input() {
    let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 80, "cache_creation_input_tokens": 15});
    let start = vec![json!({"type": "message_start", "message": {"usage": usage}})];
    let api = Api::Messages;
    let events = [turn(api, "Hi", &[]), start, end(api, false)].concat();
    let (mut dialog, _) = Dialog::scripted(api, [stream(api, events)]).await;
    assert_eq!(
        dialog.reply().await.usage,
        Usage { input: 100, output: 7, cached: 80, microdollars: None }
    );
}
