//! Planning cannot write, and only the user leaves plan mode.

use crate::sample::*;
use plan_ls_tests::*;

#[test]
fn writing_tools_are_absent_and_blocked() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let before = story.snapshot();
        let writes = [
            first_step(),
            write("new.rs", "x\n"),
            move_file("README.md", "OLD.md"),
            delete("src/count.rs"),
            call("run", json!({"command": "touch ran"})),
            call("bash", json!({"command": "touch ran"})),
        ];
        story.model.will([
            writes.into_iter().reduce(Turn::and).unwrap(),
            write_plan(PLAN).with("path", "README.md"),
            done(),
        ]);
        let editor = story.open(client);

        editor.run("plan.enter", [TASK]).is("plan", "idle");

        let request = story.model.request(1);
        assert_eq!(request.results().len(), 6);
        for result in request.results() {
            assert_has!(result, "blocked by plan mode");
        }
        for tool in ["edit_file", "write_file", "move_file", "delete_file", "run"] {
            assert!(!request.tools().contains(&tool), "{tool} is on offer");
        }
        assert_no_edits(&editor);
        assert_eq!(story.snapshot(), before);

        // Nothing was kept for later either, and the same call works once the user has exited.
        story.model.will([first_step(), done()]);
        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, false]);
        assert_eq!(story.snapshot(), before);
    }
}

#[test]
fn a_model_that_keeps_trying_to_write_is_stopped() {
    let story = Story::new(PROJECT);
    let before = story.snapshot();
    story.model.otherwise(|request| write(&format!("try{}.rs", request.messages().len()), "x\n"));
    let editor = story.open(VS_CODE);

    let status = editor.run("plan.enter", [TASK]);

    assert_has!(status.failure(), "stopped");
    assert_eq!(status.mode, "plan");
    assert!(story.model.asked() < 20);
    assert_eq!(story.snapshot(), before);
}

#[test]
fn go_ahead_gets_a_revision_and_an_offer_but_no_edit() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        let revised = PLAN.replace("Mention the new word", "Explain the new word");
        story.model.will([write_plan(&revised).and(offer_exit()).and(first_step()), done()]);

        let status = editor.run("plan.send", ["change step 2 and go ahead"]).is("plan", "idle");

        assert!(status.offer);
        assert_eq!(editor.plan_text(), revised);
        assert_no_edits(&editor);
    }
}

#[test]
fn a_prompt_that_is_dismissed_fails_or_is_ignored_means_no() {
    for answer in [Answer::Dismiss, Answer::Error, Answer::Never] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        editor.wait_for("the offer", |window| window.received("window/showMessageRequest").pop());

        editor.window().answer(&answer);

        // A whole further turn gives a wrong exit the time to show.
        story.model.will([say("Yes.")]);
        editor.run("plan.send", ["Is that all?"]).is("plan", "idle");
        assert!(story.model.last().tools().contains(&"plan_write"));
        assert_no_edits(&editor);
    }
}

#[test]
fn accepting_the_prompt_builds() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will(build());

    editor.answer(Answer::Pick("exit plan and build"));

    editor
        .wait_for_status("the build", |status| status.mode == "execute" && status.phase == "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn an_editor_without_prompts_is_told_how_to_exit() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);

    editor.wait_for_message("Exit plan builds it");

    editor.status().is("plan", "idle");
}

#[test]
fn a_late_yes_does_not_approve_a_plan_that_has_changed() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.replace(&editor.plan(), "Welcome", "Goodbye");

    editor.answer(Answer::Pick("exit plan and build"));

    editor.wait_for_message("changed");
    editor.status().is("plan", "idle");
    assert_no_edits(&editor);
}

#[test]
fn each_plan_needs_an_approval_of_its_own() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let first_offer = offer(&editor);
    story.model.will([first_step(), done()]);
    editor.run("plan.exit", &first_offer).is("execute", "idle");
    editor.refused("plan.exit", &first_offer);

    // The second plan has the very same text, and its model tries to carry on building.
    story.model.will([second_step(), write_plan(PLAN), done()]);
    editor.run("plan.enter", ["Now the README"]).is("plan", "idle");
    editor.refused("plan.exit", &first_offer);
    assert_eq!(built(&editor), [true, false]);

    story.model.will([second_step(), done()]);
    editor.run("plan.exit", offer(&editor)).is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn leaving_keeps_the_plan_and_changes_nothing() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let before = story.snapshot();
        let editor = planned(&story, client);

        assert_eq!(editor.run("plan.leave", ()).is("execute", "idle").plan, PLAN);

        assert_no_edits(&editor);
        assert_eq!(story.snapshot(), before);
        assert_eq!(editor.run("plan.enter", ()).is("plan", "idle").plan, PLAN);
    }
}

#[test]
fn a_plan_that_was_only_left_authorises_nothing() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.run("plan.leave", ());
    story.model.will([first_step().and(stray_edit()), done()]);

    let status =
        editor.run("plan.send", ["`src/count.rs`: Count one more visitor"]).is("execute", "review");

    assert_eq!(status.held_paths(), ["src/greet.rs"]);
    assert_no_edits(&editor);
}
