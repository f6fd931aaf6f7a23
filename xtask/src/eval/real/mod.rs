//! Real tasks, each through the same story: the task, a plan, one note, approval, the build with
//! its tests, and a hidden check.

mod figures;
mod task;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use self::figures::Figures;
use self::task::{Checkout, Task};
use super::Options;
use super::played::Player;
use super::usage::{self, Usage};
use crate::announce;
use crate::setup::Setup;

/// The tasks from this repository's history.
pub const OWN_TASKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/real-tasks");

/// The exit code of a change that waits in review.
const HELD: i32 = 3;

/// Prints a Markdown table, row by row.
pub async fn run(folder: &Path, options: &Options) -> Result<()> {
    ensure!(folder.is_dir(), "{} is no folder; a filter goes before `--real`", folder.display());
    let mut tasks = Task::all(folder)?;
    tasks.retain(|task| options.chooses(&task.name));
    ensure!(!tasks.is_empty(), "no task in {} has such a name", folder.display());
    let logs = options.logs()?;
    let log_of = |task: &Task| logs.join(task.name.replace('/', ".") + ".log");
    if options.confirm {
        for task in &tasks {
            confirm(task, &log_of(task)).await?;
            println!("{}: the check fails before the solution, and passes after", task.name);
        }
        return Ok(());
    }

    let player = options.played.as_deref().map(Player::start).transpose()?;
    let setup = match &player {
        Some(player) => Setup::with_config(Player::MODEL, &player.config()).await?,
        None => Setup::new(&options.model).await?,
    };
    announce(&format!("Scoring {}; transcripts go to {}", setup.model, logs.display()));
    println!("{}", figures::HEADER);
    let (mut all, mut drafts) = (Vec::new(), Vec::new());
    for task in &tasks {
        let (figures, draft) =
            attempt(task, &setup, player.as_ref(), options.ahead, &log_of(task)).await?;
        drafts.push(Figures { stages: [Vec::new(), Vec::new(), draft], ..figures });
        all.push(figures);
        println!("{}", figures::row(&task.name, &all[all.len() - 1..]));
    }
    println!("{}", figures::row("**Together**", &all));
    if options.ahead {
        println!("{}", figures::row("**The drafts before the notes**", &drafts));
    }
    Ok(())
}

async fn confirm(task: &Task, log_file: &Path) -> Result<()> {
    let (scratch, log) = (tempfile::tempdir()?, File::create(log_file)?);
    let see = || format!("see {}", log_file.display());
    let checkout = Checkout::new(task, scratch.path(), &log).await.with_context(see)?;
    ensure!(!checkout.passes().await?, "{} passes untouched; {}", task.name, see());
    checkout.solve().await.with_context(see)?;
    ensure!(checkout.passes().await?, "{} fails when solved; {}", task.name, see());
    Ok(())
}

/// Also returns the requests of the draft that was built `ahead`.
async fn attempt(
    task: &Task,
    setup: &Setup,
    player: Option<&Player>,
    ahead: bool,
    log_file: &Path,
) -> Result<(Figures, Vec<Usage>)> {
    let (scratch, mut log) = (tempfile::tempdir()?, &File::create(log_file)?);
    let checkout = Checkout::new(task, scratch.path(), log).await;
    let checkout = checkout.with_context(|| format!("see {}", log_file.display()))?;
    let config = allowing(&task.allow_commands, &setup.config_file, scratch.path())?;
    player.inspect(|player| player.forget());

    // A run that fails is a score, and the log says why.
    let mut plan_ls = async |arguments: &[&str], typed: &str, requests: &mut Vec<Usage>| {
        let input = scratch.path().join("input");
        fs::write(&input, typed)?;
        let mut command = setup.plan_ls(&checkout.project);
        command.args(arguments).stdin(File::open(input)?).env("PATH", checkout.path()?);
        command
            .env("PLAN_LS_CONFIG", config.path())
            .env("PLAN_LS_LOG", "info")
            .env("NO_COLOR", "1");
        let output = command.output().await?;
        let messages = String::from_utf8_lossy(&output.stderr);
        writeln!(log, "--- {}: {}\n{messages}", arguments[0], output.status)?;
        log.write_all(&output.stdout)?;
        requests.extend(player.map_or_else(|| usage::logged(&messages), Player::take_usage));
        anyhow::Ok(output.status.code())
    };
    let (mut figures, mut draft) = (Figures::default(), Vec::new());
    let [planning, revising, building] = &mut figures.stages;
    plan_ls(&["plan", &task.task], "", planning).await?;
    if ahead {
        plan_ls(&["preview"], "", &mut draft).await?;
    }
    plan_ls(&["send", &task.note], "", revising).await?;
    figures.held = plan_ls(&["apply", "--yes"], "", building).await? == Some(HELD);
    if figures.held {
        plan_ls(&["accept"], "y\n", building).await?;
    }
    writeln!(log, "--- applied\n{}--- check", checkout.diff().await?)?;
    figures.passed = checkout.passes().await?;
    Ok((figures, draft))
}

/// A copy of the settings that allows these commands. It stands beside the original, where its
/// relative paths and the user's instructions are.
fn allowing(commands: &[String], original: &Path, scratch: &Path) -> Result<NamedTempFile> {
    let (text, folder): (_, PathBuf) = match original.parent().filter(|_| original.exists()) {
        Some(folder) => (fs::read_to_string(original)?, folder.into()),
        None => (String::new(), scratch.into()),
    };
    let mut settings: toml::Table = text.parse()?;
    for role in ["plan", "build"] {
        let table = settings.entry(role).or_insert_with(|| toml::Table::new().into());
        let table = table.as_table_mut().with_context(|| format!("`{role}` is no table"))?;
        table.insert("allow_commands".into(), commands.to_vec().into());
    }
    let mut file = NamedTempFile::with_suffix_in(".toml", folder)?;
    write!(file, "{settings}")?;
    Ok(file)
}
