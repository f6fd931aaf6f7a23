//! Finds the programs that run outside the sandbox without being asked for: git, bubblewrap, hooks
//! and MCP servers. A shell may have put a repository's `.venv/bin` or `node_modules/.bin` on
//! `PATH`, and a repository must not choose them.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// `PATH`, without its relative entries and those in the workspace.
pub struct SearchPath {
    workspace: Vec<PathBuf>,
}

impl SearchPath {
    /// `folders` are the open folders and their repositories. The home folder, or one above it,
    /// does not count: what is installed there, as in `~/.local/bin`, is the user's own.
    pub fn outside(folders: &[PathBuf]) -> Self {
        let home = env::home_dir().map(|home| real(&home));
        let holds_home = |folder: &PathBuf| {
            folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder))
        };
        Self { workspace: folders.iter().map(|it| real(it)).filter(|it| !holds_home(it)).collect() }
    }

    /// For a child's environment, where `#!/usr/bin/env` and `sh -c` search again.
    /// `None` if no entry is left, since an empty `PATH` means the current folder.
    pub fn variable(&self) -> Option<OsString> {
        let path = env::var_os("PATH")?;
        let entries = env::split_paths(&path).filter(|it| it.is_absolute() && self.is_outside(it));
        env::join_paths(entries).ok().filter(|path| !path.is_empty())
    }

    /// A bare name is searched for. A path is the user's choice, and starts at `folder`.
    pub fn find(&self, program: &str, folder: &Path) -> Option<PathBuf> {
        let is_path = program.contains(std::path::is_separator);
        let mut found = which::which_in_all(program, self.variable(), folder).ok()?;
        found.find(|it| is_path || self.is_outside(it))
    }

    /// A link counts as inside if it lies there or leads there.
    fn is_outside(&self, path: &Path) -> bool {
        let mut places = path.ancestors().map(real);
        !places.any(|place| self.workspace.iter().any(|folder| place.starts_with(folder)))
    }
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
