//! A read-only view of the code: staged files over open buffers over the disk.
//!
//! `policy` decides what may be read. A single file is reached through `View::content` and many
//! through a `Walk`; both start from the policy's verdict and read by handle (`disk`).
//!
//! Modules import downwards only:
//!
//! 1. `open`, which puts a workspace together, and `indexer`, which keeps the index current
//! 2. the queries, each an `impl View`: `read`, `grep`, `glob`, `symbol`, `search`, `git`, `survey`
//! 3. `walk`
//! 4. `view`
//! 5. what a view is made of: `listing`, `index`, `ignores`, `disk`, `policy`
//! 6. what needs no workspace: `stand_in`, `secret`, `mask`, `language`, `paths`

mod blank;
mod definition;
mod dependencies;
mod disk;
mod error;
mod files;
mod git;
mod glob;
mod grep;
mod ignores;
mod index;
mod indexer;
mod keyed;
mod language;
mod listing;
mod mask;
mod matches;
mod open;
mod outline;
mod page;
mod paths;
mod pattern;
mod policy;
mod read;
mod scan;
mod search;
mod secret;
mod stand_in;
mod survey;
mod symbol;
mod syntax;
#[cfg(test)]
mod tests;
mod view;
mod walk;

pub use definition::definitions;
pub use error::Error;
pub use git::{Tracked, TrackedFile};
pub use grep::Grep;
pub use indexer::Indexed;
pub use language::is_code;
pub use mask::{
    Values as MaskedValues, check_move, edit_masked, keep_mask_key, mask, mask_message,
    mask_output, replace_masked, unmask,
};
pub use matches::{Around, Matches};
pub use outline::Definition;
pub use paths::are_one_file;
pub use policy::Settings;
pub use read::{Excerpt, holds_remark};
pub use scan::note_typing;
pub use search::{Hit, Lead, Leads, Quote};
pub use secret::holds_private_key;
pub use survey::{Survey, is_settled};
pub use syntax::{SyntaxChecker, new_syntax_error};
pub use view::{Buffer, Buffers, Kind, View, Workspace};
