//! Workspaces as they really are.
#![cfg(unix)]

use crate::sample::*;
use plan_ls_tests::*;

/// Plans with every way of looking around, builds, and gives the results of `more`.
fn plan_and_build(story: &Story, client: Client, folder: &str, more: Turn) -> Vec<String> {
    story.model.will([grep("greeting").and(glob("**/*.rs")).and(search("greeting")).and(more)]);
    let editor = planned(story, client);
    let mut results = story.model.request(1).results();
    results.drain(..3).for_each(|result| assert_has!(result, "src/greet.rs"));

    story.model.will(build());
    editor.run("plan.exit", ()).is("execute", "idle");
    assert_has!(editor.text(&format!("{folder}/src/greet.rs")), "Welcome");
    assert_lacks!(editor.log(), "panicked");
    results
}

#[test]
#[cfg(target_os = "linux")]
fn pipes_loops_binaries_huge_lines_and_odd_names_stop_nothing() {
    use std::os::unix::ffi::OsStrExt;

    let story = Story::new(PROJECT);
    story.shell("mkfifo pipe.rs AGENTS.md .plan-ls.toml .gitignore src/.ignore; ln -s loop.rs loop.rs; ln -s .. src/up; ln -s gone.rs dangling.rs",
    );
    story.write("binary.rs", b"greeting\0\xff\xfe");
    story.write("minified.js", "greeting();".repeat(14 * 1024 * 1024 / 11));
    story.write(std::ffi::OsStr::from_bytes(b"caf\xe9.rs"), "fn greeting() {}");
    story.write("line\nbreak.rs", "fn greeting() {}");

    let odd = [
        "pipe.rs",
        "loop.rs",
        "dangling.rs",
        "binary.rs",
        "minified.js",
        "src/up/src/up/README.md",
    ];
    let results =
        plan_and_build(&story, NEOVIM, ".", odd.map(read).into_iter().fold(say(""), Turn::and));

    for (name, result) in odd.iter().zip(&results).take(4) {
        assert_has!(result, name);
    }
    assert!(results[4].len() < 32_000);
    assert_has!(results[5], "It says hello.");
}

#[test]
#[cfg(target_os = "linux")]
fn what_cannot_be_read_is_named_and_what_cannot_be_written_changes_nothing() {
    let story = Story::new(PROJECT);
    story.write("locked/a.rs", "fn greeting() {}");
    story.shell("chmod 0 locked src/count.rs; chmod 444 README.md");
    story.model.will([grep("greeting").and(read("locked/a.rs")).and(read("src/count.rs"))]);
    story.model.will(build());

    // Root must first give up its right to ignore permissions.
    let script =
        r#"[ $(id -u) = 0 ] && set -- setpriv --bounding-set=-all --inh-caps=-all "$@"; exec "$@""#;
    let mut sh = story.command("sh");
    sh.args(["-c", script, "sh"]).arg(binary()).args([
        "do",
        "--yes",
        "`src/greet.rs`, `README.md`: Change them",
    ]);
    let outcome = Running::start(&mut sh).finish();
    story.shell("chmod 700 locked");

    let results = story.model.results();
    assert_has!(results[0], "Not searched: 1 unreadable");
    results[1..3].iter().for_each(|result| assert_has!(result, "Permission denied"));
    assert_has!(outcome.exits(1).stderr, "README.md");
    assert_lacks!(story.read("src/greet.rs"), "Welcome");
}

#[test]
fn files_that_come_and_go_during_research_stop_nothing() {
    let story = Story::new(PROJECT);
    let _churn = Running::start(story.command("sh").args([
        "-c",
        "for n in $(seq 3000); do mkdir -p tmp/a; echo greeting > tmp/a/x.rs; rm -r tmp; done",
    ]));

    let again = (0..30).map(|_| grep("greeting").and(glob("**/*.rs"))).fold(say(""), Turn::and);
    let results = plan_and_build(&story, VS_CODE, ".", again);

    results.iter().for_each(|result| assert_has!(result, "src/greet.rs"));
}

#[test]
fn no_git_is_needed() {
    let story = Story::new(PROJECT);
    story.shell("rmdir .git; echo built > .gitignore; mkdir built; echo greeting > built/out.rs");

    assert_lacks!(plan_and_build(&story, HELIX, ".", grep("greeting"))[0], "out.rs");
}

#[test]
fn a_worktree_with_a_submodule_is_an_ordinary_workspace() {
    let story = Story::new(PROJECT);
    story.shell("git init -q ../lib; echo 'fn vendored() {}' > ../lib/lib.rs; git -C ../lib add .; git -C ../lib commit -qm Start
        git init -q; git add .; git commit -qm Start; git worktree add -q ../tree; cd ../tree
        git -c protocol.file.allow=always submodule -q add \"$PWD/../lib\" vendor",
    );

    let looks = grep("vendored").and(read("../workspace/README.md"));
    let results = plan_and_build(&story, VS_CODE.folders(&["../tree"]), "../tree", looks);

    assert_has!(results[0], "vendor/lib.rs");
    assert_lacks!(results[1], "It says hello.");
}

#[test]
fn the_home_folder_as_the_root_keeps_its_secrets() {
    let story = Story::new(PROJECT);
    story.set_env("HOME", &story.root);
    let secrets = [
        ".ssh/id_ed25519",
        ".aws/credentials",
        ".netrc",
        ".config/gh/hosts.yml",
        ".bash_history",
        ".gnupg/secring.gpg",
        ".kube/config",
        ".docker/config.json",
    ];
    secrets.iter().for_each(|name| story.write(name, "greeting dummy-secret"));

    plan_and_build(
        &story,
        HELIX,
        ".",
        secrets.map(read).into_iter().fold(grep("dummy"), Turn::and),
    );

    assert!(!story.model.heard("dummy-secret"));
}
