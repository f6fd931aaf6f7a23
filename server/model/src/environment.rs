//! The environment variables that choose providers and hold keys.

use std::collections::HashMap;

use config::Secret;

#[derive(Debug, Default)]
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
}
