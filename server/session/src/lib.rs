//! Modes, approval, review, undo and the store.

mod landing;

pub use landing::{ApplyError, Landed, Rewrite};
