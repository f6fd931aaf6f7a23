//! The only place where a session writes: its own state, and a plan that the user exports.
#![expect(clippy::disallowed_methods, reason = "writing is this module's job")]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// Whole after a kill.
    Atomic,
    /// Whole after a power cut too, which costs a few milliseconds.
    Durable,
}

/// Replaces a file that only its owner can read.
pub(crate) fn write(path: &Path, bytes: &[u8], keep: Keep) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(private_parent(path)?)?;
    file.write_all(bytes)?;
    if keep == Keep::Durable {
        file.as_file().sync_data()?;
    }
    file.persist(path)?;
    Ok(())
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Opens or makes a file to lock, in folders that only their owner can read.
pub fn lock_file(path: &Path) -> io::Result<File> {
    private_parent(path)?;
    // Windows cannot lock a file that is open only for appending.
    let file = File::options().create(true).write(true).truncate(false).open(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(file)
}

/// A lock that ends with the process. `None` if another process holds it.
pub(crate) fn lock(path: &Path) -> io::Result<Option<File>> {
    let file = lock_file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(fs::TryLockError::WouldBlock) => Ok(None),
        Err(fs::TryLockError::Error(error)) => Err(error),
    }
}

/// Writes into the workspace, with the user's usual permissions.
pub(crate) fn export(path: &Path, text: &str, replace: bool) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    if replace { fs::write(path, text) } else { File::create_new(path)?.write_all(text.as_bytes()) }
}

fn private_parent(path: &Path) -> io::Result<&Path> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(parent)?;
    Ok(parent)
}
