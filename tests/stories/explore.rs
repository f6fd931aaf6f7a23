//! Sub-agents.

use crate::sample::*;
use plan_ls_tests::*;

fn explore(task: &str) -> Turn {
    call("explore", json!({"task": task}))
}

/// A second server, which the sub-agents use.
fn cheaper_model(story: &Story) -> Model {
    let cheap = Model::start();
    let provider = format!("providers.cheap = {{ api = 'chat', base_url = '{}/v1' }}", cheap.url());
    story.configure(&format!("{provider}\nexplore.model = 'cheap/small'"));
    cheap
}

#[test]
fn sub_agents_run_side_by_side_and_return_only_their_summaries() {
    let story = Story::new(PROJECT);
    let cheap = cheaper_model(&story);
    let gates = [Gate::new(), Gate::new()];
    let held = gates.clone();
    cheap.otherwise(move |request| {
        match (request.text().contains("Count them"), request.results().is_empty()) {
            (true, true) => read("src/count.rs").paused(&held[0]),
            (false, true) => read("README.md").paused(&held[1]),
            (true, false) => say("Forty-odd visitors."),
            (false, false) => say("The docs are short."),
        }
    });
    story.model.will([explore("Count them").and(explore("Weigh the docs")), done()]);
    let editor = story.open(HELIX);

    editor.start("plan.enter", [TASK]);
    gates.iter().for_each(Gate::reached);
    gates.iter().for_each(Gate::release);
    editor.settle().is("plan", "idle");

    assert_eq!(story.model.results(), ["Forty-odd visitors.", "The docs are short."]);
    assert!(!story.model.heard("pub fn visitors") && !cheap.heard(TASK));
    assert_has!(editor.text(&editor.conversation()), "Sub-agent: Reading src/count.rs");
    assert!(story.stored("# Count them") && story.stored("# Weigh the docs"));
}

#[test]
fn a_sub_agent_only_reads_even_while_building() {
    let story = Story::new(PROJECT);
    story.write(".env", "KEY=dummy-secret");
    let cheap = cheaper_model(&story);
    let editor = planned(&story, NEOVIM);
    let forbidden =
        [stray_edit(), write_plan("# Mine"), offer_exit(), ask("May I?", &[]), explore("More")];
    cheap.will([
        forbidden.into_iter().fold(read(".env").and(read("src/greet.rs")), Turn::and),
        done(),
    ]);
    story.model.will([first_step(), explore("Look around"), done()]);

    let status = editor.run("plan.exit", ()).is("execute", "idle");

    let results = cheap.results();
    assert_has!(results[1], "Welcome");
    results[2..].iter().for_each(|result| assert_has!(result, "blocked by plan mode"));
    assert!(!cheap.heard("dummy-secret"));
    assert_has!(editor.text("src/count.rs"), "41");
    assert_eq!(status.plan, PLAN);
}

#[test]
fn a_sub_agent_that_keeps_trying_to_write_is_stopped_and_planning_goes_on() {
    let story = Story::new(PROJECT);
    let cheap = cheaper_model(&story);
    cheap.otherwise(|_| stray_edit());
    story.model.will([explore("Look around"), write_plan(PLAN), done(), done()]);
    let editor = story.open(HELIX);

    assert_eq!(editor.run("plan.enter", [TASK]).is("plan", "idle").plan, PLAN);

    assert_has!(story.model.results()[0], "stopped");
    assert_no_edits(&editor);
}
