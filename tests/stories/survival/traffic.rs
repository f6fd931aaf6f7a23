//! Messages that no editor should send.

use crate::sample::*;
use plan_ls_tests::*;

fn at(line: u32, character: u32) -> Value {
    json!({"line": line, "character": character})
}

fn change(uri: &str, range: Value, text: &str) -> Value {
    json!({"textDocument": {"uri": uri, "version": 9}, "contentChanges": [{"range": range, "text": text}]})
}

fn framed(params: &Value) -> String {
    json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params}).to_string()
}

#[test]
fn the_server_goes_on_after_garbage_and_stray_answers() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.open("src/greet.rs");
    let deep = "[".repeat(100_000);

    for body in [
        "",
        "{",
        "null",
        "[1, 2]",
        &deep,
        r#"{"jsonrpc": "1.0", "method": 7}"#,
        r#"{"jsonrpc": "2.0", "id": 4040, "result": {"applied": true}}"#,
        r#"{"jsonrpc": "2.0", "id": 0, "result": null}"#,
        r#"{"jsonrpc": "2.0", "id": null, "error": {"code": 1, "message": "?"}}"#,
        r#"{"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": []}}"#,
        r#"{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": 1}}"#,
        r#"{"jsonrpc": "2.0", "method": "plan/context", "params": {"diagnostics": "many"}}"#,
    ] {
        editor.window().send_raw(body.to_owned());
        assert_eq!(editor.status().is("plan", "idle").plan, PLAN, "after {body:.80}");
    }
    for (method, params) in [
        ("initialize", json!({"capabilities": {}})),
        ("no/such/method", json!({})),
        ("textDocument/hover", json!({"textDocument": {"uri": 1}, "position": at(0, 0)})),
        ("textDocument/codeAction", json!([])),
        ("workspace/executeCommand", json!({"command": "plan.exit", "arguments": "all"})),
        ("plan/read", json!({"uri": "plan:/../../nowhere.plan.md"})),
        ("plan/read", json!({"uri": editor.uri("src/greet.rs")})),
    ] {
        assert!(editor.try_request(method, params).is_err(), "{method}");
    }

    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn unknown_documents_and_places_past_the_end_are_harmless() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.open("src/main.rs");
    let far = json!({"start": at(u32::MAX, u32::MAX), "end": at(u32::MAX, u32::MAX)});
    let unknown =
        [editor.uri("src/never-opened.rs"), "untitled:1".into(), "plan:/../x.plan.md".into()];

    for uri in unknown.iter().chain([&editor.uri("src/main.rs")]) {
        editor
            .window()
            .notify("textDocument/didChange", change(uri, far.clone(), "// At the end."));
    }
    for uri in
        unknown.iter().chain([&editor.plan(), &editor.conversation(), &editor.uri("src/main.rs")])
    {
        let params = json!({"textDocument": {"uri": uri}, "position": far["end"], "range": far, "context": {"diagnostics": [], "triggerKind": 1}});
        for method in [
            "hover",
            "definition",
            "completion",
            "codeAction",
            "codeLens",
            "documentLink",
            "documentSymbol",
        ] {
            editor.request(&format!("textDocument/{method}"), params.clone());
        }
    }

    story.model.will([read("src/main.rs"), done()]);
    editor
        .run("plan.send", json!(["Look", {"uri": editor.uri("src/count.rs"), "range": far}]))
        .is("plan", "idle");
    assert_has!(story.model.last().results()[0], "6|}\n7|// At the end.");
}

#[test]
fn a_lone_surrogate_keeps_later_positions_right() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.open("src/main.rs");
    let insert = |column, text| {
        change(
            &editor.uri("src/main.rs"),
            json!({"start": at(0, column), "end": at(0, column)}),
            text,
        )
    };

    let half = framed(&insert(0, "HALF")).replace("HALF", r"\ud83d");
    editor.window().send_raw(half);
    let next = insert(1, "!");
    editor.window().notify("textDocument/didChange", next);

    story.model.will([read("src/main.rs"), done()]);
    editor.run("plan.send", ["Look"]).is("plan", "idle");
    assert_has!(story.model.last().results()[0], "1|\u{fffd}!mod count;");
}

/// Three ways in which a change to a document can be lost.
fn lost_changes(uri: &str) -> [String; 3] {
    let backwards = framed(&change(uri, json!({"start": at(1, 0), "end": at(0, 0)}), "x"));
    let mistyped = framed(&change(uri, json!("all"), "x"));
    [backwards[..backwards.len() - 5].to_owned(), backwards, mistyped]
}

#[test]
fn a_buffer_that_may_be_out_of_step_is_not_edited_until_it_is_opened_again() {
    for way in 0..3 {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        editor.open("src/greet.rs");
        editor.open("README.md");
        let lost = lost_changes(&editor.uri("src/greet.rs"))[way].clone();
        editor.window().send_raw(lost);
        editor.append("src/greet.rs", "// Typed later.\n");
        story.model.will(build());

        assert_has!(
            editor.run("plan.exit", ()).failure(),
            "greet.rs that plan-ls could not follow"
        );
        assert_no_edits(&editor);

        editor.save("src/greet.rs");
        editor.close("src/greet.rs");
        editor.open("src/greet.rs");
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true]);
        assert_has!(editor.text("src/greet.rs"), "// Typed later.");
    }
}

#[test]
fn a_plan_that_may_be_out_of_step_is_not_approved() {
    for way in 0..3 {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        let lost = lost_changes(&editor.plan())[way].clone();
        editor.window().send_raw(lost);

        assert_has!(editor.refused("plan.exit", ()), "could not follow");
    }
}

#[test]
fn the_process_ends_with_its_input() {
    let story = Story::new(PROJECT);

    let outcome =
        story.spawn(&["--stdio"]).input("Content-Length: 900\r\n\r\n{\"jsonrpc\"").finish();

    outcome.exits(1);
}
