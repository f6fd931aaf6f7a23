//! How often `plan-ls search` puts a file that the real fix changed first, or in the top five.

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
}

/// One JSON task to a line. Each one's `repo` is a clone under `repositories`.
pub fn of_issues(table: &mut Table, file: &Path, repositories: &Path) {
    let lines = std::fs::read_to_string(file).unwrap();
    let tasks = lines.lines().map(|line| serde_json::from_str::<Task>(line).unwrap());
    let tasks: Vec<_> = tasks.map(|it| Task { repo: repositories.join(&it.repo), ..it }).collect();
    score(table, "issues", &tasks, Some((55.0, 82.0)));
}

/// The latest commits that modify one to three source files, tests aside, and add none.
/// The message is the task, and the parent commit is searched.
pub fn of_history(table: &mut Table, repositories: &[PathBuf]) {
    let from = |repo: &PathBuf| {
        let format = "--format=%x01%P%x02%B%x02";
        let log =
            git(&Story::new(""), repo, &["log", "-2000", "--no-merges", "--name-status", format]);
        let task =
            |record: &str| {
                let [commit, task, changes] = record.split('\x02').collect::<Vec<_>>()[..] else {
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
                ((1..=3).contains(&files.len()) && task.split_whitespace().count() >= 4).then(
                    || Task { repo: repo.clone(), commit: commit.into(), task: task.into(), files },
                )
            };
        log.split('\x01').filter_map(task).take(HISTORY_TASKS).collect::<Vec<_>>()
    };
    score(table, "commit messages", &repositories.iter().flat_map(from).collect::<Vec<_>>(), None);
}

fn score(table: &mut Table, what: &str, tasks: &[Task], targets: Option<(f64, f64)>) {
    let mut places = Vec::new();
    for tasks in tasks.chunk_by(|a, b| a.repo == b.repo) {
        let story = Story::new("");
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
}

/// With an index of the story's own, so that the clone is only read.
fn git(story: &Story, repository: &Path, arguments: &[&str]) -> String {
    let mut git = story.command("git");
    git.env("GIT_INDEX_FILE", story.home.join("index")).arg("-C").arg(repository);
    let output = git.args(arguments).output().expect("git on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
