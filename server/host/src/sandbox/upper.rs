//! The layer that takes a command's writes. Build output stays in it from run to run, but never in
//! front of a newer file of the user's. Changes to sources are reported, and taken out.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::Dir;
use workspace::View;

use super::front::{self, Wanted};
use super::{Area, tree};
use crate::Job;

/// Marks a folder that was removed and made again, so that it hides the one below.
const OPAQUE: &str = "user.overlay.opaque";
/// Written before a command starts, to tell its files by the file system's own clock.
const STARTED: &str = "started";
/// A larger file is no source that anybody would review.
const SOURCE_BYTES: u64 = 2 << 20;
/// More than this many changes are not a formatter's or a generator's.
const MOST_CHANGES: usize = 2000;

#[derive(Default)]
pub(super) struct Swept {
    pub changed: Vec<(PathBuf, Option<String>)>,
    pub bytes: u64,
}

struct Sweep<'a> {
    area: &'a Area,
    view: &'a View,
    /// The start of the command whose changes are to be reported.
    since: Option<SystemTime>,
    fresh: bool,
    swept: Swept,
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

pub(super) fn before_run(area: &Area, job: &Job, wanted: &Wanted) -> io::Result<()> {
    let upper = sweep(area, &job.view, None, job.fresh)?.0;
    for within in wanted.keys() {
        // What stands at the path, or at a folder above it, would hide it.
        let is_in_the_way = |part: &&Path| {
            upper.symlink_metadata(part).is_ok_and(|found| !found.is_dir() || part == within)
        };
        if let Some(part) = within.ancestors().filter(is_in_the_way).last() {
            tree::remove_in(&upper, part)?;
        }
    }
    fs::write(area.layers.join(STARTED), "\n")
}

pub(super) fn after_run(area: &Area, view: &View) -> io::Result<Swept> {
    let since = tree::touched(&area.layers.join(STARTED).metadata()?);
    let mut swept = sweep(area, view, Some(since), false)?.1;
    swept.changed.sort();
    Ok(swept)
}

fn sweep(
    area: &Area,
    view: &View,
    since: Option<SystemTime>,
    fresh: bool,
) -> io::Result<(Dir, Swept)> {
    let layers = Dir::open_ambient_dir(&area.layers, cap_std::ambient_authority())?;
    let upper = tree::open(&layers, "upper".as_ref())?;
    let mut sweep = Sweep { area, view, since, fresh, swept: Swept::default() };
    let top = Place { is_output: false, is_below: true, is_remade: false, depth: 0 };
    sweep.folder(&upper, Path::new(""), top)?;
    Ok((upper, sweep.swept))
}

impl Sweep<'_> {
    /// Changes go by handle, since a process that is still dying could swap a folder for a link.
    fn folder(&mut self, folder: &Dir, within: &Path, place: Place) -> io::Result<()> {
        let path = self.area.upper().join(within);
        for entry in fs::read_dir(&path)? {
            let entry = entry?;
            let (name, Ok(found)) = (PathBuf::from(entry.file_name()), entry.metadata()) else {
                continue;
            };
            let within = within.join(&name);
            let below = place.is_below.then(|| self.below(&within)).flatten();
            let is_output = place.is_output
                || self.view.is_output(&self.area.path.join(&within), found.is_dir())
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
        if tree::is_whiteout(found) {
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
        let is_small = found.is_file() && found.len() <= SOURCE_BYTES;
        let text = is_small.then(|| folder.read_to_string(name).ok()).flatten();
        let Some(text) = text.filter(|text| !text.contains('\0')) else {
            // An object file or a program beside its sources.
            return Ok(is_newer && found.is_file() || below.is_none());
        };
        if self.since.is_some_and(|since| tree::touched(found) >= since) {
            self.report(within, Some(text));
        }
        match below {
            Some(below) if below.is_file() => front::renew(self.area, within).map(|()| false),
            Some(_) => Ok(false),
            None => Ok(!self.fresh),
        }
    }

    /// What a command would see here, but for this layer.
    fn below(&self, within: &Path) -> Option<Metadata> {
        let found = |layer: &Path| layer.join(within).symlink_metadata().ok();
        found(&self.area.front())
            .or_else(|| found(&self.area.path))
            .filter(|it| !tree::is_whiteout(it))
    }

    fn names_below(&self, within: &Path) -> std::collections::BTreeSet<PathBuf> {
        let layers = [self.area.front(), self.area.path.clone()];
        let entries = layers.iter().flat_map(|layer| fs::read_dir(layer.join(within))).flatten();
        entries.flatten().map(|entry| entry.file_name().into()).collect()
    }

    fn deleted(&mut self, within: &Path) {
        let Some(below) = self.since.and_then(|_| self.below(within)) else { return };
        if self.view.is_output(&self.area.path.join(within), below.is_dir()) {
        } else if below.is_dir() {
            self.names_below(within).iter().for_each(|name| self.deleted(&within.join(name)));
        } else if below.is_file() {
            self.report(within, None);
        }
    }

    fn report(&mut self, within: &Path, text: Option<String>) {
        let path = self.area.path.join(within);
        let text = text.map(|text| text.trim_start_matches('\u{feff}').to_owned());
        if self.swept.changed.len() < MOST_CHANGES
            && self.view.text(&path).ok().as_deref() != text.as_deref()
        {
            self.swept.changed.push((path, text));
        }
    }
}
