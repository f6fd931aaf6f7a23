//! Each fault, on every wire.

use std::time::Duration;

use config::Api;
use serde_json::json;

use crate::script::*;
use crate::server::{Answer, Ending, Server};

#[tokio::test]
async fn passing_errors_are_retried_after_the_wait_that_the_server_asks_for() {
    on_each_wire(async |api| {
        let answers = [
            rejects(429, "slow down").header("retry-after-ms", 20),
            rejects(529, "busy").header("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"),
            rejects(400, "odd").header("x-should-retry", true).header("retry-after", 0),
            says(api, "Hi"),
        ];
        let (mut dialog, _) = Dialog::scripted(api, answers).await;
        assert_eq!(dialog.reply().await.text, "Hi");
        let waits: Vec<_> = dialog.retries.iter().map(|(wait, _)| wait.as_millis()).collect();
        assert_eq!(waits, [20, 0, 0]);
        assert_says(&dialog.retries[0].1, &["rate limited", "slow down"]);
    })
    .await;
}

#[tokio::test]
async fn retries_end() {
    on_each_wire(async |api| {
        let busy = Answer::new(503, "<html>Busy</html>").header("retry-after", 0);
        let (mut dialog, server) = Dialog::scripted(api, vec![busy; 9]).await;
        assert_says(&dialog.failure().await, &["mine/m failed (HTTP 503). Send again"]);
        assert_eq!(server.requests().len(), 5);
    })
    .await;
}

#[tokio::test]
async fn what_waiting_cannot_fix_is_reported_at_once() {
    let spent = json!({"error": {"message": "Over quota", "code": "insufficient_quota"}});
    on_each_wire(async |api| {
        for (answer, words) in [
            (rejects(401, "no"), "did not accept the key"),
            (Answer::new(400, json!([{"error": {"message": "API key not valid"}}])), "the key"),
            (Answer::new(429, &spent), "Add credit"),
            (rejects(400, "Your credit balance is too low"), "Add credit"),
            (rejects(402, "pay"), "Add credit"),
            (rejects(429, "later").header("retry-after", 3600), "in 60 minutes"),
            (rejects(500, "bug").header("x-should-retry", false), "bug"),
            (rejects(404, "no such model"), "does not serve mine/m"),
            (rejects(400, "bad\u{1b}[2J\nrequest"), "bad [2J request"),
            (Answer::new(200, "<!doctype html>"), "Check `api`"),
            (Answer::new(200, "{\n  \"choices\": []\n}"), "Check `api`"),
            (Answer::new(200, &spent), "Add credit"),
        ] {
            let (mut dialog, server) = Dialog::scripted(api, [answer, says(api, "Hi")]).await;
            assert_says(&dialog.failure().await, &[words]);
            assert_eq!(server.requests().len(), 1, "{api} {words}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_overflow_is_recognised() {
    on_each_wire(async |api| {
        for error in [
            json!({"message": "prompt is too long: 210000 tokens > 200000 maximum"}),
            json!({"message": "Too big", "code": "context_length_exceeded"}),
            json!({"message": "This model's maximum context length is 8192 tokens"}),
            json!({"message": "Too big", "type": "exceed_context_size_error"}),
            json!("the input length exceeds the context length"),
        ] {
            let error = json!({"error": error});
            for answer in [Answer::new(400, &error), stream(api, [error.clone()])] {
                let (mut dialog, _) = Dialog::scripted(api, [answer]).await;
                assert!(dialog.ask(None).await.unwrap_err().is_overflow(), "{api} {error}");
            }
        }
    })
    .await;
}

#[tokio::test]
async fn half_a_reply_is_void_and_asked_for_again() {
    on_each_wire(async |api| {
        let half = || turn(api, "Half", &["{}"]);
        let error = match api {
            Api::Chat => json!({"error": {"code": 502, "message": "Upstream died"}}),
            Api::Messages => json!({"type": "error", "error": {"type": "overloaded_error"}}),
            Api::Responses => {
                json!({"type": "response.failed", "response": {"error": {"code": "server_error"}}})
            }
            Api::Ollama => json!({"error": "the runner crashed"}),
        };
        let mut torn = stream(api, half());
        torn.chunks.push(b"data: {\"cho".into());
        let faults = [
            stream(api, half()),
            stream(api, half()).ending(Ending::HangUp),
            stream(api, [half(), vec![error], end(api, false)].concat()),
            torn,
        ];
        let tries = faults.map(async |fault| {
            let (mut dialog, server) = Dialog::scripted(api, [fault, says(api, "Whole")]).await;
            let reply = dialog.reply().await;
            assert_eq!((&*reply.text, &*dialog.shown, reply.calls.len()), ("Whole", "Whole", 0));
            assert!(dialog.retries[0].0 >= Duration::from_millis(375));
            assert_eq!(server.requests()[0].body, server.requests()[1].body);
        });
        futures::future::join_all(tries).await;
    })
    .await;
}

#[tokio::test]
async fn after_a_lasting_error_in_a_stream_sending_again_continues() {
    on_each_wire(async |api| {
        let error =
            json!({"type": "error", "error": {"type": "invalid_request_error", "message": "No"}});
        let broken = stream(api, [turn(api, "Half", &[]), vec![error]].concat());
        let (mut dialog, server) = Dialog::scripted(api, [broken, says(api, "Whole")]).await;
        assert_says(&dialog.failure().await, &["rejected the request (HTTP 400): No"]);
        assert_eq!(dialog.reply().await.text, "Whole");
        assert!(!server.requests()[1].body.contains("Half"));
    })
    .await;
}

#[tokio::test]
async fn a_cut_off_is_marked_even_when_its_call_parses() {
    on_each_wire(async |api| {
        let cut = |text, calls| stream(api, [turn(api, text, calls), end(api, true)].concat());
        let (mut dialog, _) = Dialog::scripted(api, [cut("", &[]), cut("So", &["{}"])]).await;
        assert_says(&dialog.failure().await, &["cut off before it answered", "max_output_tokens"]);
        assert!(dialog.reply().await.cut_off, "{api}");

        let server = Server::start([cut("", &[])]).await;
        let mut dialog = Dialog::with(api, &server, "context_tokens = 107").await;
        assert!(dialog.ask(None).await.unwrap_err().is_overflow());
    })
    .await;
}

#[tokio::test]
async fn an_empty_reply_is_asked_for_once_more() {
    on_each_wire(async |api| {
        let answers = [says(api, ""), says(api, " \n"), says(api, ""), says(api, "Hi")];
        let (mut dialog, _) = Dialog::scripted(api, answers).await;
        assert!(dialog.ask(None).await.unwrap_err().is_empty_reply());
        let reply = dialog.reply().await;
        assert_eq!((&*reply.text, reply.usage.input), ("Hi", 200));
    })
    .await;
}

// Ollama has no signal for a refusal.
#[tokio::test]
async fn a_refusal_is_an_error_and_not_half_an_answer() {
    let part = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No"}]});
    let filtered = json!({"incomplete_details": {"reason": "content_filter"}});
    for (api, ending) in [
        (Api::Chat, vec![delta(json!({"refusal": "No"})), json!("[DONE]")]),
        (Api::Chat, vec![json!({"choices": [{"finish_reason": "content_filter"}]})]),
        (
            Api::Messages,
            vec![json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}})],
        ),
        (Api::Responses, vec![json!({"type": "response.incomplete", "response": filtered})]),
        (
            Api::Responses,
            [
                vec![json!({"type": "response.output_item.done", "item": part})],
                end(Api::Responses, false),
            ]
            .concat(),
        ),
    ] {
        let answer = stream(api, [turn(api, "Half", &["{}"]), ending].concat());
        let (mut dialog, _) = Dialog::scripted(api, [answer]).await;
        assert_says(&dialog.failure().await, &["refused to answer", "Reword"]);
    }
}

#[tokio::test]
async fn silence_has_a_limit() {
    on_each_wire(async |api| {
        let server =
            Server::start([stream(api, turn(api, "Half", &[])).ending(Ending::Stall)]).await;
        let mut dialog = Dialog::with(api, &server, "silence_seconds = 1").await;
        assert_says(&dialog.failure().await, &["sent nothing for 1 s", "`silence_seconds`"]);
    })
    .await;
}

#[tokio::test]
async fn a_cancelled_reply_leaves_no_trace() {
    on_each_wire(async |api| {
        let stalled = stream(api, turn(api, "Half", &[])).ending(Ending::Stall);
        let (mut dialog, server) = Dialog::scripted(api, [stalled, says(api, "Whole")]).await;
        let streaming = tokio::sync::Notify::new();
        let mut on = |_: plan_ls_model::Event<'_>| streaming.notify_one();
        tokio::select! {
            _ = dialog.model.reply(&mut dialog.conversation, None, &mut on) => panic!("it stalls"),
            () = streaming.notified() => {}
        }
        assert_eq!(dialog.reply().await.text, "Whole");
        assert_eq!(server.requests()[0].body, server.requests()[1].body);
    })
    .await;
}

#[tokio::test]
async fn a_refused_connection_is_reported_after_one_short_wait() {
    // Bound but not listening, so that the port stays ours and refuses.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    on_each_wire(async |api| {
        let mut dialog = Dialog::new(open(&provider(api, &url, "")).await.unwrap());
        let parts = [&url, "refused", "Start", "`base_url` under [providers.mine] in config.toml"];
        assert_says(&dialog.failure().await, &parts);
        assert!(matches!(dialog.retries[..], [(wait, _)] if wait.as_millis() <= 250));
    })
    .await;
}

#[tokio::test]
async fn an_endless_stream_is_given_up() {
    on_each_wire(async |api| {
        let endless = Answer::new(200, "x".repeat(1 << 20)).ending(Ending::Repeat);
        let many = stream(api, [turn(api, "", &["{}"; 1001]), end(api, false)].concat());
        let (mut dialog, _) = Dialog::scripted(api, [endless, many]).await;
        assert_says(&dialog.failure().await, &["over 128 MB"]);
        assert_says(&dialog.failure().await, &["1000 parts"]);
    })
    .await;
}

#[tokio::test]
async fn events_of_any_shape_do_no_harm() {
    on_each_wire(async |api| {
        let odd = [
            json!(null),
            json!(7),
            json!([[]]),
            json!({"type": 1, "choices": {"0": 1}, "message": "x", "usage": []}),
            delta(json!({"content": 1, "tool_calls": [null, 3], "reasoning_details": [1]})),
            json!({"type": "response.output_item.done", "item": 5}),
            json!({"type": "message_start", "message": 5}),
            json!({"type": "content_block_start", "index": u64::MAX, "content_block": 5}),
        ];
        let answer = stream(api, [odd.to_vec(), turn(api, "Hi", &[]), end(api, false)].concat());
        let reply = Dialog::scripted(api, [answer]).await.0.reply().await;
        assert_eq!((&*reply.text, reply.calls.len()), ("Hi", 0), "{api}");
    })
    .await;
}
