//! Puts a workspace together from its parts.

use std::path::PathBuf;
use std::sync::Arc;

use crate::dependencies::Machine;
use crate::index::{Index, Limits};
use crate::listing::ListingCache;
use crate::policy::{Policy, Settings};
use crate::{Error, View, Workspace};

impl Workspace {
    /// Scans nothing. Relative paths are relative to the first folder.
    pub fn open(folders: &[PathBuf], settings: Settings) -> Result<Arc<Self>, Error> {
        Self::open_on(Machine::from_environment(), folders, &settings, Limits::default())
    }

    pub(crate) fn open_on(
        machine: Machine,
        folders: &[PathBuf],
        settings: &Settings,
        limits: Limits,
    ) -> Result<Arc<Self>, Error> {
        let policy = Policy::new(folders, settings, machine)?;
        // These decide which files are indexed, and under which names.
        let identity =
            format!("{:?}", (&policy.folders, &policy.repositories, &settings.secret_patterns));
        let listings = ListingCache::new(limits.watches);
        let index = Index::new(settings.indexes.clone(), &identity, limits);
        Ok(Arc::new(Self::new(policy, listings, index, View::schedule_index_update)))
    }
}
