//! How often `plan-ls search` puts a file that the real fix changed first, or in the top five,
//! and how often the first request holds the lines that it changed.

use crate::table::Table;
use plan_ls_tests::*;
use std::path::{Path, PathBuf};

const HISTORY_TASKS: usize = 30;
const SOURCES: [&str; 8] = ["c", "go", "java", "js", "py", "rs", "ts", "tsx"];

#[derive(serde::Deserialize)]
struct Task {
    repo: PathBuf,
    commit: String,
    task: String,
    files: Vec<String>,
    /// The commit after the fix, where it is known.
    fix: Option<String>,
}

/// One JSON task to a line. Each one's `repo` is a clone under `repositories`.
pub fn of_issues(table: &mut Table, file: &Path, repositories: &Path) {
    let lines = std::fs::read_to_string(file).unwrap();
    let tasks = lines.lines().map(|line| serde_json::from_str::<Task>(line).unwrap());
    let tasks: Vec<_> = tasks.map(|it| Task { repo: repositories.join(&it.repo), ..it }).collect();
    score(table, "issues", &tasks, Some((62.0, 87.0)));
}

/// The latest commits that modify one to three source files, tests aside, and add none.
/// The message is the task, and the parent commit is searched.
pub fn of_history(table: &mut Table, repositories: &[PathBuf]) {
    let from = |repo: &PathBuf| {
        let format = "--format=%x01%H%x02%P%x02%B%x02";
        let log =
            git(&Story::new(""), repo, &["log", "-2000", "--no-merges", "--name-status", format]);
        let task = |record: &str| {
            let [fix, commit, task, changes] = record.split('\x02').collect::<Vec<_>>()[..] else {
                return None;
            };
            let is_source = |line: &&str| {
                line.rsplit('.').next().is_some_and(|it| SOURCES.contains(&it))
                    && !line.contains("test")
            };
            let files = changes
                .lines()
                .filter(is_source)
                .map(|line| Some(line.strip_prefix("M\t")?.to_owned()));
            let files: Vec<_> = files.collect::<Option<_>>()?;
            ((1..=3).contains(&files.len()) && task.split_whitespace().count() >= 4).then(|| Task {
                repo: repo.clone(),
                commit: commit.into(),
                task: task.into(),
                files,
                fix: Some(fix.into()),
            })
        };
        log.split('\x01').filter_map(task).take(HISTORY_TASKS).collect::<Vec<_>>()
    };
    score(table, "commit messages", &repositories.iter().flat_map(from).collect::<Vec<_>>(), None);
}

fn score(table: &mut Table, what: &str, tasks: &[Task], targets: Option<(f64, f64)>) {
    let (mut places, mut openings) = (Vec::new(), Vec::new());
    for tasks in tasks.chunk_by(|a, b| a.repo == b.repo) {
        let story = Story::new("");
        story.model.otherwise(|_| say("Done."));
        for task in tasks {
            git(
                &story,
                &task.repo,
                &[
                    "--work-tree",
                    story.root.to_str().unwrap(),
                    "read-tree",
                    "--reset",
                    "-u",
                    &task.commit,
                ],
            );
            let found =
                story.spawn(&["search", "--json", "--limit", "5", "-"]).input(&task.task).finish();
            let found: Vec<Value> = serde_json::from_str(&found.exits(0).stdout).unwrap();
            places.push(
                found.iter().position(|hit| task.files.iter().any(|file| hit["path"] == *file)),
            );
            openings.extend(task.fix.as_ref().map(|fix| hunks_held(&story, task, fix)));
        }
    }
    let share = |top| {
        100.0 * places.iter().flatten().filter(|place| **place < top).count() as f64
            / tasks.len() as f64
    };
    table.share(
        &format!("The fix's file ranked first, {} {what}", tasks.len()),
        share(1),
        targets.map(|it| it.0),
    );
    table.share("  in the top five", share(5), targets.map(|it| it.1));
    if !openings.is_empty() {
        let share = |count: usize| 100.0 * count as f64 / openings.len() as f64;
        let some = openings.iter().filter(|held| held.contains(&true)).count();
        let all = openings.iter().filter(|held| !held.contains(&false)).count();
        table.share(
            &format!("  the opening holds a hunk of the fix, of {}", openings.len()),
            share(some),
            None,
        );
        table.share("  it holds every hunk", share(all), None);
    }
}

/// For each hunk of the fix, whether the first request quotes the lines that it changes, or the line
/// after which it adds.
fn hunks_held(story: &Story, task: &Task, fix: &str) -> Vec<bool> {
    let first = story.model.asked();
    story.spawn(&["plan", "-"]).input(&task.task).finish().exits(0);
    let opening = story.model.request(first).text();
    let header = regex::Regex::new(r"(?m)^@@ -(\d+)(?:,(\d+))? ").unwrap();
    let mut held = Vec::new();
    for file in &task.files {
        let quote = opening.split("\n=== ").find(|it| it.starts_with(&format!("{file}, ")));
        let diff = git(story, &task.repo, &["diff", "-U0", &task.commit, fix, "--", file]);
        for hunk in header.captures_iter(&diff) {
            let number = |group| {
                hunk.get(group).map_or(1, |it| it.as_str().parse::<usize>().unwrap().max(1))
            };
            let is_quoted = |line| quote.is_some_and(|quote| quote.contains(&format!("\n{line}|")));
            held.push((number(1)..number(1) + number(2)).all(is_quoted));
        }
    }
    held
}

/// With an index of the story's own, so that the clone is only read.
fn git(story: &Story, repository: &Path, arguments: &[&str]) -> String {
    let mut git = story.command("git");
    git.env("GIT_INDEX_FILE", story.home.join("index")).arg("-C").arg(repository);
    let output = git.args(arguments).output().expect("git on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
