//! The one policy that decides what may be read and what may be changed.
//!
//! Everything else reaches a file through an [`Allowed`], which only this module makes.

use std::path::{Component, Path, PathBuf, Prefix};

use crate::dependencies::{Dependencies, Machine, is_dependency_folder};
use crate::secret::{self, Patterns};
use crate::{Error, paths};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    pub read_roots: Vec<PathBuf>,
    pub secret_patterns: Vec<String>,
    /// Our own configuration and state, which are never readable.
    pub private: Vec<PathBuf>,
    /// Where the indexes of large trees are kept.
    pub indexes: Option<PathBuf>,
}

pub(crate) struct Policy {
    /// The editor's folders; there is at least one.
    pub folders: Vec<PathBuf>,
    /// The repositories around them.
    pub repositories: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    /// Those and the read roots, outermost first.
    areas: Vec<PathBuf>,
    pub private: Vec<PathBuf>,
    patterns: Patterns,
    dependencies: Dependencies,
}

/// A real path that may be read, and the folder whose handle confines the reading.
#[derive(Clone)]
pub(crate) struct Allowed {
    path: PathBuf,
    area: PathBuf,
}

impl Allowed {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The same file under `name`, if that differs only in case and the disk ignores this.
    pub(crate) fn recased(&self, name: &Path) -> Option<Self> {
        let path = self.path.with_file_name(name.file_name()?);
        paths::are_one_file(&self.path, &path).then(|| Self { path, area: self.area.clone() })
    }

    pub(crate) fn area(&self) -> &Path {
        &self.area
    }

    /// The path from the area down; empty for the area itself.
    pub(crate) fn within(&self) -> &Path {
        self.path.strip_prefix(&self.area).unwrap_or(&self.path)
    }
}

impl Policy {
    pub(crate) fn new(
        given: &[PathBuf],
        settings: &Settings,
        machine: Machine,
    ) -> Result<Self, Error> {
        let real = |path: &PathBuf| paths::real(&std::path::absolute(path).ok()?);
        let first = given.first().ok_or(Error::NoFolder)?;
        let root = real(first)
            .filter(|root| root.is_dir())
            .ok_or_else(|| Error::NotAFolder(first.display().to_string()))?;
        // Editors keep folders that have since been removed; the others still work.
        let others = given[1..].iter().filter_map(real).filter(|folder| folder.is_dir());
        let folders: Vec<_> = [root.clone()].into_iter().chain(others).collect();
        let repositories: Vec<_> =
            folders.iter().filter_map(|it| repository(it, machine.home.as_deref())).collect();

        let tops = [&folders[..], &repositories].concat();
        let mut areas = tops.clone();
        areas.extend(settings.read_roots.iter().filter_map(|path| real(&root.join(path))));
        areas.sort_by_key(|area| area.as_os_str().len());
        Ok(Self {
            folders,
            repositories,
            home: machine.home.clone(),
            dependencies: Dependencies::new(machine, tops),
            areas,
            private: settings.private.iter().filter_map(real).collect(),
            patterns: Patterns::new(&settings.secret_patterns)?,
        })
    }

    /// Judges an absolute path both as it is spelled and where its links lead.
    pub(crate) fn allow(&self, spelled: &Path, name: &str) -> Result<Allowed, Error> {
        // Merely looking at `\\host\share` makes Windows sign in to that host.
        if let Some(Component::Prefix(prefix)) = spelled.components().next()
            && !matches!(prefix.kind(), Prefix::Disk(_) | Prefix::VerbatimDisk(_))
            && !self.areas.iter().any(|area| area.starts_with(prefix.as_os_str()))
        {
            return Err(Error::Outside(name.to_owned()));
        }
        let plain = |path: &Path| match cfg!(windows) && paths::misleads_windows(path) {
            true => Err(Error::NotAPath(
                "on Windows a name cannot be a device's, hold a colon, or end in a dot or a space",
            )),
            false => Ok(()),
        };
        plain(spelled)?;
        let path = paths::real(spelled).ok_or_else(|| Error::LinkLoop(name.to_owned()))?;
        plain(&path)?;
        let area = self.area_of(&path).ok_or_else(|| Error::Outside(name.to_owned()))?;
        let is_folder = path.is_dir();
        let why = self.withholds_any_part(area, &path, is_folder).or_else(|| {
            let other = Some(spelled).filter(|spelled| *spelled != path)?;
            self.withholds_any_part(self.area_of(other).or(other.parent())?, other, is_folder)
        });
        match why {
            Some(why) => Err(Error::Withheld { name: name.to_owned(), why }),
            None => Ok(Allowed { area: area.to_owned(), path }),
        }
    }

    /// One file that the user has named. A link of the repository's does not lead to it.
    pub(crate) fn allow_outside(&self, spelled: &Path, name: &str) -> Result<Allowed, Error> {
        let is_through_ours =
            spelled.ancestors().filter_map(paths::real).any(|it| self.area_of(&it).is_some());
        let path = paths::real(spelled).filter(|path| !is_through_ours && !path.is_dir());
        let path = path.ok_or_else(|| Error::Outside(name.to_owned()))?;
        match [spelled, &path]
            .iter()
            .find_map(|it| self.withholds_any_part(Path::new(""), it, false))
        {
            Some(why) => Err(Error::Withheld { name: name.to_owned(), why }),
            None => Ok(Allowed { area: path.clone(), path }),
        }
    }

    pub(crate) fn allow_change(&self, allowed: &Allowed, name: &str) -> Result<(), Error> {
        let refuse = |why| Err(Error::ReadOnly { name: name.to_owned(), why });
        let mut inside = self.folders.iter().filter_map(|it| allowed.path.strip_prefix(it).ok());
        if inside.clone().next().is_none() {
            refuse("it is outside the folders that are open in the editor")
        } else if inside.all(|rest| rest.ancestors().any(is_dependency_folder)) {
            refuse("it belongs to an installed dependency")
        } else {
            Ok(())
        }
    }

    /// Why the last part of a path is withheld. A walk asks this of each entry on its way down.
    pub(crate) fn withholds(&self, path: &Path, is_folder: bool) -> Option<&'static str> {
        if self.private.iter().any(|private| private == path) {
            Some("it is plan-ls's own configuration or state")
        } else if self.patterns.matches(path) {
            Some("it matches one of the user's secret patterns")
        } else if is_folder
            && self.dependencies.is_unlisted(path)
            && self.listed_area_of(path).is_none()
        {
            Some("no lock file of this workspace lists that package")
        } else {
            secret::by_name(path, is_folder)
        }
    }

    /// Goes by the names alone, from `area` down.
    pub(crate) fn withholds_any_part(
        &self,
        area: &Path,
        path: &Path,
        is_folder: bool,
    ) -> Option<&'static str> {
        let mut parts = path.ancestors().take_while(|part| part.starts_with(area));
        parts.find_map(|part| self.withholds(part, is_folder || part != path))
    }

    fn area_of<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        self.listed_area_of(path).or_else(|| self.dependencies.area_of(path))
    }

    fn listed_area_of(&self, path: &Path) -> Option<&Path> {
        self.areas.iter().map(PathBuf::as_path).find(|area| path.starts_with(area))
    }
}

/// People keep their dot files in a repository at home; that must not open up all that they own.
fn repository(folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
    folder
        .ancestors()
        .take_while(|it| it.parent().is_some() && !home.is_some_and(|home| home.starts_with(it)))
        .find(|it| it.join(".git").exists())
        .map(Path::to_owned)
}
