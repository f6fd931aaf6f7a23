//! Code actions reach the whole flow, so that nobody needs a prompt or a plugin.

use crate::sample::*;
use plan_ls_tests::*;

/// The commands behind some actions.
fn commands(actions: &[Value]) -> Vec<&str> {
    actions.iter().filter_map(|action| action["command"]["command"].as_str()).collect()
}

/// The actions that run this command.
fn running(command: &str, mut actions: Vec<Value>) -> Vec<Value> {
    actions.retain(|action| action["command"]["command"] == command);
    actions
}

#[test]
fn a_selection_starts_a_plan() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.model.will(research(PLAN));
        let editor = story.open(client);
        editor.replace("src/count.rs", "41", "40 + 1");

        editor
            .pick(&running("plan.enter", editor.actions("src/count.rs", "usize {\n    40 + 1")), "")
            .is("plan", "idle");

        assert_has!(story.model.request(0).text(), "src/count.rs");
        assert_has!(story.model.request(0).text(), "40 + 1");
        assert_eq!(editor.plan_text(), PLAN);
    }
}

#[test]
fn a_todo_comment_starts_a_plan() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.model.will(research(PLAN));
        let editor = story.open(client);
        editor.type_after(
            "src/greet.rs",
            "String {\n",
            "    // TODO: greet in the user's language\n",
        );
        let cursor = editor.window().range_of("src/greet.rs", "language")["start"].take();

        editor
            .pick(
                &editor.actions_in("src/greet.rs", &json!({"start": cursor, "end": cursor}), &[]),
                "TODO",
            )
            .is("plan", "idle");

        assert_has!(story.model.request(0).text(), "greet in the user's language");
    }
}

#[test]
fn another_servers_diagnostic_starts_a_plan_for_its_fix() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.model.will(research(PLAN));
        let editor = story.open(client);
        editor.open("src/count.rs");
        let range = editor.window().range_of("src/count.rs", "visitors");
        let diagnostic = json!({"range": range, "severity": 2, "source": "rustc", "message": "function is never used"});

        editor
            .pick(&editor.actions_in("src/count.rs", &range, &[diagnostic]), "fix")
            .is("plan", "idle");

        assert_has!(story.model.request(0).text(), "function is never used");
        assert_has!(story.model.request(0).text(), "src/count.rs");
    }
}

#[test]
fn a_location_can_be_typed_after_the_task() {
    let story = Story::new(PROJECT);
    let editor = story.open(HELIX);
    let uri = editor.window().uri("src/greet.rs");

    for file in ["src/greet.rs", &uri] {
        story.model.will([done()]);
        editor.run("plan.enter", json!(["What is this?", file, 1, 1])).is("plan", "idle");

        assert_has!(story.model.last().text(), "src/greet.rs, where I selected lines 1 to 1");
        assert_has!(story.model.last().text(), "The words that open every run.");
    }
}

#[test]
fn actions_follow_the_phase() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let actions = || editor.actions(&editor.plan(), "Greet");
    let offered = |command| commands(&actions()).contains(&command);
    assert!(["plan.exit", "plan.preview", "plan.leave"].into_iter().all(offered));
    assert!(!["plan.cancel", "plan.accept"].into_iter().any(offered));

    let gate = Gate::new();
    story.model.will([first_step().and(stray_edit()).paused(&gate), done()]);
    editor.try_pick(&actions(), "Exit plan and build").unwrap();
    gate.reached();
    assert!(offered("plan.cancel") && !offered("plan.exit"));

    gate.release();
    editor.settle().is("execute", "review");
    assert!(offered("plan.accept") && offered("plan.reject") && !offered("plan.exit"));
    editor.pick(&running("plan.accept", actions()), "").is("execute", "idle");
    assert_eq!(built(&editor), [true, false]);
}

#[test]
fn an_exit_action_is_refused_once_the_plan_has_changed() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let exit = running("plan.exit", editor.actions(&editor.plan(), "Greet"));

    editor.replace(&editor.plan(), SECOND_STEP, "");

    assert_has!(editor.try_pick(&exit, "").unwrap_err(), "changed");
    editor.status().is("plan", "idle");
}

#[test]
fn actions_on_a_step_or_the_plan_ask_the_model() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    story.model.otherwise(|_| done());

    for (title, said) in [
        ("revise", "step 2"),
        ("explain", "step 2"),
        ("split step", "step 2"),
        ("riskiest", "riskiest"),
        ("rollback", "rollback"),
        ("phases", "phases"),
    ] {
        let next = story.model.asked();
        editor.pick(&editor.actions(&editor.plan(), "Mention"), title).is("plan", "idle");
        assert_has!(story.model.request(next).latest().to_lowercase(), said);
    }
}

#[test]
fn an_action_opens_a_note_under_a_step() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);

    editor.pick(&editor.actions(&editor.plan(), "Change the word"), "note");

    let plan = editor.plan_text();
    let mut after = plan.lines().skip_while(|line| !line.starts_with("1."));
    assert!(after.nth(1).unwrap().trim_start().starts_with(">>"), "{plan}");
}

#[test]
fn dropping_a_step_needs_no_model() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);

        let status = editor.pick(&editor.actions(&editor.plan(), "Change the word"), "drop");

        assert_lacks!(status.plan, "Change the word");
        assert_has!(status.plan, "1. `README.md`: Mention the new word");
    }
}

#[test]
fn a_selection_can_be_changed_directly() {
    let story = Story::new(PROJECT);
    let editor = story.open(HELIX);
    editor.type_after("src/count.rs", "usize {\n", "    // TODO: one more\n");
    story.model.will([stray_edit(), done()]);

    editor
        .pick(&running("plan.do", editor.actions("src/count.rs", "// TODO: one more\n    41")), "")
        .is("execute", "idle");

    assert_has!(editor.text("src/count.rs"), "42");
}
