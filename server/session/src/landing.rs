//! What an editor reports after it was asked to change text.

use std::path::PathBuf;

/// A change set that landed whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Landed {
    /// Files whose new text is so far only in the editor's buffers.
    pub unsaved: Vec<PathBuf>,
    /// Files whose edits the editor accepted and then said nothing about.
    pub unconfirmed: Vec<PathBuf>,
    /// Deleted files whose buffers the editor keeps open. Saving one brings its file back.
    pub lingering: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ApplyError {
    /// A file is no longer as its change expects. Nothing is changed: rebase and try again.
    #[error(
        "The files kept changing while the edits were applied. Nothing was changed; try again."
    )]
    Stale,
    /// Nothing landed, or what did was rolled back.
    #[error("{0}")]
    Failed(String),
    /// Some of the change set landed, and rolling it back failed too.
    #[error("{0}")]
    Partial(String),
}

/// The outcome of rewriting one of our own open documents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    Done,
    /// The editor accepted the edit but did not report the new text.
    Unechoed,
    /// The user typed first, so nothing was changed.
    Stale,
    Refused,
}
