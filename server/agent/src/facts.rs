//! Answers the plan's questions about the workspace.

use plan::{Facts, Reading};
use workspace::View;

use crate::memory::Memory;

pub struct WorkspaceFacts<'a> {
    pub view: &'a View,
    pub memory: &'a Memory,
}

impl Facts for WorkspaceFacts<'_> {
    fn exists(&self, name: &str) -> bool {
        self.view.resolve(name).is_ok_and(|path| self.view.kind(&path).is_some())
    }

    fn nearest(&self, name: &str) -> Option<String> {
        self.view.nearest(name)
    }

    fn ending_in(&self, suffix: &str) -> Vec<String> {
        let ends = |name: &&String| {
            name.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.view.files().iter().filter(ends).cloned().collect()
    }

    fn relative(&self, name: &str) -> Option<String> {
        self.view.resolve(name).ok().map(|path| self.view.name(&path))
    }

    fn in_named_folder(&self, name: &str) -> Option<String> {
        self.view.starts_with_folder(name).then(|| self.relative(name))?
    }

    fn has_symbol(&self, symbol: &str, first: &[&str]) -> bool {
        self.view.has_symbol(symbol, first)
    }

    fn reading(&self, name: &str) -> Reading {
        let Ok(path) = self.view.resolve(name) else { return Reading::Unknown };
        let name = self.view.name(&path);
        let read = self.memory.reads.iter().rfind(|read| read.name == name);
        // Its matching lines are all that a rename needs of a file.
        if self.memory.said.is_empty() || read.is_none() && self.memory.searched.contains_key(&name)
        {
            return Reading::Unknown;
        }
        let read = read.map(|read| read.fingerprint);
        match (read, self.view.text(&path)) {
            (_, Err(_)) => Reading::Unknown,
            (None, _) => Reading::Never,
            (Some(read), Ok(now)) if read == text::fingerprint(&now) => Reading::Current,
            _ => Reading::Changed,
        }
    }
}
