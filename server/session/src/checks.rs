//! How a plan's Verification commands went, and the words in which the user and the model are told.

use serde::{Deserialize, Serialize};
use text::ChangeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    /// Whatever the reason. Stored results may tell one that failed without the change too.
    #[serde(alias = "already_failing")]
    Failed,
    /// At a limit.
    Stopped,
    /// Never started, for want of a sandbox.
    NotRun,
    /// Never started, for want of a consent.
    Skipped,
}

impl Verdict {
    /// Whether it keeps a change set in review.
    pub fn holds(self) -> bool {
        matches!(self, Self::Failed | Self::Stopped)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub command: String,
    pub verdict: Verdict,
    /// Goes on from the verdict, as in "failed" and "with exit code 1".
    pub note: String,
    /// Trimmed, with secrets masked. Empty for a pass.
    pub output: String,
}

impl Check {
    pub(crate) fn new(command: &str, verdict: Verdict, note: impl Into<String>) -> Self {
        Self { command: command.to_owned(), verdict, note: note.into(), output: String::new() }
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verdict = match self.verdict {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Stopped => "was stopped",
            Verdict::NotRun => "was not run:",
            Verdict::Skipped => "was skipped:",
        };
        let said = format!("{verdict} {}", self.note);
        // A code span that holds a backtick needs two around it.
        match self.command.contains('`') {
            true => write!(f, "`` {} `` {}", self.command, said.trim_end()),
            false => write!(f, "`{}` {}", self.command, said.trim_end()),
        }
    }
}

/// A plan's latest results.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Results {
    pub checks: Vec<Check>,
    /// The change set that was rehearsed; `None` for the real files.
    of: Option<u64>,
}

impl Results {
    pub fn new(checks: Vec<Check>, rehearsed: Option<&ChangeSet>) -> Self {
        Self { of: rehearsed.filter(|_| !checks.is_empty()).map(fingerprint), checks }
    }

    /// Nothing for any other set, such as a part of the rehearsed one.
    pub fn of(&self, changes: &ChangeSet) -> &[Check] {
        if self.of.is_some_and(|of| of == fingerprint(changes)) { &self.checks } else { &[] }
    }
}

fn fingerprint(changes: &ChangeSet) -> u64 {
    text::fingerprint(&format!("{:?}", changes.overlay()))
}

/// One sentence, the worst first, with a space before it; or nothing.
pub(crate) fn summary(checks: &[Check]) -> String {
    let mut checks: Vec<_> = checks.iter().collect();
    checks.sort_by_key(|check| (!check.verdict.holds(), check.verdict == Verdict::Passed));
    let said: Vec<_> = checks.iter().map(ToString::to_string).collect();
    let has = |verdict| checks.iter().any(|check| check.verdict == verdict);
    let offer = match (has(Verdict::Skipped), has(Verdict::NotRun)) {
        (true, _) => {
            " So the change is not tested: plan.verify asks your consent, and runs what was skipped."
        }
        (_, true) => {
            " So the change is not tested: once it is applied, plan.verify runs on the real files."
        }
        _ => "",
    };
    if said.is_empty() { String::new() } else { format!(" {}.{offer}", said.join("; ")) }
}

/// The chosen checks with their output, for the model.
pub(crate) fn for_model<'a>(checks: impl Iterator<Item = &'a Check>) -> Option<String> {
    let told = checks.map(|check| format!("{check}. Its output:\n{}", check.output));
    told.reduce(|all, one| format!("{all}\n\n{one}"))
}
