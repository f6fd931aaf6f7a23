//! Why something could not be read, in words that let the model plan around it.

use std::io;

pub(crate) const MAX_FILE_BYTES: usize = 64 << 20;

/// Each message starts with the path as the caller spelled it, never with a link's target.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("no folder is open; open the project's folder in the editor")]
    NoFolder,
    #[error("the workspace folder `{0}` does not exist; open one that does")]
    NotAFolder(String),
    #[error("the secret pattern `{pattern}` is not a valid glob ({reason}); correct or remove it")]
    SecretPattern { pattern: String, reason: String },
    #[error("that is not a path: {0}")]
    NotAPath(&'static str),
    #[error(
        "`{0}` is outside the workspace, or a link that leads out of it, so it is refused. \
         Write paths relative to the workspace. If the task needs that place, ask the user to \
         add it to `read_roots`."
    )]
    Outside(String),
    #[error(
        "`{name}` is refused: {why}. No tool can read or change it; work without it, \
         and ask the user for any fact that you need from it."
    )]
    Withheld { name: String, why: &'static str },
    #[error("`{name}` can be read but not changed: {why}. Change the workspace's own files.")]
    ReadOnly { name: String, why: &'static str },
    #[error("`{name}` does not exist. {}", suggestion(.nearest.as_deref()))]
    Missing { name: String, nearest: Option<String> },
    #[error("`{0}` is a folder; name a file in it")]
    Folder(String),
    #[error("`{0}` is a pipe, socket or device, not a file; it cannot be read")]
    Special(String),
    #[error("`{0}` is a loop of links that leads to no file")]
    LinkLoop(String),
    #[error("`{0}` is a binary file; it cannot be read or edited as text")]
    Binary(String),
    #[error(
        "`{0}` is not valid UTF-8, so editing it could damage it; \
         the user must open it in the editor first"
    )]
    NotUtf8(String),
    #[error("`{0}` is over the limit of {limit} MB for one file; work without it", limit = MAX_FILE_BYTES >> 20)]
    TooLarge(String),
    #[error("`{name}` has {lines} lines, so there is no line {offset}; use a smaller offset")]
    PastEnd { name: String, lines: usize, offset: usize },
    #[error("`{name}` does not define `{symbol}`. It defines: {}.", if .names.is_empty() { "nothing that can be outlined".into() } else { .names.join(", ") })]
    NoDefinition { name: String, symbol: String, names: Vec<String> },
    #[error("offset {0} is too far to page to; narrow the pattern or the path instead")]
    TooFar(usize),
    #[error("the pattern is not a regular expression that grep supports: {0}\n{REGEX_HELP}")]
    Regex(String),
    #[error("`{pattern}` is not a valid glob ({reason}); write one such as `src/**/*.{{ts,tsx}}`")]
    Glob { pattern: String, reason: String },
    #[error("the index could not be written to the state folder ({0}); searches work without it")]
    Index(String),
    #[error("the search was cancelled")]
    Cancelled,
    #[error("git: {0}.")]
    Git(String),
    #[error(
        "`{0}` masks a secret that this file does not hold, so it cannot be written here. \
         Have the code read the secret from the environment, or leave it to the user."
    )]
    ForeignMask(String),
    #[error(
        "this change would lay a masked secret bare or alter it. Keep each MASKED_TOKEN \
         with the quotes and the name before it, or remove it whole."
    )]
    BaredToken,
    #[error(
        "under that name, a secret in this file would no longer be masked. \
         Keep the file's extension, or leave the move to the user."
    )]
    BaredByMove,
    #[error("`{name}` could not be read: {reason}")]
    Io { name: String, reason: String },
}

const REGEX_HELP: &str = "Put a backslash before any of ()[]{}.*+?|^$ that is meant literally. \
    A match lies within one line, without look-around or backreferences.";

fn suggestion(nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("Did you mean `{name}`?"),
        None => "Use glob or search to find the file.".to_owned(),
    }
}

impl Error {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing { .. })
    }

    /// The file exists and is no secret, but its text cannot be had exactly.
    pub fn is_not_text(&self) -> bool {
        matches!(self, Self::Binary(_) | Self::NotUtf8(_) | Self::TooLarge(_))
    }

    pub(crate) fn io(name: &str, error: &io::Error) -> Self {
        let name = name.to_owned();
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                Self::Missing { name, nearest: None }
            }
            io::ErrorKind::FileTooLarge => Self::TooLarge(name),
            _ => Self::Io { name, reason: error.to_string() },
        }
    }
}
