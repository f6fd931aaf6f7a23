//! What each file in the copy is: whose, made from what, and whether a command has touched it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::sandbox::tree;

const RECORDS: &str = "manifest";
/// There from before a sync until after the sweep, so that a cancel or a crash is noticed.
const UNSWEPT: &str = "unswept";
const SWEPT: &str = "swept";

pub(super) struct Manifest {
    folder: PathBuf,
    /// By the user's path. A folder comes before what is in it.
    pub records: BTreeMap<OsString, Record>,
    pub is_changed: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub origin: Origin,
    pub is_folder: bool,
    pub is_dependency: bool,
    /// Of the copy, when we last saw it.
    pub stamp: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Origin {
    /// We put it there, from a source with this stamp.
    Synced(u64, State),
    /// A source file or folder of a command's. It stays until a fresh run.
    Made,
    /// A command's build output. What is in such a folder has no records.
    Kept,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum State {
    Current,
    /// The source was so new that it could change again and keep its stamp.
    Unsure,
    /// By a command.
    Removed,
    Changed,
}

impl Manifest {
    /// With no records, nothing in the copy can be trusted, and it is emptied.
    pub fn open(folder: &Path, copy: &Path) -> io::Result<Self> {
        let stored = fs::read(folder.join(RECORDS)).ok().filter(|_| copy.is_dir());
        let records = stored.and_then(|bytes| postcard::from_bytes::<Vec<_>>(&bytes).ok());
        if records.is_none() {
            tree::remove(folder)?;
        }
        fs::create_dir_all(copy)?;
        let records = records.into_iter().flatten().collect();
        Ok(Self { folder: folder.to_owned(), records, is_changed: false })
    }

    pub fn set(&mut self, path: &Path, record: Record) {
        self.is_changed |= self.records.insert(path.into(), record) != Some(record);
    }

    pub fn remove(&mut self, path: &Path) {
        self.is_changed |= self.records.remove(path.as_os_str()).is_some();
    }

    /// True if the last command was not swept up after.
    pub fn begin(&self) -> io::Result<bool> {
        let was_unswept = self.folder.join(UNSWEPT).exists();
        fs::write(self.folder.join(UNSWEPT), "\n")?;
        Ok(was_unswept)
    }

    /// When the last command ended, or a later time. Nothing in the copy was built after it.
    pub fn last_run(&self) -> SystemTime {
        let swept = self.folder.join(SWEPT).metadata().and_then(|it| it.modified());
        swept.unwrap_or(if self.records.is_empty() {
            SystemTime::UNIX_EPOCH
        } else {
            SystemTime::now()
        })
    }

    /// Forgets when the last command ended, since another is about to run.
    pub fn save(&mut self) -> io::Result<()> {
        tree::remove(&self.folder.join(SWEPT))?;
        if std::mem::take(&mut self.is_changed) {
            let bytes = postcard::to_allocvec(&self.records).map_err(io::Error::other)?;
            let draft = self.folder.join("manifest.new");
            fs::write(&draft, bytes)?;
            fs::rename(draft, self.folder.join(RECORDS))?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.save()?;
        fs::write(self.folder.join(UNSWEPT), "\n")?;
        fs::rename(self.folder.join(UNSWEPT), self.folder.join(SWEPT))
    }

    /// File times move in ticks. A command's write within the tick of ours would not be seen.
    pub fn await_tick(&self, after: SystemTime) -> io::Result<()> {
        let clock = self.folder.join(UNSWEPT);
        for _ in 0..2000 {
            fs::write(&clock, "\n")?;
            if tree::touched(&clock.metadata()?) > after {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Ok(())
    }
}

/// Changes with any write, and with a file's being swapped for another.
pub(super) fn stamp(found: &Metadata) -> u64 {
    let times = (found.ctime(), found.ctime_nsec(), found.mtime(), found.mtime_nsec());
    hash((times, found.ino(), found.len(), found.mode()))
}

/// It may differ after an upgrade, which only costs a new copy.
pub(super) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
