//! The checks of a draft that is changed, or built ahead.

use super::*;

/// A window in which a failed check holds a wrong first step and a right second one.
fn failing(story: &Story) -> Editor<'_> {
    let editor = allowed(story, VS_CODE);
    story.model.will([wrong_step().and(second_step()).and(stray_edit()), done(), done()]);
    let status = editor.run("plan.exit", ()).is("execute", "review");
    assert_eq!((status.verdicts(), status.held_paths()), (vec!["failed"], vec!["src/count.rs"]));
    editor
}

#[test]
#[ignore = "needs bwrap"]
fn a_failure_outlasts_the_rejection_of_another_file() {
    let story = project(CHECK);
    let editor = failing(&story);

    let status = editor.run("plan.reject", ["src/count.rs"]).is("execute", "review");
    assert_eq!((status.verdicts(), &status.checks[0]["outdated"]), (vec!["failed"], &json!(true)));

    assert_eq!(editor.run("plan.accept", ()).is("execute", "idle").verdicts(), ["failed"]);
    assert_has!(editor.wait_for_message("Changed"), "`sh check.sh` failed");
}

#[test]
#[ignore = "needs bwrap"]
fn a_failure_can_be_fixed_after_a_restart() {
    let story = project(CHECK);
    drop(failing(&story));

    story.model.will([fix(), done()]);
    assert_eq!(
        story.open(VS_CODE).run("plan.fix", ()).is("execute", "review").verdicts(),
        ["passed"]
    );
}

#[test]
fn so_can_one_on_the_real_files() {
    let story = project(CHECK);
    story.write("src/greet.rs", "// Ahoy\n");
    let mut editor = allowed(&story, VS_CODE);
    editor.run("plan.leave", ());
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["failed"]);
    editor.restart();

    story.model.will([fix(), done()]);
    assert_eq!(editor.run("plan.fix", ()).is("execute", "review").staged_paths(), ["src/greet.rs"]);
}

#[test]
#[ignore = "needs bwrap"]
fn a_draft_is_tested_ahead_and_typing_in_it_puts_the_result_out_of_date() {
    let story = project(CHECK);
    story.configure("build = { ahead = true, allow_commands = ['sh check.sh'] }");
    story
        .model
        .will(research(&plan_with(&["sh check.sh", "touch ran"])).into_iter().chain(build()));
    let editor = story.open(VS_CODE);
    editor.run("plan.enter", [TASK]);
    let status = editor.wait_for_status("the draft", |status| !status.staged.is_null());
    assert_eq!(status.verdicts(), ["passed", "skipped"]);

    let file = status.staged["files"][0]["draftUri"].as_str().unwrap();
    editor.run("plan.reject", [2]);
    editor.run("plan.verify", ());
    editor.run("plan.reject", ()).is("plan", "idle");
    editor.open(file);
    editor.replace(file, "Welcome", "Ahoy");
    editor.wait_for_status("the result to age", |status| status.checks[0]["outdated"] == true);

    assert_eq!(
        editor.run("plan.exit", ()).is("execute", "review").verdicts(),
        ["failed", "skipped"]
    );
}
