//! Folders that only their owner can read, and the locks in them.
#![expect(clippy::disallowed_methods, reason = "making these is this module's job")]

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::path::Path;

/// Makes the folder, and those above it that are missing.
pub fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens or makes a file to lock, in a private folder. It keeps its content.
pub fn lock_file(path: &Path) -> io::Result<File> {
    private_folder(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Windows cannot lock a file that is open only for appending.
    options.read(true).write(true).create(true).truncate(false).open(path)
}

/// A lock that ends when it is dropped, or with the process. `None` if another holds it.
pub fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = lock_file(path)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
