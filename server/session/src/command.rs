//! What a user can ask of a session. `docs/commands.md` describes each command.

use std::path::PathBuf;

use crate::{Mode, PageKind};

#[derive(Clone, Debug)]
pub enum Command {
    Enter { task: Option<String>, location: Option<Location> },
    Send { text: Option<String>, location: Option<Location> },
    Exit { mode: Option<Mode>, steps: Option<String> },
    Preview { steps: Option<String> },
    Accept { part: Part },
    Reject { part: Part, reason: Option<String> },
    Do { text: String, location: Option<Location> },
    Leave { mode: Option<Mode> },
    Clear,
    Mode { mode: Mode },
    Undo(crate::undo::Request),
    Verify,
    Fix,
    Revoke { command: Option<String> },
    Cancel,
    Show { page: PageKind },
    Status,
    Resume { plan: Option<String> },
    Fork { plan: Option<String> },
    Diff { revision: Option<usize> },
    Restore { revision: Option<usize> },
    Export { path: Option<String> },
    Profile { name: Option<String> },
}

/// The code that a message is about.
#[derive(Clone, Debug)]
pub struct Location {
    /// Absolute, or relative to the workspace.
    pub path: PathBuf,
    /// The first and last line, from 1.
    pub lines: Option<(usize, usize)>,
}

/// A part of what waits in review.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    All,
    Step(usize),
    File(String),
}

/// What the user was looking at when they chose a command.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    pub plan_id: Option<String>,
    pub revision: Option<String>,
}
