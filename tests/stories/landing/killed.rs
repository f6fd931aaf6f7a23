//! `plan-ls apply` is all or nothing even when it is killed halfway.

use std::time::Instant;

use plan_ls_tests::*;

use super::user::{files, script};

const FILES: usize = 600;
const PLAN: &str = "# Shuffle\n\n## Steps\n\n1. Edit, move and delete the files in `src/`.\n";

/// Kills an apply once `moment` comes. False if it got to its end first.
fn is_rolled_back_after_a_kill(moment: impl Fn(&Story) -> bool) -> bool {
    let story = Story::new("");
    let name = |number: usize| format!("src/{number}.txt");
    (0..FILES).for_each(|number| story.write(name(number), format!("old {number}\n")));
    story.write("../shuffle.md", PLAN);
    let call = |number| match number % 4 {
        0 => edit(&name(number), "old", "new"),
        1 => move_file(&name(number), &format!("src/moved/{number}.txt")),
        2 => delete(&name(number)),
        _ => write(&format!("src/created/{number}.txt"), "new\n"),
    };
    script(&story, (0..FILES).map(call));
    let original = story.snapshot();

    let apply = story.spawn(&["apply", "--yes", "../shuffle.md"]);
    let deadline = Instant::now() + PATIENCE;
    while !moment(&story) {
        assert!(Instant::now() < deadline, "nothing was written");
        std::thread::yield_now();
    }
    drop(apply);
    if files(&story).contains_key(&format!("src/created/{}.txt", FILES - 1)) {
        return false;
    }
    assert_ne!(story.snapshot(), original);
    assert_has!(story.run(&["history"]).exits(0).stderr, "rolled back");
    assert_eq!(story.snapshot(), original);
    true
}

#[test]
fn a_kill_among_the_edits_is_rolled_back() {
    assert!((0..10).any(|_| is_rolled_back_after_a_kill(|story| !story.exists("src/1.txt"))));
}

#[test]
fn a_kill_among_the_new_files_is_rolled_back() {
    assert!(
        (0..10).any(|_| is_rolled_back_after_a_kill(|story| story.exists("src/created/3.txt")))
    );
}
