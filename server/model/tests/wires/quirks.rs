//! What compatible servers do differently.

use config::Api;
use serde_json::{Value, json};

use crate::script::*;
use crate::server::{Answer, Server};

const A: &str = r#"{"path":"a"}"#;
const B: &str = r#"{"path":"b"}"#;

fn fragment(index: Option<u8>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    let function = json!({"name": name, "arguments": arguments.into()});
    delta(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}))
}

#[tokio::test]
async fn two_calls_are_told_apart_however_they_are_numbered() {
    let (f, zero, one) = ("read_file", Some(0), Some(1));
    let ((a1, a2), (b1, b2)) = (A.split_at(5), B.split_at(5));
    for (quirk, fragments) in [
        ("same index", vec![(zero, "x", f, A), (zero, "y", f, B)]),
        ("no index", vec![(None, "x", f, a1), (None, "", "", a2), (None, "y", f, B)]),
        ("no id", vec![(zero, "", f, A), (zero, "", f, ""), (zero, "", "", B)]),
        ("same id", vec![(zero, "x", f, A), (one, "x", f, B)]),
        ("same index and id", vec![(zero, "x", f, A), (zero, "x", f, B)]),
        ("repeated name", vec![(zero, "x", f, a1), (zero, "x", f, a2), (one, "y", f, B)]),
        ("fresh ids", vec![(zero, "x", f, a1), (zero, "z", "", a2), (one, "y", f, B)]),
        (
            "interleaved",
            vec![(zero, "x", f, a1), (one, "y", f, b1), (zero, "", "", a2), (one, "", "", b2)],
        ),
    ] {
        let events =
            fragments.into_iter().map(|(index, id, name, piece)| fragment(index, id, name, piece));
        let answer = stream(Api::Chat, events.chain(end(Api::Chat, false)));
        let calls = Dialog::scripted(Api::Chat, [answer]).await.0.reply().await.calls;
        let read: Vec<_> = calls.iter().map(|call| [&call.name, &call.arguments]).collect();
        assert_eq!(read, [[f, A], [f, B]], "{quirk}");
        assert!(calls[0].id != calls[1].id && !calls[0].id.is_empty(), "{quirk}");
    }
}

#[tokio::test]
async fn objects_comments_crlf_and_a_bare_done_are_fine() {
    let call = fragment(Some(0), "x", "read_file", json!({"path": "a"}));
    let answer =
        Answer::new(200, format!(": wait\r\n\r\ndata:{call}\r\n\r\n: wait\r\ndata: [DONE]"));
    assert_eq!(Dialog::scripted(Api::Chat, [answer]).await.0.reply().await.calls[0].arguments, A);
}

/// The text and the arguments of the calls in a reply that is streamed a character at a time.
async fn written(api: Api, content: &str) -> (String, Vec<String>) {
    let events = content.chars().flat_map(|c| turn(api, &c.to_string(), &[]));
    let answers = [stream(api, events.chain(end(api, false))), says(api, "Ok")];
    let (mut dialog, server) = Dialog::scripted(api, answers).await;
    let reply = dialog.reply().await;
    assert_eq!(dialog.shown, reply.text);
    dialog.reply().await;
    let sent_back = server.bodies()[1]["messages"][2]["tool_calls"].as_array().map_or(0, Vec::len);
    assert_eq!(sent_back, reply.calls.len());
    (reply.text, reply.calls.into_iter().map(|call| call.arguments).collect())
}

#[tokio::test]
async fn a_call_written_as_text_is_a_call_unless_it_is_quoted() {
    let tag = |arguments| {
        format!(
            "<tool_call>\n{{\"name\": \"read_file\", \"arguments\": {arguments}}}\n</tool_call>"
        )
    };
    let tricky = r#"{"path":"`</tool_call>"}"#;
    let qwen = "<tool_call>\n<function=read_file>\n<parameter=path>\n12\n</parameter>\n\
                <parameter=limit>\n12\n</parameter>\n</function>\n</tool_call>";
    for api in [Api::Chat, Api::Ollama] {
        let two = format!("1 < 2.{}\n{}", tag(tricky), tag(B));
        assert_eq!(written(api, &two).await, ("1 < 2.".into(), vec![tricky.into(), B.into()]));
        assert_eq!(written(api, qwen).await.1, [r#"{"path":"12","limit":12}"#]);
        assert_eq!(written(api, &tag("{oops")).await.1.len(), 1);
        for text in [format!("Like so:\n```\n{}\n```", tag(A)), "A <tool_call> tag <".into()] {
            assert_eq!(written(api, &text).await, (text, vec![]));
        }
        let thought = format!("<think>{}</think>Hi", tag(A));
        assert_eq!(written(api, &thought).await, ("Hi".into(), vec![]));
    }
}

#[tokio::test]
async fn a_completed_response_that_used_its_whole_cap_was_cut_off() {
    let server = Server::start([says(Api::Responses, "And so")]).await;
    assert!(
        Dialog::with(Api::Responses, &server, "max_output_tokens = 7").await.reply().await.cut_off
    );
}

#[tokio::test]
async fn an_optional_field_that_the_server_rejects_is_left_out_from_then_on() {
    let server = Server::start([
        rejects(400, "Unknown name \"store\": Cannot find field."),
        rejects(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        says(Api::Chat, "Hi"),
        says(Api::Chat, "Hi"),
    ]);
    let server = server.await;
    let mut dialog = Dialog::with(Api::Chat, &server, "max_output_tokens = 50").await;
    dialog.reply().await;
    dialog.reply().await;
    let last = &server.bodies()[3];
    assert_eq!((last.get("store"), last.get("max_tokens")), (None, None));
    assert_eq!(last["max_completion_tokens"], 50);
}

#[tokio::test]
async fn a_reply_that_is_nothing_but_a_call_is_one() {
    let call = |name: &str| format!(r#"{{"name": "{name}", "arguments": {A}}}"#);
    for (text, is_call) in [
        (format!("<tools>\n{}\n</tools>", call("read_file")), true),
        (call("read_file"), true),
        (call("unknown"), false),
        (format!("Like so: {}", call("read_file")), false),
    ] {
        let reply = Dialog::scripted(Api::Ollama, [says(Api::Ollama, &text)]).await.0.reply().await;
        let calls: Vec<_> = reply.calls.iter().map(|call| &*call.arguments).collect();
        assert_eq!((calls == [A], reply.text.is_empty()), (is_call, is_call), "{text}");
    }
}
