//! The error of a command or a turn.

use std::path::PathBuf;

/// Why something was not done, in words for the user.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    /// The files to save, after which the same command would be carried out.
    pub unsaved: Vec<PathBuf>,
}

macro_rules! refusal_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Refusal {
            fn from(source: $source) -> Self {
                Self { message: source.to_string(), unsaved: Vec::new() }
            }
        }
    )*};
}
refusal_from!(&str, String, config::Error, workspace::Error, model::Error, agent::Error);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
