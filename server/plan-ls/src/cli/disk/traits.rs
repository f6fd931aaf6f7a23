//! What a change set does not hold of a deleted file, its permissions and byte order mark, kept so
//! that an undo brings the file back as it was.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use text::{File, fingerprint};

const NAME: &str = "deleted.json";

#[derive(Default)]
pub struct Deleted {
    files: BTreeMap<PathBuf, Traits>,
    changed: bool,
}

#[derive(Serialize, Deserialize)]
struct Traits {
    fingerprint: u64,
    marked: bool,
    mode: Option<u32>,
}

impl Deleted {
    pub fn load(dir: &Path) -> io::Result<Self> {
        Ok(Self { files: super::load(&dir.join(NAME))?.unwrap_or_default(), changed: false })
    }

    pub fn store(&self, dir: &Path) -> io::Result<()> {
        if self.changed { super::store(&dir.join(NAME), &self.files) } else { Ok(()) }
    }

    pub fn remember(&mut self, file: &File, marked: bool) {
        let traits =
            Traits { fingerprint: fingerprint(&file.text), marked, mode: mode(&file.path) };
        self.files.insert(file.path.clone(), traits);
        self.changed = true;
    }

    /// Whether the file had a byte order mark, and its mode, if this very text was deleted here.
    pub fn recall(&self, file: &File) -> (bool, Option<u32>) {
        let known = self.files.get(&file.path).filter(|t| t.fingerprint == fingerprint(&file.text));
        known.map_or((false, None), |traits| (traits.marked, traits.mode))
    }
}

#[cfg(unix)]
fn mode(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?))
}

#[cfg(unix)]
pub fn set_mode(file: &std::fs::File, mode: u32) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(not(unix))]
pub fn set_mode(_: &std::fs::File, _: u32) -> io::Result<()> {
    Ok(())
}
