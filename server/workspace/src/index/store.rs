//! The index's folder, outside the workspace: segments, and a lock for whoever writes them.
#![expect(clippy::disallowed_methods, reason = "this is the one module that writes the index")]

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::pages;

/// Raise this with any change to what a segment holds: its layout, grams, words, priors or masks.
const FORMAT: u32 = 2;
const UNUSED_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const LOCK: &str = "lock";

pub(crate) struct Store {
    folder: PathBuf,
}

impl Store {
    pub(crate) fn new(home: &Path, identity: &str) -> Self {
        let identity = format!("{FORMAT} {} {identity}", env!("CARGO_PKG_VERSION"));
        Self { folder: home.join(format!("{:016x}", text::fingerprint(&identity))) }
    }

    pub(crate) fn segments(&self) -> Vec<PathBuf> {
        self.files("segment")
    }

    fn files(&self, extension: &str) -> Vec<PathBuf> {
        let mut paths = entries(&self.folder);
        paths.retain(|path| path.extension().is_some_and(|it| it == extension));
        paths.sort();
        paths
    }

    /// The right to write, until it is dropped. `None` if another has it and we do not `wait`.
    pub(crate) fn lock(&self, wait: bool) -> io::Result<Option<File>> {
        let lock = os::lock_file(&self.folder.join(LOCK))?;
        lock.set_modified(SystemTime::now())?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) if wait => lock.lock()?,
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // Left by a writer that was killed.
        self.files("part").iter().for_each(|path| self.remove(path));
        Ok(Some(lock))
    }

    /// Readers see the segment whole or not at all. It is not synced: its checksums tell a loss.
    pub(crate) fn add(&self, parts: &[&[u8]]) -> io::Result<()> {
        let path = self.folder.join(format!("{:016x}.segment", fastrand::u64(..)));
        let part = path.with_extension("part");
        pages::write(
            &mut BufWriter::with_capacity(1 << 16, File::create_new(&part)?),
            &path,
            parts,
        )?;
        fs::rename(part, path)
    }

    /// A server that has it open reads on. One that cannot be removed only wastes space.
    pub(crate) fn remove(&self, segment: &Path) {
        let _ = fs::remove_file(segment);
    }

    pub(crate) fn discard_if_damaged(&self, segment: &Path, error: &io::Error) {
        if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) {
            self.remove(segment);
        }
    }

    /// Removes the indexes beside this one that no server has used for two weeks.
    pub(crate) fn remove_unused(&self) {
        for folder in self.folder.parent().map(entries).unwrap_or_default() {
            let used = folder.join(LOCK).metadata().and_then(|lock| lock.modified());
            if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > UNUSED_FOR)) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
