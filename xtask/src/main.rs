//! Set-up, tests and benchmarks for working on plan-ls.

#![expect(
    clippy::disallowed_methods,
    reason = "installing and running tools is this program's job"
)]

mod cache;
mod cargo;
mod cross;
mod demo;
mod download;
mod eval;
mod ollama;
mod package;
mod process;
mod setup;
mod suite;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Downloads are kept in the platform's cache folder, or in $PLAN_LS_DEV_CACHE.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Plan and apply a change to a scratch project, with your model or a local one
    Try(demo::Options),
    /// Install the editors and linters, then run every check
    Test {
        /// Run only these parts
        parts: Vec<suite::Part>,
    },
    /// Build for Windows, and run the tests under Wine
    Wine {
        /// Arguments for `cargo test`
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Score a model on small tasks, beside a single prompt to the same model, or on real ones
    Eval(eval::Options),
    /// Be the model of `eval --played`: print the request that waits, or answer it
    Play(eval::played::Options),
    /// Run the benchmarks
    Bench {
        /// Source trees to measure on, names of benchmarks, and the options in docs/performance.md
        #[arg(allow_hyphen_values = true)]
        trees: Vec<String>,
    },
    /// Build this system's archive, wheel, npm package and VS Code extension in target/dist
    Dist,
    /// Build the VS Code extension with the server inside
    Vsix,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let task = Task::parse();
    // Dropping the task's future stops its programs and removes its scratch folders.
    let outcome = tokio::select! {
        biased;
        interrupted = process::interrupted() => interrupted.map(|()| ExitCode::from(130)),
        outcome = run(task) => outcome,
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

async fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Try(options) => return demo::run(options).await,
        Task::Test { parts } => suite::run(&parts).await?,
        Task::Wine { arguments } => cross::wine(&arguments).await?,
        Task::Eval(options) => eval::run(options).await?,
        Task::Play(options) => eval::played::play(options).await?,
        Task::Bench { trees } => cargo::bench(&trees).await?,
        Task::Dist => package::dist().await?,
        Task::Vsix => package::vsix().await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the checkout")
}

fn announce(what: &str) {
    eprintln!("\n==> {what}");
}
