//! Which commands may run, and asking for those that may not yet.

use std::collections::BTreeSet;

use config::Config;

use super::worker::Worker;
use crate::machine::Stop;
use crate::store::Store;
use crate::{Code, Consent};

/// The commands that the user allows: by their first words in the config, or whole by a consent.
#[derive(Default)]
pub(super) struct Permits {
    listed: Vec<String>,
    consented: BTreeSet<String>,
}

impl Permits {
    pub fn for_planning(config: &Config) -> Self {
        Self { listed: config.planner.allow_commands.clone(), ..Self::default() }
    }

    /// For a build and for verifying. Of the consents, only those for these checks count.
    pub fn for_checks(config: &Config, store: &Store, checks: &[plan::Command]) -> Self {
        let mut consented = store.consents();
        consented.retain(|line| checks.iter().any(|check| check.line == *line));
        Self { listed: config.builder.allow_commands.clone(), consented }
    }

    /// What to start for a line, or why it may not run. Only a line that the user has read gets a shell.
    pub fn words(&self, line: &str) -> Result<Vec<String>, String> {
        if self.consented.contains(line) {
            return Ok(host::in_shell(line));
        }
        let words = host::split(line)?;
        if !host::allows(&self.listed, &words) {
            return Err(format!("That command is not allowed. {}", self.describe()));
        }
        Ok(words)
    }

    /// The consent is for the line as written; its `!` is not for the shell.
    pub fn for_check(&self, check: &plan::Command) -> Result<Vec<String>, String> {
        match self.consented.contains(&check.line) {
            true => Ok(host::in_shell(check.to_run())),
            false => self.words(check.to_run()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.consented.is_empty()
    }

    pub fn describe(&self) -> String {
        let list = |lead: &str, lines: Vec<&String>| {
            let lines: Vec<_> = lines.iter().map(|line| format!("`{line}`")).collect();
            (!lines.is_empty()).then(|| format!("{lead} {}.", lines.join(", ")))
        };
        let listed = list("Allowed, with any further arguments:", self.listed.iter().collect());
        let consented = list("Allowed exactly:", self.consented.iter().collect());
        listed.into_iter().chain(consented).collect::<Vec<_>>().join(" ")
    }
}

/// Asks for the checks that are not allowed yet. False if none may run after that.
pub(super) async fn ask_for(worker: &Worker, checks: &[plan::Command]) -> Result<bool, Stop> {
    let store = &worker.context.store;
    let permits = Permits::for_checks(&worker.context.config()?, store, checks);
    let unknown = checks.iter().filter(|check| permits.for_check(check).is_err());
    let details: Vec<_> = unknown.map(|check| check.line.clone()).collect();
    if details.is_empty() {
        return Ok(true);
    }
    let question = "Let these commands run in this workspace, from now on? Builds run them in the sandbox; outside plan mode, plan.verify runs them on your real files.";
    let consent = Consent { question: question.to_owned(), details: details.clone() };
    if !worker.unless_cancelled(worker.consent(consent)).await? {
        return Ok(details.len() < checks.len());
    }
    let mut all = store.consents();
    all.extend(details);
    if !store.set_consents(&all) {
        return Err(Code::NotStored.because("Your consent could not be stored. Set PLAN_LS_STATE_DIR to a folder of yours, or list the commands under `[build] allow_commands`.").into());
    }
    Ok(true)
}
