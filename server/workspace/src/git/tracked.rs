//! The names that a repository tracks, from which the sandbox makes a stand-in for it.

use std::path::{Path, PathBuf};

use super::program::Git;
use super::repository::Repository;
use crate::{Error, View};

pub struct Tracked {
    /// `None` if the head is detached.
    pub branch: Option<String>,
    /// The nearest one.
    pub tag: Option<String>,
    /// All but those with a secret's name.
    pub files: Vec<TrackedFile>,
}

pub struct TrackedFile {
    pub path: PathBuf,
    pub mode: String,
    pub id: String,
}

impl View {
    /// Changes whenever [`Self::tracked`] would, but for a new tag. `None` if `top` is no repository.
    pub fn tracked_stamp(&self, top: &Path) -> Option<String> {
        let folder = self.git_folder(top).ok()?;
        let changed = |name| folder.join(name).metadata().and_then(|it| it.modified()).ok();
        Some(format!("{:?} {:?}", changed("HEAD")?, changed("index")))
    }

    pub fn tracked(&self, top: &Path) -> Result<Tracked, Error> {
        let git = Git::open(self, top, &self.git_folder(top)?)?;
        let repository = Repository { view: self, folder: top.to_owned(), git };
        let name = |arguments| Some(repository.git.text(arguments).ok()?.trim().to_owned());
        let file = |entry: &str| {
            let (facts, path) = entry.split_once('\t')?;
            let mut facts = facts.split(' ').map(str::to_owned);
            let file = TrackedFile { path: path.into(), mode: facts.next()?, id: facts.next()? };
            repository.withholds(path).is_none().then_some(file)
        };
        let listed = repository.git.text(&["ls-files", "--stage", "-z"])?;
        Ok(Tracked {
            branch: name(&["symbolic-ref", "--short", "-q", "HEAD"]),
            tag: name(&["describe", "--tags", "--abbrev=0"]),
            files: listed.split('\0').filter_map(file).collect(),
        })
    }
}
