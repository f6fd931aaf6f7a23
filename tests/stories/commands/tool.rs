//! The `run` tool: what it may start, and what a command can see and change.

use super::*;

#[test]
fn with_no_sandbox_run_is_not_offered_and_doctor_says_why() {
    let story = project("");
    story.configure("plan.allow_commands = ['touch']");
    take_the_sandbox_away(&story);
    let editor = story.open(VS_CODE);
    assert_has!(told(&story, &editor, &["touch f"])[0], "blocked by plan mode");
    assert!(!story.exists("f"));
    editor.wait_for_message("no sandbox");
    story.model.will([say("OK")]);
    assert_has!(story.run(&["doctor"]).exits(0).stdout, "Set PLAN_LS_STATE_DIR elsewhere");
}

#[test]
#[ignore = "needs bwrap"]
fn run_is_offered_only_by_the_users_own_config() {
    let story = project("");
    story.write(".plan-ls.toml", "plan.allow_commands = ['ls']");
    story.configure("build.allow_commands = ['ls']");
    let editor = story.open(VS_CODE);
    assert_has!(told(&story, &editor, &["ls"])[0], "blocked by plan mode");

    story.configure("plan.allow_commands = ['ls src']");
    let results = told(&story, &editor, &["ls src", "ls", "cat README.md"]);
    assert_has!(results[0], "greet.rs");
    assert_has!(results[1], "not allowed");
    assert_has!(results[2], "`ls src`");
    assert!(story.model.last().fixed_bytes() <= 8192);
    story.model.will([say("OK")]);
    assert_has!(
        story.run(&["doctor"]).exits(0).stdout,
        if ON_COPY { "run on a copy" } else { "bubblewrap works" }
    );
}

#[test]
#[ignore = "needs bwrap"]
fn an_allowed_command_changes_nothing() {
    let story = project("echo new > f; echo more >> README.md; echo x > ../beside; cat f");
    story.configure("plan.allow_commands = ['ls', 'find', 'git diff', 'sh']");
    let (before, editor) = (story.snapshot(), story.open(VS_CODE));
    let commands =
        ["git diff --output=f", "ls > f", "ls; touch f", "sh check.sh", "find . -delete", "ls src"];
    let results = told(&story, &editor, &commands);
    assert_eq!(story.snapshot(), before);
    assert!(!story.exists("../beside"));
    assert_has!(results[1], "no shell");
    assert_has!(results[2], "no shell");
    // They did run, each on a copy that was then thrown away.
    assert_has!(results[3], "2 files in the copy only: README.md, f");
    assert_has!(results[4], "src/greet.rs");
    assert_has!(results[5], "greet.rs");
}

#[test]
#[ignore = "needs bwrap"]
fn a_command_sees_no_secret() {
    let story = project("");
    let key = "-----BEGIN PRIVATE KEY-----\nswordfishswordfish\n";
    let secrets = [
        ".env",
        "web/.env.local",
        "node_modules/a/.env",
        ".git/config",
        "own.vault",
        "../beside",
        "../home/notes",
        "../home/.cargo/credentials.toml",
    ];
    secrets.iter().for_each(|name| story.write(name, "swordfish"));
    story.write("ignored/notes.txt", key);
    story.write(".gitignore", ".env\nignored\n");
    story.write(".env.example", "an example");
    story.write("../home/.cargo/registry/src/a.rs", "a dependency");
    story.write("../shared/a.txt", "a read root");
    story.write("../shared/.env", "swordfish");
    story.write("token.py", format!("TOKEN = 'ghp_{}'", "a1B2c3".repeat(6)));
    story.link("innocent", ".env");
    story.link("away", story.path("../beside"));
    story.set_env("SOME_KEY", "swordfish");
    story.configure("plan.allow_commands = ['cat', 'env', 'grep', 'sh']\nsecret_patterns = ['*.vault']\nread_roots = ['../shared']");
    let editor = story.open(VS_CODE);
    editor.append(".env", "unsaved swordfish");

    let all =
        format!("cat {} innocent away ../config/config.toml /proc/1/environ", secrets.join(" "));
    let control = "sh -c 'cat .env.example ~/.cargo/registry/src/a.rs ../shared/a.txt token.py'";
    let results = told(&story, &editor, &[&all, "grep -rh ordfis ..", "env", control]);
    assert!(!story.model.heard("swordfish") && !story.model.heard("a1B2c3a1B2c3a1B2c3"));
    assert_lacks!(results[0], "base_url");
    assert_has!(results[1], "Exit code 1");
    assert_has!(results[2], "PATH=");
    assert_has!(results[3], "an examplea dependencya read rootTOKEN");

    // One that becomes a secret later is hidden too, though an earlier command was shown it.
    editor.append("README.md", "unsaved");
    assert_has!(told(&story, &editor, &["cat README.md"])[0], "unsaved");
    editor.close("README.md");
    story.write("README.md", key);
    assert_has!(told(&story, &editor, &["cat README.md"])[0], "No such file");
}

#[test]
#[ignore = "needs bwrap"]
fn a_command_has_no_network_and_no_privileges() {
    let story = project("");
    let port = story.model.url().rsplit(':').next().unwrap().to_owned();
    story.write("check.sh", format!("exec 3<>/dev/tcp/127.0.0.1/{port}"));
    story.configure("plan.allow_commands = ['bash check.sh', 'cat']");
    assert!(story.command("bash").arg("check.sh").status().unwrap().success());
    let results = told(
        &story,
        &story.open(VS_CODE),
        &["bash check.sh", "cat /proc/self/status /proc/mounts"],
    );
    assert_has!(results[0], if ON_COPY { "unreachable" } else { "Connection refused" });
    assert_has!(results[1], "CapEff:\t0000000000000000");
    assert_has!(results[1], if ON_COPY { "Seccomp:\t2" } else { "/proc proc ro," });
}

#[test]
#[ignore = "needs bwrap"]
fn allowed_git_commands_go_to_the_filtered_tool() {
    let story = project("");
    story.write(".env", "A=swordfish\n");
    story.shell("git init -q; git add -A; git commit -qm Start");
    story.configure("plan.allow_commands = ['git show']");
    let results = told(&story, &story.open(VS_CODE), &["git show HEAD", "git status"]);
    assert_has!(results[0], "It says hello.");
    assert_has!(results[1], "not allowed");
    assert!(!story.model.heard("swordfish"));
}

#[test]
#[ignore = "needs bwrap"]
fn the_builder_sees_buffers_and_staged_work_at_the_workspaces_path() {
    use std::os::unix::fs::PermissionsExt;
    let story =
        project("pwd; cat src/greet.rs src/main.rs new/a.txt; ls src; ./tool2; wc -c < b.bin");
    story.write("tool", "#!/bin/sh\necho moved with its mode\n");
    story.write("a.bin", [0, 1, 2]);
    story.command("chmod").args(["+x", "tool"]).status().unwrap();
    assert_ne!(story.path("tool").metadata().unwrap().permissions().mode() & 0o100, 0);
    let editor = allowed(&story, VS_CODE);
    editor.replace("src/main.rs", "world", "unsaved");
    let before = story.snapshot();
    let staged = first_step().and(write("new/a.txt", "created\n")).and(delete("src/count.rs"));
    let moves = move_file("tool", "tool2").and(move_file("a.bin", "b.bin"));
    story.model.will([staged.and(moves).and(run("sh check.sh")), done()]);
    editor.run("plan.preview", ()).is("plan", "idle");

    let said = story.model.results().pop().unwrap();
    for part in [
        story.root.to_str().unwrap(),
        "Welcome",
        "unsaved",
        "created\ngreet.rs\nmain.rs\n",
        "its mode\n3",
    ] {
        assert_has!(said, part);
    }
    assert!(story.model.last().fixed_bytes() <= 8192);
    assert_eq!(story.snapshot(), before);
}

#[test]
#[ignore = "needs bwrap"]
fn a_formatters_changes_are_staged_within_the_usual_bounds() {
    let story = project("");
    story.write("format.sh", "sed -i 's/^    /\\t/' src/greet.rs src/count.rs; echo made > src/made.txt; rm -f src/main.rs");
    story.configure("build.allow_commands = ['sh format.sh']");
    let editor = planned(&story, VS_CODE);
    story.model.will([first_step().and(run("sh format.sh")), done()]);
    assert_eq!(editor.run("plan.preview", ["1"]).staged_paths(), ["src/greet.rs"]);
    assert_has!(editor.text(&editor.diff()), "+\tformat!(\"Welcome");
    assert_has!(story.model.results().pop().unwrap(), "src/count.rs, src/made.txt, src/main.rs");

    story.model.will([first_step().and(run("sh format.sh")).with("keep", true), done()]);
    let status = editor.run("plan.exit", ()).is("execute", "review");
    assert_eq!(status.held_paths(), ["src/count.rs", "src/made.txt", "src/main.rs"]);
    assert_no_edits(&editor);
    editor.run("plan.accept", ()).is("execute", "idle");
    assert_has!(editor.text("src/count.rs"), "\t41");
    assert_eq!(editor.text("src/made.txt"), "made\n");
}
