//! The answer to every command. `docs/protocol.md` describes its fields.

use config::Mode;
use plan::{Question, StepReport};
use serde::Serialize;
use text::Change;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Idle,
    Working,
    Asking,
    Review,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub mode: Mode,
    pub phase: Phase,
    pub plan_uri: Option<String>,
    pub plan: String,
    pub error: Option<String>,
    pub plan_id: Option<String>,
    pub title: Option<String>,
    pub revision: Option<String>,
    pub conversation_uri: Option<String>,
    pub diff_uri: Option<String>,
    pub offer: bool,
    pub reply: Option<String>,
    pub questions: Vec<Question>,
    pub consent: Option<Consent>,
    pub staged: Option<Staged>,
    pub checks: Vec<crate::Check>,
    pub steps: Vec<StepReport>,
    pub tokens: model::Usage,
    pub model: Option<String>,
    pub profile: Option<String>,
    pub profiles: Vec<String>,
}

/// Something that needs the user's leave.
#[derive(Clone, Debug, Serialize)]
pub struct Consent {
    pub question: String,
    /// Exactly what would be done.
    pub details: Vec<String>,
}

impl Consent {
    /// Numbered, since a mark between two commands would read as a part of one.
    pub fn details_in_line(&self) -> String {
        if let [only] = &self.details[..] {
            return only.clone();
        }
        let numbered = (1..).zip(&self.details).map(|(number, it)| format!("({number}) {it}"));
        numbered.collect::<Vec<_>>().join(" ")
    }
}

/// A change set that waits as a preview or in review.
#[derive(Clone, Debug, Serialize)]
pub struct Staged {
    pub preview: bool,
    /// The steps that it has changes for.
    pub steps: Vec<usize>,
    pub files: Vec<StagedFile>,
    /// How the rehearsal of this very set went.
    #[serde(skip)]
    pub checks: Vec<crate::Check>,
}

#[derive(Clone, Debug, Serialize)]
pub struct StagedFile {
    pub path: String,
    pub action: Action,
    /// Why this file holds the set in review.
    pub held: Option<String>,
    /// Whether it has changed under the staged edit, so that it must be built again.
    #[serde(skip)]
    pub overlaps: bool,
    #[serde(skip)]
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Edit,
    Create,
    Move,
    Delete,
}

impl StagedFile {
    /// The reason with which to reject a file that `overlaps`, so that it is built again.
    pub const BUILD_AGAIN: &str = "The file has changed since you edited it. Read it again, and make your change anew, keeping mine.";
}

impl Action {
    pub fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Create,
            (_, None) => Self::Delete,
            (Some(before), Some(after)) if before.path != after.path => Self::Move,
            _ => Self::Edit,
        }
    }
}

impl Status {
    /// In one line, for an editor that has no status bar of ours.
    pub fn summary(&self) -> String {
        let phase = format!("{:?}", self.phase).to_lowercase();
        let mut parts = vec![format!("{} mode, {phase}", self.mode)];
        parts.extend([&self.title, &self.model].into_iter().flatten().cloned());
        parts.push(self.tokens.to_string());
        parts.extend(self.error.clone());
        parts.join(" | ")
    }
}
