//! Plans outlast kills, other plans, other windows and a store that cannot be written.

use crate::sample::*;
use plan_ls_tests::*;

fn other_plan() -> String {
    PLAN.replace("Greet warmly", "Greet in French").replace("Welcome", "Bonjour")
}

/// Plans a second task in the same window.
#[track_caller]
fn plan_another(story: &Story, editor: &Editor) -> Status {
    story.model.will(research(&other_plan()));
    editor.run("plan.enter", ["Speak French"]).is("plan", "idle")
}

#[test]
fn after_a_kill_show_brings_back_the_plan_with_its_typing_and_no_approval() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.configure("default_mode = 'execute'");
        let editor = planned(&story, client.clone());
        editor.append(&editor.plan(), "Typed and never saved.\n");
        let old_offer = offer(&editor);
        poll("the typing to be stored", || story.stored("Typed and never saved.").then_some(()));
        drop(editor);

        let editor = story.open(client);
        assert!(!editor.run("plan.show", ()).is("plan", "idle").offer);

        assert_eq!(editor.plan_text(), format!("{PLAN}Typed and never saved.\n"));
        editor.refused("plan.exit", old_offer);
        assert_has!(editor.text(&editor.conversation()), "The plan is ready.");
    }
}

#[test]
fn typing_just_before_a_quit_is_stored() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        editor.append(&editor.plan(), "The last word.\n");

        editor.quit();

        assert_eq!(story.run(&["show"]).exits(0).stdout, format!("{PLAN}The last word.\n"));
    }
}

#[test]
fn closing_the_plan_unsaved_keeps_its_typing() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        let plan = editor.plan();
        editor.append(&plan, "Typed and closed.\n");
        editor.close(&plan);

        editor.run("plan.show", ());

        editor.wait_for_text(&plan, &format!("{PLAN}Typed and closed.\n"));
    }
}

#[test]
fn a_revision_reaches_a_plan_that_is_closed() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        let plan = editor.plan();
        editor.close(&plan);
        story.model.will([write_plan(&other_plan()), done()]);

        editor.run("plan.send", ["In French"]).is("plan", "idle");
        editor.open(&plan);

        assert_eq!(editor.wait_for_text(&plan, "Bonjour"), other_plan());
    }
}

#[test]
fn a_streamed_revision_is_in_the_file_of_a_closed_plan_when_the_turn_ends() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let (plan, gate) = (editor.plan(), Gate::new());
    let revision = PLAN.replace("plain word", "dull word").replace("Swap", "Trade");
    story.model.will([write_plan(&revision).paused_after("## Approach", &gate), done()]);
    editor.start("plan.send", ["Again"]);
    editor.wait_for_text(&plan, "dull word");

    editor.close(&plan);
    editor.status();
    gate.release();

    editor.settle().is("plan", "idle");
    assert_eq!(story.read(plan.trim_start_matches("file://")), revision);
}

#[test]
fn helix_can_always_save_the_open_documents() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let conversation = editor.conversation();
    editor.append(&editor.plan(), "Typed.\n");
    poll("the typing to be stored", || story.stored("Typed.").then_some(()));
    story.model.will([write_plan(&other_plan()), done()]);
    editor.run("plan.send", ["In French"]).is("plan", "idle");
    editor.wait_for_text(&conversation, "Done.");

    editor.save_all();

    assert!(!editor.window().is_dirty(&conversation));
    assert_eq!(editor.status().plan, other_plan());
}

#[test]
fn a_restarted_server_takes_the_open_buffer_and_continues_the_conversation() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let mut editor = planned(&story, client);
        editor.append(&editor.plan(), "Typed at the crash.\n");

        editor.restart();

        assert_eq!(editor.status().is("plan", "idle").plan, format!("{PLAN}Typed at the crash.\n"));
        story.model.will([say("Yes.")]);
        editor.run("plan.send", ["Is that all?"]).is("plan", "idle");
        assert_has!(story.model.last().text(), "The plan is ready.");
        assert_has!(story.model.last().latest(), "Typed at the crash.");
    }
}

#[test]
fn a_kill_halfway_through_a_revision_leaves_a_whole_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([write_plan(&other_plan()).paused_after("## Approach\n", &Gate::new())]);
    editor.start("plan.send", ["In French"]);
    editor.wait_for_text(&editor.plan(), "Greet in French");
    editor.append(&editor.plan(), "Typed.\n");
    poll("the typing to be stored", || story.stored("Typed.").then_some(()));
    drop(editor);

    assert_eq!(
        story.open(VS_CODE).run("plan.show", ()).is("plan", "idle").plan,
        format!("{PLAN}Typed.\n")
    );
}

#[test]
fn half_a_revision_does_not_reach_the_file_of_a_closed_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let (plan, gate) = (editor.plan(), Gate::new());
    let revision = PLAN.replace("plain word", "dull word").replace("Swap", "Trade");
    story.model.will([write_plan(&revision).paused_after("## Approach", &gate)]);
    editor.start("plan.send", ["Again"]);
    editor.wait_for_text(&plan, "dull word");

    editor.close(&plan);
    editor.status();
    drop(editor);

    assert_eq!(story.run(&["show"]).exits(0).stdout, PLAN);
    assert_eq!(story.open(HELIX).run("plan.show", ()).plan, PLAN);
}

#[test]
fn history_lists_every_plan_and_each_resumes_whole() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        editor.append(&editor.plan(), "Typed.\n");
        let first = editor.status().plan_id.unwrap();
        let second = plan_another(&story, &editor).plan_id.unwrap();
        assert!(!story.model.last().raw.contains(TASK), "each plan has its own conversation");

        let history = editor.request("plan/history", json!({}));
        let listed: Vec<_> = history
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| [&entry["id"], &entry["title"]])
            .collect();
        assert_eq!(listed, [[&*second, "Greet in French"], [&*first, "Greet warmly"]]);
        assert_has!(history[0]["snippet"].as_str().unwrap(), "word");

        editor.run("plan.resume", [first]).is("plan", "idle");
        assert_eq!(editor.plan_text(), format!("{PLAN}Typed.\n"));
        assert_eq!(editor.run("plan.resume", [second]).plan, other_plan());
    }
}

#[test]
fn typing_in_a_plan_that_is_no_longer_current_is_kept() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let (first, uri) = (editor.status().plan_id.unwrap(), editor.plan());
    plan_another(&story, &editor);

    editor.append(&uri, "An afterthought.\n");
    assert_eq!(editor.status().plan, other_plan());
    editor.quit();

    assert_eq!(story.run(&["show", &first]).exits(0).stdout, format!("{PLAN}An afterthought.\n"));
}

#[test]
fn without_prompts_history_is_a_document() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);

    editor.run("plan.history", ());

    let uri = editor.wait_for("the history", |window| {
        let shown = window.received("window/showDocument").pop()?;
        shown["uri"].as_str().filter(|uri| uri.ends_with("history.plan-ls.md")).map(str::to_owned)
    });
    editor.wait_for_text(&uri, "Greet warmly");
}

#[test]
fn another_workspace_has_a_history_of_its_own() {
    let story = Story::new(PROJECT);
    story.write("../second/a.rs", "");
    let _first = planned(&story, VS_CODE);

    assert_eq!(
        story.open(VS_CODE.folders(&["../second"])).request("plan/history", json!({})),
        json!([])
    );
}

#[test]
fn two_windows_plan_side_by_side() {
    let story = Story::new(PROJECT);
    let left = planned(&story, HELIX);
    let right = planned_as(&story, HELIX, &other_plan());
    left.append(&left.plan(), "Left.\n");
    right.append(&right.plan(), "Right.\n");
    let ids = [&left, &right].map(|editor| editor.status().plan_id.unwrap());

    left.quit();
    right.quit();

    assert_eq!(story.run(&["show", &ids[0]]).stdout, format!("{PLAN}Left.\n"));
    assert_eq!(story.run(&["show", &ids[1]]).stdout, other_plan() + "Right.\n");
}

#[test]
fn two_windows_on_one_plan_lose_neithers_typing() {
    for client in [HELIX, VS_CODE] {
        let story = Story::new(PROJECT);
        let left = planned(&story, client.clone());
        let right = story.open(client);
        assert_eq!(right.run("plan.show", ()).plan, PLAN);
        left.append(&left.plan(), "Left.\n");
        right.append(&right.plan(), "Right.\n");
        left.quit();
        right.quit();

        let history = story.open(VS_CODE).request("plan/history", json!({}));
        let show =
            |entry: &Value| story.run(&["show", entry["id"].as_str().unwrap()]).exits(0).stdout;
        let plans: String = history.as_array().unwrap().iter().map(show).collect();
        assert_has!(plans, "Left.");
        assert_has!(plans, "Right.");
    }
}

#[test]
fn a_store_that_cannot_be_written_is_said_once_and_the_gates_hold() {
    let story = Story::new(PROJECT);
    story.write(&story.state, "a file where the folder should be");
    let editor = planned(&story, VS_CODE);
    story.model.will([first_step().and(write_plan(&other_plan())), done()]);

    editor.run("plan.send", ["In French, and go ahead"]).is("plan", "idle");

    assert_eq!(editor.plan_text(), other_plan());
    assert_no_edits(&editor);
    let state = story.state.to_str().unwrap();
    editor.wait_for_message(state);
    assert_eq!(editor.messages().lines().filter(|line| line.contains(state)).count(), 1);
}

#[test]
fn a_fork_leaves_the_original_as_it_was() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let original = editor.status().plan_id.unwrap();

    let fork = editor.run("plan.fork", ()).is("plan", "idle");
    assert_ne!(fork.plan_id.unwrap(), original);
    assert_eq!(editor.plan_text(), PLAN);
    story.model.will([write_plan(&other_plan()), done()]);
    editor.run("plan.send", ["In French"]);
    assert_has!(story.model.last().text(), TASK);

    assert_eq!(editor.run("plan.resume", [original]).plan, PLAN);
}

#[test]
fn clear_archives_the_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let id = editor.status().plan_id.unwrap();

    let status = editor.run("plan.clear", ()).is("execute", "idle");

    assert_eq!((status.plan_id, status.plan.as_str()), (None, ""));
    assert_eq!(editor.run("plan.resume", [id]).is("plan", "idle").plan, PLAN);
}

#[test]
fn show_works_outside_plan_mode() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    editor.run("plan.leave", ());
    editor.close(&editor.plan());

    editor.run("plan.show", ()).is("execute", "idle");

    assert_eq!(editor.plan_text(), PLAN);
}

#[test]
fn any_markdown_file_opens_whole_as_a_plan_and_stays_untouched() {
    let story = Story::new(PROJECT);
    let odd = format!(
        "---\r\nby: hand\r\n---\r\n```\r\n# not a heading\r\n```\r\n{}",
        "* a line of prose\r\n".repeat(5000)
    );
    story.write("notes/odd.md", format!("\u{feff}{odd}"));
    let before = story.snapshot();
    let editor = story.open(HELIX);

    editor.run("plan.resume", ["notes/odd.md"]).is("plan", "idle");
    assert_eq!(editor.plan_text(), odd);

    story.model.will([write_plan(PLAN), done()]);
    editor.run("plan.send", ["Tidy it"]).is("plan", "idle");
    assert_eq!(editor.plan_text().replace("\r\n", "\n"), PLAN);
    assert_eq!(story.snapshot(), before);
}
