//! The draft that is built while the user reads.

use plan_ls_tests::*;

use crate::sample::*;

/// A window in which `PLAN` is on offer, and the model is about to say `turns` to the builder.
fn reading(story: &Story, client: Client, turns: impl IntoIterator<Item = Turn>) -> Editor<'_> {
    story.configure("build.ahead = true");
    story.model.will(research(PLAN).into_iter().chain(turns));
    let editor = story.open(client);
    assert!(editor.run("plan.enter", [TASK]).is("plan", "idle").offer);
    editor
}

#[track_caller]
fn ready(editor: &Editor) -> Status {
    editor.wait_for_status("the draft", |status| {
        !status.building_ahead && status.staged["stale"] == false
    })
}

#[test]
fn exit_on_a_finished_draft_takes_no_request() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = reading(&story, client, build());
        assert!(ready(&editor).is("plan", "idle").offer);
        let lenses = editor
            .request("textDocument/codeLens", json!({"textDocument": {"uri": editor.plan()}}));
        assert_has!(lenses.to_string(), "Draft ready: 2 files, not tested");
        assert_no_edits(&editor);

        editor.run("plan.exit", ()).is("execute", "idle");
        assert_eq!(built(&editor), [true, true]);
    }
}

#[test]
fn exit_meanwhile_takes_the_running_build_over() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    let editor = reading(&story, VS_CODE, [first_step().and(second_step()).paused(&gate), done()]);
    gate.reached();
    assert!(editor.status().is("plan", "idle").building_ahead);

    editor.start("plan.exit", ()).is("execute", "working");
    gate.release();

    editor.settle().is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn it_gives_way_to_a_message_and_starts_again_on_the_next_offer() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    let editor = reading(&story, VS_CODE, [second_step().paused(&gate)]);
    gate.reached();
    story.model.will([write_plan(&PLAN.replace(SECOND_STEP, "")), done(), first_step(), done()]);

    editor.run("plan.send", ["Leave the README"]).is("plan", "idle");

    assert_eq!(ready(&editor).staged_paths(), ["src/greet.rs"]);
}

#[test]
fn it_gives_way_to_typing_and_waits_for_notes_to_be_dealt_with() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    let editor = reading(&story, VS_CODE, [first_step().paused(&gate)]);
    gate.reached();

    editor.replace(&editor.plan(), SECOND_STEP, "2. `src/count.rs`: One more.\n>> Or not?\n");
    editor.wait_for_status("it to stop", |status| !status.building_ahead);
    story.model.will([first_step().and(stray_edit()), done()]);
    editor.replace(&editor.plan(), ">> Or not?\n", "");

    assert_eq!(ready(&editor).staged_paths(), ["src/greet.rs", "src/count.rs"]);
    assert_lacks!(story.model.last().raw, "Or not?");
}

#[test]
fn it_asks_nothing_and_a_failure_is_no_error() {
    let story = Story::new(PROJECT);
    let editor = reading(&story, NEOVIM, [ask("Which word?", &["Hi"]), http_error(400, "not now")]);

    editor.wait_for_text(&editor.conversation(), "No draft was built ahead");

    assert_has!(story.model.last().results()[0], "assumptions");
    assert_eq!(editor.status().is("plan", "idle").plan, PLAN);
    assert!(editor.window().received("window/showMessageRequest").is_empty());
}

#[test]
fn it_is_off_until_the_user_says_yes_which_a_repository_cannot_do() {
    let story = Story::new(PROJECT);
    story.write(".plan-ls.toml", "build.ahead = true");
    let editor = planned(&story, HELIX);
    assert!(!editor.status().building_ahead);

    story.model.will(build());
    editor.pick(&editor.actions(&editor.plan(), "Greet"), "while I read");
    ready(&editor);
    editor.quit();

    story.model.will(research(PLAN).into_iter().chain(build()));
    assert_has!(story.run(&["plan", TASK]).exits(0).stderr, "Draft ready: 2 files");
    story.run(&["apply", "--yes"]).exits(0);
}
