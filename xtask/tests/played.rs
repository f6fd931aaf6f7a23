//! A real task from end to end, with this test as the model that answers through files.

#![cfg(unix)]
#![expect(clippy::disallowed_methods, reason = "it sets up a repository and runs xtask")]

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::json;

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");
const HISTORY: &str =
    "git init -q; git config user.name Test; git config user.email test@example.com
    echo old >word.txt; git add .; git commit -qm First
    echo new >word.txt; git commit -qam Second";
const TASK: &str = r#"
    repository = "https://example.com/owner/words"
    commit = "HEAD"
    task = "Make the word new."
    note = "Keep it short."
    allow_commands = []
    check = "grep -x new word.txt""#;
const PLAN: &str = "# A new word\n\n## Current state\nIt is old.\n\n## Approach\nReplace it.\n\n\
    ## Steps\n1. `word.txt`: write the new word.\n\n## Risks\nNone.\n\n\
    ## Verification\n```verify\ngrep new word.txt\n```\n";

/// With what cargo needs to build the server, and none of the user's keys.
fn command(program: &str, folder: &Path) -> Command {
    let kept = ["PATH", "HOME", "CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "PLAN_LS_BIN"];
    let mut command = Command::new(program);
    command.env_clear().envs(env::vars_os().filter(|(name, _)| kept.iter().any(|it| name == it)));
    command.current_dir(folder).stdout(Stdio::piped());
    command
}

/// Gives the next request.
fn reply(folder: &Path, request: usize, text: &str) -> String {
    let mut play = command(XTASK, folder);
    play.args(["play", "exchange", "--reply", &request.to_string()]).stdin(Stdio::piped());
    let mut play = play.spawn().unwrap();
    play.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    String::from_utf8(play.wait_with_output().unwrap().stdout).unwrap()
}

/// The table that a run prints, given the calls of its build.
fn table(build: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, clone) = (scratch.path(), scratch.path().join("owner/words"));
    fs::create_dir_all(&clone).unwrap();
    assert!(command("bash", &clone).args(["-ec", HISTORY]).status().unwrap().success());
    fs::create_dir_all(folder.join("tasks/own")).unwrap();
    fs::write(folder.join("tasks/own/word.toml"), TASK).unwrap();

    let mut eval = command(XTASK, folder);
    eval.args(["eval", "--real", "tasks", "--played", "exchange", "--logs", "logs"]);
    let mut eval = eval.env("PLAN_LS_CLONES", folder).spawn().unwrap();
    while !folder.join("exchange/1.request").exists() && eval.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(20));
    }
    let plan = format!("CALL plan_write {}\nCALL exit_plan_mode {{}}", json!({"content": PLAN}));
    let requests = [
        reply(folder, 1, &plan),
        reply(folder, 2, "CALL exit_plan_mode {}"),
        reply(folder, 3, &format!("{build}\nCALL finish {{\"reply\": \"Done.\"}}")),
    ];
    let expected = ["Keep it short.", "Build the approved plan.", "There are no more requests."];
    if !requests.iter().zip(expected).all(|(request, expected)| request.contains(expected)) {
        eval.kill().unwrap();
    }
    let output = eval.wait_with_output().unwrap();
    assert!(output.status.success(), "{requests:#?}");
    String::from_utf8(output.stdout).unwrap()
}

fn edit(new: &str) -> String {
    format!("CALL edit_file {}", json!({"path": "word.txt", "old": "old", "new": new}))
}

#[test]
fn a_right_change_passes_and_a_wrong_one_fails() {
    for (new, passed) in [("new", 1), ("newer", 0)] {
        let (table, row) = (table(&edit(new)), format!("| {passed} of 1 | 0 | 1 + 1 + 1 = 3 |"));
        assert!(table.contains(&row), "{table}");
    }
}

#[test]
fn a_held_change_is_counted_and_accepted_before_the_check() {
    let unstated = json!({"path": "other.txt", "content": "more\n"});
    let table = table(&format!("{}\nCALL write_file {unstated}", edit("new")));
    assert!(table.contains("| own/word | 1 of 1 | 1 | 1 + 1 + 1 = 3 |"), "{table}");
}
