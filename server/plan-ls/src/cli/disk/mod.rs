//! The terminal's way to land a change set: on disk, all or nothing, even if killed halfway.
#![expect(clippy::disallowed_methods, reason = "writing approved changes is this module's job")]

mod journal;
mod traits;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use session::{ApplyError, Landed};
use text::Change;

use self::journal::{Entry, Journal};
use self::traits::Deleted;
use crate::files;

/// Lands net changes.
pub fn apply(net: &[Change], journal_dir: &Path) -> Result<Landed, ApplyError> {
    let failed = |error: io::Error| ApplyError::Failed(format!("{error}. Nothing was changed."));
    let _lock = lock(journal_dir).map_err(failed)?;
    finish_interrupted(journal_dir).map_err(failed)?;
    let mut deleted = Deleted::load(journal_dir).map_err(failed)?;
    let journal = Journal::new(check(net, &mut deleted)?);
    deleted.store(journal_dir).map_err(failed)?;
    let Err(error) = journal.run(journal_dir) else { return Ok(Landed::default()) };
    match journal.settle(journal_dir) {
        Ok(_) => Err(failed(error)),
        Err(second) => Err(ApplyError::Partial(format!(
            "{error}. Restoring the files failed too: {second}. Mend that and run plan-ls again, \
             which restores them."
        ))),
    }
}

/// Clears up after an `apply` that was killed, and says what that took.
pub fn recover(journal_dir: &Path) -> io::Result<Option<String>> {
    if !Journal::is_in(journal_dir) {
        return Ok(None);
    }
    let _lock = lock(journal_dir)?;
    finish_interrupted(journal_dir)
}

fn finish_interrupted(journal_dir: &Path) -> io::Result<Option<String>> {
    Journal::load(journal_dir)?.map(|journal| journal.settle(journal_dir)).transpose()
}

/// Keeps a second process from mistaking a running `apply` for one that was killed.
fn lock(journal_dir: &Path) -> io::Result<File> {
    let lock = || {
        let file = os::lock_file(&journal_dir.join("lock"))?;
        file.lock().map(|()| file)
    };
    at(journal_dir, lock())
}

/// Compares every change with the disk, and works out the bytes to write.
fn check(net: &[Change], deleted: &mut Deleted) -> Result<Vec<Entry>, ApplyError> {
    let vacated: HashSet<&Path> = net.iter().filter_map(Change::vacates).collect();
    let entry = |change: &Change| {
        if change
            .occupies()
            .is_some_and(|p| !vacated.contains(p) && files::exists(p) && !p.is_dir())
        {
            return Err(ApplyError::Stale);
        }
        let (mut marked, mut mode) = (false, None);
        match (&change.before, &change.after) {
            (Some(before), _) if change.only_moves() && before.path.is_file() => {}
            (Some(before), after) => {
                let text;
                (text, marked) = files::text_to_change(&before.path)?;
                if text != *before.text {
                    return Err(ApplyError::Stale);
                }
                if after.is_none() {
                    deleted.remember(before, marked);
                }
            }
            (None, Some(after)) => (marked, mode) = deleted.recall(after),
            (None, None) => {}
        }
        Ok(Entry::new(change, marked, mode))
    };
    net.iter().map(entry).collect()
}

/// Names the file in an error.
fn at<T>(path: &Path, result: io::Result<T>) -> io::Result<T> {
    result.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

/// Writes a file of ours whole or not at all.
fn store(path: &Path, value: &impl serde::Serialize) -> io::Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut file, &serde_json::to_vec(value)?)?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    at(path, write())
}

fn load<T: serde::de::DeserializeOwned>(path: &Path) -> io::Result<Option<T>> {
    let read = || Ok(serde_json::from_slice(&fs::read(path)?)?);
    path.exists().then(|| at(path, read())).transpose()
}

#[cfg(test)]
mod tests;
