//! `cargo xtask test`: installs the editors and linters, then runs every check.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use tokio::process::Command;

use crate::cache::Cache;
use crate::{announce, cargo, cross, process, root};

const EDITORS: &[&str] =
    &["nvim=0.12", "helix=25.7", "tmux=3", "stylua=2.5", "selene=0.29", "lua-language-server=3.17"];
/// Overlays need 0.11, which not every distribution has yet.
const SANDBOX: &[&str] = &["bubblewrap=0.11"];
const WORKFLOWS: &[&str] = &["actionlint=1.7"];
/// Its libraries clash with Neovim's, so it has a prefix of its own. It brings Node.js and npm.
const CODE_SERVER: &[&str] = &["code-server=4.114"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// rustfmt, Clippy and the Rust tests, those that drive an editor included
    Rust,
    /// The Neovim plugin's linters
    Nvim,
    /// The VS Code extension's linters and tests
    Vscode,
    /// Clippy on the code for macOS and Windows
    Cross,
    /// The GitHub Actions workflows
    Workflows,
}

const CHECKS: &[(Part, &str)] = &[
    (Part::Rust, "cargo fmt --all --check"),
    (Part::Rust, "cargo clippy --workspace --all-targets --locked -- -D warnings"),
    (
        Part::Rust,
        "cargo test --workspace --locked --no-fail-fast -- --include-ignored --skip live_ --skip corpus_",
    ),
    (Part::Nvim, "stylua --check ."),
    (Part::Nvim, "selene ."),
    (Part::Nvim, "lua-language-server --check . --checklevel=Warning"),
    (Part::Vscode, "npm ci --no-audit --no-fund"),
    (Part::Vscode, "npm run check"),
    (Part::Vscode, "npm test"),
    // Of the targets for Windows, `gnullvm` alone needs no tool of that system.
    (
        Part::Cross,
        "cargo clippy --workspace --all-targets --locked --target-dir target/lint \
         --target aarch64-apple-darwin --target x86_64-pc-windows-gnullvm -- -D warnings",
    ),
    (Part::Workflows, "actionlint .github/workflows/test.yml .github/workflows/release.yml"),
];

impl Part {
    fn folder(self) -> PathBuf {
        match self {
            Self::Rust | Self::Cross | Self::Workflows => root().to_owned(),
            Self::Nvim => root().join("editors/nvim"),
            Self::Vscode => root().join("editors/vscode"),
        }
    }
}

/// Runs all checks even after one has failed. No parts means all of them.
pub async fn run(parts: &[Part]) -> Result<()> {
    ensure!(
        cfg!(unix),
        "the editor tests need tmux and code-server; run this in WSL, or run `cargo test`"
    );
    let wanted = |part: Part| parts.is_empty() || parts.contains(&part);
    let path = install(wanted(Part::Vscode)).await?;
    let mut variables = Vec::new();
    if wanted(Part::Rust) || wanted(Part::Vscode) {
        announce("Building plan-ls and its tests");
        let cargo = command("cargo", Part::Rust, &path);
        variables.push((
            "PLAN_LS_BIN",
            cargo::build(cargo, &["--workspace", "--bins", "--tests"]).await?,
        ));
    }
    if wanted(Part::Nvim) {
        // The type checker reads Neovim's own annotations from there.
        let mut nvim = command("nvim --clean --headless", Part::Nvim, &path);
        let runtime =
            process::read(nvim.args(["+lua io.write(vim.env.VIMRUNTIME)", "+quit"])).await?;
        variables.push(("VIMRUNTIME", runtime.into()));
    }

    let other_systems = match wanted(Part::Cross) {
        true => cross::variables(&Cache::lock().await?).await?,
        false => Vec::new(),
    };

    let mut summary = Vec::new();
    let mut failed = 0;
    for &(part, line) in CHECKS.iter().filter(|(part, _)| wanted(*part)) {
        announce(line);
        let start = Instant::now();
        let mut check = command(line, part, &path);
        if part == Part::Cross {
            check.envs(other_systems.clone()).envs(cross::NO_C_COMPILER);
        }
        let outcome = process::run(check.envs(variables.clone())).await;
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        summary.push(format!("{verdict:6} {:4} s  {line}", start.elapsed().as_secs()));
        if let Err(error) = outcome {
            eprintln!("{error:#}");
            failed += 1;
        }
    }
    announce(&format!("Summary\n{}", summary.join("\n")));
    ensure!(failed == 0, "{failed} of {} checks failed", summary.len());
    Ok(())
}

fn command(line: &str, part: Part, path: &OsString) -> Command {
    let mut words = line.split(' ');
    let mut command = process::cleared(words.next().unwrap_or_default());
    command.args(words).current_dir(part.folder()).env("PATH", path);
    command
}

/// Returns a PATH that starts with the tools.
async fn install(browser: bool) -> Result<OsString> {
    let cache = Cache::lock().await?;
    let editors = cache.install("editors", EDITORS).await?;
    let code_server = cache.install("code-server", CODE_SERVER).await?;
    if browser {
        chromium().await?;
    }
    let mut tools = vec![code_server, editors, cache.install("workflows", WORKFLOWS).await?];
    if cfg!(target_os = "linux") {
        tools.push(cache.install("sandbox", SANDBOX).await?);
    }
    let usual = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(tools.into_iter().chain(env::split_paths(&usual)))?)
}

async fn chromium() -> Result<()> {
    if which::which("chromium").is_ok() {
        return Ok(());
    }
    ensure!(
        process::is_root() && which::which("apt-get").is_ok(),
        "the VS Code tests need `chromium` on PATH. Install it with `sudo apt-get install chromium`, `sudo dnf install \
         chromium` or `brew install --cask chromium`, or leave those tests out with `cargo xtask test rust nvim`"
    );
    announce("Installing Chromium with apt");
    for arguments in ["update -qq", "install -qq --yes --no-install-recommends chromium"] {
        let mut apt = process::command("apt-get");
        process::run(apt.args(arguments.split(' ')).env("DEBIAN_FRONTEND", "noninteractive"))
            .await?;
    }
    Ok(())
}
