//! What one command is to see, whichever back end shows it, and what a back end gives back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use workspace::{Survey, View};

use super::git;
use super::install::Install;
use super::system::System;
use crate::Job;
use crate::project::is_dependency_folder;

/// A larger file is no source that anybody would review. Lock files come close.
const SOURCE_BYTES: u64 = 2 << 20;
/// More than this many changes are not a formatter's or a generator's.
const MOST_CHANGES: usize = 2000;

pub(super) struct Scene {
    pub job: Job,
    /// The sandbox's own.
    pub folder: PathBuf,
    pub install: Option<Install>,
    /// None lies inside another.
    pub areas: Vec<Area>,
    pub system: System,
    /// Keeps other commands and windows out, also while a cancelled run is winding down.
    _lock: File,
}

/// A folder of the user's: an open one, its repository, or a read root.
pub(super) struct Area {
    pub path: PathBuf,
    pub survey: Survey,
    /// Where the view is not as the disk, by path within the area. Nothing lies below another entry.
    pub wanted: BTreeMap<PathBuf, Entry>,
}

pub(super) enum Entry {
    Gone,
    /// With the user's file that gives it its mode, and its content if there is no text.
    File {
        text: Option<Arc<str>>,
        origin: PathBuf,
    },
}

/// A command that is ready to start.
pub(super) struct Prepared {
    pub command: tokio::process::Command,
    /// What stands before each of the user's paths in the output.
    pub path_prefix: String,
    /// The folders that grow when the command writes. Each may be deleted.
    pub written: Vec<PathBuf>,
    /// How much of them is the user's own files.
    pub copied_bytes: u64,
    pub sweep: Sweep,
}

/// Finds what the command changed, once it has ended.
pub(super) type Sweep = Box<dyn FnOnce(&Scene) -> io::Result<Swept> + Send>;

#[derive(Default)]
pub(super) struct Swept {
    changed: Vec<(PathBuf, Option<String>)>,
    /// What is kept for the next command.
    pub bytes: u64,
}

impl Scene {
    pub fn new(job: Job, folder: PathBuf, lock: File) -> io::Result<Self> {
        let tops = job.view.tops();
        check_apart(&folder, &tops)?;
        let roots = job.read_roots.iter().filter_map(|root| root.canonicalize().ok());
        let roots = roots.filter(|root| root.is_dir() && !folder.starts_with(root));
        let paths = outermost(tops.iter().cloned().chain(roots).collect());

        let install = Install::for_job(&job, &folder)?;
        let system = System::new(&job, &paths, &folder, install.as_ref());
        let areas = paths.into_iter().map(|path| Area::new(path, &job));
        let mut areas = areas.collect::<io::Result<Vec<_>>>()?;
        for area in &mut areas {
            for top in &tops {
                git::stand_in(area, top, &job, &folder)?;
            }
        }
        let scene = Self { job, folder, install, areas, system, _lock: lock };
        [scene.cache(), scene.repositories()].iter().try_for_each(fs::create_dir_all)?;
        Ok(scene)
    }

    /// Where a back end keeps the view and its build output.
    pub fn layers(&self) -> &Path {
        self.install.as_ref().map_or(&self.folder, |install| &install.folder)
    }

    /// Tools' caches, which outlast a command.
    pub fn cache(&self) -> PathBuf {
        self.folder.join(super::system::CACHE)
    }

    pub fn repositories(&self) -> PathBuf {
        self.folder.join(git::FOLDER)
    }

    /// What a command may write to besides the view, its home and its temporary files.
    pub fn stores(&self) -> Vec<PathBuf> {
        self.install.iter().map(Install::packages).chain([self.cache()]).collect()
    }

    /// The secret files that are shown with their keys overwritten.
    pub fn stand_ins(&self) -> impl Iterator<Item = &PathBuf> {
        self.areas.iter().flat_map(|area| area.survey.stand_ins.keys())
    }

    /// The project's own secret files: those that a user might let commands read.
    pub fn hidden_files(&self) -> Vec<PathBuf> {
        let tops = self.job.view.tops();
        let is_own = |path: &&PathBuf| {
            let mut inside =
                path.ancestors().take_while(|it| tops.iter().any(|top| it.starts_with(top)));
            inside.next().is_some() && !inside.any(is_dependency_folder) && can_be_shown(path)
        };
        let hidden = self.areas.iter().flat_map(|area| &area.survey.hidden);
        let mut files: Vec<_> = hidden.filter(is_own).cloned().collect();
        files.sort();
        files
    }
}

fn can_be_shown(path: &Path) -> bool {
    let is_ours = || config::user_file().canonicalize().is_ok_and(|ours| ours == path);
    path.symlink_metadata().is_ok_and(|it| it.is_file()) && !path.ends_with(".git") && !is_ours()
}

pub(super) fn check_apart(folder: &Path, tops: &[PathBuf]) -> io::Result<()> {
    let Some(top) = tops.iter().find(|top| folder.starts_with(top)) else { return Ok(()) };
    let why = format!("they are inside {}. Set PLAN_LS_STATE_DIR elsewhere", top.display());
    Err(io::Error::other(why))
}

pub(super) fn outermost(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    paths
}

impl Area {
    fn new(path: PathBuf, job: &Job) -> io::Result<Self> {
        let mut survey = job.view.survey(&path)?;
        survey.hidden.retain(|path| !(job.shown.contains(path) && can_be_shown(path)));
        survey.stand_ins.retain(|path, _| survey.hidden.contains(path));
        let mut wanted = BTreeMap::new();
        for (file, text) in job.view.differences() {
            let Ok(within) = file.strip_prefix(&path) else { continue };
            let moved = job.view.moved_from(&file);
            // The move of a file that is not text is staged as empty.
            let is_content = |text: &Arc<str>| {
                !text.is_empty() || !moved.is_some_and(|from| is_opaque(&job.view, from))
            };
            let entry = text.map_or(Entry::Gone, |text| Entry::File {
                text: Some(text).filter(is_content),
                origin: moved.unwrap_or(&file).to_owned(),
            });
            // A folder may take the place of a file that goes.
            within.ancestors().skip(1).for_each(|folder| drop(wanted.remove(folder)));
            wanted.insert(within.to_owned(), entry);
        }
        for hidden in &survey.hidden {
            let Ok(within) = hidden.strip_prefix(&path) else { continue };
            let entry = survey.stand_ins.get(hidden).map_or(Entry::Gone, |text| Entry::File {
                text: Some(text.clone()),
                origin: hidden.clone(),
            });
            wanted.retain(|other: &PathBuf, _| !other.starts_with(within));
            wanted.insert(within.to_owned(), entry);
        }
        Ok(Self { path, survey, wanted })
    }
}

fn is_opaque(view: &View, path: &Path) -> bool {
    view.clone().with_net(&[]).text(path).is_err_and(|error| error.is_not_text())
}

/// The content and the mode of an [`Entry::File`].
pub(super) fn content(text: Option<&str>, origin: &Path) -> io::Result<(Vec<u8>, u32)> {
    let bytes = text.map_or_else(|| fs::read(origin), |text| Ok(text.into()))?;
    let mode = origin.metadata().map_or(0o644, |it| it.permissions().mode() & 0o777);
    Ok((bytes, mode | 0o600))
}

/// What a command wrote, unless it is no source: a link, an object file, a program.
pub(super) fn source_text(folder: &Dir, name: &Path, found: &fs::Metadata) -> Option<String> {
    let is_small = found.is_file() && found.len() <= SOURCE_BYTES;
    is_small.then(|| folder.read_to_string(name).ok())?.filter(|text| !text.contains('\0'))
}

impl Swept {
    /// Notes what a command left at a path, if that is not what it was shown.
    pub fn report(&mut self, scene: &Scene, path: PathBuf, text: Option<String>) {
        // In the real file's place, a changed stand-in would destroy the key.
        if scene.stand_ins().any(|it| *it == path) {
            return;
        }
        let view = &scene.job.view;
        let text = text.map(|text| text.trim_start_matches('\u{feff}').to_owned());
        if self.changed.len() < MOST_CHANGES && view.text(&path).ok().as_deref() != text.as_deref()
        {
            self.changed.push((path, text));
        }
    }

    pub fn into_changes(mut self) -> Vec<(PathBuf, Option<String>)> {
        self.changed.sort();
        self.changed
    }
}
