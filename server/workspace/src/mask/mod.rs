//! Secrets inside ordinary text: finding them, hiding them, and putting them back.
//!
//! The rules are our own. The scanners' are made to raise few alarms about random-looking keys, so
//! they pass `password: hunter2`, and none tells a settings file from code.

mod dialect;
mod find;
mod formats;
mod hide;
mod judge;
mod key;
mod lines;
mod named;
mod restore;
mod stores;

pub(crate) use self::hide::{STAND_IN, blank};
pub use self::hide::{Values, mask, mask_message, mask_output};
pub(crate) use self::judge::PREFIX;
pub use self::key::keep_mask_key;
pub use self::restore::{check_move, edit_masked, replace_masked, unmask};
