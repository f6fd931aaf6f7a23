//! What folders hold, read once and kept while the system reports no change in them.

mod cache;
mod folder;
#[cfg_attr(not(target_os = "linux"), path = "unwatched.rs")]
mod watch;

pub(crate) use self::cache::{ListingCache, depends_only_on_itself};
pub(crate) use self::folder::{Entry, Listing, Overlay, Source, entries};
