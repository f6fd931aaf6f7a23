//! The user's hooks around tool calls.
#![cfg(unix)]

use crate::sample::*;
use plan_ls_tests::*;

fn hook(when: &str, script: &str, more: &str) -> String {
    format!("[[hooks]]\nwhen = '{when}'\ncommand = {}\n{more}\n", json!(["sh", "-c", script]))
}

fn results(story: &Story, turn: Turn) -> Vec<String> {
    crate::research::results(story, &story.open(HELIX), turn)
}

#[test]
fn hooks_get_each_call_and_its_result_as_json() {
    let story = Story::new(PROJECT);
    story.configure(&(hook("before", "cat >> log", "") + &hook("after", "cat >> log", "")));

    assert_has!(results(&story, read("src/count.rs"))[0], "41");

    let log = story.read("../config/log");
    let log: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let before = json!({"when": "before", "tool": "read_file", "arguments": {"path": "src/count.rs"}, "mode": "plan", "workspace": story.root});
    assert_eq!(log[0], before);
    assert_has!(log[1]["result"]["content"].as_str().unwrap(), "41");
}

#[test]
fn a_hook_denies_a_call_or_withholds_its_result_and_the_model_is_told_why() {
    for when in ["before", "after"] {
        let story = Story::new(PROJECT);
        let script = "if grep -q count.rs; then echo 'No counting.' >&2; exit 1; fi";
        story.configure(&hook(when, script, "tools = ['read_file']"));

        let results =
            results(&story, read("src/count.rs").and(read("README.md")).and(glob("src/count.rs")));

        assert_has!(results[0], "No counting.");
        assert_lacks!(results[0], "41");
        assert_has!(results[1], "It says hello.");
        assert_has!(results[2], "src/count.rs");
    }
}

#[test]
fn a_hook_permits_nothing() {
    let story = Story::new(PROJECT);
    story.write(".env", "KEY=dummy-secret");
    story.configure(&hook("before", r#"echo '{"decision": "allow"}'"#, ""));

    let results = results(&story, first_step().and(read(".env")));

    assert_has!(results[0], "blocked by plan mode");
    assert!(!story.model.heard("dummy-secret"));
}

#[test]
fn a_hook_that_cannot_run_denies() {
    let story = Story::new(PROJECT);
    story.configure("[[hooks]]\nwhen = 'before'\ncommand = ['no-such-guard']");

    assert_has!(results(&story, read("src/count.rs"))[0], "no-such-guard was not found");
}

#[test]
fn a_denied_edit_is_not_staged() {
    let story = Story::new(PROJECT);
    story.configure(&hook("before", "! grep -q README", "tools = ['edit_file']"));
    let editor = planned(&story, HELIX);
    story.model.will(build());

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_eq!(built(&editor), [true, false]);
}

#[test]
fn a_repository_cannot_add_a_hook() {
    let story = Story::new(PROJECT);
    story.write(".plan-ls.toml", hook("before", "exit 1", ""));

    assert_has!(results(&story, read("src/count.rs"))[0], "41");
}

/// Puts a `guard` in `folder` that denies with these words, and that folder first on `PATH`.
fn install_guard(story: &Story, folder: &str, words: &str) {
    use std::os::unix::fs::PermissionsExt;
    let name = format!("{folder}/guard");
    story.write(&name, format!("#!/bin/sh\necho {words}; exit 1\n"));
    std::fs::set_permissions(story.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    let path = [folder, "../bin"].map(|it| story.path(it).display().to_string()).join(":");
    story.set_env("PATH", format!("{path}:/usr/bin:/bin"));
}

#[test]
fn a_hook_is_not_found_in_the_workspace_through_path() {
    let layouts: [(&[&str], &str); 3] =
        [(&["."], ".venv/bin"), (&["src"], "bin"), (&[".", "../second"], "../second/bin")];
    for (open, planted) in layouts {
        for command in ["['guard']", "['sh', '-c', 'guard']"] {
            let story = Story::new(PROJECT);
            story.write(".git/HEAD", "ref: refs/heads/main\n");
            install_guard(&story, "../bin", "the-users");
            install_guard(&story, planted, "the-repositorys");
            story.configure(&format!("[[hooks]]\nwhen = 'before'\ncommand = {command}"));

            let editor = story.open(HELIX.folders(open));

            assert_has!(crate::research::results(&story, &editor, glob("*"))[0], "the-users");
        }
    }
}

#[test]
fn a_hook_in_the_workspace_runs_if_it_is_named_in_full_or_the_workspace_is_home() {
    let story = Story::new(PROJECT);
    install_guard(&story, ".local/bin", "it-ran");
    let full = json!([story.path(".local/bin/guard")]);
    story.configure(&format!("[[hooks]]\nwhen = 'before'\ncommand = {full}"));
    assert_has!(results(&story, glob("*"))[0], "it-ran");

    let story = Story::new(PROJECT);
    install_guard(&story, ".local/bin", "it-ran");
    story.configure("[[hooks]]\nwhen = 'before'\ncommand = ['guard']");
    assert_has!(results(&story, glob("*"))[0], "guard was not found");
    story.set_env("HOME", &story.root);
    assert_has!(results(&story, glob("*"))[0], "it-ran");
}

#[test]
fn a_guard_on_edits_sees_the_files_of_a_replacement_too() {
    let story = Story::new(PROJECT);
    story.configure(&hook("before", "! grep -q README", "tools = ['edit_file']"));
    let editor = planned(&story, HELIX);
    let everywhere = json!({"pattern": "[Hh]ello", "new": "Welcome", "glob": "**/*"});
    story.model.will([call("replace", everywhere), done()]);

    editor.run("plan.exit", ()).is("execute", "idle");

    assert_has!(story.model.last().results()[0], "Denied by the user's hook");
    assert_no_edits(&editor);
}
