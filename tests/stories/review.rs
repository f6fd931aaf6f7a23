//! Seeing a change before it lands: previews, and deciding on a review.

use crate::sample::*;
use plan_ls_tests::*;

/// A window in which both steps and a stray edit wait in review.
#[track_caller]
pub fn in_review(story: &Story, client: Client) -> Editor<'_> {
    let editor = planned(story, client);
    story.model.will([first_step().and(second_step()).and(stray_edit()), done()]);
    editor.run("plan.exit", ()).is("execute", "review");
    editor
}

fn strayed(editor: &Editor) -> bool {
    editor.text("src/count.rs").contains("42")
}

#[test]
fn a_preview_shows_the_diff_and_exit_applies_it_without_the_model() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        story.model.will(build());

        let status = editor.run("plan.preview", ()).is("plan", "idle");
        editor.wait_for_text(
            status.diff_uri.as_ref().unwrap(),
            "-It says hello.\n+It says welcome.\n",
        );
        assert_eq!(status.staged["preview"], true);
        assert_eq!(editor.request("plan/changes", json!({})).as_array().unwrap().len(), 2);
        editor.refused("plan.accept", ());
        assert_no_edits(&editor);

        editor.type_after("src/greet.rs", "every run.", " Typed since.");
        assert!(editor.run("plan.exit", ()).is("execute", "idle").staged.is_null());
        assert_eq!(built(&editor), [true, true]);
        assert_has!(editor.text("src/greet.rs"), "Typed since.");
    }
}

#[test]
fn a_preview_of_one_step_marks_the_files_of_another() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will(build());

    assert_eq!(editor.run("plan.preview", ["1"]).held_paths(), ["README.md"]);
}

#[test]
fn the_code_of_a_step_that_was_removed_is_not_applied() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will(build());
    editor.run("plan.preview", ());
    editor.replace(&editor.plan(), SECOND_STEP, "");
    let asked = story.model.asked();
    editor.run("plan.exit", ()).is("execute", "idle");

    assert_eq!((built(&editor), story.model.asked()), ([true, false], asked));
}

#[test]
fn a_preview_does_not_disturb_planning_or_widen_the_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([first_step().and(stray_edit()), done(), read("src/count.rs"), say("41.")]);
    editor.run("plan.preview", ()).is("plan", "idle");

    editor.run("plan.send", ["How many visitors?"]).is("plan", "idle");
    assert_has!(story.model.last().results()[0], "41");
    assert_lacks!(story.model.last().raw, "edit_file");

    assert_eq!(editor.run("plan.exit", ()).is("execute", "review").held_paths(), ["src/count.rs"]);
}

#[test]
fn a_review_is_a_diff_that_is_accepted_whole() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = in_review(&story, client);
        let diff = editor.wait_for_text(&editor.status().diff_uri.unwrap(), "+    42");
        assert_has!(diff, "+It says welcome.");
        assert_no_edits(&editor);

        editor.run("plan.accept", ()).is("execute", "idle");

        assert_eq!((built(&editor), strayed(&editor)), ([true, true], true));
    }
}

#[test]
fn a_review_is_decided_by_step_and_by_file() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, HELIX);
    assert_has!(editor.refused("plan.accept", ["src/main.rs"]), "src/main.rs");
    assert_has!(editor.refused("plan.accept", [7]), "7");

    editor.run("plan.accept", [2]).is("execute", "review");
    assert_eq!(built(&editor), [false, true]);

    let status = editor.run("plan.reject", ["src/count.rs"]).is("execute", "review");
    assert_eq!(status.staged_paths(), ["src/greet.rs"]);

    editor.run("plan.accept", ["src/greet.rs"]).is("execute", "idle");
    assert_eq!((built(&editor), strayed(&editor)), ([true, true], false));
}

#[test]
fn the_diff_document_has_actions_for_the_file_under_the_cursor() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, HELIX);
    let diff = editor.diff();
    editor.wait_for_text(&diff, "+    42");

    let status = editor.pick(&editor.actions(&diff, "+    42"), "reject src/count.rs");

    assert_eq!(status.staged_paths().len(), 2);
    assert!(status.held_paths().is_empty());
}

#[test]
fn a_reason_for_a_rejection_goes_to_the_model() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, VS_CODE);
    story.model.will([read("src/count.rs"), done()]);

    let status = editor.run("plan.reject", ["src/count.rs", "Nobody new has come"]);

    assert!(story.model.heard("Nobody new has come"));
    assert_lacks!(story.model.last().results()[0], "42");
    assert!(!status.staged_paths().contains(&"src/count.rs") && !strayed(&editor));
}

#[test]
fn a_message_revises_the_staged_set_and_it_still_waits() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, VS_CODE);
    story.model.will([edit("src/count.rs", "42", "43"), done()]);

    editor.run("plan.send", ["Make it two more"]).is("execute", "review");
    assert_no_edits(&editor);

    editor.run("plan.accept", ()).is("execute", "idle");
    assert_has!(editor.text("src/count.rs"), "43");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn a_build_that_is_wholly_rejected_returns_to_plan_mode() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, VS_CODE);

    assert_eq!(editor.run("plan.reject", ()).is("plan", "idle").plan, PLAN);

    assert_no_edits(&editor);
}

#[test]
fn a_review_is_back_after_a_restart_and_no_exit_gets_round_it() {
    for mode in ["pair", "execute"] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        story.model.will([first_step().and(second_step()).and(stray_edit()), done()]);
        editor.run("plan.exit", [mode]).is(mode, "review");
        drop(editor);

        let editor = story.open(VS_CODE);
        assert_eq!(editor.run("plan.show", ()).is(mode, "review").held_paths(), ["src/count.rs"]);
        assert_has!(editor.refused("plan.exit", ()), "review");
        assert_no_edits(&editor);
        editor.run("plan.accept", ()).is(mode, "idle");
        assert_eq!(built(&editor), [true, true]);
    }
}

#[test]
fn in_pair_mode_each_step_waits() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        story.model.will(build());

        editor.run("plan.exit", ["pair"]).is("pair", "review");
        assert_no_edits(&editor);

        editor.run("plan.accept", [1]).is("pair", "review");
        let status = editor.run("plan.reject", [2]).is("pair", "idle");
        assert_eq!(built(&editor), [true, false]);
        assert_eq!(
            [&status.steps[0]["outcome"], &status.steps[1]["outcome"]],
            ["done", "not_done"]
        );
    }
}
