//! The one policy that decides what may be read and what may be changed.
//!
//! Everything else reaches a file through an [`Allowed`], which only this module makes.

use std::env;
use std::path::{Component, Path, PathBuf, Prefix};

use crate::secret::{self, Patterns};
use crate::{Error, Settings, paths};

/// Folders that hold other people's code wherever they are.
pub(crate) const DEPENDENCY_FOLDERS: &[&str] = &["node_modules", "site-packages", "dist-packages"];

/// What the policy needs to know of the user's machine.
pub(crate) struct Machine {
    pub home: Option<PathBuf>,
    /// Where package managers unpack sources.
    pub caches: Vec<PathBuf>,
}

impl Machine {
    pub(crate) fn from_environment() -> Self {
        let home = env::home_dir().and_then(|home| paths::real(&home));
        let folder = |variable, usual| {
            let set = env::var_os(variable).and_then(|list| env::split_paths(&list).next());
            set.filter(|path| path.is_absolute()).or_else(|| Some(home.as_ref()?.join(usual)))
        };
        let cargo = folder("CARGO_HOME", ".cargo");
        let caches = [
            cargo.as_ref().map(|cargo| cargo.join("registry/src")),
            cargo.as_ref().map(|cargo| cargo.join("git/checkouts")),
            folder("GOPATH", "go").map(|go| go.join("pkg/mod")),
            folder("GOMODCACHE", "go/pkg/mod"),
        ];
        Self { caches: caches.into_iter().flatten().collect(), home }
    }
}

pub(crate) struct Policy {
    /// The editor's folders; there is at least one.
    pub folders: Vec<PathBuf>,
    /// The repositories around them.
    pub repositories: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    /// Everything that may be read, outermost first.
    areas: Vec<PathBuf>,
    pub private: Vec<PathBuf>,
    patterns: Patterns,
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

        let extra = settings.read_roots.iter().chain(&machine.caches);
        let mut areas: Vec<_> = extra.filter_map(|path| real(&root.join(path))).collect();
        areas.extend(folders.iter().chain(&repositories).cloned());
        areas.sort_by_key(|area| area.as_os_str().len());
        Ok(Self {
            folders,
            repositories,
            home: machine.home,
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
        let path = paths::real(spelled).ok_or_else(|| Error::LinkLoop(name.to_owned()))?;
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
        let listed = self.areas.iter().map(PathBuf::as_path).find(|area| path.starts_with(area));
        listed.or_else(|| path.ancestors().filter(|it| is_dependency_folder(it)).last())
    }
}

fn is_dependency_folder(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    DEPENDENCY_FOLDERS.iter().any(|folder| name.eq_ignore_ascii_case(folder))
}

/// People keep their dot files in a repository at home; that must not open up all that they own.
fn repository(folder: &Path, home: Option<&Path>) -> Option<PathBuf> {
    folder
        .ancestors()
        .take_while(|it| it.parent().is_some() && !home.is_some_and(|home| home.starts_with(it)))
        .find(|it| it.join(".git").exists())
        .map(Path::to_owned)
}
