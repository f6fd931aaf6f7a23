//! One spelling for a path, without asking the file system.

use std::path::{Component, Path, PathBuf, Prefix};

/// Resolves `.` and `..`, writes a drive letter in upper case, and drops the `\\?\` that Windows
/// gives long paths and network drives. A relative path keeps the `..` that lead out of it; the
/// root is its own parent.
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
            Component::Prefix(prefix) => match prefix.kind() {
                Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
                    normal.push(format!("{}:", char::from(letter.to_ascii_uppercase())));
                }
                Prefix::UNC(host, share) | Prefix::VerbatimUNC(host, share) => {
                    normal.push(format!(r"\\{}\{}", host.display(), share.display()));
                }
                _ => normal.push(part),
            },
            _ => normal.push(part),
        }
    }
    normal
}

/// Whether two paths differ, but only in case. On some disks they then name one file.
pub fn differ_in_case(a: &Path, b: &Path) -> bool {
    let lower = |path: &Path| path.to_string_lossy().to_lowercase();
    a != b && lower(a) == lower(b)
}
