//! A slow or failing model never holds the editor, and never costs the user a plan.

use crate::sample::*;
use plan_ls_tests::*;

#[test]
fn a_stalled_model_is_cancelled_at_once() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let gate = Gate::new();
        story.model.will([say("Let me see").paused_after("Let me", &gate)]);
        let editor = story.open(client);

        editor.start("plan.enter", [TASK]).is("plan", "working");
        gate.reached();
        editor.wait_for("progress", |window| window.progress().starts_with("begin").then_some(()));
        editor.status().is("plan", "working");

        // The gate is never released, so only the cancel can have ended the turn.
        editor.run("plan.cancel", ()).is("plan", "idle");

        story.model.will(research(PLAN));
        assert_eq!(editor.run("plan.send", ["Go on"]).is("plan", "idle").plan, PLAN);
        assert_has!(story.model.last().text(), TASK);
    }
}

#[test]
fn cancelling_the_progress_cancels_the_turn() {
    let story = Story::new(PROJECT);
    let gate = Gate::new();
    story.model.will([done().paused(&gate)]);
    let editor = story.open(VS_CODE);
    editor.start("plan.enter", [TASK]);
    gate.reached();
    let begun =
        editor.wait_for("progress", |window| window.received("$/progress").into_iter().next());
    assert_eq!(begun["value"]["cancellable"], true);

    editor.window().notify("window/workDoneProgress/cancel", json!({"token": begun["token"]}));

    editor.settle().is("plan", "idle");
}

#[test]
fn prompts_that_nobody_answers_do_not_stall_the_server() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);

    for round in 0..8 {
        story.model.will([write_plan(&format!("{PLAN}\nRound {round}.\n")), done()]);
        editor.run("plan.send", ["Once more"]).is("plan", "idle");
    }
    editor.answer(Answer::Dismiss);
    while editor.window().answer(&Answer::Dismiss) {}

    assert_has!(editor.status().is("plan", "idle").plan, "Round 7.");
}

#[test]
fn a_revision_that_breaks_off_leaves_the_earlier_plan() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = planned(&story, client);
        let revised =
            PLAN.replace("Greet warmly", "Greet loudly").replace("Swap the word", "Shout the word");
        let gate = Gate::new();
        let broken =
            write_plan(&revised).paused_after("## Steps\n", &gate).dropped_after("## Risks\n");
        story.model.will([broken, http_error(400, "the model went away")]);

        editor.start("plan.send", ["Be louder"]);
        editor.wait_for_text(&editor.plan(), "Greet loudly");
        gate.release();

        assert_has!(editor.settle().failure(), "the model went away");
        assert_eq!(editor.plan_text(), PLAN);

        story.model.will([write_plan(&revised), done()]);
        editor.run("plan.send", ()).is("plan", "idle");
        assert_has!(story.model.last().text(), "Be louder");
        assert_eq!(editor.plan_text(), revised);
    }
}

#[test]
fn a_revision_that_is_cancelled_or_cut_off_leaves_the_earlier_plan() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    let revised = PLAN.replace("Greet warmly", "Greet loudly");

    story.model.will([write_plan(&revised).paused_after("## Steps\n", &Gate::new())]);
    editor.start("plan.send", ["Be louder"]);
    editor.wait_for_text(&editor.plan(), "Greet loudly");
    editor.run("plan.cancel", ()).is("plan", "idle");
    assert_eq!(editor.plan_text(), PLAN);

    story.model.will([write_plan(&revised).cut_off(), done()]);
    editor.run("plan.send", ["Be louder"]).is("plan", "idle");
    assert_has!(story.model.last().results()[0], "cut off");
    assert_eq!(editor.plan_text(), PLAN);
}

#[test]
fn a_context_that_is_too_small_is_said_plainly() {
    let story = Story::new(PROJECT);
    story.use_ollama(70_000_000_000, &["completion", "tools"]);
    story.model.otherwise(|_| http_error(400, "the input length exceeds the context length"));

    let status = story.open(HELIX).run("plan.enter", [TASK]);

    assert_has!(status.failure(), "context");
    for request in story.model.requests() {
        assert_eq!(request.body["truncate"], false);
        assert_has!(request.text(), TASK);
    }
}

#[test]
fn a_retry_shows_in_the_progress() {
    let story = Story::new(PROJECT);
    story.model.will([http_error(429, "slow down").header("retry-after", "0")]);

    let editor = planned(&story, HELIX);

    editor.wait_for("the retry in the progress", |window| {
        window.progress().contains("again").then_some(())
    });
}
