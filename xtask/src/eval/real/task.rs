//! A real task: a commit of a repository, what its author might have asked for, and a hidden check.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tokio::process::Command;

use crate::cache::Cache;
use crate::process::{self, Family};
use crate::root;
use crate::setup::write;

/// A model's code may loop for ever.
const SCRIPT_TIME: Duration = Duration::from_secs(900);
/// Of the history that the model may read.
const COMMITS: &str = "--depth=10";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// "half/name"
    #[serde(skip)]
    pub name: String,
    /// A URL. With none, this repository.
    repository: Option<String>,
    /// The real change. The task starts from its parent.
    commit: String,
    pub task: String,
    /// Sent once the first plan is offered.
    pub note: String,
    pub allow_commands: Vec<String>,
    /// A bash script that installs what the tests need, in the project or in `$TOOLS`.
    #[serde(default)]
    prepare: String,
    /// Taken from the real change just before the check.
    #[serde(default)]
    tests: Vec<String>,
    /// A bash script, which the model never sees.
    check: String,
    /// A bash script that adds to the real change what the task or the note asks beyond it.
    #[serde(default)]
    solution: String,
}

impl Task {
    /// Those in the folders of `folder`, in order of name.
    pub fn all(folder: &Path) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        for half in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
            let half = half?;
            for file in fs::read_dir(half.path()).into_iter().flatten() {
                let file = file?.path();
                let task: Task = toml::from_str(&fs::read_to_string(&file)?)
                    .context(file.display().to_string())?;
                let stem = file.file_stem().unwrap_or_default().display();
                tasks.push(Task { name: format!("{}/{stem}", half.file_name().display()), ..task });
            }
        }
        tasks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tasks)
    }

    /// This one, or `OWNER/NAME` under `$PLAN_LS_CLONES` or the cache, cloned if it is not there.
    async fn repository(&self) -> Result<PathBuf> {
        let Some(url) = &self.repository else { return Ok(root().into()) };
        let clones = match env::var_os("PLAN_LS_CLONES") {
            Some(folder) => std::path::absolute(folder)?,
            None => Cache::lock().await?.folder.join("clones"),
        };
        let mut parts = url.trim_end_matches(".git").rsplit('/');
        let (name, owner) = parts.next().zip(parts.next()).context("`repository` is no URL")?;
        let clone = clones.join(owner).join(name);
        if !clone.exists() {
            process::run(git(Path::new(".")).args(["clone", "--bare", "--", url]).arg(&clone))
                .await?;
        }
        Ok(clone)
    }
}

/// A task's project in a scratch folder. Its history ends before the real change.
pub struct Checkout<'a> {
    task: &'a Task,
    clone: PathBuf,
    pub project: PathBuf,
    /// Its `bin` leads the `PATH` of every script and command.
    tools: PathBuf,
    log: &'a File,
}

impl<'a> Checkout<'a> {
    pub async fn new(task: &'a Task, scratch: &Path, log: &'a File) -> Result<Self> {
        Self::of(task, task.repository().await?, scratch, log).await
    }

    async fn of(task: &'a Task, clone: PathBuf, scratch: &Path, log: &'a File) -> Result<Self> {
        let (project, tools) = (scratch.join("project"), scratch.join("tools"));
        fs::create_dir_all(&project)?;
        fs::create_dir_all(tools.join("bin"))?;
        let checkout = Self { task, clone, project, tools, log };
        process::run(git(&checkout.project).args(["init", "-q", "-b", "main"])).await?;
        checkout.switch_to(&format!("{}^", task.commit)).await?;
        ensure!(checkout.succeeds(&task.prepare).await?, "`prepare` of {} failed", task.name);
        Ok(checkout)
    }

    pub fn path(&self) -> Result<OsString> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths(iter::once(self.tools.join("bin")).chain(env::split_paths(&inherited)))?)
    }

    pub async fn passes(&self) -> Result<bool> {
        for name in &self.task.tests {
            let file = format!("{}:{name}", self.task.commit);
            let text = process::read(git(&self.clone).args(["show", &file])).await?;
            write(&self.project.join(name), &text)?;
        }
        self.succeeds(&self.task.check).await
    }

    /// Makes the real change, and the rest of the solution.
    pub async fn solve(&self) -> Result<()> {
        self.switch_to(&self.task.commit).await?;
        ensure!(
            self.succeeds(&self.task.solution).await?,
            "`solution` of {} failed",
            self.task.name
        );
        Ok(())
    }

    pub async fn diff(&self) -> Result<String> {
        process::run(git(&self.project).args(["add", "--all"])).await?;
        process::read(git(&self.project).args(["diff", "--cached", "--find-renames"])).await
    }

    async fn switch_to(&self, revision: &str) -> Result<()> {
        let commit =
            process::read(git(&self.clone).args(["rev-parse", "--verify", revision])).await?;
        let mut fetch = git(&self.project);
        process::run(fetch.args(["fetch", "-q", COMMITS]).arg(&self.clone).arg(commit.trim()))
            .await?;
        process::run(git(&self.project).args(["reset", "-q", "--hard", commit.trim()])).await
    }

    async fn succeeds(&self, script: &str) -> Result<bool> {
        let mut bash = process::cleared("bash");
        bash.args(["-euo", "pipefail", "-c", script]).current_dir(&self.project);
        bash.env("PATH", self.path()?)
            .env("TOOLS", &self.tools)
            .env("PYTHONDONTWRITEBYTECODE", "1");
        let mut script =
            Family::start(bash.stdout(self.log.try_clone()?).stderr(self.log.try_clone()?))?;
        match tokio::time::timeout(SCRIPT_TIME, script.child.inner_mut().wait()).await {
            Ok(status) => Ok(status?.success()),
            Err(_) => Ok(false),
        }
    }
}

fn git(folder: &Path) -> Command {
    let mut git = process::cleared("git");
    git.arg("-C").arg(folder);
    git
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::real::OWN_TASKS;

    #[tokio::test]
    async fn our_own_tasks_parse_and_come_from_this_repository() {
        let tasks = Task::all(Path::new(OWN_TASKS)).unwrap();

        let mut halves: Vec<_> =
            tasks.iter().flat_map(|task| task.name.split('/').next()).collect();
        halves.dedup();
        assert_eq!(halves, ["held-out", "tuning"]);
        for task in &tasks {
            assert_eq!(task.repository().await.unwrap(), root(), "{}", task.name);
        }
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_checkout_knows_nothing_of_the_real_change_until_it_is_checked() {
        let (scratch, log) = (tempfile::tempdir().unwrap(), tempfile::tempfile().unwrap());
        let clone = scratch.path().join("clone");
        let history =
            "git init -q; git config user.name Test; git config user.email test@example.com
            echo old >code; git add .; git commit -qm First
            echo new >code; echo 'grep new code' >test; git add .; git commit -qm Second";
        fs::create_dir(&clone).unwrap();
        process::run(process::cleared("bash").args(["-ec", history]).current_dir(&clone))
            .await
            .unwrap();
        let task = "commit = 'HEAD'\ntask = ''\nnote = ''\nallow_commands = []
            tests = ['test']\ncheck = 'bash test; test -f noted'\nsolution = 'touch noted'";
        let task: Task = toml::from_str(task).unwrap();

        let checkout = Checkout::of(&task, clone, scratch.path(), &log).await.unwrap();

        let commits =
            process::read(git(&checkout.project).args(["log", "--all", "--format=%s"])).await;
        assert_eq!(commits.unwrap(), "First\n");
        assert!(!checkout.project.join("test").exists());
        assert!(!checkout.passes().await.unwrap());
        checkout.solve().await.unwrap();
        assert!(checkout.passes().await.unwrap());
    }
}
