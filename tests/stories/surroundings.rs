//! What only an editor knows.

use crate::sample::*;
use plan_ls_tests::*;

fn at(editor: &Editor, name: &str, line: u32, message: &str) -> Value {
    let range =
        json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 3}});
    json!({"uri": editor.uri(name), "range": range, "severity": 1, "source": "rustc", "message": message})
}

#[test]
fn the_model_learns_where_the_user_is_and_what_other_servers_report() {
    let story = Story::new(PROJECT);
    let editor = story.open(VS_CODE);
    editor.open("src/main.rs");
    let diagnostics = [at(&editor, "src/count.rs", 1, "mismatched types")];
    let context = json!({"active": at(&editor, "src/greet.rs", 3, ""), "diagnostics": diagnostics});
    editor.window().notify("plan/context", context);
    story.model.will([call("diagnostics", json!({})), done()]);

    editor.run("plan.enter", [TASK]).is("plan", "idle");

    let first = story.model.request(0).text();
    assert_has!(first, "I am in src/greet.rs, at line 4");
    assert_has!(first, "Open in my editor: src/main.rs");
    assert_eq!(story.model.results(), ["src/count.rs:2: error: [rustc] mismatched types\n"]);
}

#[test]
fn diagnostics_are_no_way_to_a_secret() {
    let story = Story::new(PROJECT);
    story.write(".env", "KEY=dummy-secret");
    story.write("../outside.rs", "fn outside() {}");
    let editor = story.open(VS_CODE);
    let diagnostics = [
        at(&editor, ".env", 0, "unquoted value dummy-secret"),
        at(&editor, "../outside.rs", 0, "unused dummy-outside"),
        at(
            &editor,
            "src/count.rs",
            0,
            &format!("unused function ghp_{}", "Dummy0Token9".repeat(3)),
        ),
    ];
    let context =
        json!({"active": at(&editor, "../outside.rs", 0, ""), "diagnostics": diagnostics});
    editor.window().notify("plan/context", context);
    story.model.will([call("diagnostics", json!({})), done()]);

    editor.run("plan.enter", [TASK]).is("plan", "idle");

    assert!(story.model.heard("unused function"));
    assert!(!story.model.heard("dummy-") && !story.model.heard("outside.rs"));
    assert!(!story.model.heard("Dummy0Token9"));
}

#[test]
#[ignore = "needs nvim"]
fn the_neovim_plugin_sends_both() {
    let story = Story::new(PROJECT);
    let neovim = real::Neovim::start(&story, &crate::neovim::init(""), "src/greet.rs");
    story.model.will([call("diagnostics", json!({})), done()]);

    neovim.lua(
        "local found = { lnum = 2, col = 0, message = 'never used', severity = vim.diagnostic.severity.WARN }
        vim.diagnostic.set(vim.api.nvim_create_namespace('other'), 0, { found })
        vim.cmd('4')
        vim.cmd('Plan enter Tidy up')",
    );

    assert_has!(story.model.request(0).text(), "I am in src/greet.rs, at line 4");
    assert_has!(story.model.request(1).results()[0], "src/greet.rs:3: warning: never used");
}
