//! Findings in the plan with their quick fixes, and hints in source files.

use crate::sample::*;
use plan_ls_tests::*;

/// Waits until a document's diagnostics have exactly these codes, and gives them.
#[track_caller]
fn expect(editor: &Editor, name: &str, codes: &[&str]) -> Vec<Value> {
    editor.wait_for(&format!("{codes:?} in {name}"), |window| {
        let found = window.diagnostics(name);
        found.iter().map(|found| &found["code"]).eq(codes).then_some(found)
    })
}

#[test]
fn a_mistyped_path_is_marked_and_fixed() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        let plan = editor.plan();

        editor.replace(&plan, "1. `src/greet.rs`", "1. `wörd😀.md`, `src/gret.rs`");
        let found = editor.wait_for("the nearest file", |window| {
            window
                .diagnostics(&plan)
                .pop()
                .filter(|found| found["message"].to_string().contains("src/greet.rs"))
        });
        assert_eq!(editor.window().text_in(&plan, &found["range"]), "src/gret.rs");

        editor.pick(&editor.actions(&plan, "gret.rs"), "Change to src/greet.rs");
        assert_has!(editor.plan_text(), "`wörd😀.md`, `src/greet.rs`: Change");
        expect(&editor, &plan, &[]);
    }
}

#[test]
fn a_symbol_is_missed_until_the_code_has_it() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let plan = editor.plan();

    editor.replace(&plan, "Change the word", "Change `farewell`");
    expect(&editor, &plan, &["unknown-symbol"]);

    editor.open("src/count.rs");
    editor.append("src/count.rs", "pub fn farewell() {}\n");
    editor.save("src/count.rs");
    expect(&editor, &plan, &[]);
}

#[test]
fn a_planned_file_that_changes_is_marked_without_a_keystroke_in_the_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let plan = editor.plan();

    editor.open("src/greet.rs");
    editor.replace("src/greet.rs", "Hello", "Hi");
    expect(&editor, &plan, &["changed-file"]);
    editor.replace("src/greet.rs", "Hi", "Hello");
    expect(&editor, &plan, &[]);

    story.write("README.md", "Changed by another program.\n");
    assert_has!(expect(&editor, &plan, &["changed-file"])[0].to_string(), "README.md");
}

#[test]
fn a_file_that_research_never_read_is_marked_and_a_built_plan_is_not() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let plan = editor.plan();

    editor.replace(&plan, "`README.md`", "`README.md`, `src/count.rs`");
    expect(&editor, &plan, &["unread-file"]);

    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");
    expect(&editor, &plan, &[]);
}

#[test]
fn a_missing_section_is_added_by_its_fix() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, NEOVIM);
    let plan = editor.plan();

    editor.replace(&plan, "## Verification\n\n- `cargo run` prints the new word.\n", "");
    expect(&editor, &plan, &["missing-verification"]);
    editor.pick(&editor.actions(&plan, "Greet warmly"), "Add a Verification section");
    expect(&editor, &plan, &[]);
}

#[test]
fn closing_the_plan_takes_its_findings_away() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let plan = editor.plan();

    editor.replace(&plan, "`README.md`", "the manual");
    expect(&editor, &plan, &["step-without-file"]);
    editor.close(&plan);
    expect(&editor, &plan, &[]);
}

#[test]
fn a_hint_marks_the_planned_code_and_leads_to_its_step() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor =
            planned_as(&story, client, &PLAN.replace("Change the word", "Change `greeting`"));
        let plan = editor.plan();
        editor.open("src/main.rs");
        editor.open("src/greet.rs");

        let hint = expect(&editor, "src/greet.rs", &["step-1"]).remove(0);
        assert_eq!(hint["severity"], 4);
        assert_eq!(editor.window().text_in("src/greet.rs", &hint["range"]), "greeting");
        assert!(editor.diagnostics("src/main.rs").is_empty());

        editor.pick(&editor.actions("src/greet.rs", "greeting"), "Go to step 1");
        let step = editor.window().range_of(&plan, "1. `src")["start"].take();
        editor.wait_for("the step to be shown", |window| {
            (window.last("window/showDocument")?["selection"]["start"] == step).then_some(())
        });
        assert_has!(editor.refused("plan.step", [7]), "no step 7");

        editor.run("plan.leave", ());
        expect(&editor, "src/greet.rs", &[]);
    }
}

#[test]
#[ignore = "needs hx and tmux"]
fn real_helix_fixes_a_path_and_goes_to_the_code_and_back() {
    let story = Story::new(PROJECT);
    story.write("draft.md", PLAN.replace("1. `src/greet.rs`", "1. `src/gret.rs`"));
    let helix = real::Helix::open(&story, "src/main.rs");
    let pick_first = |title: &str| {
        helix.type_text(" a");
        helix.wait_for(title);
        helix.press("Enter");
    };

    helix.command("lsp-workspace-command plan.resume \"draft.md\"");
    helix.wait_for("Mention the new word");
    helix.wait_for_log("Did you mean src/greet.rs?");
    helix.type_text("]d");
    pick_first("Change to src/greet.rs");
    helix.wait_for("src/greet.rs`: Change");

    helix.type_text("/greet.rs`: Ch\r");
    helix.type_text("hhhhhhhgd");
    helix.wait_for("The words that open every run");
    helix.wait_for("Plan step 1: Change the word");
    pick_first("Go to step 1");
    helix.wait_for("Mention the new word");
}
