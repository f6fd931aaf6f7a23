//! A check that ran and failed holds the change, whatever the plan or the output says.

use super::*;

fn verified_by(lines: &str) -> String {
    PLAN.replace("- `cargo run` prints the new word.\n", &format!("```verify\n{lines}\n```\n"))
}

/// Builds `plan` with a model that fixes nothing.
fn exit(story: &Story, plan: &str) -> Status {
    story.configure("build.allow_commands = ['sh', 'cat', 'grep', 'no-such-tool']");
    let editor = planned_as(story, VS_CODE, plan);
    story.model.will(build());
    story.model.otherwise(|_| done());
    let status = editor.run("plan.exit", ());
    assert_eq!(built(&editor), [status.phase == "idle"; 2]);
    status
}

#[track_caller]
fn assert_held(status: Status, note: &str) {
    let status = status.is("execute", "review");
    assert_eq!(status.verdicts(), ["failed"]);
    assert_has!(status.checks[0]["note"].as_str().unwrap(), note);
}

#[test]
#[ignore = "needs bwrap"]
fn the_words_beside_a_command_excuse_no_exit_code() {
    for words in [": errors are gone.", " should fail.", " exits with code 1."] {
        let plan = plan_with(&["sh check.sh"]).replace(" passes.", words);
        assert_held(exit(&project("exit 1"), &plan), "exit code 1");
    }
}

#[test]
#[ignore = "needs bwrap"]
fn a_verify_block_counts_under_a_heading_in_any_language() {
    let plan = verified_by("sh check.sh").replace("## Verification", "## Verifikation");
    assert_held(exit(&project("grep -q Hello src/greet.rs"), &plan), "exit code 1");
}

#[test]
#[ignore = "needs bwrap"]
fn words_about_the_network_are_only_a_hint() {
    let script = "grep -q Hello src/greet.rs || { echo 'FAILED works in offline mode'; exit 1; }";
    assert_held(exit(&project(script), &verified_by("sh check.sh")), "may need the network");
}

#[test]
#[ignore = "needs bwrap"]
fn having_failed_before_is_only_a_hint() {
    let more = "grep -q Hello src/greet.rs || printf 'FAILED test_x[2]\\nFAILED test_x[3]\\n'";
    for more in [more, ""] {
        let story = project(&format!("echo 'FAILED test_x[1]'\n{more}\nexit 1"));
        assert_held(exit(&story, &verified_by("sh check.sh")), "failed before the change too");
        assert!(story.model.heard("failed before the change too"));
    }
}

#[test]
#[ignore = "needs bwrap"]
fn a_secret_that_the_sandbox_hides_is_only_a_hint() {
    let story = project("");
    story.write(".env", "A=swordfish");
    assert_held(exit(&story, &verified_by("cat .env")), "a secret (.env)");
}

#[test]
#[ignore = "needs bwrap"]
fn a_missing_program_holds_the_change_and_says_what_to_do() {
    for line in ["no-such-tool x", "! no-such-tool x", "sh check.sh"] {
        assert_held(exit(&project("no-such-tool"), &verified_by(line)), "Install it");
    }
}

#[test]
#[ignore = "needs bwrap"]
fn a_bang_turns_a_check_round() {
    let status = exit(&project(""), &verified_by("! grep -rn Hello src")).is("execute", "idle");
    assert_eq!(status.verdicts(), ["passed"]);
    assert_held(exit(&project(""), &verified_by("! grep -rn Welcome src")), "exit code 0");
}

#[test]
fn a_consented_bang_does_not_hide_a_missing_program_either() {
    let story = project("");
    let plan = verified_by("! grep -rn Ahoy src | grep .\n! no-such-tool > out");
    let editor = planned_as(&story, VS_CODE, &plan);
    editor.run("plan.leave", ());
    editor.run("plan.verify", ()).is("execute", "asking");
    assert_eq!(editor.run("plan.accept", ()).verdicts(), ["passed", "failed"]);
}

#[test]
fn a_check_with_no_consent_lets_the_change_land_as_not_tested() {
    let story = project("");
    let editor = planned_as(&story, VS_CODE, &verified_by("make all\ncat README.md > f"));
    story.model.will(build());
    let status = editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!(status.verdicts(), ["skipped", "skipped"]);
    editor.wait_for_message("not tested");
}
