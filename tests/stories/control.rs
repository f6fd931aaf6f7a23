//! Modes and phases, building in parts, direct requests and undo.

use crate::review::in_review;
use crate::sample::*;
use plan_ls_tests::*;

const NEED_A_QUIET_MOMENT: [&str; 6] =
    ["plan.exit", "plan.preview", "plan.undo", "plan.enter", "plan.leave", "plan.clear"];
const DECISIONS: [&str; 2] = ["plan.accept", "plan.reject"];

/// A window in which `PLAN` has been built.
#[track_caller]
fn after_build(story: &Story, client: Client) -> Editor<'_> {
    let editor = planned(story, client);
    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");
    editor
}

#[test]
fn while_idle_there_is_nothing_to_decide() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);

    for command in DECISIONS {
        assert_has!(editor.refused(command, ()), "review");
    }
    editor.run("plan.cancel", ()).is("plan", "idle");
}

#[test]
fn while_working_only_send_and_cancel_go_through() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let gate = Gate::new();
    story.model.will([done().paused(&gate)]);
    editor.start("plan.send", ["Think again"]);
    gate.reached();

    for command in NEED_A_QUIET_MOMENT {
        assert_has!(editor.refused(command, ()), "cancel");
    }
    for command in DECISIONS {
        editor.refused(command, ());
    }
    editor.refused("plan.do", ["Edit README.md"]);
    editor.start("plan.send", ["And again"]).is("plan", "working");
    editor.run("plan.cancel", ()).is("plan", "idle");
}

#[test]
fn while_asking_other_commands_drop_the_question() {
    for (command, mode) in [
        ("plan.exit", "execute"),
        ("plan.preview", "plan"),
        ("plan.enter", "plan"),
        ("plan.leave", "execute"),
        ("plan.clear", "execute"),
        ("plan.cancel", "plan"),
    ] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, HELIX);
        let plan = editor.plan();
        story.model.will([ask("Which word?", &["Welcome", "Howdy"])].into_iter().chain(build()));
        editor.run("plan.send", ["Think again"]).is("plan", "asking");
        editor.wait_for_text(&plan, "Which word?");
        for decision in DECISIONS {
            editor.refused(decision, ());
        }

        assert_eq!(editor.run(command, ()).is(mode, "idle").questions, json!([]), "{command}");

        editor.wait_for("the question to go", |window| (window.text(&plan) == PLAN).then_some(()));
        assert_lacks!(story.model.last().text(), "Howdy");
    }
}

#[test]
fn in_review_the_set_must_be_decided_or_cancelled_first() {
    let story = Story::new(PROJECT);
    let editor = in_review(&story, HELIX);

    for command in NEED_A_QUIET_MOMENT {
        assert_has!(editor.refused(command, ()), "review");
    }

    editor.run("plan.cancel", ()).is("plan", "idle");
    assert_no_edits(&editor);
}

#[test]
fn a_build_that_fails_or_is_cancelled_applies_nothing_and_the_next_exit_continues_it() {
    for cancelled in [false, true] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        let gate = Gate::new();
        story.model.will([
            first_step(),
            if cancelled { done().paused(&gate) } else { http_error(400, "not now") },
        ]);
        editor.start("plan.exit", ());
        if cancelled {
            gate.reached();
            editor.start("plan.cancel", ());
        }

        let status = editor.settle();
        assert_eq!(
            (&*status.mode, &*status.phase, status.error.is_none()),
            ("plan", "idle", cancelled)
        );
        assert_no_edits(&editor);

        story.model.will([second_step(), done()]);
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true]);
    }
}

#[test]
fn a_plan_is_built_a_few_steps_or_a_phase_at_a_time() {
    let phased = PLAN
        .replace("1. `src", "### Phase 1: code\n\n1. `src")
        .replace("2. `README", "\n### Phase 2: docs\n\n2. `README");
    for (plan, part) in [(PLAN, "1"), (&phased, "phase 1")] {
        let story = Story::new(PROJECT);
        let editor = planned_as(&story, HELIX, plan);
        story.model.will([first_step(), done(), second_step(), done()]);

        editor.run("plan.exit", json!([null, part])).is("execute", "idle");
        assert_eq!(built(&editor), [true, false]);

        let status = editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true]);
        assert_eq!([&status.steps[0]["outcome"], &status.steps[1]["outcome"]], ["done", "done"]);
        editor.refused("plan.exit", ());
    }
}

#[test]
fn approving_one_step_does_not_approve_anothers_files() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    story.model.will(build());

    let status = editor.run("plan.exit", json!([null, "1"])).is("execute", "review");

    assert_eq!(status.held_paths(), ["README.md"]);
}

#[test]
fn do_makes_a_small_change_and_keeps_the_draft() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        story.model.will([stray_edit(), done()]);

        editor.run("plan.do", json!(["One more", "src/count.rs", 2])).is("execute", "idle");

        assert_has!(editor.text("src/count.rs"), "42");
        assert_eq!(editor.run("plan.enter", ()).is("plan", "idle").plan, PLAN);
    }
}

#[test]
fn a_direct_request_bounds_the_change_too() {
    let story = Story::new(PROJECT);
    story.model.will([stray_edit().and(edit("README.md", "hello", "welcome")), done()]);
    let editor = story.open(VS_CODE);

    let status = editor.run("plan.do", ["`src/count.rs`: Count one more"]).is("execute", "review");

    assert_eq!(status.held_paths(), ["README.md"]);
    editor.run("plan.reject", ()).is("execute", "idle");
    assert_no_edits(&editor);
}

#[test]
fn a_request_that_was_cancelled_does_not_widen_the_next() {
    for command in ["plan.do", "plan.send"] {
        let story = Story::new(PROJECT);
        let gate = Gate::new();
        story.model.will([done().paused(&gate)]);
        let editor = story.open(VS_CODE);
        editor.start("plan.do", ["`README.md`: Reword it"]);
        gate.reached();
        editor.run("plan.cancel", ()).is("execute", "idle");
        story.model.will([stray_edit().and(edit("README.md", "hello", "welcome")), done()]);

        let status = editor.run(command, ["`src/count.rs`: Count one more"]);

        assert_eq!(status.is("execute", "review").held_paths(), ["README.md"]);
    }
}

#[test]
fn a_follow_up_continues_the_builds_conversation() {
    let story = Story::new(PROJECT);
    let editor = after_build(&story, HELIX);
    let earlier = story.model.last();
    story.model.will([edit("README.md", "welcome.", "welcome, warmly."), done()]);

    editor.run("plan.send", ["`README.md`: Also say how"]).is("execute", "idle");

    assert!(story.model.last().messages().starts_with(earlier.messages()));
    assert_has!(editor.text("README.md"), "It says welcome, warmly.");
}

#[test]
fn after_leaving_the_plan_is_a_reference_for_requests() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    editor.run("plan.leave", ());
    story.model.will([second_step(), done()]);

    let status = editor.run("plan.send", ["only step 2"]);

    assert_has!(story.model.last().text(), PLAN);
    assert!(
        built(&editor) == [false, true] || status.staged_paths() == ["README.md"],
        "{status:#?}"
    );
}

#[test]
fn leaving_restores_the_earlier_mode() {
    let story = Story::new(PROJECT);
    story.configure("default_mode = 'pair'");
    let editor = story.open(HELIX);
    editor.status().is("pair", "idle");

    editor.run("plan.enter", ()).is("plan", "idle");
    assert_has!(editor.refused("plan.mode", ["execute"]), "plan mode");
    editor.run("plan.enter", ()).is("plan", "idle");
    editor.run("plan.leave", ()).is("pair", "idle");

    editor.run("plan.mode", ["execute"]).is("execute", "idle");
    editor.run("plan.enter", ());
    editor.run("plan.leave", ["pair"]).is("pair", "idle");
}

#[test]
fn a_builder_cannot_switch_modes_or_rewrite_the_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let meddling =
        write_plan("1. `src/count.rs`: Edit it.\n").and(call("enter_plan_mode", json!({})));
    story.model.will([meddling.and(stray_edit()), done()]);

    let status = editor.run("plan.exit", ()).is("execute", "review");

    assert_eq!(status.plan, PLAN);
}

#[test]
fn undo_takes_back_a_change_set_and_keeps_later_typing() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = after_build(&story, client);
        editor.type_after("src/greet.rs", "every run.", " Typed since.");

        editor.run("plan.undo", ()).is("execute", "idle");

        assert_eq!(
            editor.text("src/greet.rs"),
            story.read("src/greet.rs").replace("every run.", "every run. Typed since.")
        );
        assert_eq!(editor.text("README.md"), story.read("README.md"));
        editor.refused("plan.undo", ());

        story.model.will(build());
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true], "undone steps can be built again");
    }
}

#[test]
fn undo_works_after_a_restart_with_moves_and_deletions() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let before = story.snapshot();
        let changes = move_file("src/count.rs", "src/tally.rs")
            .and(delete("README.md"))
            .and(write("src/new.rs", "// New\n"));
        story.model.will([changes, done()]);
        let editor = story.open(client.clone());
        editor.run("plan.do", ["`src/`, `README.md`: Tidy them"]).is("execute", "idle");
        editor.save_all();
        assert_ne!(story.snapshot(), before);
        drop(editor);

        let editor = story.open(client);
        assert_eq!(editor.run("plan.undo", ()).error, None);
        editor.save_all();

        assert_eq!(story.snapshot(), before);
    }
}
