//! The environment variables that choose providers and hold keys.

use std::collections::HashMap;
use std::path::PathBuf;

use config::Secret;

#[derive(Clone, Debug, Default)]
pub(crate) enum Environment {
    #[default]
    Process,
    Given(HashMap<String, Secret>),
}

impl Environment {
    /// A blank variable counts as not set.
    pub fn get(&self, name: &str) -> Option<String> {
        let value = match self {
            Self::Process => std::env::var(name).ok()?,
            Self::Given(variables) => variables.get(name)?.expose().into(),
        };
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    pub fn state_dir(&self) -> Option<PathBuf> {
        match self {
            Self::Process => Some(config::state_dir()),
            Self::Given(_) => self.get("PLAN_LS_STATE_DIR").map(PathBuf::from),
        }
    }

    /// What a child process is to see besides the process's own variables.
    pub fn given(&self) -> Vec<(String, Secret)> {
        match self {
            Self::Process => Vec::new(),
            Self::Given(variables) => variables.clone().into_iter().collect(),
        }
    }
}
