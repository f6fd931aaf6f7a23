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
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    os::private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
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

/// Writes into the workspace, with the user's usual permissions.
pub(crate) fn export(path: &Path, text: &str, replace: bool) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    if replace { fs::write(path, text) } else { File::create_new(path)?.write_all(text.as_bytes()) }
}
