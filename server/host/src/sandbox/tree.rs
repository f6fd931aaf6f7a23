//! Measuring and removing what a command wrote, which may be anything: links are never followed.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use cap_std::fs::{Dir, Permissions, PermissionsExt};

/// Below this, a tree is no build's. It keeps the walks within their stack and file handles.
pub(super) const DEEPEST: usize = 200;

/// What a file or a folder takes on the disk.
pub(super) fn size(path: &Path) -> u64 {
    let (mut bytes, mut folders) = (0, vec![path.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let Ok(found) = entry.metadata() else { continue };
            bytes += found.blocks() * 512;
            folders.extend(found.is_dir().then(|| entry.path()));
        }
    }
    bytes
}

pub(super) fn remove(path: &Path) -> io::Result<()> {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    match Dir::open_ambient_dir(parent, cap_std::ambient_authority()) {
        Ok(parent) => remove_in(&parent, name.as_ref()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

/// Also removes the read-only folders that Go and others leave.
pub(super) fn remove_in(parent: &Dir, name: &Path) -> io::Result<()> {
    match parent.symlink_metadata(name) {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => parent.remove_file(name),
        Ok(_) if parent.remove_dir_all(name).is_ok() => Ok(()),
        Ok(_) => {
            unlock(parent, name, 0)?;
            parent.remove_dir_all(name)
        }
    }
}

fn unlock(parent: &Dir, name: &Path, depth: usize) -> io::Result<()> {
    let folder = open(parent, name)?;
    for entry in folder.entries()?.flatten().filter(|_| depth < DEEPEST) {
        if entry.file_type()?.is_dir() {
            unlock(&folder, entry.file_name().as_ref(), depth + 1)?;
        }
    }
    Ok(())
}

/// Opens a folder for changing, whatever mode it was left with.
pub(super) fn open(parent: &Dir, name: &Path) -> io::Result<Dir> {
    if parent.symlink_metadata(name)?.permissions().mode() & 0o700 != 0o700 {
        parent.set_permissions(name, Permissions::from_mode(0o755))?;
    }
    parent.open_dir(name)
}

/// When a file was last touched in any way. Unlike the time of modification, it cannot be set back.
pub(super) fn touched(found: &fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(found.ctime() as u64, found.ctime_nsec() as u32)
}
