//! One spelling for a path, without asking the file system.

use std::path::{Component, Path, PathBuf, Prefix};

/// Resolves `.` and `..`, and writes a drive letter in upper case. A relative path keeps the `..`
/// that lead out of it; the root is its own parent.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => match normal.components().next_back() {
                Some(Component::Normal(_)) => _ = normal.pop(),
                Some(Component::RootDir) => {}
                _ => normal.push(part),
            },
            Component::Prefix(prefix) if matches!(prefix.kind(), Prefix::Disk(_)) => {
                normal.push(prefix.as_os_str().to_ascii_uppercase());
            }
            _ => normal.push(part),
        }
    }
    normal
}
