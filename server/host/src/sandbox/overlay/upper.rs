//! The layer that takes a command's writes. Build output stays in it from run to run, but never in
//! front of a newer file of the user's. Changes to sources are reported, and taken out.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;

use super::{Layers, front, is_whiteout};
use crate::project::is_dependency_folder;
use crate::sandbox::scene::{Scene, Swept, source_text};
use crate::sandbox::tree;

/// Marks a folder that was removed and made again, so that it hides the one below.
const OPAQUE: &str = "user.overlay.opaque";
/// Written before a command starts, to tell its files by the file system's own clock.
const STARTED: &str = "started";

struct Sweep<'a> {
    layers: &'a Layers<'a>,
    scene: &'a Scene,
    /// The start of the command whose changes are to be reported.
    since: Option<SystemTime>,
    fresh: bool,
    swept: &'a mut Swept,
}

/// What is known of a folder from those above it.
#[derive(Clone, Copy)]
struct Place {
    is_output: bool,
    /// Whether the layers below have this folder too.
    is_below: bool,
    is_remade: bool,
    depth: usize,
}

pub(super) fn before_run(layers: &Layers, scene: &Scene) -> io::Result<()> {
    let (fresh, swept) = (scene.job.fresh, &mut Swept::default());
    let upper = Sweep { layers, scene, since: None, fresh, swept }.run()?;
    for within in layers.area.wanted.keys() {
        // What stands at the path, or at a folder above it, would hide it.
        let is_in_the_way = |part: &&Path| {
            upper.symlink_metadata(part).is_ok_and(|found| !found.is_dir() || part == within)
        };
        if let Some(part) = within.ancestors().filter(is_in_the_way).last() {
            tree::remove_in(&upper, part)?;
        }
    }
    fs::write(layers.folder.join(STARTED), "\n")
}

pub(super) fn after_run(layers: &Layers, scene: &Scene, swept: &mut Swept) -> io::Result<()> {
    let since = Some(tree::touched(&layers.folder.join(STARTED).metadata()?));
    Sweep { layers, scene, since, fresh: false, swept }.run().map(drop)
}

impl Sweep<'_> {
    fn run(mut self) -> io::Result<Dir> {
        let layers = Dir::open_ambient_dir(&self.layers.folder, cap_std::ambient_authority())?;
        let upper = tree::open(&layers, "upper".as_ref())?;
        let top = Place { is_output: false, is_below: true, is_remade: false, depth: 0 };
        self.folder(&upper, Path::new(""), top)?;
        Ok(upper)
    }

    /// Changes go by handle, since a process that is still dying could swap a folder for a link.
    fn folder(&mut self, folder: &Dir, within: &Path, place: Place) -> io::Result<()> {
        let path = self.layers.upper().join(within);
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            let (name, Ok(found)) = (PathBuf::from(entry.file_name()), entry.metadata()) else {
                continue;
            };
            let within = within.join(&name);
            let real = self.layers.area.path.join(&within);
            let is_installed =
                || is_dependency_folder(&real) || is_dependency_folder(&entry.path());
            // An install stays whole, with what it removed.
            if self.scene.install.is_some() && found.is_dir() && is_installed() {
                continue;
            }
            let below = place.is_below.then(|| self.below(&within)).flatten();
            let is_output = place.is_output
                || self.scene.job.view.is_output(&real, found.is_dir())
                || found.is_dir() && entry.path().join("CACHEDIR.TAG").exists();
            let place = Place { is_output, depth: place.depth + 1, ..place };
            let stays = if found.is_dir() {
                self.inner(folder, &name, &within, below, place)?
            } else {
                self.file(folder, &name, &within, &found, below, place)?
            };
            if stays {
                self.swept.bytes += found.blocks() * 512;
            } else {
                tree::remove_in(folder, &name)?;
            }
        }
        Ok(())
    }

    fn inner(
        &mut self,
        parent: &Dir,
        name: &Path,
        within: &Path,
        below: Option<Metadata>,
        place: Place,
    ) -> io::Result<bool> {
        if place.depth > tree::DEEPEST || below.as_ref().is_some_and(|below| !below.is_dir()) {
            return Ok(false);
        }
        let folder = tree::open(parent, name)?;
        let is_below = below.is_some();
        let was_opaque = is_below && rustix::fs::fremovexattr(parent.open(name)?, OPAQUE).is_ok();
        let place = Place { is_below, is_remade: place.is_remade || was_opaque, ..place };
        if place.is_remade && !place.is_output {
            for lost in self.names_below(within).iter().filter(|name| !folder.exists(name)) {
                self.deleted(&within.join(lost));
            }
        }
        self.folder(&folder, within, place)?;
        // An empty folder would outlast the user's own.
        Ok(folder.entries()?.next().is_some() || !is_below && (place.is_output || !self.fresh))
    }

    fn file(
        &mut self,
        folder: &Dir,
        name: &Path,
        within: &Path,
        found: &Metadata,
        below: Option<Metadata>,
        place: Place,
    ) -> io::Result<bool> {
        if is_whiteout(found) {
            if !place.is_output {
                self.deleted(within);
            }
            return Ok(false);
        }
        let is_newer =
            below.as_ref().is_none_or(|below| tree::touched(below) < tree::touched(found));
        if place.is_output {
            return Ok(is_newer && !below.is_some_and(|below| below.is_dir()));
        }
        let Some(text) = source_text(folder, name, found) else {
            // An object file or a program beside its sources.
            return Ok(is_newer && found.is_file() || below.is_none());
        };
        if self.since.is_some_and(|since| tree::touched(found) >= since) {
            self.report(within, Some(text));
        }
        match below {
            Some(below) if below.is_file() => front::renew(self.layers, within).map(|()| false),
            Some(_) => Ok(false),
            None => Ok(!self.fresh),
        }
    }

    /// What a command would see here, but for this layer.
    fn below(&self, within: &Path) -> Option<Metadata> {
        let found = |layer: &Path| layer.join(within).symlink_metadata().ok();
        found(&self.layers.front())
            .or_else(|| found(&self.layers.area.path))
            .filter(|it| !is_whiteout(it))
    }

    fn names_below(&self, within: &Path) -> std::collections::BTreeSet<PathBuf> {
        let layers = [self.layers.front(), self.layers.area.path.clone()];
        let entries = layers.iter().flat_map(|layer| fs::read_dir(layer.join(within))).flatten();
        entries.flatten().map(|entry| entry.file_name().into()).collect()
    }

    fn deleted(&mut self, within: &Path) {
        let Some(below) = self.since.and_then(|_| self.below(within)) else { return };
        if self.scene.job.view.is_output(&self.layers.area.path.join(within), below.is_dir()) {
        } else if below.is_dir() {
            self.names_below(within).iter().for_each(|name| self.deleted(&within.join(name)));
        } else if below.is_file() {
            self.report(within, None);
        }
    }

    fn report(&mut self, within: &Path, text: Option<String>) {
        self.swept.report(self.scene, self.layers.area.path.join(within), text);
    }
}
