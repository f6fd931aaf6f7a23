//! From a task to edited buffers.

use crate::sample::*;
use plan_ls_tests::*;

#[test]
fn a_task_becomes_a_plan_and_the_plan_becomes_unsaved_edits() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let before = story.snapshot();
        story.model.will(research(PLAN));
        let editor = story.open(client.clone());
        editor.status().is("plan", "idle");

        editor.start("plan.enter", [TASK]).is("plan", "working");
        let status = editor.settle().is("plan", "idle");
        assert_has!(story.model.request(0).text(), TASK);
        assert_has!(story.model.results()[0], "Hello, {name}");
        assert_eq!(status.plan, PLAN);
        assert_eq!(status.title.as_deref(), Some("Greet warmly"));
        assert!(status.offer);
        assert_eq!(editor.plan_text(), PLAN);
        assert_eq!(editor.plan().starts_with("plan:"), client.virtual_documents);
        assert!(editor.plan().ends_with(".plan.md"));
        assert_no_edits(&editor);

        story.model.will(build());
        assert_eq!(editor.start("plan.exit", ()).phase, "working");
        editor.settle().is("execute", "idle");
        assert_eq!(
            editor.text("src/greet.rs"),
            story.read("src/greet.rs").replace("Hello", "Welcome")
        );
        assert_eq!(editor.text("README.md"), "# Greeter\n\nIt says welcome.\n");
        assert_eq!(story.snapshot(), before, "only the editor writes files");
        assert!(editor.wait_for_message("src/greet.rs").to_lowercase().contains("save"));
    }
}

#[test]
fn silence_ends_a_turn_only_once_the_work_is_handed_in() {
    let story = Story::new(PROJECT);
    let editor = story.open(VS_CODE);
    let report =
        |step: usize| call("report_step", json!({"step": step, "outcome": "done", "note": ""}));
    let silent_after = |turn: Turn| story.model.will([turn, say(""), say("")]);

    silent_after(read("src/greet.rs"));
    assert_has!(editor.run("plan.enter", [TASK]).error.unwrap(), "empty reply");
    silent_after(write_plan(PLAN));
    assert!(editor.run("plan.send", ()).is("plan", "idle").offer);

    silent_after(first_step().and(report(1)));
    assert_has!(editor.run("plan.exit", ()).error.unwrap(), "empty reply");
    assert_eq!(built(&editor), [false, false]);
    silent_after(second_step().and(report(2)));
    editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn files_are_created_moved_and_deleted() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let steps = "2. `docs/words.md`: Create it.\n3. `src/count.rs` → `src/stats/count.rs`: Move it.\n4. `README.md`: Delete it.\n";
        let editor = planned_as(&story, client, &PLAN.replace(SECOND_STEP, steps));
        let changes = write("docs/words.md", "# Words\n")
            .and(move_file("src/count.rs", "src/stats/count.rs"));
        story.model.will([first_step().and(changes).and(delete("README.md")), done()]);

        editor.run("plan.exit", ()).is("execute", "idle");
        editor.save_all();

        assert_eq!(story.read("docs/words.md"), "# Words\n");
        assert_has!(story.read("src/stats/count.rs"), "41");
        assert!(!story.exists("src/count.rs") && !story.exists("README.md"));
    }
}

#[test]
fn the_builder_starts_afresh_with_the_plan_and_what_the_user_said() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([say("Noted.")]);
    editor.run("plan.send", ["Keep it British"]);
    story.model.will(build());
    let first = story.model.asked();

    editor.run("plan.exit", ()).is("execute", "idle");

    let request = story.model.request(first);
    assert!(request.messages().iter().all(|message| message["role"] != "assistant"));
    for expected in [PLAN, TASK, "Keep it British"] {
        assert_has!(request.text(), expected);
    }
    assert!(request.tools().contains(&"edit_file") && !request.tools().contains(&"plan_write"));
}

#[test]
fn replies_and_the_trail_go_to_the_conversation() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);

        let conversation = editor.wait_for_text(&editor.conversation(), "The plan is ready.");

        assert_has!(conversation, TASK);
        assert_has!(conversation, "src/greet.rs");
        assert_lacks!(editor.plan_text(), "The plan is ready.");
    }
}

#[test]
fn a_question_may_end_in_a_reply_and_no_plan() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        story.model.will([read("src/count.rs"), say("There are 41.")]);
        let editor = story.open(client);

        let status = editor.run("plan.enter", ["How many visitors are there?"]).is("plan", "idle");

        assert_eq!(
            (status.reply.as_deref(), status.plan.trim(), status.offer),
            (Some("There are 41."), "", false)
        );
        // The answer is put before the user, who has no plan to look at.
        editor.wait_for_text(&status.conversation_uri.unwrap(), "There are 41.");
        assert_has!(editor.refused("plan.exit", ()), "plan");
    }
}

#[test]
fn a_plan_written_by_hand_is_built_without_research() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = story.open(client);
        editor.run("plan.enter", ()).is("plan", "idle");
        editor.set_text(&editor.plan(), "`src/greet.rs`: say Welcome\n");
        assert_eq!(story.model.asked(), 0);

        story.model.will([edit("src/greet.rs", "Hello", "Welcome"), done()]);
        editor.run("plan.exit", ()).is("execute", "idle");

        assert_has!(story.model.request(0).text(), "`src/greet.rs`: say Welcome");
        assert_eq!(built(&editor), [true, false]);
    }
}

#[test]
fn progress_says_what_is_being_read_and_ends() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let gate = Gate::new();
        story.model.will([read("src/count.rs"), say("41.").paused(&gate)]);
        let editor = story.open(client);

        editor.start("plan.enter", ["How many visitors?"]);
        editor.wait_for("progress on the read", |window| {
            window.progress().contains("src/count.rs").then_some(())
        });
        assert!(editor.progress().starts_with("begin"));
        gate.release();

        editor.wait_for("progress to end", |window| {
            window.progress().lines().last()?.starts_with("end").then_some(())
        });
    }
}

#[test]
fn only_a_client_that_asks_is_told_the_status() {
    for (client, told) in
        [(HELIX, false), (HELIX.option("statusNotifications", true), true), (VS_CODE, true)]
    {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        if told {
            editor.wait_for("the last status", |window| {
                window
                    .received("plan/status")
                    .pop()
                    .filter(|status| status["phase"] == "idle" && status["plan"] == PLAN)
            });
        }
        let statuses = editor.window().received("plan/status");
        assert_eq!(statuses.iter().any(|status| status["phase"] == "working"), told);
    }
}

#[test]
fn every_documented_command_is_declared() {
    let story = Story::new(PROJECT);
    let editor = story.open(HELIX);
    let declared = editor.initialized["capabilities"]["executeCommandProvider"]["commands"]
        .as_array()
        .unwrap();
    let rows =
        include_str!("../../docs/commands.md").lines().filter(|line| line.starts_with("| `plan."));
    let mut documented: Vec<_> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    let mut declared: Vec<_> = declared.iter().map(|name| name.as_str().unwrap()).collect();

    documented.sort();
    declared.sort();
    assert_eq!(declared, documented);
}

#[test]
fn the_server_exits_when_told_even_in_the_middle_of_a_turn() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    story.model.will([done().paused(&gate)]);
    let editor = story.open(NEOVIM);
    editor.start("plan.enter", [TASK]);
    gate.reached();

    assert_eq!(editor.quit(), Some(0));
}

#[test]
#[ignore = "needs nvim"]
fn real_neovim_goes_from_a_task_to_an_edited_buffer() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN));
    let neovim = real::Neovim::open(&story, "src/main.rs");

    let plan = neovim.run("plan.enter", json!([TASK])).is("plan", "idle").plan_uri.unwrap();
    poll("the plan in its buffer", || (neovim.text(&plan) == PLAN).then_some(()));
    neovim.call(
        "vim.api.nvim_buf_call(vim.uri_to_bufnr(...), function() vim.cmd('g/^2\\\\. /d') end)",
        json!(plan),
    );
    story.model.will([first_step(), done()]);
    neovim.run("plan.exit", json!([])).is("execute", "idle");

    assert_has!(story.model.last().text(), PLAN.replace(SECOND_STEP, ""));
    assert_has!(neovim.text("src/greet.rs"), "Welcome, {name}");
    assert_lacks!(story.read("src/greet.rs"), "Welcome");
}

#[test]
#[ignore = "needs hx and tmux"]
fn real_helix_goes_from_a_task_to_a_saved_file() {
    let story = Story::new(PROJECT);
    story.model.will(research(PLAN));
    let helix = real::Helix::open(&story, "src/main.rs");

    helix.command(&format!("lsp-workspace-command plan.enter \"{TASK}\""));
    helix.wait_for("Mention the new word");
    helix.wait_for_log(r#""kind":"end""#);
    story.model.will(build());
    helix.command("lsp-workspace-command plan.exit");
    helix.wait_for("unsaved");
    helix.command("write-all");

    poll("the saved file", || story.read("src/greet.rs").contains("Welcome, {name}").then_some(()));
}
