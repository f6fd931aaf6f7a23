//! Listings that outlive a walk, each for as long as the system reports no change in its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use cap_fs_ext::MetadataExt;
use cap_std::fs::Dir;
use dashmap::DashMap;

use super::listing::{Entries, Listing, Source};
use super::watch::Watcher;
use crate::ignores::Rules;

pub(crate) struct Kept {
    listings: DashMap<PathBuf, Arc<Listing>>,
    watcher: Watcher,
}

/// What a listing was made from.
pub(super) struct Watched {
    changed: Arc<AtomicBool>,
    /// A watch follows its folder, which may be moved away along with one above it.
    identity: (u64, u64),
    outer: Rules,
}

impl Watched {
    pub(super) fn is_unchanged(&self) -> bool {
        !self.changed.load(SeqCst)
    }
}

impl Kept {
    /// Folders beyond so many `watches` are read anew on each walk.
    pub(crate) fn new(watches: usize) -> Self {
        Self { listings: DashMap::new(), watcher: Watcher::new(watches) }
    }

    /// After this, every change that has been made so far counts.
    pub(super) fn catch_up(&self) {
        self.watcher.catch_up();
    }

    pub(super) fn get(&self, path: &Path, handle: &Dir, outer: &Rules) -> Option<Arc<Listing>> {
        let listing = Arc::clone(&*self.listings.get(path)?);
        let watched = listing.watched.as_ref()?;
        let same = watched.outer.is(outer) && watched.identity == identity(handle)?;
        (same && watched.is_unchanged()).then_some(listing)
    }

    pub(super) fn watch(&self, handle: &Dir, outer: &Rules) -> Option<Watched> {
        let changed = self.watcher.watch(handle)?;
        Some(Watched { changed, identity: identity(handle)?, outer: outer.clone() })
    }

    pub(super) fn keep(&self, listing: Listing, watched: Option<Watched>) -> Arc<Listing> {
        let listing = Arc::new(Listing { watched, ..listing });
        if listing.watched.is_some() {
            self.listings.insert(listing.path.clone(), Arc::clone(&listing));
        }
        listing
    }

    /// Folders that were deleted would otherwise be kept for ever.
    pub(crate) fn forget_changed(&self) {
        self.listings.retain(|_, listing| listing.is_current());
    }
}

fn identity(handle: &Dir) -> Option<(u64, u64)> {
    handle.dir_metadata().ok().map(|it| (it.dev(), it.ino()))
}

/// Whether every change that matters to a folder's listing is a change in that folder.
pub(super) fn depends_only_on_itself(handle: &Dir, entries: &Entries) -> bool {
    !entries.iter().any(|(name, source)| match name.as_str() {
        // For `.git/info/exclude`.
        ".git" => true,
        ".gitignore" | ".ignore" => handle.symlink_metadata(name).is_ok_and(|it| it.nlink() > 1),
        // A folder of this name is a secret or not by what is in it.
        _ => *source == Source::Folder && name.to_lowercase().contains(".env"),
    })
}
