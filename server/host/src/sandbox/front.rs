//! The layer in front of the user's files: buffers, staged edits, and whiteouts for what is secret
//! or staged to go. No command can write to it.
//!
//! Build tools go by times, so a file here is rewritten exactly when its build must be redone. For
//! the same reason a file stays once it is no longer staged, as a copy of the user's: their own
//! file is older than the output built from the staged one, and would pass for built.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{CWD, FileType, Mode, mknodat};

use super::{Area, tree};
use crate::Job;

pub(super) enum Entry {
    Gone,
    /// With the user's file that gives it its mode, and its content if there is no text.
    File {
        text: Option<Arc<str>>,
        origin: PathBuf,
    },
}

/// By path within the area. Nothing in it lies below something else.
pub(super) type Wanted = BTreeMap<PathBuf, Entry>;

pub(super) fn wanted(area: &Area, job: &Job) -> Wanted {
    let mut wanted = Wanted::new();
    for (path, text) in job.view.differences() {
        let Ok(within) = path.strip_prefix(&area.path) else { continue };
        let moved = job.view.moved_from(&path);
        let entry = text.map_or(Entry::Gone, |text| Entry::File {
            // The move of a file that is not text is staged as empty.
            text: Some(text)
                .filter(|text| !text.is_empty() || !moved.is_some_and(|from| is_opaque(job, from))),
            origin: moved.unwrap_or(&path).to_owned(),
        });
        // A folder may take the place of a file that goes.
        within.ancestors().skip(1).for_each(|folder| drop(wanted.remove(folder)));
        wanted.insert(within.to_owned(), entry);
    }
    for path in &area.survey.hidden {
        let Ok(within) = path.strip_prefix(&area.path) else { continue };
        wanted.retain(|other, _| !other.starts_with(within));
        wanted.insert(within.to_owned(), Entry::Gone);
    }
    wanted
}

fn is_opaque(job: &Job, path: &Path) -> bool {
    job.view.clone().with_net(&[]).text(path).is_err_and(|error| error.is_not_text())
}

pub(super) fn update(area: &Area, mut wanted: Wanted) -> io::Result<()> {
    prune(area, Path::new(""), &mut wanted)?;
    for (within, entry) in wanted {
        let path = area.front().join(&within);
        match entry {
            Entry::Gone => white_out(&path)?,
            Entry::File { text, origin } => {
                let bytes = match text {
                    Some(text) => text.as_bytes().to_vec(),
                    None => fs::read(&origin)?,
                };
                let mode = origin.metadata().map_or(0o644, |it| it.permissions().mode() & 0o777);
                if !is_current(area, &within, &bytes, mode | 0o600) {
                    replace(&path, |path| fs::write(path, &bytes))?;
                    fs::set_permissions(&path, PermissionsExt::from_mode(mode | 0o600))?;
                }
            }
        }
    }
    Ok(())
}

/// Removes what is no longer wanted, or has it stay as a copy of the user's file.
fn prune(area: &Area, folder: &Path, wanted: &mut Wanted) -> io::Result<()> {
    for entry in fs::read_dir(area.front().join(folder))? {
        let entry = entry?;
        let within = folder.join(entry.file_name());
        let origin = area.path.join(&within);
        // Through a link, the copy could be of anything.
        let is_plain = || origin.is_file() && origin.canonicalize().is_ok_and(|it| it == origin);
        let holds_wanted =
            || wanted.range(within.clone()..).next().is_some_and(|(it, _)| it.starts_with(&within));
        if wanted.contains_key(&within) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            prune(area, &within, wanted)?;
            // It stays unless it is empty.
            let _ = fs::remove_dir(entry.path());
        } else if is_plain() && !holds_wanted() {
            wanted.insert(within, Entry::File { text: None, origin });
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Besides having the content, the file must be newer than whatever the user has built meanwhile
/// from another text.
fn is_current(area: &Area, within: &Path, bytes: &[u8], mode: u32) -> bool {
    let (path, theirs) = (area.front().join(within), area.path.join(within));
    let Ok(found) = path.symlink_metadata() else { return false };
    let written = tree::touched(&found);
    let as_theirs_was = || {
        theirs.metadata().is_ok_and(|it| it.is_file() && tree::touched(&it) < written)
            && fs::read(&theirs).is_ok_and(|theirs| theirs == bytes)
    };
    found.is_file()
        && found.permissions().mode() & 0o777 == mode
        && fs::read(&path).is_ok_and(|held| held == bytes)
        && (area.survey.changed < written || as_theirs_was())
}

/// Has the next update write this file anew, because something was built from another text of it.
pub(super) fn renew(area: &Area, within: &Path) -> io::Result<()> {
    let path = area.front().join(within);
    // No file here has this mode, so it cannot pass for current.
    replace(&path, |path| fs::write(path, ""))?;
    fs::set_permissions(&path, PermissionsExt::from_mode(0o400))
}

pub(super) fn white_out(path: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok_and(|found| tree::is_whiteout(&found)) {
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
