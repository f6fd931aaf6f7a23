//! Only a file that a step or a request states may change without a review.

use crate::sample::*;
use plan_ls_tests::*;

fn with_second_step(step: &str) -> String {
    PLAN.replace(SECOND_STEP, &format!("2. {step}\n"))
}

#[test]
fn a_file_that_a_step_only_mentions_is_held_in_any_language() {
    let plan = "# Gruß\n\n## Schritte\n\n1. `src/greet.rs`: das Wort tauschen, `src/count.rs` nicht anfassen.\n\n\
                ## Verifikation\n\n```verify\nsh check.sh\n```\n";
    let story = Story::new(PROJECT);
    let editor = planned_as(&story, VS_CODE, plan);
    editor.wait_for_message("The plan is ready: 1 file, 1 check.");
    story.model.will([first_step().and(stray_edit()), done()]);

    let status = editor.run("plan.exit", ()).is("execute", "review");

    assert_eq!((status.held_paths(), status.verdicts()), (vec!["src/count.rs"], vec!["skipped"]));
    assert_no_edits(&editor);
}

#[test]
fn the_model_is_told_of_a_step_that_states_no_file_and_its_stated_move_lands() {
    let story = Story::new(PROJECT);
    let loose = with_second_step("Move `src/count.rs` to `src/tally.rs`, unchanged.");
    let stated = with_second_step("`src/count.rs` -> `src/tally.rs`: move it unchanged.");
    story.model.will([read("src/greet.rs"), write_plan(&loose), write_plan(&stated), done()]);
    let editor = story.open(VS_CODE);
    editor.run("plan.enter", [TASK]).is("plan", "idle");
    assert_has!(story.model.results()[1], "Step 2 states no file");

    story.model.will([move_file("src/count.rs", "src/tally.rs"), done()]);
    editor.run("plan.exit", ()).is("execute", "idle");
    assert!(story.exists("src/tally.rs"));
}

#[test]
fn a_stated_path_may_hold_a_hash_and_spaces() {
    let story = Story::new(PROJECT);
    story.write("docs/C#/x.cs", "// old\n");
    let plan = with_second_step("`docs/C#/x.cs`、`my notes.md`：更新。");
    let editor = planned_as(&story, VS_CODE, &plan);
    story.model.will([edit("docs/C#/x.cs", "old", "new").and(write("my notes.md", "a\n")), done()]);

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_has!(editor.text("docs/C#/x.cs"), "new");
}

#[test]
fn a_struck_path_is_held_inside_a_stated_folder() {
    let story = Story::new(PROJECT);
    let plan = with_second_step("`./`, ~~`src/count.rs`~~: Tidy.");
    let editor = planned_as(&story, VS_CODE, &plan);
    story.model.will([second_step().and(stray_edit()), done()]);

    assert_eq!(editor.run("plan.exit", ()).held_paths(), ["src/count.rs"]);
}

#[test]
fn a_question_and_its_answer_grant_nothing() {
    const OPTION: &str = "`src/count.rs`: leave it";
    for is_ticked in [true, false] {
        let story = Story::new(PROJECT);
        let question = ask("`src/count.rs`: also update `src/count.rs`?", &["Yes", OPTION]);
        story.model.will([question, first_step().and(stray_edit()), done()]);
        let editor = story.open(VS_CODE);
        editor.run("plan.do", ["`src/greet.rs`: Say welcome"]).is("execute", "asking");

        let status = if is_ticked {
            editor.wait_for_text(&editor.plan(), OPTION);
            editor.replace(&editor.plan(), "[ ] `src", "[x] `src");
            editor.run("plan.send", ())
        } else {
            editor.run("plan.send", [OPTION])
        };

        assert_eq!(status.is("execute", "review").held_paths(), ["src/count.rs"]);
    }
}

#[test]
fn a_request_grants_neither_what_it_attaches_nor_what_it_mentions() {
    for (request, held) in [
        ("`src/greet.rs`: Say welcome. Do not touch @src/count.rs", &["src/count.rs"][..]),
        ("Change src/greet.rs. Do not touch @src/count.rs", &["src/count.rs", "src/greet.rs"]),
    ] {
        let story = Story::new(PROJECT);
        story.model.will([first_step().and(stray_edit()), done()]);
        let editor = story.open(VS_CODE);

        let status = editor.run("plan.do", [request]).is("execute", "review");

        let mut paths = status.held_paths();
        paths.sort_unstable();
        assert_eq!(paths, held);
    }
}

#[test]
fn a_plan_that_states_no_files_waits_in_review_until_its_quick_fix_is_taken() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.write(
            "old.md",
            "# Greet\n\n1. Change the word in greet.rs.\n2. Say so in the README.\n",
        );
        let editor = story.open(client);
        editor.run("plan.resume", ["old.md"]).is("plan", "idle");
        story.model.will(build());
        assert_eq!(editor.run("plan.exit", ()).is("execute", "review").held_paths().len(), 2);
        editor.run("plan.reject", ()).is("plan", "idle");

        let plan = editor.plan();
        let actions = poll("the fix with the full name", || {
            let actions = editor.actions(&plan, "# Greet");
            json!(actions).to_string().contains("`src/greet.rs`").then_some(actions)
        });
        editor.pick(&actions, "State the files");
        assert_has!(
            editor.plan_text(),
            "1. `src/greet.rs`: Change the word in greet.rs.\n2. `README.md`: Say"
        );

        story.model.will(build());
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true]);
    }
}

#[test]
fn allow_states_files_on_the_command_line() {
    let story = Story::new(PROJECT);
    let stray = || story.model.will([stray_edit(), done()]);
    assert_has!(story.run(&["do", "Count", "--allow", "src/{a,b"]).exits(2).stderr, "--allow");

    stray();
    let outcome = story.run(&["do", "Count in src/count.rs", "--yes", "--allow", "*.md"]).exits(3);
    assert_has!(outcome.stderr, "--allow");

    stray();
    story.run(&["do", "Count", "--yes", "--allow", "*.md", "--allow", "src/*.rs"]).exits(0);
    assert_has!(story.read("src/count.rs"), "42");

    story.write("old.md", "1. Change the word in greet.rs.\n");
    story.model.will([first_step(), done()]);
    story.run(&["apply", "old.md", "--yes", "--allow", "src"]).exits(0);
    assert_has!(story.read("src/greet.rs"), "Welcome");
}
