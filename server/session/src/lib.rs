//! Modes, approval, review, undo and the store.
//!
//! A [`Session`] takes the user's [`Command`]s and speaks to an [`Editor`]. It knows nothing of LSP,
//! so the terminal is one more editor.

mod checks;
mod command;
mod commands;
mod editor;
mod landing;
mod open_plan;
mod pages;
mod refusal;
mod session;
mod status;
mod store;
mod surroundings;
pub mod undo;
mod wording;
mod work;

pub use agent::WorkspaceFacts;
pub use checks::{Check, Verdict};
pub use command::{Command, Guard, Location, Part};
pub use config::Mode;
pub use editor::{Editor, Level, Showing};
pub use landing::{ApplyError, Landed, Rewrite};
pub use open_plan::OpenPlan;
pub use pages::{PLAN_SUFFIX, PageKind, compose_start, latest_line};
pub use refusal::Refusal;
pub use session::{Options, Session};
pub use status::{Action, Consent, Phase, Staged, StagedFile, Status};
pub use store::disk::{flush_name, write_private};
pub use store::{Entry, canonical};
pub use surroundings::{Diagnostic, Surroundings};
