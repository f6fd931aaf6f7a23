//! Long work gets an ExecPlan, small work needs no plan, and vague work is offered one.

use crate::sample::*;
use plan_ls_tests::*;

const EXEC_PLAN: &str = "\
# Greet warmly

## Purpose / Big Picture

Visitors feel welcome.

## Progress

- [ ] `src/greet.rs`: Change the word.
- [ ] Mention the new word.

## Surprises & Discoveries

None yet.

## Decision Log

None yet.

## Outcomes & Retrospective

None yet.

## Plan of Work

Swap the word, then say so.

## Concrete Steps

1. `src/greet.rs`: Change the word.
2. `README.md`: Mention the new word.

## Validation and Acceptance

`cargo run` prints the new word.
";

#[test]
fn the_form_of_an_exec_plan_is_given_on_request_or_by_the_projects_rule() {
    let rule =
        "//- AGENTS.md\nFor long work, follow PLANS.md.\n//- PLANS.md\nKeep plans current.\n";
    for (files, task, given) in [
        ("", TASK, false),
        ("", "Write an ExecPlan for a warmer greeting", true),
        (rule, TASK, true),
    ] {
        let story = Story::new(PROJECT);
        story.add(files);
        story.model.will([done()]);

        story.open(HELIX).run("plan.enter", [task]);

        assert_eq!(story.model.request(0).text().contains("Decision Log"), given, "{task}");
    }
}

#[test]
fn building_keeps_an_exec_plan_up_to_date_for_a_stranger() {
    let story = Story::new(PROJECT);
    let editor = planned_as(&story, HELIX, EXEC_PLAN);
    let report = call(
        "report_step",
        json!({"step": 1, "outcome": "adapted", "note": "The word was in a format string."}),
    );
    story.model.will([first_step().and(report), done()]);

    editor.run("plan.exit", json!([null, "1"])).is("execute", "idle");

    let plan = editor.wait_for_text(&editor.plan(), "The word was in a format string.");
    let ticked: Vec<_> = plan.lines().filter(|line| line.starts_with("- [x]")).collect();
    assert!(ticked.len() == 1 && ticked[0].contains("src/greet.rs"), "{plan}");

    // Somebody else has only the file.
    let stranger = Story::new(PROJECT);
    stranger.write("plan.md", plan);
    stranger.model.will([second_step(), done()]);
    let editor = stranger.open(HELIX);
    editor.run("plan.resume", ["plan.md"]);
    let status = editor.run("plan.exit", ()).is("execute", "idle");
    assert!(
        status.steps.as_array().unwrap().iter().all(|step| step["outcome"] == "done"),
        "{}",
        status.steps
    );
    assert_lacks!(editor.plan_text(), "- [ ]");
}

#[test]
fn the_planner_may_point_to_a_direct_change_instead_of_planning() {
    let story = Story::new(PROJECT);
    story.model.will([say("This changes one line, so plan.do could make it directly.")]);

    let status =
        story.open(HELIX).run("plan.enter", ["`src/count.rs`: Change 41 to 42"]).is("plan", "idle");

    assert_has!(story.model.last().system(), "plan.do");
    assert_has!(story.model.last().system(), "ExecPlan");
    assert_has!(status.reply.unwrap(), "plan.do");
}

#[test]
fn a_large_request_gets_one_offer_to_plan_first() {
    let story = Story::new(PROJECT);
    story.configure("default_mode = 'execute'");
    story.model.otherwise(|_| done());
    let editor = story.open(HELIX);
    let offers = || editor.messages().lines().filter(|line| line.contains("plan.enter")).count();

    editor.run("plan.send", ["`src/count.rs`: Change 41 to 42"]).is("execute", "idle");
    assert_eq!(offers(), 0);

    editor.run("plan.send", ["Add authentication to src/main.rs, src/greet.rs and src/count.rs"]);
    editor.wait_for_message("plan.enter");

    editor.run("plan.send", ["Migrate the database schema as well"]).is("execute", "idle");
    assert_eq!(offers(), 1);
}
