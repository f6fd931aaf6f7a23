//! Commands that go too far. Each is bounded by itself, so a guard that fails harms nothing.

use super::*;

/// The script is stopped at the setting, nothing of it lives on, and the staged work is kept.
#[track_caller]
fn is_stopped(setting: &str, limit: &str, script: &str) {
    let story = project("");
    let mark = marked_seconds(&story);
    story.write("check.sh", script.replace("LONG", &mark));
    story.configure(&format!("commands.{setting}"));
    let editor = allowed(&story, VS_CODE);
    story.model.will(build());
    let status = editor.run("plan.exit", ()).is("execute", "review");
    assert_eq!(status.verdicts(), ["stopped"]);
    assert_has!(status.checks[0]["note"].as_str().unwrap(), limit);
    assert!(status.checks[0]["output"].as_str().unwrap().len() < 9000);
    poll("its children to end", || (!is_running(&mark)).then_some(()));

    story.write("check.sh", CHECK);
    story.configure("commands.seconds = 900");
    assert_eq!(editor.run("plan.verify", ()).is("execute", "review").verdicts(), ["passed"]);
    editor.run("plan.accept", ()).is("execute", "idle");
    assert_eq!(built(&editor), [true, true]);
}

#[test]
#[ignore = "needs bwrap"]
fn a_hang_is_stopped() {
    is_stopped("seconds = 1", "limit of 1 s", "setsid sleep LONG & sleep LONG");
}

#[test]
#[ignore = "needs bwrap"]
fn a_flood_is_stopped() {
    is_stopped("output_mb = 1", "1 MB of output", "yes flood | head -c 3000000; sleep LONG");
}

#[test]
#[ignore = "needs bwrap"]
fn forking_is_stopped() {
    is_stopped("processes = 30", "30 processes", "for i in $(seq 45); do sleep LONG & done; wait");
}

#[test]
#[ignore = "needs bwrap"]
fn a_memory_hog_is_stopped() {
    let script = "held=$(head -c 40000000 /dev/zero | tr '\\0' a); sleep LONG; true";
    is_stopped("memory_mb = 20", "20 MB of memory", script);
}

#[test]
#[ignore = "needs bwrap"]
fn filling_the_disk_is_stopped() {
    let script = "for i in 1 2 3 4 5; do head -c 1000000 /dev/zero > big$i; done; sleep LONG";
    is_stopped("disk_mb = 2", "2 MB of disk", script);
}

#[test]
#[ignore = "needs bwrap"]
fn cancel_ends_a_rehearsal_and_keeps_the_work() {
    let story = project("");
    let mark = marked_seconds(&story);
    story.write("check.sh", format!("sleep {mark}"));
    let editor = allowed(&story, VS_CODE);
    story.model.will(build());
    editor.start("plan.exit", ());
    poll("the command to start", || is_running(&mark).then_some(()));
    editor.run("plan.cancel", ()).is("plan", "idle");
    poll("the command to end", || (!is_running(&mark)).then_some(()));

    story.write("check.sh", CHECK);
    assert_eq!(editor.run("plan.exit", ()).is("execute", "idle").verdicts(), ["passed"]);
    assert_eq!(built(&editor), [true, true]);
}

#[test]
fn on_the_real_files_a_limit_a_cancel_and_a_crash_each_end_all_children() {
    let story = project("");
    let mark = marked_seconds(&story);
    story.write("check.sh", format!("sleep {mark} & sleep {mark}"));
    let editor = allowed(&story, VS_CODE);
    editor.run("plan.leave", ());
    let until =
        |running: bool| poll("the command", || (is_running(&mark) == running).then_some(()));

    story.configure("commands.seconds = 1");
    assert_eq!(editor.run("plan.verify", ()).verdicts(), ["stopped"]);
    until(false);
    story.configure("commands.seconds = 900");
    editor.start("plan.verify", ());
    until(true);
    editor.run("plan.cancel", ()).is("execute", "idle");
    until(false);
    editor.start("plan.verify", ());
    until(true);
    drop(editor);
    until(false);
}
