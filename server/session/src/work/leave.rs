//! Which commands may run, and asking for those that may not yet.

use std::collections::BTreeSet;

use super::{Run, Stop};
use crate::{Consent, Session};

/// The user's leave to run commands: by their first words in the config, or whole by a consent.
#[derive(Default)]
pub(super) struct Leave {
    pub listed: Vec<String>,
    pub consented: BTreeSet<String>,
}

impl Leave {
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

impl Session {
    /// The leave for a build and for verifying. Of the consents, only those for these commands count.
    pub(super) fn leave_for(&self, config: &config::Config, commands: &[plan::Command]) -> Leave {
        let mut consented = self.store.consents();
        consented.retain(|line| commands.iter().any(|command| command.line == *line));
        Leave { listed: config.builder.allow_commands.clone(), consented }
    }

    /// Probed at the first need, once. The error says why there is none.
    pub(crate) async fn sandbox(&self) -> Result<&host::Sandbox, String> {
        let view = self.view().map_err(|refusal| refusal.to_string())?;
        let tops = view.tops();
        let probe = || host::Sandbox::probe(self.store.folder.join("sandbox"), &tops);
        self.sandbox.get_or_init(probe).await.as_ref().map_err(Clone::clone)
    }
}

impl Run {
    /// Asks for the commands that are not allowed yet. False if none may run after that.
    pub(super) async fn ask_leave(&self, commands: &[plan::Command]) -> Result<bool, Stop> {
        let session = &self.session;
        let leave = session.leave_for(&session.config()?, commands);
        let unknown = commands.iter().filter(|command| leave.for_check(command).is_err());
        let details: Vec<_> = unknown.map(|command| command.line.clone()).collect();
        if details.is_empty() {
            return Ok(true);
        }
        let question = "Let these commands run in this workspace, from now on? Builds run them in the sandbox; outside plan mode, plan.verify runs them on your real files.";
        let consent = Consent { question: question.to_owned(), details: details.clone() };
        if !self.unless_cancelled(self.consent(consent)).await? {
            return Ok(details.len() < commands.len());
        }
        let mut all = session.store.consents();
        all.extend(details);
        if !session.store.set_consents(&all) {
            return Err("Your consent could not be stored. Set PLAN_LS_STATE_DIR to a folder of yours, or list the commands under `[build] allow_commands`.".into());
        }
        Ok(true)
    }
}
