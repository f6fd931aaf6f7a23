//! `cargo xtask eval`: scores a model from task to applied edit, through the command line.

mod baseline;
pub mod played;
mod real;
mod task;
mod usage;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use config::Role;
use model::{Model, Models};

use self::task::Task;
use crate::setup::{self, Choice, Setup};
use crate::{announce, process, root};

#[derive(clap::Args)]
pub struct Options {
    /// Run only the tasks whose name holds one of these, such as `held-out` or `py-`
    filters: Vec<String>,
    /// Run only one of the two ways
    #[arg(long, conflicts_with = "real")]
    only: Option<Way>,
    /// Run the real tasks in this folder, or in xtask/real-tasks, and report what they cost.
    /// With no folder, filters go first: `eval tuning --real`
    #[arg(long, value_name = "FOLDER", num_args = 0..=1, default_missing_value = real::OWN_TASKS)]
    real: Option<PathBuf>,
    /// Use no model: hand each request to this folder, for `cargo xtask play`
    #[arg(long, value_name = "FOLDER", requires = "real", conflicts_with = "local")]
    played: Option<PathBuf>,
    /// Use no model: make sure that each check fails before the real commit, and passes after
    #[arg(long, requires = "real", conflicts_with = "played")]
    confirm: bool,
    /// Build a draft before the note, as building ahead does, and report its cost in a row of its own
    #[arg(long, requires = "real", conflicts_with = "confirm")]
    ahead: bool,
    /// Where transcripts go, instead of target/eval
    #[arg(long, value_name = "FOLDER")]
    logs: Option<PathBuf>,
    #[command(flatten)]
    model: Choice,
}

impl Options {
    fn chooses(&self, task: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|part| task.contains(part))
    }

    fn logs(&self) -> Result<PathBuf> {
        let logs = self.logs.clone().unwrap_or_else(|| root().join("target/eval"));
        fs::create_dir_all(&logs)?;
        Ok(logs)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Way {
    PlanLs,
    Baseline,
}

impl Way {
    fn name(self) -> &'static str {
        match self {
            Self::PlanLs => "plan-ls",
            Self::Baseline => "baseline",
        }
    }
}

struct Score {
    /// `None` where there is no plan to judge.
    real_files: Option<bool>,
    applied: bool,
    passed: bool,
    time: Duration,
}

/// Prints a Markdown table, row by row.
pub async fn run(options: Options) -> Result<()> {
    if let Some(folder) = &options.real {
        return real::run(folder, &options).await;
    }
    let mut tasks = Task::all()?;
    tasks.retain(|task| options.chooses(&task.name));
    ensure!(!tasks.is_empty(), "no task in xtask/tasks has such a name");
    for program in ["bash", "python3", "node", "cc", "rustc"] {
        ensure!(which::which(program).is_ok(), "the checks need {program} on PATH");
    }
    let setup = Setup::new(&options.model).await?;
    let model = Models::default().open(&setup.config, Role::Plan).await?;
    let logs = options.logs()?;
    announce(&format!(
        "Scoring {} on {} tasks; transcripts go to {}",
        setup.model,
        tasks.len(),
        logs.display()
    ));

    println!("| Task | Way | Plan names only real files | Edit applies | Check passes | Seconds |");
    println!("|---|---|---|---|---|---|");
    for way in [Way::PlanLs, Way::Baseline]
        .into_iter()
        .filter(|way| options.only.is_none_or(|only| only == *way))
    {
        for half in tasks.chunk_by(|a, b| half(a) == half(b)) {
            let mut scores = Vec::new();
            for task in half {
                let name = format!("{}.{}", task.name.replace('/', "."), way.name());
                let log = File::create(logs.join(format!("{name}.log")))?;
                scores.push(attempt(way, &setup, &model, task, &name, &log).await?);
                print_row(&task.name, way, &scores[scores.len() - 1..]);
            }
            print_row(&format!("**{}**", self::half(&half[0])), way, &scores);
        }
    }
    Ok(())
}

fn half(task: &Task) -> &str {
    task.name.split('/').next().unwrap_or_default()
}

async fn attempt(
    way: Way,
    setup: &Setup,
    model: &Model,
    task: &Task,
    name: &str,
    mut log: &File,
) -> Result<Score> {
    let project = setup.project(name, task.files())?;
    let start = Instant::now();
    let mut real_files = None;
    match way {
        Way::PlanLs => {
            // A run that fails is a score, and the log says why.
            let mut plan = setup.plan_ls(&project);
            plan.args(["plan", &task.task])
                .stdin(std::process::Stdio::null())
                .stderr(log.try_clone()?);
            let plan = process::read(&mut plan).await.unwrap_or_default();
            writeln!(log, "{plan}")?;
            let named = plan::parse(&plan).files();
            let is_real = |name| task.real_files().any(|real| Path::new(real).ends_with(name));
            real_files = Some(!named.is_empty() && named.iter().all(is_real));
            let mut apply = setup.plan_ls(&project);
            apply.args(["apply", "--yes"]).stdin(std::process::Stdio::null());
            apply.stdout(log.try_clone()?).stderr(log.try_clone()?).status().await?;
        }
        Way::Baseline => match baseline::ask(model, task).await {
            Ok(reply) => {
                writeln!(log, "{reply}")?;
                let files = baseline::files(&reply, task);
                files
                    .iter()
                    .try_for_each(|(name, text)| setup::write(&project.join(name), text))?;
            }
            Err(error) => writeln!(log, "{error:#}")?,
        },
    }
    let time = start.elapsed();
    writeln!(log, "--- check")?;
    Ok(Score {
        real_files,
        applied: task.is_changed(&project),
        passed: task.passes(&project, log).await?,
        time,
    })
}

/// One task's row, or the sum of several.
fn print_row(name: &str, way: Way, scores: &[Score]) {
    let cell =
        |pick: fn(&Score) -> Option<bool>| match scores.iter().filter_map(pick).collect::<Vec<_>>()
            [..]
        {
            [] => String::new(),
            [true] => "yes".to_owned(),
            [false] => "no".to_owned(),
            ref all => format!("{} of {}", all.iter().filter(|yes| **yes).count(), all.len()),
        };
    println!(
        "| {name} | {} | {} | {} | {} | {} |",
        way.name(),
        cell(|score| score.real_files),
        cell(|score| Some(score.applied)),
        cell(|score| Some(score.passed)),
        scores.iter().map(|score| score.time).sum::<Duration>().as_secs(),
    );
}
