//! Builds `plan-ls`, which Cargo does not do for the tests of another package.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The product as the sources stand, built once per process, and optimised if this code is.
/// `PLAN_LS_BIN` names one that is built already.
pub fn binary() -> &'static Path {
    static BUILT: LazyLock<Result<PathBuf, String>> = LazyLock::new(build);
    BUILT.as_deref().unwrap_or_else(|why| panic!("plan-ls did not build:\n{why}"))
}

fn build() -> Result<PathBuf, String> {
    if let Some(built) = std::env::var_os("PLAN_LS_BIN") {
        return Ok(built.into());
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["build", "--package", "plan-ls", "--message-format", "json-render-diagnostics"]);
    if !cfg!(debug_assertions) {
        cargo.arg("--release");
    }
    // Some build scripts watch these, and would run again after every ordinary build.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.output().map_err(|error| error.to_string())?;
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())
}
