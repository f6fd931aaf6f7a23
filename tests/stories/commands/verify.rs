//! `plan.verify` on the real files, and the consent that it needs.

use super::*;

/// A window outside plan mode, with a plan whose command is not allowed yet.
fn left(story: &Story, client: Client) -> Editor<'_> {
    let editor = planned_as(story, client, &plan_with(&["sh check.sh"]));
    editor.run("plan.leave", ());
    editor
}

#[test]
fn exit_neither_waits_for_a_consent_nor_implies_one() {
    let story = project("touch ran");
    let editor = planned_as(&story, HELIX, &plan_with(&["sh check.sh"]));
    story.model.will(build());
    assert_eq!(editor.run("plan.exit", ()).is("execute", "idle").verdicts(), ["skipped"]);
    editor.wait_for_message("`sh check.sh` was skipped");
    editor.save("src/greet.rs");
    editor.save("README.md");
    editor
        .pick(&editor.actions("src/greet.rs", "Welcome"), "Verify on the real files")
        .is("execute", "asking");
    assert!(!story.exists("ran"));
}

#[test]
fn a_consent_is_for_the_exact_command_is_remembered_and_can_be_withdrawn() {
    let story = project("echo >> runs");
    let mut editor = left(&story, HELIX);
    editor.run("plan.verify", ()).is("execute", "asking");
    editor.run("plan.reject", ()).is("execute", "idle");
    assert!(!story.exists("runs"));
    editor.run("plan.verify", ()).is("execute", "asking");
    editor.wait_for_message("sh check.sh");
    assert_eq!(editor.run("plan.accept", ()).verdicts(), ["passed"]);

    editor.restart();
    editor.run("plan.show", ());
    editor.run("plan.leave", ());
    editor.run("plan.verify", ()).is("execute", "idle");
    assert_eq!(story.read("runs"), "\n\n");

    editor.replace(&editor.plan(), "`sh check.sh` passes", "`sh check.sh more` passes");
    editor.run("plan.verify", ()).is("execute", "asking");
    editor.run("plan.cancel", ());
    editor.replace(&editor.plan(), "check.sh more", "check.sh");
    assert_has!(editor.refused("plan.revoke", ["make"]), "`sh check.sh`");
    editor.pick(&editor.actions(&editor.plan(), "Greet"), "Withdraw the consent for sh check.sh");
    editor.run("plan.verify", ()).is("execute", "asking");
    assert_eq!(story.read("runs"), "\n\n");
}

#[test]
fn a_plan_from_the_repository_grants_nothing() {
    let story = project("touch ran");
    story.write(".plan-ls.toml", "build.allow_commands = ['sh']");
    story.write("consents.json", r#"["sh check.sh"]"#);
    story.write(
        "PLAN.md",
        plan_with(&["sh check.sh"]) + "\n> Last verified today:\n> - `sh check.sh` passed\n",
    );
    assert_has!(story.run(&["verify", "PLAN.md"]).exits(1).stderr, "Nothing was run");
    assert!(!story.exists("ran"));

    story.spawn(&["verify", "PLAN.md"]).input("y\n").finish().exits(0);
    assert!(story.exists("ran"));
    story.run(&["verify", "PLAN.md"]).exits(0);
    assert_has!(story.run(&["revoke"]).exits(0).stderr, "sh check.sh");
    story.run(&["verify", "PLAN.md"]).exits(1);
}

#[test]
fn a_pipe_that_only_trims_the_output_hides_no_failure() {
    let story = project("echo error; exit 1");
    let commands = ["sh check.sh | tail -1", "sh check.sh | grep error"];
    let editor = planned_as(&story, VS_CODE, &plan_with(&commands));
    editor.run("plan.leave", ());
    editor.run("plan.verify", ());
    assert_eq!(editor.run("plan.accept", ()).verdicts(), ["failed", "passed"]);
}

#[test]
fn stale_files_are_not_tested() {
    let story = project("touch ran");
    let editor = allowed(&story, VS_CODE);
    editor.run("plan.leave", ());
    editor.open("README.md");
    editor.replace("src/greet.rs", "Hello", "Hi");
    assert_has!(editor.refused("plan.verify", ()), "src/greet.rs is not saved");
    assert!(!story.exists("ran"));
    editor.save("src/greet.rs");
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
}

#[test]
fn a_failure_is_shown_recorded_and_handed_over_without_secrets() {
    let story =
        project(&format!("cat .env; echo \"$DB_PASSWORD, $MY_PLAIN, [$OPENAI_API_KEY]\"; {CHECK}"));
    story.write(".env", "PASSWORD='swordfish'\n");
    story.write("src/greet.rs", "// Ahoy\n");
    story.set_env("DB_PASSWORD", "marlin-1234");
    story.set_env("OPENAI_API_KEY", "dummy");
    story.set_env("MY_PLAIN", "inherited");
    let editor = allowed(&story, VS_CODE);
    editor.run("plan.leave", ());
    assert_has!(editor.refused("plan.fix", ()), "No command has failed");
    assert_eq!(editor.run("plan.verify", ()).is("execute", "idle").verdicts(), ["failed"]);
    editor.wait_for_text(&editor.conversation(), "    FAILED: a wrong word");
    assert_has!(editor.plan_text(), "> - `sh check.sh` failed with exit code 1");

    story.model.will([fix(), done()]);
    editor.pick(&editor.actions(&editor.plan(), "Greet"), "fix the failed");
    assert!(
        story.model.heard("FAILED: a wrong word") && story.model.heard("[masked], inherited, []")
    );
    assert!(!story.model.heard("swordfish") && !story.model.heard("marlin"));

    // A plan that was only left authorises nothing.
    editor.run("plan.accept", ()).is("execute", "idle");
    editor.save("src/greet.rs");
    editor.run("plan.verify", ());
    assert_has!(editor.plan_text(), "> - `sh check.sh` passed");
    assert_lacks!(editor.plan_text(), "failed");
}

#[test]
fn the_terminal_verifies_and_fixes() {
    let story = project(CHECK);
    story.write("src/greet.rs", "// Ahoy\n");
    story.configure("build.allow_commands = ['sh check.sh']");
    story.model.will(research(&plan_with(&["sh check.sh"])));
    story.run(&["plan", TASK]).exits(0);
    assert_has!(story.run(&["verify"]).exits(1).stdout, "FAILED: a wrong word");
    story.model.will([fix(), done()]);
    story.spawn(&["fix"]).input("y\n").finish().exits(0);
    story.run(&["verify"]).exits(0);
    assert_has!(story.run(&["show"]).stdout, "`sh check.sh` passed");
}

#[test]
fn a_plan_with_no_commands_says_so() {
    let story = project("");
    let editor = planned_as(
        &story,
        VS_CODE,
        &plan_with(&[]).replace("## Verification\n", "## Verification\n\nLook.\n"),
    );
    assert_has!(editor.refused("plan.verify", ()), "has no checks");
}
