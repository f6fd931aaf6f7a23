//! A file's path and version in one number, known without reading the file.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use cap_std::fs::Metadata;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(pub u64);

impl Stamp {
    /// `None` for a file with several names: a write through one is not reported for the others.
    /// Should a new Rust hash differently, no stamp matches, and the index is written again.
    pub(crate) fn of(folder: &Path, name: &str, metadata: &Metadata) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        let modified = metadata.modified().ok()?.into_std();
        (folder.as_os_str(), name, metadata.len(), modified, changed(metadata)?).hash(&mut hasher);
        #[cfg(unix)]
        {
            use cap_std::fs::MetadataExt;
            (metadata.nlink() == 1).then(|| metadata.ino().hash(&mut hasher))?;
        }
        metadata.is_file().then(|| Self(hasher.finish()))
    }
}

/// Whether a write from now on is sure to give the file another stamp.
pub(crate) fn is_settled(metadata: &Metadata, settling: Duration) -> bool {
    changed(metadata).and_then(|at| at.elapsed().ok()).is_some_and(|age| age >= settling)
}

/// Programs can set a file's time of modification back, but not this one.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> Option<SystemTime> {
    use cap_std::fs::MetadataExt;
    let (seconds, nanoseconds) =
        (metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds))
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> Option<SystemTime> {
    Some(metadata.modified().ok()?.max(metadata.created().ok()?).into_std())
}
