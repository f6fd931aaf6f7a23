//! Build output is kept between runs, and never passes for the build of another text.

use super::*;

/// Builds as `make` and Cargo do: only if the source is newer than the output.
const BUILD: &str = "mkdir -p out; if [ out/a -nt a.txt ]; then echo fresh; else echo built; until [ out/a -nt a.txt ]; do cp a.txt out/a; done; fi; cat out/a";

fn scene() -> Story {
    let story = project(BUILD);
    story.write(".gitignore", "out/\n");
    story.write("a.txt", "one");
    story.configure("plan.allow_commands = ['sh', 'cat', 'ls']");
    story
}

fn built(story: &Story, editor: &Editor) -> String {
    told(story, editor, &["sh check.sh"])[0].replace("Exit code 0.\n", "").replace('\n', " ")
}

fn build_outside(story: &Story) {
    assert!(story.command("sh").arg("check.sh").output().unwrap().status.success());
}

#[test]
#[ignore = "needs bwrap"]
fn a_second_run_is_incremental_even_after_a_restart() {
    let story = scene();
    let mut editor = story.open(VS_CODE);
    editor.replace("a.txt", "one", "two");
    assert_eq!(built(&story, &editor), "built two");
    assert_eq!(built(&story, &editor), "fresh two");
    editor.restart();
    assert_eq!(built(&story, &editor), "fresh two");
    assert!(!story.exists("out"));
}

#[test]
#[ignore = "needs bwrap"]
fn an_edit_that_was_dropped_is_built_away() {
    let story = scene();
    let editor = story.open(VS_CODE);
    editor.replace("a.txt", "one", "two");
    assert_eq!(built(&story, &editor), "built two");
    editor.close("a.txt");
    assert_eq!(built(&story, &editor), "built one");

    told(&story, &editor, &["sh -c 'printf three > a.txt; sh check.sh'"]);
    assert_eq!(built(&story, &editor), "built one");
}

#[test]
#[ignore = "needs bwrap"]
fn kept_output_hides_no_newer_file() {
    let story = scene();
    let editor = story.open(VS_CODE);
    assert_eq!(built(&story, &editor), "built one");
    story.write("out/a", "the user's");
    assert_has!(told(&story, &editor, &["cat out/a"])[0], "the user's");

    told(&story, &editor, &["sh -c 'rm -r out src; mkdir out src; touch out/b'"]);
    story.write("out/c", "");
    assert_has!(told(&story, &editor, &["ls out src"])[0], "a\nb\nc\n\nsrc:\ncount.rs");
}

#[test]
#[ignore = "needs bwrap"]
fn the_users_own_build_does_not_pass_for_the_sandboxs() {
    let story = scene();
    let editor = story.open(VS_CODE);
    editor.replace("a.txt", "one", "two");
    assert_eq!(built(&story, &editor), "built two");
    build_outside(&story);
    assert_eq!(built(&story, &editor), "built two");
}
