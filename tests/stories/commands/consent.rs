//! Commands with no config file: "Test and build", the builder's questions, and hidden files.

use super::*;
use serde_json::json;

/// Says how many tests passed, as pytest does.
fn counting() -> Story {
    project(&format!("{CHECK}; echo '3 passed in 0.01s'"))
}

fn choices(status: &Status) -> Vec<&str> {
    let choices = status.consent["choices"].as_array().unwrap();
    choices.iter().map(|choice| choice["id"].as_str().unwrap()).collect()
}

#[test]
fn test_and_build_comes_first_shows_the_checks_and_is_the_only_consent_needed() {
    for client in EDITORS {
        let story = counting();
        let editor = planned_as(&story, client, &plan_with(&["sh check.sh"]));
        assert_eq!(editor.run("plan.status", ()).checks_to_allow, ["sh check.sh"]);
        let actions = editor.actions(&editor.plan(), "Greet");
        assert_eq!(actions[0]["title"], "Plan: Test and build: sh check.sh");
        story.model.will([wrong_step().and(second_step()), done(), fix(), done()]);
        let status = editor.pick(&actions, "Test and build").is("execute", "idle");
        assert_eq!((status.verdicts(), &status.checks[0]["passed"]), (vec!["passed"], &json!(3)));
        assert_eq!(built(&editor), [true, true]);
        editor.wait_for_message("`sh check.sh` passed (3 tests)");
    }
}

#[test]
fn the_native_prompt_and_the_lens_offer_it_too() {
    let story = counting();
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh"]));
    let uri = editor.run("plan.status", ()).plan_uri;
    let lenses = editor.request("textDocument/codeLens", json!({"textDocument": {"uri": uri}}));
    assert_eq!(lenses[0]["command"]["title"], "Test and build: sh check.sh");

    editor.wait_for_message("Test and build runs this in the sandbox, from now on: sh check.sh");
    story.model.will(build());
    editor.answer(Answer::Pick("Test and build"));
    editor.wait_for_message("`sh check.sh` passed");
}

#[test]
fn it_allows_only_the_lines_that_were_shown_and_only_if_the_exit_is_taken() {
    let story = counting();
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh", "ls"]));
    editor.refused("plan.exit", [json!({"allowChecks": ["ls"], "revision": "an older one"})]);
    assert_eq!(editor.run("plan.status", ()).checks_to_allow, ["sh check.sh", "ls"]);

    story.model.will(build());
    let status = editor.run("plan.exit", [json!({"allowChecks": ["sh check.sh", "make"]})]);
    assert_eq!(status.verdicts(), ["passed", "skipped"]);
    assert_lacks!(editor.refused("plan.revoke", ["ls"]), "make");
}

#[test]
fn a_consent_for_the_sandbox_is_none_for_the_real_files() {
    let story = project("touch ran");
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh"]));
    story.model.will([first_step().and(second_step()).and(run("sh check.sh -x")), done()]);
    editor.run("plan.exit", [json!({"allowChecks": ["sh check.sh"]})]).is("execute", "asking");
    assert_eq!(editor.run("plan.accept", ["always"]).verdicts(), ["passed"]);
    editor.save("src/greet.rs");
    editor.save("README.md");

    let status = editor.run("plan.verify", ()).is("execute", "asking");
    assert_has!(status.consent["question"].as_str().unwrap(), "real files");
    assert!(!story.exists("ran"));
    editor.run("plan.accept", ());
    assert!(story.exists("ran"));
}

#[test]
fn a_consent_that_the_first_release_stored_holds_in_both_places() {
    let story = project("touch ran");
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh"]));
    let stores = std::fs::read_dir(story.state.join("workspaces")).unwrap();
    for store in stores {
        story.write(store.unwrap().path().join("consents.json"), r#"["sh check.sh"]"#);
    }
    assert!(editor.run("plan.status", ()).checks_to_allow.is_empty());
    story.model.will(build());
    assert_eq!(editor.run("plan.exit", ()).verdicts(), ["passed"]);
    editor.save("src/greet.rs");
    editor.save("README.md");
    editor.run("plan.verify", ()).is("execute", "idle");
    assert!(story.exists("ran"));
}

#[test]
fn the_builders_command_asks_once_always_or_no() {
    let story = project("echo ran $1");
    let editor = planned(&story, HELIX);
    let commands = ["sh check.sh a", "sh check.sh b", "sh check.sh c", "sh check.sh d"];
    story.model.will(commands.map(run).into_iter().chain(build()));
    let status = editor.run("plan.exit", ()).is("execute", "asking");
    assert_eq!(choices(&status), ["once", "always", "no"]);
    assert_eq!(status.consent["details"], json!(["sh check.sh a"]));
    assert_has!(editor.refused("plan.accept", ["twice"]), "once, always, no");
    editor.run("plan.reject", ()).is("execute", "asking");
    editor.run("plan.accept", ()).is("execute", "asking");
    editor
        .pick(&editor.actions(&editor.plan(), "Greet"), "Always allow `sh check.sh` here")
        .is("execute", "idle");
    assert!(story.model.heard("did not allow") && !story.model.heard("ran a"));
    assert!(["ran b", "ran c", "ran d"].iter().all(|said| story.model.heard(said)));

    // Planning keeps its own list, and a withdrawal counts at once.
    assert_lacks!(told(&story, &editor, &["sh check.sh e"]).pop().unwrap(), "ran e");
    editor.run("plan.revoke", ["sh check.sh"]);
    story.model.will([run("sh check.sh f")]);
    editor.run("plan.do", ["Go on"]).is("execute", "asking");
}

#[test]
fn with_nobody_to_ask_the_answer_is_no_and_the_terminal_can_test_and_build() {
    let story = counting();
    story.model.will(research(&plan_with(&["sh check.sh"])));
    assert_has!(story.run(&["plan", TASK]).exits(0).stderr, "plan-ls apply --test");
    story.model.will([run("cat README.md")].into_iter().chain(build()));
    let said = story.run(&["apply", "--test", "--yes"]).exits(0).stderr;
    assert_has!(said, "`sh check.sh` passed (3 tests)");
    assert!(story.model.heard("did not allow"));
}

#[test]
fn a_hidden_file_is_named_and_can_be_allowed_but_stays_masked() {
    let story = project("cat tests/.env && ! cat .env");
    story.add("//- tests/.env\nA=swordfish\n//- .env\nB=marlinspike\n");
    let editor = allowed(&story, VS_CODE);
    story.model.will(build().into_iter().chain([done()]));
    let status = editor.run("plan.exit", ()).is("execute", "review");
    assert_eq!(status.checks[0]["hidden"], json!(["tests/.env", ".env"]));
    assert!(story.model.heard("hidden from it: tests/.env, .env"));
    assert_has!(editor.refused("plan.allowFile", ["../config/config.toml"]), "not a file of");

    editor.pick(&editor.actions(&editor.diff(), "Review"), "Let commands read tests/.env");
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
    story.model.will([run("sh check.sh").and(read("tests/.env")), done()]);
    editor.run("plan.rework", ["Look again"]);
    assert!(story.model.heard("A=[masked]") && !story.model.heard("swordfish"));

    editor.run("plan.revoke", ["tests/.env"]);
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["failed"]);
}

#[test]
fn the_same_output_is_not_given_twice() {
    let story = project(&format!("seq 1000 1100; echo took 0.$$s; {CHECK}"));
    let editor = allowed(&story, VS_CODE);

    story.model.will([wrong_step().and(run("sh check.sh")), done(), fix(), done()]);
    story.model.otherwise(|_| done());
    editor.run("plan.preview", ());
    let heard = story.model.last().text();
    assert_has!(heard, "the same as last time");
    assert_eq!(heard.matches("1099").count(), 1);
}

#[test]
fn the_model_is_told_of_the_projects_tools_and_they_serve_the_real_files_too() {
    let story = project("");
    story.add("//- .venv/pyvenv.cfg\n//- .venv/bin/owntest\n#!/bin/sh\n//- .venv/bin/ls\n#!/bin/sh\nexit 1\n");
    story.shell("chmod +x .venv/bin/*");
    story.configure("build.allow_commands = ['owntest', 'ls']");
    let editor = planned_as(&story, VS_CODE, &(plan_with(&["ls"]) + "\n```verify\nowntest\n```\n"));
    story.model.will([first_step(), done()]);
    story.model.otherwise(|_| done());
    editor.run("plan.preview", ());
    assert!(story.model.heard(".venv/bin (owntest, ls)"));
    // There, a repository does not get to replace the system's programs.
    editor.run("plan.reject", ());
    editor.run("plan.leave", ());
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed", "passed"]);
}
