//! The same stories where bubblewrap does not start, and those that only a copy could get wrong.
#![expect(clippy::duplicate_mod, reason = "both back ends must pass the same stories")]

#[path = "installs.rs"]
mod installs;
#[path = "kept.rs"]
mod kept;
#[path = "limits.rs"]
mod limits;
#[path = "own_tools.rs"]
mod own_tools;
#[path = "rehearsal.rs"]
mod rehearsal;
#[path = "tool.rs"]
mod tool;

use super::*;

const ON_COPY: bool = true;

/// On a machine that denies user namespaces.
fn project(script: &str) -> Story {
    let story = super::project(script);
    let denied = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1";
    add_program(&story, "bwrap", denied);
    story
}

#[test]
fn doctor_names_the_back_end_and_why_it_is_not_the_overlay() {
    let story = project("");
    story.model.will([say("OK")]);
    let said = story.run(&["doctor"]).exits(0).stdout;
    assert_has!(said, "commands run on a copy");
    assert_has!(said, "uid map: Permission denied");
}

#[test]
fn a_bubblewrap_that_confines_nothing_fails_its_trial() {
    let story = project("");
    let skip = r#"while [ "$1" != --chdir ]; do shift; done; cd "$2"; shift 10"#;
    let start = "echo 'plan-ls: the sandbox has started'; echo the staged text";
    let trial = format!(r#"exec '{}' --in-sandbox trial "$@""#, binary().display());
    add_program(&story, "bwrap", &format!("{skip}; {start}; {trial}"));
    story.model.will([say("OK")]);
    let said = story.run(&["doctor"]).exits(0).stdout;
    assert_has!(said, "a trial command read a file as it was");
    assert_has!(said, "commands run on a copy");
}

#[test]
fn the_real_files_can_be_neither_read_nor_written() {
    let story = project("");
    let root = story.root.display();
    story.write(
        "check.sh",
        format!("cat {root}/src/greet.rs; echo > {root}/README.md; mv {root}/src ."),
    );
    story.configure("plan.allow_commands = ['sh', 'cat']");
    let (before, editor) = (story.snapshot(), story.open(VS_CODE));
    editor.replace("src/greet.rs", "Hello", "Ahoy");
    let results = told(&story, &editor, &["sh check.sh", &format!("cat {root}/src/greet.rs")]);
    assert_has!(results[0], "Permission denied");
    assert_lacks!(results[0], "Hello");
    assert_has!(results[1], "Ahoy");
    assert_eq!(story.snapshot(), before);
}

#[test]
fn the_copy_follows_whatever_the_user_does() {
    let story = project("find a b -type f -o -type l | sort | xargs grep .");
    story.add("//- a/in/f\none\n//- b/in/f\ntwo\n//- a/goes\nx\n//- a/turns\nx\n");
    story.link("a/link", story.path("b/in/f"));
    story.configure("plan.allow_commands = ['sh']");
    let editor = story.open(VS_CODE);
    let seen = || told(&story, &editor, &["sh check.sh"]).remove(0);
    assert_has!(seen(), "a/goes:x\na/in/f:one\na/link:two\na/turns:x\nb/in/f:two");

    // A swap leaves the times of the files as they were.
    story.shell(
        "mv a/in c; mv b/in a/in; mv c b/in; rm a/goes a/turns; mkdir a/turns; echo y > a/turns/f",
    );
    assert_has!(seen(), "\na/in/f:two\na/link:one\na/turns/f:y\nb/in/f:one");
    story.shell("cp -p a/in/f c; echo six > a/in/f; touch -r c a/in/f");
    assert_has!(seen(), "a/in/f:six");
}

#[test]
fn a_link_that_a_command_leaves_leads_no_write_of_ours_outside() {
    let story = project("");
    story.write("check.sh", format!("rm -r src; ln -s {}/src src", story.root.display()));
    story.configure("plan.allow_commands = ['sh', 'cat']");
    let (before, editor) = (story.snapshot(), story.open(VS_CODE));
    editor.replace("src/greet.rs", "Hello", "Ahoy");
    assert_has!(told(&story, &editor, &["sh check.sh", "cat src/greet.rs"])[1], "Ahoy");
    assert_eq!(story.snapshot(), before);
}

#[test]
fn a_build_folder_that_knows_the_real_sources_is_left_out_and_a_huge_file_is_linked() {
    let story = project("ls build; wc -c < weights; echo >> weights");
    story.add("//- .gitignore\nbuild\nweights\n//- build/CMakeCache.txt\n//- build/old_test\n");
    std::fs::File::create(story.path("weights")).unwrap().set_len(100_000_000).unwrap();
    story.configure("plan.allow_commands = ['sh']");
    let said = told(&story, &story.open(VS_CODE), &["sh check.sh"]).remove(0);
    assert_lacks!(said, "old_test");
    assert_has!(said, "100000000");
    assert_eq!(story.path("weights").metadata().unwrap().len(), 100_000_000);
}

#[test]
fn what_a_cancelled_command_changed_is_taken_back() {
    let story = project("");
    let mark = marked_seconds(&story);
    story.write("check.sh", format!("echo spoilt > README.md; rm src/main.rs; sleep {mark}"));
    story.configure("plan.allow_commands = ['sh', 'cat']");
    let editor = story.open(VS_CODE);
    story.model.will([run("sh check.sh")]);
    editor.start("plan.enter", ["Look around"]);
    poll("the command to start", || is_running(&mark).then_some(()));
    editor.run("plan.cancel", ());
    let said = told(&story, &editor, &["cat README.md src/main.rs"]).pop().unwrap();
    assert_has!(said, "It says hello.");
    assert_has!(said, "fn main");
}
