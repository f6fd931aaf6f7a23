//! The key from which masks are derived. With a plain hash, whoever saw a password's mask could
//! try a dictionary against it.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

static FILE: OnceLock<PathBuf> = OnceLock::new();

/// Keeps the key in this file, so that the masks in a stored conversation hold after a restart.
/// Without one they hold for as long as the process. It is read when the first secret is met.
pub fn keep_mask_key(file: PathBuf) {
    let _ = FILE.set(file);
}

pub(super) fn digest(secret: &str) -> u32 {
    static KEY: LazyLock<Vec<u8>> =
        LazyLock::new(|| FILE.get().and_then(|file| kept(file).ok()).unwrap_or_else(fresh));
    let mut hasher = DefaultHasher::new();
    (&*KEY, secret).hash(&mut hasher);
    hasher.finish() as u32
}

fn kept(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut key) = (os::lock_file(path)?, Vec::new());
    file.lock()?;
    if file.read_to_end(&mut key)? == 0 {
        key = fresh();
        file.write_all(&key)?;
    }
    Ok(key)
}

/// `RandomState` is seeded by the system.
fn fresh() -> Vec<u8> {
    (0..2).flat_map(|part| RandomState::new().hash_one(part).to_le_bytes()).collect()
}
