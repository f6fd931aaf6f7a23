//! Brings the copy up to date with the user's files, their buffers and the staged edits.
//!
//! Build tools go by times. A file keeps the user's time, so that their own build output counts,
//! unless that would make it older than what the sandbox has built from another text of it.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;

use super::manifest::{Manifest, Origin, Record, State, hash, stamp};
use super::mirror::{Mirror, names_the_project, within};
use crate::project::is_dependency_folder;
use crate::real::free_bytes;
use crate::sandbox::scene::{Area, Entry, Scene, content};
use crate::sandbox::tree;
use crate::watch::SPARE_BYTES;

/// A larger file, such as a model's weights or a GPU library, is linked and read-only.
const COPIED_BYTES: u64 = 64 << 20;
const SCRIPT_BYTES: u64 = 1 << 20;
/// These mark a folder of build output that knows its sources by their real paths. A build there
/// would find nothing changed.
const BUILD_MARKS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt", "build.ninja"];

pub(super) struct Synced {
    /// What the user's files take in the copy.
    pub bytes: u64,
    /// The real files that the copy links to.
    pub linked: Vec<PathBuf>,
}

enum Source {
    Folder,
    File(Metadata),
    Link(PathBuf),
    Staged { bytes: Vec<u8>, mode: u32 },
}

struct Item {
    path: PathBuf,
    source: Source,
    id: u64,
    is_dependency: bool,
}

/// What must be written, found before anything is: where names have no case, a file's old spelling
/// has to go before its new one comes.
struct Survey<'a> {
    scene: &'a Scene,
    mirror: &'a Mirror,
    manifest: &'a Manifest,
    wanted: HashSet<OsString>,
    to_write: Vec<Item>,
    synced: Synced,
}

pub(super) fn sync(scene: &Scene, mirror: &Mirror, manifest: &mut Manifest) -> io::Result<Synced> {
    let started = SystemTime::now();
    let mut survey = Survey {
        scene,
        mirror,
        manifest,
        wanted: HashSet::with_capacity(manifest.records.len()),
        to_write: Vec::new(),
        synced: Synced { bytes: 0, linked: Vec::new() },
    };
    scene.areas.iter().try_for_each(|area| survey.area(area))?;
    scene.areas.iter().try_for_each(|area| survey.staged(area))?;
    let Survey { wanted, to_write, synced, .. } = survey;

    let size = |item: &Item| if let Source::File(found) = &item.source { found.len() } else { 0 };
    let needed: u64 = to_write.iter().map(size).sum();
    if needed > 1 << 20 && free_bytes(&mirror.folder).is_some_and(|it| it < needed + SPARE_BYTES) {
        return Err(io::Error::other(format!("the disk has no room for {} MB", needed >> 20)));
    }
    let copy = Dir::open_ambient_dir(&mirror.folder, cap_std::ambient_authority())?;
    let last_run = manifest.last_run();
    remove_unwanted(scene, &copy, manifest, &wanted)?;
    let mut latest = None;
    for item in to_write {
        let earlier = manifest.records.get(item.path.as_os_str()).copied();
        let writer = Writer { copy: &copy, mirror, last_run, started };
        let state = match writer.write(&item, earlier) {
            // The user's file has just gone, or is not theirs to read.
            Err(_)
                if matches!(item.source, Source::File(_))
                    && fs::File::open(&item.path).is_err() =>
            {
                tree::remove_in(&copy, within(&item.path))?;
                manifest.remove(&item.path);
                continue;
            }
            written => written?,
        };
        let found = mirror.copy_of(&item.path).symlink_metadata()?;
        latest = latest.max(Some(tree::touched(&found)));
        // With no stamp, the sweep will look at what a command has left in it.
        let stamp = if found.is_dir() { 0 } else { stamp(&found) };
        let (origin, is_dependency) = (Origin::Synced(item.id, state), item.is_dependency);
        manifest
            .set(&item.path, Record { origin, is_folder: found.is_dir(), is_dependency, stamp });
    }
    latest.map(|latest| manifest.await_tick(latest)).transpose()?;
    Ok(synced)
}

impl Survey<'_> {
    fn area(&mut self, area: &Area) -> io::Result<()> {
        self.folders_down_to(area.path.parent().unwrap_or(&area.path));
        let left_out: HashSet<OsString> =
            area.wanted.keys().map(|within| area.path.join(within).into()).collect();
        // A read root stays where it is. Only the way to a top inside it is copied.
        let mut pending = vec![(area.path.clone(), false)];
        while let Some((folder, in_dependency)) = pending.pop() {
            let is_copied = self.mirror.holds(&folder);
            if !is_copied && !self.mirror.tops.iter().any(|top| top.starts_with(&folder)) {
                self.want(folder.clone(), Source::Link(folder), false);
                continue;
            }
            let entries: Vec<_> = fs::read_dir(&folder).into_iter().flatten().flatten().collect();
            let entries: Vec<_> = entries.into_iter().map(|it| (it.file_name(), it)).collect();
            let has = |name: &str| entries.iter().any(|(own, _)| own == name);
            let may_be_one = || has("pyvenv.cfg") || folder.ends_with("node_modules");
            let is_dependency = in_dependency || may_be_one() && is_dependency_folder(&folder);
            if !is_dependency && self.is_build_folder(&folder, has) {
                continue;
            }
            // An install has replaced the user's.
            let is_there = || self.manifest.records.contains_key(folder.as_os_str());
            if is_dependency && !in_dependency && self.scene.install.is_some() && is_there() {
                self.keep_dependencies(&folder, &left_out);
                continue;
            }
            self.want(folder.clone(), Source::Folder, is_dependency);
            for (name, entry) in entries {
                let path = folder.join(name);
                if left_out.contains(path.as_os_str()) {
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    pending.push((path, is_dependency));
                } else if !is_copied {
                    self.want(path.clone(), Source::Link(path), false);
                } else if let Ok(found) = entry.metadata() {
                    self.file(path, found, is_dependency)?;
                }
            }
        }
        Ok(())
    }

    fn is_build_folder(&self, folder: &Path, has: impl Fn(&str) -> bool) -> bool {
        folder.ends_with("__pycache__")
            || BUILD_MARKS.iter().any(|mark| has(mark))
                && !self.mirror.tops.iter().any(|top| top == folder)
                && self.scene.job.view.is_output(folder, true)
    }

    fn keep_dependencies(&mut self, folder: &Path, left_out: &HashSet<OsString>) {
        self.wanted.insert(folder.into());
        let first = folder.join("").into_os_string();
        let from = self.manifest.records.range(first..);
        for (path, record) in from.take_while(|(path, _)| Path::new(path).starts_with(folder)) {
            // A file may have become a secret since.
            if !left_out.contains(path) {
                self.wanted.insert(path.clone());
            }
            if record.origin == Origin::Synced(hash(Path::new(path)), State::Current) {
                self.synced.linked.push(path.into());
            }
        }
    }

    fn file(&mut self, path: PathBuf, found: Metadata, is_dependency: bool) -> io::Result<()> {
        let source = if found.is_symlink() {
            let Ok(target) = path.read_link() else { return Ok(()) };
            Source::Link(self.mirror.target(&path, &target))
        } else if !found.is_file() {
            return Ok(());
        } else if found.len() > COPIED_BYTES {
            self.synced.linked.push(path.clone());
            Source::Link(path.clone())
        } else {
            self.synced.bytes += found.blocks() * 512;
            Source::File(found)
        };
        self.want(path, source, is_dependency);
        Ok(())
    }

    fn staged(&mut self, area: &Area) -> io::Result<()> {
        let is_users_change = |item: &Item| {
            let record = self.manifest.records.get(item.path.as_os_str());
            matches!(item.source, Source::File(_))
                && !record
                    .is_some_and(|it| matches!(it.origin, Origin::Synced(id, _) if id == item.id))
        };
        // The user may have built something from the saved text. The staged one must be newer.
        let must_be_newer = self.to_write.iter().any(is_users_change);
        for (within, entry) in &area.wanted {
            let path = area.path.join(within);
            let (Entry::File { text, origin }, true) = (entry, self.mirror.holds(&path)) else {
                continue;
            };
            self.folders_down_to(path.parent().unwrap_or(&path));
            let (bytes, mode) = content(text.as_deref(), origin)?;
            self.want_anew(path, Source::Staged { bytes, mode }, false, must_be_newer);
        }
        Ok(())
    }

    fn folders_down_to(&mut self, folder: &Path) {
        let missing = |it: &&Path| it.parent().is_some() && !self.wanted.contains(it.as_os_str());
        let missing: Vec<_> = folder.ancestors().take_while(missing).collect();
        missing.into_iter().rev().for_each(|it| self.want(it.to_owned(), Source::Folder, false));
    }

    fn want(&mut self, path: PathBuf, source: Source, is_dependency: bool) {
        self.want_anew(path, source, is_dependency, false);
    }

    fn want_anew(&mut self, path: PathBuf, source: Source, is_dependency: bool, anew: bool) {
        let id = match &source {
            Source::Folder => 0,
            Source::File(found) => stamp(found),
            Source::Link(target) => hash(target.as_path()),
            Source::Staged { bytes, mode } => hash((bytes, mode)),
        };
        let is_current = self.manifest.records.get(path.as_os_str()).is_some_and(|record| {
            record.origin == Origin::Synced(id, State::Current)
                && record.is_dependency == is_dependency
        });
        if anew || !is_current {
            self.to_write.push(Item { path: path.clone(), source, id, is_dependency });
        }
        self.wanted.insert(path.into());
    }
}

fn remove_unwanted(
    scene: &Scene,
    copy: &Dir,
    manifest: &mut Manifest,
    wanted: &HashSet<OsString>,
) -> io::Result<()> {
    let goes = |(path, record): &(&OsString, &Record)| {
        let may_go = match record.origin {
            Origin::Synced(..) => true,
            Origin::Made => scene.job.fresh,
            Origin::Kept => false,
        };
        may_go && !wanted.contains(*path)
    };
    let unwanted = manifest.records.iter().rev().filter(goes);
    let unwanted: Vec<_> = unwanted.map(|(path, record)| (PathBuf::from(path), *record)).collect();
    for (path, record) in unwanted {
        if record.origin == Origin::Made && record.is_folder {
            // It stays if it holds build output.
            if copy.remove_dir(within(&path)).is_err() {
                continue;
            }
        } else {
            tree::remove_in(copy, within(&path))?;
        }
        manifest.remove(&path);
    }
    Ok(())
}

/// Writes go by handle, so that no link that a command has left can lead one out of the copy.
struct Writer<'a> {
    copy: &'a Dir,
    mirror: &'a Mirror,
    last_run: SystemTime,
    started: SystemTime,
}

impl Writer<'_> {
    fn write(&self, item: &Item, earlier: Option<Record>) -> io::Result<State> {
        let name = within(&item.path);
        let earlier = earlier.map(|record| record.origin);
        let was = |state| earlier == Some(Origin::Synced(item.id, state));
        let is_right = match &item.source {
            Source::Folder => self.copy.symlink_metadata(name).is_ok_and(|it| it.is_dir()),
            Source::File(_) if was(State::Unsure) => {
                self.copy.read(name).ok() == Some(fs::read(&item.path)?)
            }
            _ => false,
        };
        if !is_right {
            tree::remove_in(self.copy, name)?;
            match &item.source {
                Source::Folder => self.copy.create_dir(name)?,
                Source::Link(target) => self.copy.symlink_contents(target, name)?,
                Source::Staged { bytes, mode } => {
                    self.create(name, bytes, *mode, SystemTime::now())?
                }
                Source::File(found) => {
                    let own = found.modified()?;
                    let is_kept = own > self.last_run || item.is_dependency || was(State::Removed);
                    self.copy_file(item, found, if is_kept { own } else { self.started })?;
                }
            }
        }
        Ok(match &item.source {
            Source::File(found) if !workspace::is_settled(tree::touched(found), self.started) => {
                State::Unsure
            }
            _ => State::Current,
        })
    }

    fn copy_file(&self, item: &Item, found: &Metadata, time: SystemTime) -> io::Result<()> {
        let (path, name) = (&item.path, within(&item.path));
        if item.is_dependency
            && found.len() <= SCRIPT_BYTES
            && names_the_project(path)
            && let Ok(text) = fs::read_to_string(path)
        {
            return self.create(name, self.mirror.redirect(&text).as_bytes(), found.mode(), time);
        }
        // This makes a clone where the file system has them.
        let folder = path.parent().unwrap_or(path);
        let folder = Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
        folder.copy(path.file_name().unwrap_or_default(), self.copy, name)?;
        self.copy.open(name)?.into_std().set_modified(time)
    }

    fn create(&self, name: &Path, bytes: &[u8], mode: u32, time: SystemTime) -> io::Result<()> {
        let mut file = self.copy.create(name)?.into_std();
        file.write_all(bytes)?;
        file.set_permissions(PermissionsExt::from_mode(mode & 0o777))?;
        file.set_modified(time)
    }
}
