//! The store under kills and failing writes.
#![cfg(unix)]

use crate::sample::*;
use plan_ls_tests::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

/// Every line says which revision it is of, so that a mixture shows.
fn revision(number: usize) -> String {
    let notes: String =
        (0..200).map(|line| format!("Line {line} of revision {number}.\n")).collect();
    format!("{PLAN}\n## Notes\n\n{notes}")
}

#[track_caller]
fn assert_whole(text: &str) {
    let number = text
        .trim_end()
        .trim_end_matches('.')
        .rsplit(' ')
        .next()
        .and_then(|number| number.parse().ok());
    assert_eq!(text, revision(number.unwrap_or(0)));
}

fn revise_for_ever(story: &Story) {
    let count = AtomicUsize::new(1);
    story.model.otherwise(move |request| {
        match (request.results().is_empty(), request.tools().contains(&"edit_file")) {
            (true, false) => {
                write_plan(&revision(count.fetch_add(1, Ordering::Relaxed))).and(offer_exit())
            }
            (true, true) => first_step().and(stray_edit()),
            _ => done(),
        }
    });
}

#[test]
fn after_a_kill_at_any_moment_every_plan_opens_whole_and_no_approval_survives() {
    seeds(10, |rng| {
        let story = Story::new(PROJECT);
        let client = rng.choice([HELIX, VS_CODE]).unwrap();
        let editor = planned_as(&story, client.clone(), &revision(0));
        revise_for_ever(&story);
        let mut offers = vec![offer(&editor)];

        // The moment is the point of this story, so it alone sleeps.
        let (moment, id) = (Duration::from_micros(rng.u64(..300_000)), editor.process_id());
        let killed = Arc::new(AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(moment);
                Running::start(story.command("sh").args(["-c", &format!("kill -KILL {id}")]))
                    .finish();
                killed.store(true, Ordering::Relaxed);
            });
            while !killed.load(Ordering::Relaxed) {
                let commands = ["send", "send", "enter", "fork", "exit", "cancel"];
                let command = rng.choice(commands).unwrap();
                let arguments =
                    if ["send", "enter"].contains(&command) { json!([TASK]) } else { json!([]) };
                let params = json!({"command": format!("plan.{command}"), "arguments": arguments});
                let Some(status) = editor.request_unless_ended("workspace/executeCommand", params)
                else {
                    break;
                };
                if status["revision"].is_string() {
                    offers.push(
                        json!([{"planId": status["planId"], "revision": status["revision"]}]),
                    );
                }
                std::thread::sleep(Duration::from_millis(rng.u64(..30)));
            }
        });
        drop(editor);

        let editor = story.open(client);
        let history = editor.request("plan/history", json!({}));
        let mut whole = 0;
        for entry in history.as_array().unwrap() {
            let Status { plan, phase, .. } = editor.run("plan.resume", [&entry["id"]]);
            if phase == "review" {
                editor.run("plan.reject", ());
            }
            editor.status().is("plan", "idle");
            // One that was killed before its first revision is empty.
            if !plan.is_empty() {
                assert_whole(&plan);
                whole += 1;
            }
            editor.refused("plan.accept", ());
            offers.iter().for_each(|offer| drop(editor.refused("plan.exit", offer)));
        }
        assert!(whole > 0, "the first plan is gone");
        assert_no_edits(&editor);
    });
}

#[test]
fn a_write_that_fails_halfway_leaves_the_stored_plan_whole() {
    let story = Story::new(PROJECT);
    story.model.will(research(&revision(0)));
    story.run(&["plan", TASK]).exits(0);
    revise_for_ever(&story);

    // In blocks of 512 bytes: too small for anything, for the plan, and for its conversation.
    for size in [0, 4, 16] {
        let script = format!("trap '' XFSZ; ulimit -f {size}; exec \"$0\" send Again");
        let outcome = Running::start(story.command("sh").args(["-c", &script]).arg(binary()))
            .finish()
            .exits(0);

        assert_whole(&outcome.stdout);
        assert_eq!(outcome.stderr.matches("cannot be stored").count(), 1);
        assert_whole(&story.run(&["show"]).exits(0).stdout);
    }
}

#[test]
fn only_their_owner_can_read_stored_plans() {
    use std::os::unix::fs::PermissionsExt;

    let story = Story::new(PROJECT);
    story.model.will(research(PLAN).into_iter().chain(build()));
    story.run(&["plan", TASK]).exits(0);
    story.run(&["apply", "--yes"]).exits(0);

    let (mut paths, mut files) = (vec![story.state.clone()], 0);
    while let Some(path) = paths.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
        files += usize::from(path.is_file());
        // Copies keep their files' modes, so there the closed folder is the guard.
        if !path.ends_with("sandbox") {
            paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        }
    }
    assert!(files > 5);
}
