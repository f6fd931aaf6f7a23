//! Which model works at which effort.

use crate::sample::*;
use plan_ls_tests::*;

const DEEP: &str = "profiles.deep.plan = { model = 'scripted/thinker', effort = 'high' }";

fn model_and_effort(story: &Story) -> [Value; 2] {
    let request = story.model.last();
    [request.body["model"].clone(), request.body["reasoning_effort"].clone()]
}

#[test]
fn planning_and_building_have_their_own_model_and_effort() {
    let story = Story::new(PROJECT);
    story.configure("build = { model = 'scripted/worker', effort = 'low' }");
    let editor = planned(&story, HELIX);
    assert_eq!(model_and_effort(&story), ["model", "medium"]);
    story.model.will(build());

    let status = editor.run("plan.exit", ());

    assert_eq!(model_and_effort(&story), ["worker", "low"]);
    assert_eq!(status.model.as_deref(), Some("scripted/worker"));
}

#[test]
fn a_profile_is_switched_on_and_off_and_the_plan_goes_along() {
    let story = Story::new(PROJECT);
    story.configure(DEEP);
    let editor = planned(&story, HELIX);
    story.model.otherwise(|_| say("Yes."));
    assert_has!(editor.refused("plan.profile", ["shallow"]), "deep");

    let status = editor.run("plan.profile", ["deep"]);
    assert_eq!(
        (status.profile.as_deref(), &status.profiles[..]),
        (Some("deep"), &["deep".to_owned()][..])
    );
    editor.run("plan.send", ["Is it right?"]).is("plan", "idle");
    assert_eq!(model_and_effort(&story), ["thinker", "high"]);
    assert_has!(story.model.last().text(), PLAN);

    assert_eq!(editor.run("plan.profile", ()).profile, None);
    editor.run("plan.send", ["Is it still?"]);
    assert_eq!(model_and_effort(&story), ["model", "medium"]);
}

#[test]
fn the_status_names_the_current_model_and_profile_also_after_a_restart() {
    let story = Story::new(PROJECT);
    story.configure(DEEP);
    let mut editor = planned(&story, HELIX);
    story.model.otherwise(|_| say("Yes."));
    assert_eq!(editor.run("plan.profile", ["deep"]).model.unwrap(), "scripted/thinker");

    editor.restart();

    editor.run("plan.show", ());
    editor.run("plan.status", [json!({"announce": true})]);
    assert_has!(editor.wait_for_message("| profile deep"), "scripted/thinker");
    editor.run("plan.send", ["Is it right?"]);
    assert_eq!(model_and_effort(&story), ["thinker", "high"]);
    story.run(&["ask", "And in a terminal?"]).exits(0);
    assert_eq!(model_and_effort(&story), ["model", "medium"]);

    story.write(&story.config, story.read(&story.config).replace("deep", "other"));
    editor.restart();
    assert_eq!(editor.status().profile, None);
    editor.wait_for_message("no longer in the config");
}

#[test]
fn the_command_line_takes_a_profile() {
    let story = Story::new(PROJECT);
    story.configure(DEEP);
    story.model.will(research(PLAN));

    story.run(&["plan", TASK, "--profile", "deep"]).exits(0);

    assert_eq!(model_and_effort(&story), ["thinker", "high"]);
}

#[test]
fn a_changed_config_takes_effect_without_a_restart() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, HELIX);
    story.configure("plan.effort = 'low'");
    story.model.will([say("Yes.")]);

    editor.run("plan.send", ["Is it right?"]).is("plan", "idle");

    assert_eq!(model_and_effort(&story), ["model", "low"]);
}

#[test]
fn with_no_config_a_running_ollama_is_found_and_the_user_is_told() {
    let story = Story::new(PROJECT);
    story.use_ollama(30_000_000_000, &["completion", "tools"]);
    story.model.serves("/api/tags", json!({"models": [{"name": "coder:30b", "size": 1}]}));
    story.write(&story.config, "");
    story.set_env("PLAN_LS_DISCOVER", "ollama");
    story.set_env("OLLAMA_HOST", story.model.url());
    story.model.will(research(PLAN));

    let outcome = story.run(&["plan", TASK]).exits(0);

    assert_has!(outcome.stderr, "Using the model ollama/coder:30b");
    assert_has!(outcome.stdout, PLAN);
}
