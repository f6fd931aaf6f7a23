//! Modes, approval, review, undo and the store.
//!
//! A [`Session`] takes the user's [`Command`]s and speaks to an [`Editor`]. It knows nothing of LSP,
//! so the terminal is one more editor.

mod checks;
mod commands;
mod editor;
mod landing;
mod open_plan;
mod pages;
mod session;
mod status;
mod store;
mod surroundings;
mod work;

pub use agent::WorkspaceFacts;
pub use checks::{Check, Verdict};
pub use commands::{Command, Guard, Location, Part, Refusal};
pub use config::Mode;
pub use editor::{Editor, Level, Showing};
pub use landing::{ApplyError, Landed, Rewrite};
pub use open_plan::OpenPlan;
pub use pages::{PageKind, compose_start, latest_line};
pub use session::{Options, Session};
pub use status::{Action, Consent, Phase, Staged, StagedFile, Status};
pub use store::Entry;
pub use store::disk::lock_file;
pub use surroundings::{Diagnostic, Surroundings};
