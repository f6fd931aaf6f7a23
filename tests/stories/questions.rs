//! The model asks, and the user answers in whichever way the editor allows.

use crate::sample::*;
use plan_ls_tests::*;

fn which_word() -> Turn {
    ask("Which word?", &["Welcome", "Howdy"])
}

/// A window in which the model waits for an answer, and will then plan.
#[track_caller]
fn asking(story: &Story, client: Client) -> Editor<'_> {
    story.model.will([which_word()].into_iter().chain(research(PLAN)));
    let editor = story.open(client);
    let status = editor.run("plan.enter", [TASK]).is("plan", "asking");
    assert_eq!(
        status.questions,
        json!([{"question": "Which word?", "options": ["Welcome", "Howdy"]}])
    );
    editor
}

#[test]
fn a_ticked_box_is_an_answer_in_every_editor() {
    for client in EDITORS {
        let story = Story::new(PROJECT);
        let editor = asking(&story, client);
        editor.wait_for_text(&editor.plan(), "[ ] Howdy");

        editor.replace(&editor.plan(), "[ ] Howdy", "[x] Howdy");
        editor.run("plan.send", ()).is("plan", "idle");

        assert_has!(story.model.results()[0], "Howdy");
        assert_lacks!(story.model.results()[0], "Welcome");
        assert_eq!(editor.plan_text(), PLAN);
    }
}

#[test]
fn a_native_prompt_is_an_answer() {
    let story = Story::new(PROJECT);
    let editor = asking(&story, NEOVIM);

    editor.answer(Answer::Pick("Howdy"));

    editor.wait_for_status("the plan", |status| status.phase == "idle");
    assert_has!(story.model.results()[0], "Howdy");
    assert_eq!(editor.plan_text(), PLAN);
}

#[test]
fn a_dismissed_prompt_leaves_the_question_open_for_a_free_answer() {
    let story = Story::new(PROJECT);
    let editor = asking(&story, NEOVIM);
    editor.answer(Answer::Dismiss);
    editor.status().is("plan", "asking");

    editor.run("plan.send", ["Neither: say Ahoy"]).is("plan", "idle");

    assert_has!(story.model.results()[0], "Neither: say Ahoy");
}

#[test]
fn a_plugin_that_draws_its_own_prompts_gets_none() {
    let story = Story::new(PROJECT);
    let editor = asking(&story, VS_CODE.option("ownPrompts", true));

    assert!(editor.run("plan.send", ["Howdy"]).is("plan", "idle").offer);

    assert!(editor.window().received("window/showMessageRequest").is_empty());
}

#[test]
fn after_four_rounds_the_model_must_assume() {
    let story = Story::new(PROJECT);
    story.model.will(vec![which_word(); 5].into_iter().chain(research(PLAN)));
    let editor = story.open(HELIX);
    editor.run("plan.enter", [TASK]);

    for round in 1..=4 {
        editor.status().is("plan", "asking");
        editor.run("plan.send", [format!("Answer {round}")]);
    }

    assert_eq!(editor.status().is("plan", "idle").plan, PLAN);
    assert_has!(story.model.results()[4], "assumptions");
}

#[test]
fn proceed_ends_the_questions() {
    let story = Story::new(PROJECT);
    story.model.will([which_word(), which_word()].into_iter().chain(research(PLAN)));
    let editor = story.open(HELIX);
    editor.run("plan.enter", [TASK]).is("plan", "asking");

    assert_eq!(editor.run("plan.send", ["proceed"]).is("plan", "idle").plan, PLAN);

    assert_has!(story.model.results()[0], "assumptions");
}

#[test]
fn the_builder_may_ask_too() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    story.model.will([which_word()].into_iter().chain(build()));
    editor.run("plan.exit", ()).is("execute", "asking");

    editor.run("plan.send", ["Welcome"]).is("execute", "idle");

    assert_eq!(built(&editor), [true, true]);
    assert_lacks!(editor.plan_text(), "Which word?");
}

#[test]
fn code_actions_go_through_several_questions() {
    let story = Story::new(PROJECT);
    let questions = json!([
        {"question": "Which word?", "options": ["Yes", "Howdy"]},
        {"question": "Keep the comma?", "options": ["No", "Yes"]},
        {"question": "Shout?", "options": ["Yes", "No"]},
    ]);
    story.model.will([call("ask_user", json!({"questions": questions}))]);
    story.model.will(research(PLAN));
    let editor = story.open(HELIX);
    editor.run("plan.enter", [TASK]).is("plan", "asking");
    editor.wait_for_text(&editor.plan(), "Shout?");

    for (answer, phase) in
        [("1 of 3: Howdy", "asking"), ("2 of 3: Yes", "asking"), ("3 of 3: No", "idle")]
    {
        let actions = editor.actions(&editor.plan(), "Questions");
        assert_has!(actions[0]["title"].to_string(), "Answer");
        editor.pick(&actions, answer).is("plan", phase);
    }

    assert_eq!(story.model.results()[0], "Which word? Howdy\n\nKeep the comma? Yes\n\nShout? No");
    assert_eq!(editor.plan_text(), PLAN);
}
