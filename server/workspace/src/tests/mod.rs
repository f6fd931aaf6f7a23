//! One string describes the disk, the editor's buffers and the staged files.
#![expect(clippy::disallowed_methods, reason = "tests make the files that they read")]

mod finding;
mod guards;
mod index;
mod masks;
mod outlines;
mod ranking;
mod reading;
mod syntax;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use crate::dependencies::{Cache, Machine};
use crate::index::Limits;
use crate::{Buffer, Grep, Settings, View, Workspace};

/// A home folder, with the workspace at `~/code/app`. In the description, each file starts with a
/// line `=== name`, `=== name (open)`, `(staged)`, `(deleted)` or `=== name -> target`.
struct Fixture {
    _home: tempfile::TempDir,
    home: PathBuf,
    buffers: HashMap<PathBuf, Buffer>,
    staged: BTreeMap<PathBuf, Option<Arc<str>>>,
}

impl Fixture {
    fn new(description: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = crate::paths::real(folder.path()).unwrap();
        let mut it = Self { _home: folder, home, buffers: HashMap::new(), staged: BTreeMap::new() };
        fs::create_dir_all(it.path(".")).unwrap();
        for file in description.split("=== ").skip(1) {
            let (header, text) = file.split_once('\n').unwrap_or((file, ""));
            if let Some(name) = header.strip_suffix(" (open)") {
                it.buffers.insert(it.path(name), Buffer { text: text.into(), version: 1 });
            } else if let Some(name) = header.strip_suffix(" (staged)") {
                it.staged.insert(it.path(name), Some(text.into()));
            } else if let Some(name) = header.strip_suffix(" (deleted)") {
                it.staged.insert(it.path(name), None);
            } else if let Some((name, target)) = header.split_once(" -> ") {
                #[cfg(unix)]
                std::os::unix::fs::symlink(target, it.path(name)).unwrap();
                #[cfg(not(unix))]
                panic!("a test that links {name} to {target} is for Unix only");
            } else {
                it.write(header, text);
            }
        }
        it
    }

    fn path(&self, name: &str) -> PathBuf {
        crate::paths::spelled(&self.home.join("code/app"), Some(&self.home), name).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn view(&self) -> View {
        self.view_of(&["."], &Settings::default())
    }

    fn view_of(&self, folders: &[&str], settings: &Settings) -> View {
        self.view_on(&self.open(folders, settings, Limits::default()))
    }

    fn view_on(&self, workspace: &Arc<Workspace>) -> View {
        workspace.view(Arc::new(self.buffers.clone())).with_staged(self.staged.clone())
    }

    fn open(&self, folders: &[&str], settings: &Settings, limits: Limits) -> Arc<Workspace> {
        let caches = vec![
            (self.path("~/.cargo/registry/src"), Cache::CargoRegistry),
            (self.path("~/.cargo/git/checkouts"), Cache::CargoGit),
            (self.path("~/go/pkg/mod"), Cache::GoModules),
        ];
        let machine =
            Machine { home: Some(self.home.clone()), caches, pythons: vec![self.path("~/active")] };
        let folders: Vec<_> = folders.iter().map(|name| self.path(name)).collect();
        Workspace::open_on(machine, &folders, settings, limits).unwrap()
    }
}

fn pattern(pattern: &str) -> Grep {
    Grep { pattern: pattern.into(), ..Grep::default() }
}

fn grep(view: &View, regex: &str) -> String {
    view.grep(&pattern(regex)).unwrap().text
}

/// What the model is told, be it a result or an error.
fn read(view: &View, name: &str) -> String {
    view.read(name, None, None).map_or_else(|error| error.to_string(), |excerpt| excerpt.text)
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in {text:?}");
}
