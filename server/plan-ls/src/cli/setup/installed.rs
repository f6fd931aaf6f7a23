//! Asks the installed Helix for its languages and their servers, which are built into its binary.
#![expect(clippy::disallowed_methods, reason = "it runs the user's Helix")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use session::Level;

use crate::cli::print;

pub struct Language {
    pub name: String,
    pub servers: Vec<String>,
}

/// Helix turns some features of these languages' servers off and does not report which, so a list
/// written from its report would turn them on.
const FILTERED: [&str; 3] = ["gjs", "gts", "pkgbuild"];

/// By first letter, then in Helix's own order. Of two languages that claim an extension, such as
/// Prolog and Perl, the one named later gets it.
pub fn languages() -> Result<Vec<Language>> {
    let program = which::which("hx").or_else(|_| which::which("helix")).ok().context(
        "Helix was not found as `hx` or `helix`. Put it on PATH, then try again. Nothing was changed.",
    )?;
    print::message(Level::Hint, "Asking Helix for its languages…");
    let empty = tempfile::tempdir()?;
    let helix = Helix { program, empty: empty.path() };
    // The table of all languages cuts names to fit the terminal. The suggestions for a name that
    // does not exist are whole: all those with the same first letter.
    let letters: Vec<_> = ('a'..='z').chain('0'..='9').map(|first| format!("{first}?")).collect();
    let mut names: Vec<_> = helix.ask(&letters)?.iter().flat_map(|r| suggestions(r)).collect();
    names.retain(|name| !FILTERED.contains(&name.as_str()));
    let reports = helix.ask(&names)?;
    let languages: Vec<_> = std::iter::zip(names, reports)
        .map(|(name, report)| Language { name, servers: servers(&report) })
        .collect();
    ensure!(
        languages.iter().any(|language| language.servers.iter().any(|s| s == "rust-analyzer")),
        "`{} --health` did not list its languages' servers. plan-ls needs Helix 25.07 or later. \
         Nothing was changed.",
        helix.program.display()
    );
    Ok(languages)
}

struct Helix<'a> {
    program: PathBuf,
    /// Stands in for the user's and the project's configuration.
    empty: &'a Path,
}

impl Helix<'_> {
    /// The health reports of these topics, a few at a time.
    fn ask(&self, topics: &[String]) -> Result<Vec<String>> {
        let mut reports = Vec::new();
        for batch in topics.chunks(16) {
            let start = |topic| {
                Command::new(&self.program)
                    .arg("--health")
                    .arg(topic)
                    .current_dir(self.empty)
                    .envs([("XDG_CONFIG_HOME", self.empty), ("APPDATA", self.empty)])
                    .stdin(Stdio::null())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()
            };
            for child in batch.iter().map(start).collect::<Vec<_>>() {
                let command = || format!("`{} --health` failed", self.program.display());
                let output = child.and_then(|c| c.wait_with_output()).with_context(command)?;
                ensure!(output.status.success(), "{}. Nothing was changed.", command());
                let report = String::from_utf8_lossy(&output.stdout);
                reports.push(anstream::adapter::strip_str(&report).to_string());
            }
        }
        Ok(reports)
    }
}

/// From `Did you mean one of these: ada, awk ?`.
fn suggestions(report: &str) -> Vec<String> {
    let list = report.split_once("these:").map_or("", |(_, list)| list);
    list.split([',', '?']).map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
}

/// From the lines such as `  ✓ ruff: /usr/bin/ruff` that follow the first.
fn servers(report: &str) -> Vec<String> {
    let lines = report.lines().skip(1).map_while(|line| line.strip_prefix("  "));
    lines.filter_map(|line| Some(line.split_once(' ')?.1.split_once(": ")?.0.to_owned())).collect()
}
