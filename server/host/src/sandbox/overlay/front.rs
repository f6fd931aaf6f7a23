//! The layer in front of the user's files: buffers, staged edits, and whiteouts for what is secret
//! or staged to go. No command can write to it.
//!
//! Build tools go by times, so a file here is rewritten exactly when its build must be redone. For
//! the same reason a file stays once it is no longer staged, as a copy of the user's: their own
//! file is older than the output built from the staged one, and would pass for built.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::{Layers, is_whiteout};
use crate::sandbox::scene::{Entry, content};
use crate::sandbox::tree;

pub(super) fn update(layers: &Layers) -> io::Result<()> {
    let mut copies = Vec::new();
    prune(layers, Path::new(""), &mut copies)?;
    let wanted = layers.area.wanted.iter();
    for (within, entry) in wanted.chain(copies.iter().map(|(within, entry)| (within, entry))) {
        let path = layers.front().join(within);
        match entry {
            Entry::Gone => white_out(&path)?,
            Entry::File { text, origin } => {
                let (bytes, mode) = content(text.as_deref(), origin)?;
                if !is_current(layers, within, &bytes, mode) {
                    replace(&path, |path| fs::write(path, &bytes))?;
                    fs::set_permissions(&path, PermissionsExt::from_mode(mode))?;
                }
            }
        }
    }
    Ok(())
}

/// Removes what is no longer wanted, or has it stay as a copy of the user's file.
fn prune(layers: &Layers, folder: &Path, copies: &mut Vec<(PathBuf, Entry)>) -> io::Result<()> {
    let wanted = &layers.area.wanted;
    for entry in fs::read_dir(layers.front().join(folder))? {
        let entry = entry?;
        let within = folder.join(entry.file_name());
        let origin = layers.area.path.join(&within);
        // Through a link, the copy could be of anything.
        let is_plain = || origin.is_file() && origin.canonicalize().is_ok_and(|it| it == origin);
        let holds_wanted =
            || wanted.range(within.clone()..).next().is_some_and(|(it, _)| it.starts_with(&within));
        if wanted.contains_key(&within) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            prune(layers, &within, copies)?;
            // It stays unless it is empty.
            let _ = fs::remove_dir(entry.path());
        } else if is_plain() && !holds_wanted() {
            copies.push((within, Entry::File { text: None, origin }));
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Besides having the content, the file must be newer than whatever the user has built meanwhile
/// from another text.
fn is_current(layers: &Layers, within: &Path, bytes: &[u8], mode: u32) -> bool {
    let (path, theirs) = (layers.front().join(within), layers.area.path.join(within));
    let Ok(found) = path.symlink_metadata() else { return false };
    let written = tree::touched(&found);
    let as_theirs_was = || {
        theirs.metadata().is_ok_and(|it| it.is_file() && tree::touched(&it) < written)
            && fs::read(&theirs).is_ok_and(|theirs| theirs == bytes)
    };
    found.is_file()
        && found.permissions().mode() & 0o777 == mode
        && fs::read(&path).is_ok_and(|held| held == bytes)
        && (layers.area.survey.changed < written || as_theirs_was())
}

/// Has the next update write this file anew, because something was built from another text of it.
pub(super) fn renew(layers: &Layers, within: &Path) -> io::Result<()> {
    let path = layers.front().join(within);
    // No file here has this mode, so it cannot pass for current.
    replace(&path, |path| fs::write(path, ""))?;
    fs::set_permissions(&path, PermissionsExt::from_mode(0o400))
}

fn white_out(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| is_whiteout(&found)) {
        return Ok(());
    }
    // The one device that needs no privilege to make.
    replace(path, |path| Ok(mknodat(CWD, path, FileType::CharacterDevice, Mode::empty(), 0)?))
}

fn replace(path: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    tree::remove(path)?;
    make(path)
}
