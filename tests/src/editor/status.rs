//! The status object, as `docs/protocol.md` gives it.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub mode: String,
    pub phase: String,
    pub error: Option<String>,
    pub plan_id: Option<String>,
    pub title: Option<String>,
    pub plan: String,
    pub revision: Value,
    pub plan_uri: Option<String>,
    pub conversation_uri: Option<String>,
    pub diff_uri: Option<String>,
    pub offer: bool,
    pub reply: Option<String>,
    pub questions: Value,
    pub consent: Value,
    pub staged: Value,
    pub checks: Vec<Value>,
    pub checks_to_allow: Vec<String>,
    pub steps: Value,
    pub plans: Vec<Value>,
    pub error_data: Value,
    pub commit_message: Option<String>,
    pub building_ahead: bool,
    pub tokens: Value,
    pub model: Option<String>,
    pub profile: Option<String>,
    pub profiles: Vec<String>,
}

impl Status {
    /// Asserts the mode and the phase, and that the last turn did not fail.
    #[track_caller]
    pub fn is(self, mode: &str, phase: &str) -> Status {
        assert_eq!(
            (&*self.mode, &*self.phase, self.error.as_deref()),
            (mode, phase, None),
            "{self:#?}"
        );
        self
    }

    /// Asserts that the last turn failed, and gives the reason.
    #[track_caller]
    pub fn failure(&self) -> String {
        self.error.clone().unwrap_or_else(|| panic!("the turn did not fail: {self:#?}"))
    }

    /// How each of the plan's commands last went.
    pub fn verdicts(&self) -> Vec<&str> {
        self.checks.iter().filter_map(|check| check["verdict"].as_str()).collect()
    }

    /// The paths in the preview or review.
    pub fn staged_paths(&self) -> Vec<&str> {
        self.staged_files().filter_map(|file| file["path"].as_str()).collect()
    }

    /// The paths that hold the set in review.
    pub fn held_paths(&self) -> Vec<&str> {
        self.staged_files()
            .filter(|file| !file["held"].is_null())
            .filter_map(|file| file["path"].as_str())
            .collect()
    }

    fn staged_files(&self) -> impl Iterator<Item = &Value> {
        self.staged["files"].as_array().into_iter().flatten()
    }
}
