//! Listings that outlive a walk, each for as long as the system reports no change in its folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::MetadataExt;
use cap_std::fs::Dir;
use dashmap::DashMap;

use super::folder::{Entries, Listing, Source, Watched};
use super::watch::Watcher;
use crate::ignores::Rules;

pub(crate) struct ListingCache {
    listings: DashMap<PathBuf, Arc<Listing>>,
    watcher: Watcher,
}

impl ListingCache {
    /// Folders beyond so many `watches` are read anew on each walk.
    pub(crate) fn new(watches: usize) -> Self {
        Self { listings: DashMap::new(), watcher: Watcher::new(watches) }
    }

    /// After this, every change that has been made so far counts.
    pub(crate) fn catch_up(&self) {
        self.watcher.catch_up();
    }

    pub(crate) fn get(&self, path: &Path, handle: &Dir, outer: &Rules) -> Option<Arc<Listing>> {
        let listing = Arc::clone(&*self.listings.get(path)?);
        let watched = listing.watched.as_ref()?;
        let same = watched.outer.is(outer) && watched.identity == identity(handle)?;
        (same && watched.is_unchanged()).then_some(listing)
    }

    pub(crate) fn watch(&self, handle: &Dir, outer: &Rules) -> Option<Watched> {
        let changed = self.watcher.watch(handle)?;
        Some(Watched { changed, identity: identity(handle)?, outer: outer.clone() })
    }

    pub(crate) fn keep(&self, listing: Listing, watched: Option<Watched>) -> Arc<Listing> {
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
pub(crate) fn depends_only_on_itself(handle: &Dir, entries: &Entries) -> bool {
    !entries.iter().any(|(name, source)| match name.as_str() {
        // For `.git/info/exclude`.
        ".git" => true,
        ".gitignore" | ".ignore" => handle.symlink_metadata(name).is_ok_and(|it| it.nlink() > 1),
        // A folder of this name is a secret or not by what is in it.
        _ => *source == Source::Folder && name.to_lowercase().contains(".env"),
    })
}
