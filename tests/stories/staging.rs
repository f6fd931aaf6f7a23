//! The builder's edits are checked in memory before any reaches the editor.

use crate::sample::*;
use plan_ls_tests::*;

/// Exits `PLAN` with these turns of the builder, and gives the status and the result of each call.
#[track_caller]
fn building(
    story: &Story,
    editor: &Editor,
    turns: impl IntoIterator<Item = Turn>,
) -> (Status, Vec<String>) {
    let earlier = story.model.results().len();
    story.model.will(turns.into_iter().chain([done()]));
    (editor.run("plan.exit", ()), story.model.results().split_off(earlier))
}

#[test]
fn the_builder_sees_its_own_edits_and_the_editor_does_not() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let gate = Gate::new();
    let changes =
        first_step().and(write("src/new.rs", "// Welcome too\n")).and(delete("README.md"));
    story.model.will([
        changes,
        read("src/greet.rs").and(grep("Welcome")).and(glob("**/*")),
        done().paused(&gate),
    ]);

    editor.start("plan.exit", ());
    gate.reached();

    let found = story.model.last().results();
    assert_has!(found[0], "Welcome, {name}");
    assert_has!(found[1], "src/greet.rs");
    assert_has!(found[1], "src/new.rs");
    assert_has!(found[2], "src/new.rs");
    assert_lacks!(found[2], "README.md");
    assert_no_edits(&editor);
}

#[test]
fn a_loose_match_keeps_the_files_endings_and_indentation() {
    let story = Story::new(PROJECT);
    story.write(
        "src/greet.rs",
        "pub fn greeting(name: &str) -> String { \r\n\tformat!(\"Hello, {name}\")\r\n}\r\n",
    );
    let editor = planned(&story, HELIX);
    let old = "pub fn greeting(name: &str) -> String {\n    format!(\"Hello, {name}\")\n}";
    let new = "pub fn greeting(name: &str) -> String {\n    let word = \"Welcome\";\n    format!(\"{word}, {name}\")\n}";

    building(&story, &editor, [edit("src/greet.rs", old, new)]).0.is("execute", "idle");

    assert_has!(
        editor.text("src/greet.rs"),
        "\r\n\tlet word = \"Welcome\";\r\n\tformat!(\"{word}, {name}\")\r\n}\r\n"
    );
}

#[test]
fn an_ambiguous_match_gives_its_lines_and_a_miss_the_closest() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let calls = edit("src/greet.rs", "name", "who").and(edit(
        "src/greet.rs",
        "format!(\"Hullo, {name}\")",
        "x",
    ));

    let (_, results) = building(&story, &editor, [calls]);

    assert!(results[0].contains('3') && results[0].contains('4'), "{}", results[0]);
    assert_has!(results[1], "format!(\"Hello, {name}\")");
    assert_no_edits(&editor);
}

#[test]
fn placeholders_and_cut_off_calls_are_refused_but_lookalikes_are_not() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let turns = [
        write("src/greet.rs", "// The words.\n// ... rest unchanged\n"),
        second_step().cut_off(),
        edit("src/greet.rs", "Hello", "Welcome... rest unchanged"),
    ];

    let (status, results) = building(&story, &editor, turns);

    status.is("execute", "idle");
    assert_has!(results[0], "placeholder");
    assert_has!(results[1], "cut off");
    assert_eq!(
        editor.text("src/greet.rs"),
        story.read("src/greet.rs").replace("Hello", "Welcome... rest unchanged")
    );
    assert_eq!(built(&editor), [true, false]);
}

#[test]
fn bare_dots_are_a_placeholder_only_where_most_of_the_text_is_lost() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let whole = story.read("src/greet.rs");
    let turns = [
        write("src/greet.rs", "use std::fmt;\n// ...\n"),
        edit("src/greet.rs", &whole, "use std::fmt;\n// unchanged\n"),
        edit("src/greet.rs", "pub fn", "// ...\npub fn"),
    ];

    let (_, results) = building(&story, &editor, turns);

    assert_has!(results[0], "placeholder");
    assert_has!(results[1], "placeholder");
    assert_eq!(editor.text("src/greet.rs"), whole.replace("pub fn", "// ...\npub fn"));
}

#[test]
fn a_syntax_error_goes_back_to_the_model_and_holds_the_set_if_it_stays() {
    for fixed in [true, false] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        let broken = edit("src/greet.rs", "\"Hello, {name}\")", "\"Welcome, {name}\"");
        let fix = edit("src/greet.rs", "{name}\"", "{name}\")");

        let (status, results) = building(
            &story,
            &editor,
            [broken.and(second_step())].into_iter().chain(fixed.then_some(fix)),
        );

        assert_has!(results[0], "syntax error");
        assert_eq!(built(&editor), [fixed, fixed]);
        assert_eq!(status.held_paths(), if fixed { vec![] } else { vec!["src/greet.rs"] });
    }
}

#[test]
fn each_step_ends_as_done_adapted_or_not_done() {
    let story = Story::new(PROJECT);
    let steps = format!("{SECOND_STEP}3. `src/count.rs`: Count one more (1 line).\n");
    let editor = planned_as(&story, VS_CODE, &PLAN.replace(SECOND_STEP, &steps));
    let report = call(
        "report_step",
        json!({"step": 2, "outcome": "adapted", "note": "It was in lower case."}),
    );

    let (status, _) = building(&story, &editor, [first_step().and(second_step()).and(report)]);

    let outcomes: Vec<_> =
        status.steps.as_array().unwrap().iter().map(|step| &step["outcome"]).collect();
    assert_eq!(outcomes, ["done", "adapted", "not_done"]);
    editor.wait_for_text(&editor.conversation(), "It was in lower case.");
}

#[test]
fn a_file_that_the_plan_says_to_leave_alone_is_outside_it() {
    let story = Story::new(PROJECT);
    let editor = planned_as(
        &story,
        VS_CODE,
        &PLAN.replace("where it stands.", "where it stands. Do not touch `src/count.rs`."),
    );

    let (status, _) = building(&story, &editor, [first_step().and(stray_edit())]);

    assert_eq!(status.is("execute", "review").held_paths(), ["src/count.rs"]);
    assert_no_edits(&editor);
}

#[test]
fn a_folder_or_a_glob_in_the_plan_covers_its_files() {
    for named in ["`src/`", "`src/*.rs`"] {
        let story = Story::new(PROJECT);
        let editor = planned_as(
            &story,
            VS_CODE,
            &PLAN.replace(SECOND_STEP, &format!("2. {named}: Update the numbers.\n")),
        );

        building(&story, &editor, [stray_edit()]).0.is("execute", "idle");

        assert_has!(editor.text("src/count.rs"), "42");
    }
}
