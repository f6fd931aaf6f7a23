//! The steps that change the disk, recorded beforehand so that they can be reversed from any point.
//!
//! Files are edited in place, which keeps their permissions, owner and hard links. Those that move
//! or go are then parked under spare names, and only after that are new paths filled, so chains and
//! swaps need no ordering. The journal's file name says which stage was reached.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use text::{BYTE_ORDER_MARK, Change};

use super::{at, traits};
use crate::files::exists;

const PARKING: &str = "parking.json";
const PLACING: &str = "placing.json";
const LANDED: &str = "landed.json";

#[derive(Serialize, Deserialize)]
pub struct Journal {
    entries: Vec<Entry>,
    new_folders: BTreeSet<PathBuf>,
}

/// One file, with its content as it is on disk.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    from: Option<PathBuf>,
    to: Option<PathBuf>,
    parked: Option<PathBuf>,
    old: String,
    new: String,
    mode: Option<u32>,
}

impl Entry {
    pub fn new(change: &Change, marked: bool, mode: Option<u32>) -> Self {
        let [(from, old), (to, new)] = [&change.before, &change.after].map(|side| match side {
            Some(file) if marked => {
                (Some(file.path.clone()), format!("{BYTE_ORDER_MARK}{}", file.text))
            }
            Some(file) => (Some(file.path.clone()), file.text.to_string()),
            None => (None, String::new()),
        });
        Self { from, to, parked: None, old, new, mode }
    }

    fn edited(&self) -> Option<&Path> {
        self.from.as_deref().filter(|_| self.to.is_some() && self.old != self.new)
    }

    fn arriving(&self) -> Option<&Path> {
        self.to.as_deref().filter(|_| self.to != self.from)
    }

    fn leaving(&self) -> Option<(&Path, &Path)> {
        self.from.as_deref().zip(self.parked.as_deref())
    }

    /// Whether these bytes are ours: one side, or the start of one that a kill cut short.
    fn wrote(&self, bytes: &[u8]) -> bool {
        self.new.as_bytes().starts_with(bytes) || self.old.as_bytes().starts_with(bytes)
    }
}

impl Journal {
    pub fn new(mut entries: Vec<Entry>) -> Self {
        let targets: HashSet<PathBuf> =
            entries.iter().filter_map(Entry::arriving).map(Into::into).collect();
        for (index, entry) in entries.iter_mut().enumerate() {
            let Some(from) = entry.from.as_ref().filter(|_| entry.from != entry.to) else {
                continue;
            };
            // Beside the file, unless its folder is about to become a file.
            let beside =
                from.ancestors().filter(|path| targets.contains(*path)).last().unwrap_or(from);
            entry.parked =
                Some(beside.with_file_name(format!(".plan-ls-{}-{index}", std::process::id())));
        }
        let missing =
            targets.iter().flat_map(|path| path.ancestors().skip(1).take_while(|p| !p.is_dir()));
        Self { new_folders: missing.map(Into::into).collect(), entries }
    }

    pub fn is_in(dir: &Path) -> bool {
        stage(dir).is_some()
    }

    pub fn load(dir: &Path) -> io::Result<Option<Self>> {
        stage(dir).map_or(Ok(None), |stage| super::load(&dir.join(stage)))
    }

    pub fn run(&self, dir: &Path) -> io::Result<()> {
        super::store(&dir.join(PARKING), self)?;
        self.park()?;
        rename(&dir.join(PARKING), &dir.join(PLACING))?;
        self.place()?;
        rename(&dir.join(PLACING), &dir.join(LANDED))?;
        // The change set has landed whatever happens now, and the next run clears up if this fails.
        if let Err(error) = self.settle(dir) {
            tracing::warn!("could not remove a deleted file: {error}");
        }
        Ok(())
    }

    fn park(&self) -> io::Result<()> {
        for entry in &self.entries {
            if let Some(path) = entry.edited() {
                at(path, fs::write(path, &entry.new))?;
            }
            if let Some((from, parked)) = entry.leaving() {
                rename(from, parked)?;
            }
        }
        Ok(())
    }

    fn place(&self) -> io::Result<()> {
        for (from, parked) in self.entries.iter().filter_map(Entry::leaving) {
            remove_empty_folders(from, |folder| Some(folder) != parked.parent());
        }
        for entry in &self.entries {
            let Some(to) = entry.arriving() else { continue };
            make_folder_for(to)?;
            let create = || {
                let mut file = File::create_new(to)?;
                entry.mode.map_or(Ok(()), |mode| traits::set_mode(&file, mode))?;
                file.write_all(entry.new.as_bytes())
            };
            entry.parked.as_ref().map_or_else(|| at(to, create()), |parked| rename(parked, to))?;
        }
        Ok(())
    }

    /// Completes a change set that has landed and reverses one that has not. This can itself be
    /// killed and run again. Returns what to tell the user.
    pub fn settle(&self, dir: &Path) -> io::Result<String> {
        let mut kept = Vec::new();
        let mut report = match stage(dir) {
            Some(LANDED) => {
                self.clear_up()?;
                remove(&dir.join(LANDED))?;
                "An interrupted apply had written all its changes; they are kept.".to_owned()
            }
            stage => {
                if stage == Some(PLACING) {
                    self.unplace(&mut kept)?;
                    rename(&dir.join(PLACING), &dir.join(PARKING))?;
                }
                if stage.is_some() {
                    self.unpark(&mut kept)?;
                    remove(&dir.join(PARKING))?;
                }
                "An interrupted apply was rolled back.".to_owned()
            }
        };
        for path in kept {
            report +=
                &format!(" {} was left alone, because of changes made since.", path.display());
        }
        Ok(report)
    }

    fn clear_up(&self) -> io::Result<()> {
        let here = std::env::current_dir().and_then(dunce::canonicalize)?;
        for (from, parked) in self.entries.iter().filter_map(Entry::leaving) {
            if exists(parked) {
                remove(parked)?;
            }
            remove_empty_folders(from, |folder| !here.starts_with(folder));
        }
        Ok(())
    }

    fn unplace<'a>(&'a self, kept: &mut Vec<&'a Path>) -> io::Result<()> {
        for entry in &self.entries {
            let Some(to) = entry.arriving().filter(|to| to.is_file()) else { continue };
            match &entry.parked {
                Some(parked) if exists(parked) => {}
                Some(parked) => rename(to, parked)?,
                None if entry.wrote(&at(to, fs::read(to))?) => remove(to)?,
                None => kept.push(to),
            }
        }
        for folder in self.new_folders.iter().rev() {
            // One that is missing, or that the user has put files in, is right as it is.
            _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    fn unpark<'a>(&'a self, kept: &mut Vec<&'a Path>) -> io::Result<()> {
        for entry in &self.entries {
            if let Some((from, parked)) = entry.leaving().filter(|(_, parked)| exists(parked)) {
                if exists(from) {
                    kept.push(parked);
                    continue;
                }
                make_folder_for(from)?;
                rename(parked, from)?;
            }
            let Some(path) = entry.edited().filter(|path| path.is_file()) else { continue };
            match at(path, fs::read(path))? {
                bytes if bytes == entry.old.as_bytes() => {}
                bytes if entry.wrote(&bytes) => at(path, fs::write(path, &entry.old))?,
                _ => kept.push(path),
            }
        }
        Ok(())
    }
}

fn stage(dir: &Path) -> Option<&'static str> {
    [PARKING, PLACING, LANDED].into_iter().find(|name| dir.join(name).exists())
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    at(to, if exists(to) { Err(io::ErrorKind::AlreadyExists.into()) } else { fs::rename(from, to) })
}

fn remove(path: &Path) -> io::Result<()> {
    at(path, fs::remove_file(path))
}

fn make_folder_for(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), |folder| at(folder, fs::create_dir_all(folder)))
}

/// Removes the folders above a path, as far as they are empty and `may_go`.
fn remove_empty_folders(path: &Path, may_go: impl Fn(&Path) -> bool) {
    for folder in path.ancestors().skip(1).take_while(|folder| may_go(folder)) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}
