//! Runs cargo in the checkout.

use std::env;
use std::ffi::OsStr;
use std::path::{self, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tokio::process::Command;

use crate::{process, root};

pub const PROGRAM: &str = env!("CARGO");

/// Cargo, or a program that runs it.
pub fn in_checkout(program: impl AsRef<OsStr>) -> Command {
    let mut cargo = process::command(program);
    // These describe xtask itself. Build scripts watch them, and would run again for nothing.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root());
    cargo
}

/// Builds the server and returns its path.
pub async fn server(profile: &str) -> Result<PathBuf> {
    build(in_checkout(PROGRAM), &["--package", "plan-ls", "--profile", profile]).await
}

/// Runs a build that includes the server, and returns the server's path.
pub async fn build(mut cargo: Command, selection: &[&str]) -> Result<PathBuf> {
    cargo.args(["build", "--locked", "--message-format=json-render-diagnostics"]).args(selection);
    let messages = process::read(&mut cargo).await?;
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| {
            message["target"]["name"] == "plan-ls" && message["profile"]["test"] == false
        })
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .context("cargo built no plan-ls binary")
}

pub async fn bench(arguments: &[String]) -> Result<()> {
    let mut cargo = in_checkout(PROGRAM);
    cargo.args(["bench", "--package", "plan-ls-tests", "--"]);
    for argument in arguments {
        // Cargo runs a benchmark in its package's folder, where a relative path means something else.
        match path::absolute(argument) {
            Ok(tree) if tree.exists() => cargo.arg(tree),
            _ => cargo.arg(argument),
        };
    }
    process::run(&mut cargo).await
}
