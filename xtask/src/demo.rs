//! `cargo xtask try`: from a task to an applied change, on a scratch copy of the sample project.

use std::process::ExitCode;

use anyhow::Result;

use crate::setup::{Choice, Setup};
use crate::{announce, process};

const SAMPLE: [(&str, &str); 2] = [
    ("main.py", include_str!("../sample/main.py")),
    ("todo.py", include_str!("../sample/todo.py")),
];

#[derive(clap::Args)]
pub struct Options {
    /// What to change in the project in xtask/sample
    #[arg(default_value = "TodoList.add should raise ValueError when the title is empty.")]
    task: String,
    /// Apply the change without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    model: Choice,
}

/// Ends with the exit code of `plan-ls apply`.
pub async fn run(options: Options) -> Result<ExitCode> {
    let setup = Setup::new(&options.model).await?;
    let project = setup.project("todo", SAMPLE)?;

    announce(&format!(
        "Planning with {} in a scratch copy of xtask/sample: {}",
        setup.model, options.task
    ));
    process::run(setup.plan_ls(&project).args(["plan", "--", &options.task])).await?;

    announce("Building the plan");
    let status =
        setup.plan_ls(&project).arg("apply").args(options.yes.then_some("--yes")).status().await?;
    if status.success() {
        announce(
            "Done. To use plan-ls on your own code, run `cargo install --locked --path server/plan-ls`",
        );
    }
    Ok(status
        .code()
        .and_then(|code| u8::try_from(code).ok())
        .map_or(ExitCode::FAILURE, ExitCode::from))
}
