//! Working on code before it lands: by comment, by hand, hunk by hunk, and through a changed plan.

use plan_ls_tests::*;

use crate::review::in_review;
use crate::sample::*;

#[track_caller]
fn previewed(story: &Story, client: Client) -> Editor<'_> {
    let editor = planned(story, client);
    story.model.will(build());
    editor.run("plan.preview", ()).is("plan", "idle");
    editor
}

fn drafted(editor: &Editor, name: &str) -> String {
    let files = editor.request("plan/changes", json!({}));
    let file = files.as_array().unwrap().iter().find(|file| file["path"] == name);
    file.map_or("", |file| file["after"].as_str().unwrap()).to_owned()
}

/// Opens the draft's version of a file, and gives its URI.
#[track_caller]
fn edit_draft(editor: &Editor, name: &str) -> String {
    let status = editor.run("plan.edit", [name]);
    let mut files = status.staged["files"].as_array().unwrap().iter();
    let uri = files.find(|file| file["path"] == name).unwrap()["draftUri"].as_str().unwrap();
    editor.wait_for("the draft's file", |window| window.is_open(uri).then_some(()));
    uri.to_owned()
}

#[test]
fn a_comment_goes_to_the_builder_with_the_drafts_own_lines_and_nothing_lands() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = previewed(&story, client);
        story.model.will([edit("src/greet.rs", "Welcome,", "Welcome back,"), done()]);

        editor.run("plan.rework", json!(["Say back", "src/greet.rs", 4])).is("plan", "idle");

        let comment = story.model.request(story.model.asked() - 2).latest();
        assert!(comment.contains("Say back") && comment.contains("Welcome, {name}"), "{comment}");
        assert_no_edits(&editor);
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_has!(editor.text("src/greet.rs"), "Welcome back,");
    }
}

#[test]
fn a_rework_that_fails_leaves_the_draft_as_it_was_and_can_be_continued() {
    let story = Story::new(PROJECT);
    let editor = previewed(&story, VS_CODE);
    let before = editor.status().staged;
    story.model.will([edit("README.md", "welcome", "half"), http_error(400, "not now")]);

    assert_eq!(editor.run("plan.rework", ["Reword it"]).staged, before);

    story.model.will([edit("README.md", "welcome", "whole"), done()]);
    editor.run("plan.send", ()).is("plan", "idle");
    assert_has!(drafted(&editor, "README.md"), "whole");
}

#[test]
fn typing_in_the_draft_is_merged_with_a_rework_and_lands() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = previewed(&story, client);
        let (file, gate) = (edit_draft(&editor, "src/greet.rs"), Gate::new());
        editor.type_after(&file, "every run.", " Before.");
        story.model.will([edit("src/greet.rs", "Welcome,", "Welcome back,").paused(&gate), done()]);
        editor.start("plan.rework", ["Say back"]);
        gate.reached();
        editor.append(&file, "// During.\n");
        gate.release();
        editor.settle().is("plan", "idle");
        editor.append(&file, "// After.\n");
        let expected = editor.text(&file);

        editor.run("plan.exit", json!([{"uri": file}])).is("execute", "idle");

        assert_eq!(editor.text("src/greet.rs"), expected);
        for words in ["Before.", "During.", "After.", "Welcome back,"] {
            assert_eq!(expected.matches(words).count(), 1, "{expected}");
        }
    }
}

#[test]
fn typing_that_clashes_with_a_rework_holds_the_draft_until_it_is_settled() {
    let story = Story::new(PROJECT);
    let editor = previewed(&story, VS_CODE);
    let (file, gate) = (edit_draft(&editor, "README.md"), Gate::new());
    story.model.will([edit("README.md", "welcome", "howdy").paused(&gate), done()]);
    editor.start("plan.rework", ["Another word"]);
    gate.reached();
    editor.replace(&file, "welcome", "ahoy");
    gate.release();

    assert_eq!(editor.settle().held_paths(), ["README.md"]);
    assert!(editor.text(&file).contains("ahoy") && editor.text(&file).contains("howdy"));
    editor.set_text(&file, "# Greeter\n\nIt says ahoy.\n");
    editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!(editor.text("README.md"), "# Greeter\n\nIt says ahoy.\n");
}

#[test]
fn hunks_are_decided_one_by_one_and_undone_and_redone_together() {
    let story = Story::new(PROJECT);
    let filler = "filler\n".repeat(8);
    story.write("README.md", format!("one\n{filler}two\n{filler}three\n"));
    let editor = planned(&story, HELIX);
    let upper = |word: &str| edit("README.md", word, &word.to_uppercase()).step(2);
    story
        .model
        .will([first_step().and(upper("one")).and(upper("two")).and(upper("three")), done()]);
    editor.run("plan.exit", ["pair"]).is("pair", "review");
    let diff = editor.diff();

    editor.pick(&editor.actions(&diff, "+TWO"), "Accept this hunk").is("pair", "review");
    assert_eq!(editor.text("README.md"), format!("one\n{filler}TWO\n{filler}three\n"));
    editor.run("plan.reject", ["README.md:1"]).is("pair", "review");
    editor.wait_for_text(&diff, "# Step 2: not done. You rejected a part of it.");
    let status = editor.run("plan.accept", ()).is("pair", "idle");

    let landed = format!("one\n{filler}TWO\n{filler}THREE\n");
    assert_eq!(editor.text("README.md"), landed);
    assert_eq!([&status.steps[0]["outcome"], &status.steps[1]["outcome"]], ["done", "not_done"]);
    editor.run("plan.changes", ());
    let shown = editor.wait_for_text(&diff, "A commit message");
    assert!(
        ["+TWO", "+THREE", "Welcome", "# Greet warmly"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );

    editor.run("plan.undo", ()).is("pair", "idle");
    assert_eq!((editor.text("README.md"), built(&editor)[0]), (story.read("README.md"), false));
    assert_eq!(editor.run("plan.redo", ()).is("pair", "idle").steps[0]["outcome"], "done");
    assert_eq!((editor.text("README.md"), built(&editor)[0]), (landed, true));
    editor.refused("plan.redo", ());
}

#[test]
fn a_part_of_a_preview_can_be_rejected_or_accepted() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([first_step().and(second_step()).and(stray_edit()), done()]);
    editor.run("plan.preview", ());

    assert!(editor.run("plan.reject", ["src/count.rs"]).is("plan", "idle").held_paths().is_empty());
    assert_eq!(
        editor.run("plan.accept", [1]).is("execute", "review").staged_paths(),
        ["README.md"]
    );
    assert_eq!(built(&editor), [true, false]);
}

#[test]
fn a_new_title_risk_or_check_keeps_the_draft_fresh() {
    let story = Story::new(PROJECT);
    let editor = previewed(&story, VS_CODE);
    let plan = editor.plan();
    for (old, new) in [
        ("Greet warmly", "Greet  kindly "),
        ("release notes", "changelog"),
        ("cargo run", "cargo test"),
    ] {
        editor.replace(&plan, old, new);
        assert_eq!(editor.status().staged["stale"], false, "{new}");
    }

    let from_diff = editor.actions(&editor.diff(), "Preview");
    let status = editor.pick(&from_diff, "Exit plan and build").is("execute", "idle");
    assert_eq!(
        (built(&editor), &status.checks[0]["command"]),
        ([true, true], &json!("cargo test"))
    );
}

#[test]
fn a_changed_step_makes_it_stale_and_only_the_difference_is_built() {
    for from_diff in [false, true] {
        let story = Story::new(PROJECT);
        let editor = previewed(&story, VS_CODE);
        let diff = editor.diff();
        editor.replace(&editor.plan(), SECOND_STEP, "2. `src/count.rs`: Count one more.\n");
        assert_eq!(editor.status().staged["stale"], true);
        editor.wait_for_text(&diff, "now stale");

        story.model.will([stray_edit().step(2), done()]);
        let status =
            editor.run("plan.exit", if from_diff { json!([{"uri": diff}]) } else { json!([]) });

        assert_has!(story.model.last().text(), "New or changed steps: 2.");
        assert_lacks!(story.model.last().raw, "Mention the new word");
        if from_diff {
            assert_eq!(
                status.is("execute", "review").staged_paths(),
                ["src/greet.rs", "src/count.rs"]
            );
            assert_no_edits(&editor);
            editor.run("plan.accept", ());
        }
        assert_eq!(built(&editor), [true, false]);
        assert_has!(editor.text("src/count.rs"), "42");
    }
}

#[test]
fn exit_takes_a_remark_for_the_builder() {
    let story = Story::new(PROJECT);
    let editor = previewed(&story, HELIX);
    story.model.will([edit("README.md", "welcome", "Welcome"), done()]);

    editor.run("plan.exit", json!([null, null, "but capitalise it"])).is("execute", "idle");

    assert!(story.model.heard("but capitalise it"));
    assert_has!(editor.text("README.md"), "It says Welcome.");
}

#[test]
fn rejected_code_never_returns_by_itself() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, VS_CODE);
    editor.run("plan.reject", ()).is("plan", "idle");
    story.model.will([done()]);

    assert!(editor.run("plan.exit", ()).is("execute", "idle").staged.is_null());
    assert_no_edits(&editor);
}

#[test]
fn the_rest_still_waits_when_another_try_at_one_file_fails() {
    let story = Story::new(PROJECT);
    story.model.will([stray_edit().and(second_step()), done(), http_error(400, "not now")]);
    let editor = story.open(VS_CODE);
    editor.run("plan.do", ["`src/count.rs`: one more"]).is("execute", "review");

    let status = editor.run("plan.reject", ["README.md", "Not that"]);

    assert_has!(status.failure(), "not now");
    assert_eq!((&*status.phase, status.staged_paths()), ("review", vec!["src/count.rs"]));
}

#[test]
fn every_hold_is_named_where_the_user_decides() {
    let story = Story::new(PROJECT);
    let strays = || [first_step().and(stray_edit()).and(delete("src/main.rs")), done()];
    let editor = planned(&story, HELIX);
    story.model.will(strays());
    editor.run("plan.exit", ()).is("execute", "review");
    let told = [editor.wait_for_message("waits in review"), editor.text(&editor.diff())];
    assert_has!(told[1], "# Step 2: not done");
    editor.quit();

    let terminal = story.run(&["apply"]).exits(3).stderr;
    assert!(terminal.find("Step 2: not done").unwrap() < terminal.find("Apply these").unwrap());
    for told in told.iter().chain([&terminal]) {
        assert!(
            told.contains("src/count.rs: outside") && told.contains("src/main.rs: outside"),
            "{told}"
        );
    }
}

#[test]
fn a_change_that_the_editors_own_undo_took_back_can_be_built_again() {
    let story = Story::new(PROJECT);
    let editor = previewed(&story, VS_CODE);
    assert_has!(editor.run("plan.exit", ()).commit_message.unwrap(), "Greet warmly\n\n- ");
    for name in ["src/greet.rs", "README.md"] {
        editor.set_text(name, &story.read(name));
    }

    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn a_second_opinion_stands_at_its_step_and_becomes_a_note() {
    let story = Story::new(PROJECT);
    story.configure("explore.model = 'scripted/critic'");
    let editor = planned(&story, HELIX);
    let finding = json!({"step": 1, "finding": "src/main.rs:5 also\nprints it"});
    story.model.will([call("report_finding", finding).and(stray_edit()), say("One fault.")]);

    assert!(editor.run("plan.critique", ()).is("plan", "idle").offer);

    assert_has!(story.model.last().raw, r#""model":"critic""#);
    let plan = editor.plan();
    let stands =
        |window: &Window| window.diagnostics(&plan).iter().any(|it| it["code"] == "second-opinion");
    editor.wait_for("the finding", |window| stands(window).then_some(()));
    editor.pick(&editor.actions(&plan, "1. `src/greet.rs`"), "into a note");
    assert_has!(editor.plan_text(), "(1 line).\n>> src/main.rs:5 also prints it\n2.");
    editor.wait_for("the finding to go", |window| (!stands(window)).then_some(()));
    assert_no_edits(&editor);
}

#[cfg(unix)]
#[test]
fn the_terminal_previews_reworks_edits_accepts_and_redoes() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN).into_iter().chain(build()));
    story.run(&["plan", TASK]).exits(0);
    assert_has!(story.run(&["preview"]).exits(0).stdout, "+It says welcome.");
    story.model.will([edit("README.md", "welcome", "howdy"), done()]);
    assert_has!(story.run(&["rework", "Another word"]).exits(0).stdout, "+It says howdy.");
    story.write("../editor.sh", "echo 'By hand.' >> \"$1\"\n");
    story.set_env("EDITOR", format!("sh {}", story.path("../editor.sh").display()));
    story.run(&["edit", "--draft", "README.md"]).exits(0);

    story.spawn(&["accept"]).input("y\n").finish().exits(0);

    let landed = "# Greeter\n\nIt says howdy.\nBy hand.\n";
    assert_eq!(story.read("README.md"), landed);
    assert_has!(story.run(&["changes"]).exits(0).stdout, "+By hand.");
    story.run(&["undo"]).exits(0);
    story.run(&["redo"]).exits(0);
    assert_eq!(story.read("README.md"), landed);
}

#[test]
fn the_terminal_keeps_a_held_request_and_asks_the_model_nothing_again() {
    for again in [&["do", "One more"][..], &["accept"]] {
        let story = Story::new(PROJECT);
        story.model.will([stray_edit(), done()]);
        story.run(&["do", "--yes", "One more"]).exits(3);

        story.spawn(again).input("y\n").finish().exits(0);
        assert_has!(story.read("src/count.rs"), "42");
    }
}
