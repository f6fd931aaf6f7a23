//! Finds what a command did to the copy. Build output stays from run to run. Changes to sources are
//! reported, and marked for the next sync to take back.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;

use super::manifest::{Manifest, Origin, Record, State, stamp};
use super::mirror::{Mirror, within};
use crate::project::is_dependency_folder;
use crate::sandbox::scene::{Scene, Swept, source_text};
use crate::sandbox::tree;

struct Sweep<'a> {
    scene: &'a Scene,
    mirror: &'a Mirror,
    /// As they were before the command.
    manifest: &'a Manifest,
    copy: Dir,
    updates: Vec<(PathBuf, Option<Record>)>,
    /// The folders whose entries have changed, and those that are gone.
    stirred: HashSet<OsString>,
    gone: HashSet<OsString>,
    output_folders: HashMap<PathBuf, bool>,
    swept: Swept,
}

pub(super) fn sweep(scene: &Scene, mirror: &Mirror, manifest: &mut Manifest) -> io::Result<Swept> {
    let mut sweep = Sweep {
        scene,
        mirror,
        manifest,
        copy: Dir::open_ambient_dir(&mirror.folder, cap_std::ambient_authority())?,
        updates: Vec::new(),
        stirred: HashSet::new(),
        gone: HashSet::new(),
        output_folders: HashMap::new(),
        swept: Swept::default(),
    };
    for (path, record) in &manifest.records {
        sweep.known(path.as_ref(), *record)?;
    }
    let Sweep { updates, swept, .. } = sweep;
    for (path, record) in updates {
        match record {
            Some(record) => manifest.set(&path, record),
            None => manifest.remove(&path),
        }
    }
    Ok(swept)
}

impl Sweep<'_> {
    fn known(&mut self, path: &Path, record: Record) -> io::Result<()> {
        let parent = path.parent().map_or(OsStr::new(""), Path::as_os_str);
        let is_orphan = self.gone.contains(parent);
        // Dependencies are many. An install stays whole, and otherwise only their folders are watched.
        let is_watched = record.is_folder || self.stirred.contains(parent);
        if record.is_dependency && !is_orphan && (self.scene.install.is_some() || !is_watched) {
            return Ok(());
        }
        let found = (!is_orphan).then(|| self.mirror.copy_of(path).symlink_metadata().ok());
        let Some(found) = found.flatten().filter(|it| it.is_dir() == record.is_folder) else {
            return self.missing(path, record, is_orphan);
        };
        if record.origin == Origin::Kept {
            self.count(path, &found);
        } else if stamp(&found) == record.stamp {
        } else if record.is_folder {
            self.update(path, Record { stamp: stamp(&found), ..record });
            self.stirred.insert(path.into());
            self.newcomers(path, record.is_dependency, 0)?;
        } else {
            self.changed(path, record, &found);
        }
        Ok(())
    }

    fn missing(&mut self, path: &Path, record: Record, is_orphan: bool) -> io::Result<()> {
        if record.is_folder {
            self.gone.insert(path.into());
        }
        if !is_orphan {
            // Something of another kind may have taken its place.
            tree::remove_in(&self.copy, within(path))?;
        }
        let Origin::Synced(id, state) = record.origin else {
            self.updates.push((path.to_owned(), None));
            return Ok(());
        };
        if !record.is_folder
            && !record.is_dependency
            && !path.is_symlink()
            && !self.is_output(path, false)
        {
            self.swept.report(self.scene, path.to_owned(), None);
        }
        let state = if state == State::Changed { state } else { State::Removed };
        match record.is_dependency {
            true => self.updates.push((path.to_owned(), None)),
            false => self.update(path, Record { origin: Origin::Synced(id, state), ..record }),
        }
        Ok(())
    }

    fn changed(&mut self, path: &Path, record: Record, found: &Metadata) {
        let mut record = Record { stamp: stamp(found), ..record };
        let is_staged = || {
            self.scene.areas.iter().any(|area| {
                path.strip_prefix(&area.path).is_ok_and(|within| area.wanted.contains_key(within))
            })
        };
        let is_staged = is_staged();
        let is_output = record.is_dependency || self.is_output(path, false);
        let text = (!is_output).then(|| source_text(&self.copy, within(path), found)).flatten();
        // An object file or a program beside its sources stays too.
        let is_built =
            || text.is_none() && found.is_file() && self.scene.job.view.text(path).is_err();
        if let Origin::Synced(id, _) = record.origin {
            let stays = !is_staged && (is_output || is_built());
            record.origin = Origin::Synced(id, if stays { State::Current } else { State::Changed });
        }
        self.update(path, record);
        if text.is_some() {
            self.swept.report(self.scene, path.to_owned(), text);
        }
    }

    /// Takes in the entries of a folder that have no record.
    fn newcomers(&mut self, folder: &Path, is_dependency: bool, depth: usize) -> io::Result<()> {
        tree::open(&self.copy, within(folder))?;
        for entry in fs::read_dir(self.mirror.copy_of(folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if self.manifest.records.contains_key(path.as_os_str()) {
                continue;
            }
            let Ok(found) = entry.metadata() else { continue };
            let is_folder = found.is_dir();
            let is_marked = || {
                entry.path().join("CACHEDIR.TAG").exists() || is_dependency_folder(&entry.path())
            };
            let is_output = is_dependency
                || depth > tree::DEEPEST
                || is_folder && is_marked()
                || self.is_output(&path, is_folder);
            let text =
                (!is_output).then(|| source_text(&self.copy, within(&path), &found)).flatten();
            let is_source = text.is_some() || is_folder && !is_output;
            let origin = if is_source { Origin::Made } else { Origin::Kept };
            self.update(&path, Record { origin, is_folder, is_dependency, stamp: stamp(&found) });
            if !is_source {
                self.count(&path, &found);
            } else if is_folder {
                self.newcomers(&path, false, depth + 1)?;
            } else {
                self.swept.bytes += found.blocks() * 512;
                self.swept.report(self.scene, path, text);
            }
        }
        Ok(())
    }

    fn update(&mut self, path: &Path, record: Record) {
        self.updates.push((path.to_owned(), Some(record)));
    }

    fn count(&mut self, path: &Path, found: &Metadata) {
        let inside = if found.is_dir() { tree::size(&self.mirror.copy_of(path)) } else { 0 };
        self.swept.bytes += found.blocks() * 512 + inside;
    }

    /// By itself or by a folder above it.
    fn is_output(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(parent) = path.parent().filter(|it| self.mirror.holds(it)) else { return false };
        let is_inside = self.output_folders.get(parent).copied().unwrap_or_else(|| {
            let is_inside = self.is_output(parent, true);
            self.output_folders.insert(parent.to_owned(), is_inside);
            is_inside
        });
        is_inside || self.scene.job.view.is_output(path, is_folder)
    }
}
