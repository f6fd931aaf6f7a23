//! What the user had before a reload, a kill or a rename is what they have after it.

use plan_ls_tests::*;

use crate::sample::*;

#[test]
fn a_task_that_found_no_key_runs_once_the_key_is_set() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.configure("providers.scripted.api_key_env = 'SCRIPTED_KEY'");
        let mut editor = story.open(client);
        let status = editor.run("plan.enter", [TASK]);
        assert_eq!(status.error_data, json!({"code": "missing_key", "variable": "SCRIPTED_KEY"}));

        story.set_env("SCRIPTED_KEY", "dummy");
        editor.restart();
        story.model.will(research(PLAN));
        assert_eq!(editor.run("plan.send", ()).is("plan", "idle").plan, PLAN);
        assert_has!(story.model.request(0).text(), TASK);
    }
}

#[test]
fn research_that_was_killed_goes_on_with_its_task() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    story.model.will([done().paused(&gate)]);
    let editor = story.open(HELIX);
    let id = editor.start("plan.enter", [TASK]).plan_id;
    gate.reached();
    drop(editor);

    story.model.will(research(PLAN));
    let status = story.open(HELIX).run("plan.send", ["continue"]).is("plan", "idle");

    assert_eq!((status.plan_id, &*status.plan), (id, PLAN));
    assert_has!(story.model.request(1).text(), format!("{TASK}\n\ncontinue"));
}

#[test]
fn a_note_that_is_sent_again_after_a_kill_reaches_the_model_once() {
    for first in [json!([]), json!(["And be brief"])] {
        let story = Story::new(PROJECT);
        let mut editor = planned(&story, VS_CODE);
        editor.type_after(&editor.plan(), SECOND_STEP, ">> Reword this\n");
        let gate = Gate::new();
        story.model.will([done().paused(&gate)]);
        editor.start("plan.send", first);
        gate.reached();
        editor.restart();

        story.model.will([write_plan(&reworded()), done()]);
        assert_eq!(editor.run("plan.send", ()).is("plan", "idle").plan, reworded());

        let told = story.model.last().text();
        assert_eq!(told.matches("Note on the plan: Reword this").count(), 1, "{told}");
    }
}

#[test]
fn a_question_from_before_a_restart_does_not_clash_with_the_plan() {
    let story = Story::new(PROJECT);
    story.model.will([ask("Which word?", &["Welcome", "Howdy"])]);
    let mut editor = story.open(VS_CODE);
    editor.run("plan.enter", [TASK]).is("plan", "asking");
    editor.wait_for_text(&editor.plan(), "[ ] Howdy");
    editor.restart();

    story.model.will(research(PLAN));
    assert_eq!(editor.run("plan.send", ["Howdy"]).is("plan", "idle").plan, PLAN);
}

fn reworded() -> String {
    let steps = "1. `src/greet.rs`: open with Welcome.\n2. `src/main.rs`: pass a name.\n3. `README.md`: Mention the new greeting (1 line).\n";
    let (start, end) = (PLAN.find("1. `").unwrap(), PLAN.find("\n## Risks").unwrap());
    format!("{}{steps}{}", &PLAN[..start], &PLAN[end..])
}

/// A window whose plan shows the first step of `reworded` above the rest of `PLAN`.
fn streaming<'a>(story: &'a Story, client: Client, gate: &Gate) -> Editor<'a> {
    let editor = planned(story, client);
    story.model.will([write_plan(&reworded()).paused_after("with Welcome.\n", gate), done()]);
    editor.start("plan.send", ["Again"]);
    editor.wait_for_text(&editor.plan(), "open with Welcome");
    editor
}

#[test]
fn a_buffer_with_half_a_revision_becomes_the_last_whole_plan_with_its_typing() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let mut editor = streaming(&story, client, &Gate::new());
        editor.append(&editor.plan(), "Typed.\n");

        editor.restart();

        let whole = format!("{PLAN}Typed.\n");
        assert_eq!(editor.status().plan, whole);
        assert_eq!(editor.wait_for_text(&editor.plan(), &whole), whole);
    }
}

#[test]
fn a_note_stays_with_its_step_while_the_model_rewords_it_and_adds_another() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    let editor = streaming(&story, VS_CODE, &gate);
    editor.type_after(&editor.plan(), SECOND_STEP, ">> Needed?\n");
    gate.release();

    let expected = reworded().replace("greeting (1 line).\n", "greeting (1 line).\n>> Needed?\n");
    assert_eq!(editor.settle().plan, expected);
}

#[test]
fn a_line_that_both_change_while_it_streams_is_one_conflict_and_restore_ends_it() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    let editor = streaming(&story, VS_CODE, &gate);
    editor.replace(&editor.plan(), "the new word (1 line)", "the new phrase (1 line)");
    gate.release();

    let sides = "<<<<<<< your version\n2. `README.md`: Mention the new phrase (1 line).\n=======\n";
    let plan = editor.settle().plan;
    let theirs = plan.split_once(sides).unwrap_or_else(|| panic!("{plan}")).1;
    assert_has!(theirs.split_once(">>>>>>>").unwrap().0, "Mention the new greeting");

    assert_eq!(editor.run("plan.restore", [1]).plan, PLAN);
}

#[test]
fn a_note_that_changed_nothing_stays_and_the_user_is_told_that_the_plan_is_as_it_was() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    editor.type_after(&editor.plan(), SECOND_STEP, ">> Drop this\n");
    story.model.will([say("Are you sure?")]);

    assert_has!(editor.run("plan.send", ()).is("plan", "idle").plan, ">> Drop this");
    editor.wait_for_message("The plan is as it was");
}

#[test]
fn a_message_that_overflowed_the_context_does_not_spoil_the_next() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.otherwise(|request| match request.raw.len() {
        ..60_000 => done(),
        _ => http_error(400, "This model's maximum context length is 16000 tokens"),
    });
    let status = editor.run("plan.send", ["a line of the log\n".repeat(40_000)]);
    assert_eq!(status.error_data["code"], "overflow");

    editor.run("plan.send", ["Never mind"]).is("plan", "idle");
    editor.run("plan.fork", ());
    editor.run("plan.exit", ()).is("execute", "idle");
}

#[test]
fn typing_over_the_conversation_is_a_message_that_blocks_exit_and_harms_no_record() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let conversation = editor.conversation();
    editor.wait_for_text(&conversation, TASK);
    editor.set_text(&conversation, "Make it shorter");
    assert_has!(editor.refused("plan.exit", ()), "unsent");
    editor.quit();

    let editor = story.open(VS_CODE);
    editor.run("plan.show", ());
    let text = editor.text(&editor.conversation());
    assert!(text.contains(TASK) && text.trim_end().ends_with("Make it shorter"), "{text}");
}

#[test]
fn history_previews_and_undo_follow_a_renamed_folder() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN).into_iter().chain([
        first_step(),
        done(),
        second_step(),
        done(),
    ]));
    story.run(&["plan", TASK]).exits(0);
    story.run(&["apply", "--yes", "--steps", "1"]).exits(0);
    story.run(&["preview"]).exits(0);
    std::fs::rename(&story.root, story.path("../renamed")).unwrap();
    std::fs::create_dir(&story.root).unwrap();
    let history = |folder| story.open(VS_CODE.folders(&[folder]));

    let editor = history("../renamed");
    assert_eq!(editor.run("plan.show", ()).staged_paths(), ["README.md"]);
    editor.run("plan.undo", ()).is("plan", "idle");
    assert_has!(editor.text("../renamed/src/greet.rs"), "Hello");
    assert_eq!(history(".").request("plan/history", json!({})), json!([]));
}

#[test]
fn a_command_right_after_a_start_gets_the_plan_and_not_a_copy() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN).into_iter().chain([first_step(), done()]));
    story.run(&["plan", TASK]).exits(0);
    story.run(&["preview"]).exits(0);

    for _ in 0..20 {
        let editor = story.open(VS_CODE);
        editor.run("plan.show", ());
        assert_eq!(editor.request("plan/history", json!({})).as_array().unwrap().len(), 1);
        editor.quit();
    }
}

#[test]
fn history_is_found_with_the_roots_in_another_order() {
    let story = Story::new(PROJECT);
    story.write("../second/a.rs", "");
    planned(&story, VS_CODE.folders(&[".", "../second"])).quit();

    let editor = story.open(VS_CODE.folders(&["../second", "."]));
    assert_eq!(editor.run("plan.show", ()).plan, PLAN);
}
