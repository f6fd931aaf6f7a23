//! `plan-ls apply` is all or nothing even when it is killed halfway, and recovery spares whatever
//! the user has done since.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use plan_ls_tests::*;

use super::user::{files, script};

const PLAN: &str = "# Shuffle\n\n## Steps\n\n1. `src/`: edit, move and delete its files.\n";
const OLD: &str = "old text, which is long";

type Tree = BTreeMap<String, String>;

/// An apply of this many files, in turn edited, moved, deleted and created.
struct Shuffle {
    story: Story,
    before: Tree,
    after: Tree,
}

fn name(number: usize) -> String {
    format!("src/{number:03}.txt")
}

impl Shuffle {
    fn new(count: usize) -> Self {
        let story = Story::new("");
        story.write("../shuffle.md", PLAN);
        let (mut calls, mut after) = (Vec::new(), Tree::new());
        for number in 0..count {
            let (old, from) = (format!("{number} {OLD}"), name(number));
            let to = from.replace("src/", "src/new/");
            let new = format!("{number} {}", ["new", &"much longer ".repeat(9)][number / 4 % 2]);
            story.write(&from, &old);
            let (call, left) = match number % 4 {
                0 => (read(&from).and(write(&from, &new)), vec![(from, new)]),
                1 => (move_file(&from, &to), vec![(to, old)]),
                2 => (delete(&from), vec![]),
                _ => (write(&to, &new), vec![(from, old), (to, new)]),
            };
            calls.push(call);
            after.extend(left);
        }
        script(&story, calls);
        Self { before: files(&story), after, story }
    }

    /// Kills the apply once the change to this file shows.
    fn kill_at(&self, name: &str) {
        let _apply = self.story.spawn(&["apply", "--yes", "../shuffle.md"]);
        let deadline = Instant::now() + PATIENCE;
        let now = || std::fs::read_to_string(self.story.path(name)).ok();
        while now().as_ref() == self.before.get(name) {
            assert!(Instant::now() < deadline, "nothing was written");
            std::thread::sleep(std::time::Duration::from_micros(100));
        }
    }

    /// One whose kill at `name` came before `unreached` was changed.
    fn killed(name: &str, unreached: &str) -> Self {
        let attempt = |_| {
            let shuffle = Self::new(300);
            shuffle.kill_at(name);
            (files(&shuffle.story).get(unreached) == shuffle.before.get(unreached))
                .then_some(shuffle)
        };
        (0..10).find_map(attempt).expect("the apply always got further")
    }

    fn recover(&self) -> String {
        self.story.run(&["history"]).exits(0).stderr
    }
}

#[test]
fn a_kill_among_the_edits_the_new_files_or_the_deletions_is_rolled_back() {
    for moment in ["src/004.txt", "src/new/003.txt", "src/002.txt"] {
        let shuffle = Shuffle::killed(moment, "src/298.txt");
        let report = shuffle.recover();
        assert_has!(report, "rolled back");
        assert_eq!(files(&shuffle.story), shuffle.before);
        assert!(!shuffle.story.exists("src/new"));

        let copies = report.split_once("is kept in ").unwrap().1.split_once(".\n").unwrap().0;
        assert_eq!(shuffle.story.read(format!("{copies}/000.txt")), "0 new");
    }
}

#[test]
fn a_file_that_was_not_reached_is_left_alone_whatever_it_holds() {
    let Shuffle { story, mut before, after } = Shuffle::killed("src/000.txt", "src/280.txt");
    for (number, text) in [(284, ""), (288, "288 old"), (292, &after[&name(292)])] {
        story.write(name(number), text);
        before.insert(name(number), text.to_owned());
    }
    assert_has!(story.run(&["history"]).exits(0).stderr, "rolled back");
    assert_eq!(files(&story), before);
}

#[test]
fn a_change_that_was_finished_by_hand_stays_and_can_be_undone() {
    let shuffle = Shuffle::killed("src/000.txt", "src/new/001.txt");
    let Shuffle { story, before, after } = &shuffle;
    after.iter().for_each(|(name, text)| story.write(name, text));
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        std::fs::remove_file(story.path(name)).unwrap();
    }

    assert_has!(shuffle.recover(), "stay as they are");
    assert_eq!(files(story), *after);

    story.run(&["undo"]).exits(0);
    assert_eq!(files(story), *before);
}

#[test]
fn an_editor_that_opens_a_half_applied_tree_recovers_it_and_says_so() {
    for client in [VS_CODE, HELIX.folders(&["src"])] {
        let shuffle = Shuffle::killed("src/002.txt", "src/298.txt");
        let editor = shuffle.story.open(client);
        editor.wait_for_message("An interrupted apply was rolled back");
        assert_eq!(files(&shuffle.story), shuffle.before);
    }
}

#[test]
fn nothing_that_the_user_does_between_a_kill_and_the_recovery_is_lost() {
    seeds(12, |rng| {
        let shuffle = Shuffle::new(12);
        let Shuffle { story, before, after } = &shuffle;
        let names: Vec<_> = before.keys().chain(after.keys()).collect();
        let changed = names.iter().filter(|name| before.get(**name) != after.get(**name));
        shuffle.kill_at(rng.choice(changed.collect::<Vec<_>>()).unwrap());

        let (found, mut mine) = (files(story), BTreeSet::new());
        for _ in 0..rng.usize(..5) {
            let name = *rng.choice(&names).unwrap();
            let now = std::fs::read_to_string(story.path(name)).unwrap_or_default();
            let text = match rng.u8(..5) {
                0 => now[..rng.usize(..=now.len())].to_owned(),
                1 => String::new(),
                2 => format!("{now} typed-{}", rng.u32(..)),
                3 => format!("typed-{}", rng.u32(..)),
                _ => after.get(name).cloned().unwrap_or(now),
            };
            story.write(name, &text);
            mine.insert(name);
        }
        let left = files(story);
        mine.retain(|name| left.get(*name) != found.get(*name));

        let report = shuffle.recover();
        let now = files(story);
        assert!(now.keys().all(|name| !name.contains(".plan-ls-")), "a parked file is left");
        if mine.is_empty() {
            assert!(now == *before || now == *after, "{now:#?}");
        }
        // A file that was edited under its new name is moved back with its edits.
        let moved_back = |name: &str| now.get(&name.replace("new/", ""));
        let copies = report.split_once("is kept in ").map(|(_, rest)| rest.split(".\n").next());
        let copy = |name: &str| std::fs::read(format!("{}/{}", copies??, &name[4..])).ok();
        for name in &mine {
            let text = &left[*name];
            let stays = now.get(*name) == Some(text) || moved_back(name) == Some(text);
            // Only the start of our own text, or all of it, can be taken for ours.
            let is_like_ours = after.get(*name).is_some_and(|ours| ours.starts_with(text));
            let is_kept = copy(name).is_some_and(|bytes| bytes == text.as_bytes());
            assert!(stays || is_like_ours && is_kept, "{name} held {text:?}. {report}{now:#?}");
        }
        let involved = |name: &str| mine.iter().any(|own| own.ends_with(&name[4..]));
        for (name, text) in before.iter().filter(|(name, _)| !involved(name)) {
            let expected =
                if report.contains("rolled back") { Some(text) } else { after.get(name) };
            assert_eq!(now.get(name), expected, "{name}. {report}");
        }
    });
}
