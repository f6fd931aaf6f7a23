//! The plan's commands run on the staged change, before any of it lands.

use super::*;

#[test]
#[ignore = "needs bwrap"]
fn a_failure_goes_back_to_the_model_and_a_pass_is_applied() {
    for client in EDITORS {
        let story = project(&format!("seq 20000; {CHECK}"));
        let editor = allowed(&story, client);
        let (before, gate) = (story.snapshot(), Gate::new());
        story.model.will([wrong_step().and(second_step()), done(), fix().paused(&gate), done()]);
        editor.start("plan.exit", ());
        gate.reached();
        let request = story.model.last();
        assert_has!(request.text(), "FAILED: a wrong word");
        assert!(request.text().len() < 30_000);
        assert_eq!(story.snapshot(), before);
        assert_no_edits(&editor);

        gate.release();
        assert_eq!(editor.settle().is("execute", "idle").verdicts(), ["passed"]);
        assert_eq!(built(&editor), [true, true]);
        editor.wait_for_message("`sh check.sh` passed");
    }
}

#[test]
#[ignore = "needs bwrap"]
fn after_three_rounds_the_set_waits_in_review_with_the_output() {
    let story = project(CHECK);
    let editor = allowed(&story, HELIX);
    story.model.will([wrong_step(), done()]);
    for _ in 0..3 {
        story.model.will([edit("src/greet.rs", "Ahoy", "Ahoy!"), done()]);
    }
    let status = editor.run("plan.exit", ()).is("execute", "review");
    assert_eq!((status.verdicts(), status.held_paths()), (vec!["failed"], vec!["src/greet.rs"]));
    assert_eq!(story.model.turns_left(), 0);
    assert_has!(editor.text(&editor.diff()), "FAILED: a wrong word");
    editor.wait_for_message("waits in review: a check did not pass");
    assert_no_edits(&editor);

    story.model.will([fix(), done()]);
    let status = editor.pick(&editor.actions(&editor.diff(), "Review"), "fix the failed");
    assert_eq!((status.verdicts(), status.held_paths()), (vec!["passed"], vec![]));
}

#[test]
fn with_no_sandbox_nothing_runs_until_the_change_is_applied() {
    let story = project("echo > ran");
    take_the_sandbox_away(&story);
    story.configure("build.allow_commands = ['/bin/sh']");
    let editor = planned_as(&story, VS_CODE, &plan_with(&["/bin/sh check.sh"]));
    assert_has!(editor.refused("plan.verify", ()), "no sandbox");
    story.model.will(build());
    assert_eq!(editor.run("plan.exit", ()).is("execute", "idle").verdicts(), ["not_run"]);
    editor.wait_for_message("not tested");
    assert!(!story.exists("ran"));
    editor.save("src/greet.rs");
    editor.save("README.md");
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
    assert!(story.exists("ran"));
}

#[test]
#[ignore = "needs bwrap"]
fn verify_while_planning_rehearses_the_preview_after_a_consent() {
    let story = project("");
    let command = "grep Welcome src/greet.rs > found";
    let editor = planned_as(&story, HELIX, &plan_with(&[command]));
    let before = story.snapshot();
    editor.run("plan.verify", ()).is("plan", "asking");
    story.model.will(build());
    let status =
        editor.pick(&editor.actions(&editor.plan(), "Greet"), &format!("Allow: {command}"));
    assert_eq!(status.is("plan", "idle").verdicts(), ["passed"]);
    let diff = editor.text(&editor.diff());
    assert_has!(diff, format!("`{command}` passed"));
    assert_has!(diff, "+    format!(\"Welcome");
    assert_eq!(story.snapshot(), before);

    // The model is not asked again, and neither is the user.
    assert_eq!(editor.run("plan.exit", ()).is("execute", "idle").verdicts(), ["passed"]);
    assert_eq!(built(&editor), [true, true]);
    assert!(!story.exists("found"));
}

#[test]
#[ignore = "needs bwrap"]
fn a_preview_that_was_read_is_not_fixed_unasked() {
    let story = project(CHECK);
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh"]));
    story.model.will([wrong_step(), done()]);
    assert_eq!(editor.run("plan.preview", ()).verdicts(), ["skipped"]);
    story.configure("build.allow_commands = ['sh']");
    assert_eq!(editor.run("plan.verify", ()).is("plan", "idle").verdicts(), ["failed"]);
    story.model.will([fix(), done()]);
    assert_eq!(editor.run("plan.fix", ()).is("plan", "idle").verdicts(), ["passed"]);
    assert_no_edits(&editor);
}

#[test]
#[ignore = "needs bwrap"]
fn a_part_of_a_set_is_not_said_to_have_passed() {
    let story = project(CHECK);
    let editor = allowed(&story, VS_CODE);
    story.model.will(build());
    assert_eq!(editor.run("plan.exit", ["pair"]).is("pair", "review").verdicts(), ["passed"]);
    assert!(editor.run("plan.reject", [2]).is("pair", "review").checks.is_empty());
}

#[test]
#[ignore = "needs bwrap"]
fn the_terminal_rehearses_too() {
    let story = project(CHECK);
    story.configure("build.allow_commands = ['sh check.sh']");
    story.model.will(research(&plan_with(&["sh check.sh"])));
    story.run(&["plan", TASK]).exits(0);
    let before = story.snapshot();
    story.model.will([wrong_step(), done(), done()]);
    assert_has!(story.run(&["verify", "--preview"]).exits(1).stderr, "FAILED: a wrong word");
    assert_has!(story.run(&["apply", "--yes"]).exits(3).stderr, "`sh check.sh` failed");
    assert_eq!(story.snapshot(), before);
}

#[test]
#[ignore = "needs bwrap"]
fn a_running_check_is_shown_masked_and_its_lines_are_not_kept() {
    let story = project("");
    let prints = "echo case $((6 * 7)); printf 'ghp_%s\\n' a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8
        printf -- '-----BEGIN %s KEY-----\\nMIIEvQIBADANBgkq\\nhkiG9w0BAQEFAASC\\n' PRIVATE";
    story.write("check.sh", format!("{prints}; sleep {}", marked_seconds(&story)));
    let editor = allowed(&story, VS_CODE.option("events", true));
    story.model.will(build());

    editor.start("plan.exit", ());
    let shown = editor.wait_for("the check's lines", |window| {
        let told = window.received("plan/event");
        let live = told.iter().map(|it| &it["event"]).filter(|it| it["kind"] == "live");
        let shown: String = live.map(|it| format!("{}\n", it["text"].as_str().unwrap())).collect();
        shown.contains("The rest is not shown").then_some(shown)
    });
    editor.run("plan.cancel", ());

    assert_has!(shown, "$ sh check.sh\ncase 42\n");
    assert_lacks!(shown, "a1B2c3D4");
    assert_lacks!(shown, "MIIEvQ");
    assert_lacks!(editor.request("plan/events", json!({})).to_string(), "case 42");
    assert!(!story.stored("case 42") && !story.model.heard("case 42"));
}

#[test]
#[ignore = "needs bwrap"]
fn a_failure_is_sent_with_one_instruction_and_only_the_hints_that_fit() {
    for (said, is_about_a_server) in [("Diff in a.rs", false), ("listen ENETUNREACH", true)] {
        let story = project(&format!("echo {said}; exit 1"));
        let editor = allowed(&story, VS_CODE);
        story.model.will(build().into_iter().chain([done()]));
        editor.run("plan.exit", ()).is("execute", "review");
        assert!(story.model.heard("leave it and say so") && !story.model.heard("Go on to build"));
        assert_eq!(story.model.heard("lets no test start a server"), ON_COPY && is_about_a_server);
    }
}

/// A script with a key and a password in it.
fn fixture(rest: &str) -> String {
    let armour = |word| format!("-----{word} {} KEY-----", "PRIVATE");
    let (begin, end) = (armour("BEGIN"), armour("END"));
    format!("KEY='{begin}\nswordfishswordfish\n{end}'\nURL=db://me:marlin5pike@host\n{rest}\n")
}

#[test]
#[ignore = "needs bwrap"]
fn a_source_file_with_a_key_is_there_without_the_key() {
    let story = project(&format!(". ./tls.sh; {CHECK}"));
    let text = fixture("echo loaded");
    story.write("tls.sh", &text);
    story.write("huge.sh", fixture(&"# more\n".repeat(200_000)));
    story.shell("git init -q; git add -A; git commit -qm Start");
    story.configure("build.allow_commands = ['sh']");
    let editor = planned_as(&story, VS_CODE, &plan_with(&["sh check.sh"]));
    let earlier = story.model.results().len();
    let keep = |line| call("run", json!({"command": line, "keep": true}));
    story.model.will([
        run("sh -c 'wc -c tls.sh huge.sh; git diff; grep -rc ordfis tls.sh; grep -o m.*ike tls.sh | cut -d: -f2'"),
        keep("sh -c 'echo echo spoilt >> tls.sh'"),
        run("sh tls.sh"),
        keep("sh -c 'rm tls.sh'"),
        read("tls.sh"),
    ]);
    story.model.will(build());
    assert_eq!(editor.run("plan.exit", ()).is("execute", "idle").verdicts(), ["passed"]);

    let results = story.model.results().split_off(earlier);
    assert_has!(results[0], &format!("{} tls.sh", text.len()));
    assert_has!(results[0], "huge.sh: No such file");
    assert_has!(results[0], "\n0\n");
    assert_eq!([&results[1], &results[3]].map(|it| it.trim()), ["Exit code 0."; 2]);
    assert_eq!(results[2].trim(), "Exit code 0.\nloaded");
    assert_has!(results[4], "holds a private key");
    assert!(!story.model.heard("swordfish") && !story.model.heard("marlin5pike"));
    assert!(!story.stored("swordfish"));
    assert_eq!(story.read("tls.sh"), text);
}

#[test]
#[ignore = "needs bwrap"]
fn a_test_that_needs_the_real_key_gets_the_hint_and_can_be_allowed() {
    let story = project(". ./tls.sh");
    story.write(
        "tls.sh",
        fixture("case $KEY in *ordfis*) ;; *) echo tls.sh:5: wrong; exit 1; esac"),
    );
    let editor = allowed(&story, VS_CODE);
    story.model.will(build().into_iter().chain([done()]));
    editor.run("plan.exit", ()).is("execute", "review");
    assert!(story.model.heard("it may need a secret (tls.sh)"));
    editor.run("plan.allowFile", ["tls.sh"]);
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
    editor.run("plan.revoke", ["tls.sh"]);
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["failed"]);

    // Its unsaved text counts, as any file's does.
    editor.replace("tls.sh", "exit 1", "true");
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
}
