//! The values that settings take. Each type checks itself as it is read.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the model may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Read, search, ask and write the plan.
    #[default]
    Plan,
    /// Stage edits; each step waits for accept or reject.
    Pair,
    /// Stage edits; they are applied once they pass the checks.
    Execute,
}

impl FromStr for Mode {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        [Self::Plan, Self::Pair, Self::Execute]
            .into_iter()
            .find(|mode| mode.to_string() == name)
            .ok_or_else(|| format!("{name:?} is not a mode. Use plan, pair or execute."))
    }
}

/// The work that a model is chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Plan,
    Build,
    Explore,
}

/// How a model is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// The model reads and edits through tool calls.
    Tools,
    /// The server picks the files and the model fills in a schema. For small models.
    Guided,
}

/// How hard a model thinks. A level that it lacks becomes the nearest that it has.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    None,
    Minimal,
    Low,
    #[default]
    Medium,
    High,
    Xhigh,
    Max,
}

impl Effort {
    pub const ALL: [Self; 7] =
        [Self::None, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Xhigh, Self::Max];
}

/// The protocol that a provider speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// OpenAI's Chat Completions, which most servers speak.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
    /// Ollama's own API.
    Ollama,
}

/// Shows each value as the file spells it.
macro_rules! display_as_written {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_written!(Mode, Role, Strategy, Effort, Api);

/// A provider's name, a slash, and its name for the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct ModelName {
    pub provider: String,
    pub model: String,
}

impl TryFrom<String> for ModelName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        match name.split_once('/') {
            Some((provider, model)) if !provider.is_empty() && !model.is_empty() => {
                Ok(Self { provider: provider.into(), model: model.into() })
            }
            _ => Err("write it as \"provider/model\", such as \"ollama/qwen3-coder\""),
        }
    }
}

impl fmt::Display for ModelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.model)
    }
}

impl From<ModelName> for String {
    fn from(name: ModelName) -> Self {
        name.to_string()
    }
}

/// Text that may hold a credential.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[hidden]")
    }
}

/// The name of an environment variable.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Variable(String);

impl Variable {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

/// People paste the key itself where its variable's name belongs, so anything that looks more like
/// a key than a name is not shown.
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |word: &str| word.len() <= 16 && word.chars().all(char::is_alphanumeric);
        f.write_str(if self.0.split('_').all(is_word) { &self.0 } else { "[hidden]" })
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A relative path that stays inside the workspace.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct InsidePath(pub PathBuf);

impl TryFrom<String> for InsidePath {
    type Error = &'static str;

    // Windows's spellings are refused everywhere, so that a project's file means the same on
    // every machine. Windows drops a name's trailing dots and spaces, and knows .git as git~1.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parts = || text.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
        let escapes = |part: &str| {
            let name = part.trim_end_matches(['.', ' ']).to_lowercase();
            matches!(name.as_str(), "" | ".git" | "git~1")
        };
        if text.is_empty()
            || text.starts_with(['/', '\\', '~'])
            || text.contains(|c: char| c == ':' || c.is_control())
            || parts().any(escapes)
        {
            return Err(
                "use a relative path inside the workspace and outside .git, such as \"docs/plans\"",
            );
        }
        Ok(Self(parts().collect()))
    }
}

/// A glob for files that no model may read.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub(crate) struct SecretPattern(pub String);

impl TryFrom<String> for SecretPattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        if pattern.trim_start().starts_with('!') {
            return Err("a pattern can only add secrets, so remove the one with \"!\"".into());
        }
        match globset::Glob::new(&pattern) {
            Ok(_) => Ok(Self(pattern)),
            Err(error) => Err(format!("a pattern is not a glob: {}", error.kind())),
        }
    }
}
