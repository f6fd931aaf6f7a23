//! A keystroke and then a request for code actions, whose answer has to wait for both.

use crate::table::Table;
use crate::tree;
use plan_ls_tests::*;
use std::time::{Duration, Instant};

const KEYSTROKES: usize = 500;

pub fn run(table: &mut Table) {
    let story = tree::largest();
    story.configure("budget.turns = 1_000_000\nbudget.tokens = 1_000_000_000_000");
    let mut turn = 0;
    story.model.otherwise(move |_| {
        turn += 1;
        grep(&format!(r"\b\w{{3}}\d{{9}}z{turn}\b"))
    });
    let editor = story.open(VS_CODE);
    let mut measure = |what, name, functions| {
        table.time(what, slowest(&editor, name, functions), Some(2.0));
    };
    measure("didChange and codeAction, 99th percentile", "usual.rs", 30);
    measure("  in a file of 10 MB", "large.rs", 37_000);
    editor.start("plan.enter", [tree::TASK]);
    measure("  during searches that keep every core busy", "busy.rs", 30);
    editor.status().is("plan", "working");
}

/// The messages are made here, as the simulated editor is slow in a large buffer.
fn slowest(editor: &Editor, name: &str, functions: usize) -> Duration {
    let uri = editor.uri(name);
    let document =
        json!({"uri": uri, "languageId": "rust", "version": 0, "text": tree::source(0, functions)});
    editor.window().notify("textDocument/didOpen", json!({"textDocument": document}));
    editor.status();
    let at = |character: usize| json!({"line": functions * 4, "character": character});
    let keystroke = |version: usize| {
        std::thread::sleep(Duration::from_millis(5));
        let change = json!({"range": {"start": at(0), "end": at(0)}, "text": "x"});
        let document = json!({"uri": uri, "version": version});
        let started = Instant::now();
        editor.window().notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
        assert!(!editor.actions_in(name, &json!({"start": at(0), "end": at(9)}), &[]).is_empty());
        started.elapsed()
    };
    let mut times: Vec<_> = (1..=KEYSTROKES).map(keystroke).collect();
    editor.window().notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    times.sort();
    times[KEYSTROKES * 99 / 100]
}
