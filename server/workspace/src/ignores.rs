//! Ignore files, as git reads them, whether or not there is a repository.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use cap_std::fs::Dir;
use dashmap::DashMap;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::disk::Reader;

/// An entry that tells of an ignore file, and that file. Later ones win.
const FILES: [(&str, &str); 3] =
    [(".git", ".git/info/exclude"), (".gitignore", ".gitignore"), (".ignore", ".ignore")];
const MAX_IGNORE_BYTES: usize = 1 << 20;

/// The rules in force in one folder, outermost first.
#[derive(Clone, Default)]
pub(crate) struct Rules(Arc<[Arc<Gitignore>]>);

impl Rules {
    /// Rules are compiled once for each text, so the same text gives the very same rules.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.iter().map(Arc::as_ptr).eq(other.0.iter().map(Arc::as_ptr))
    }

    pub(crate) fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// Compiled rules by folder. Compiling costs more than walking a small tree, so they are kept,
/// but the files are read again each time and compared, so the rules are never stale.
#[derive(Default)]
pub(crate) struct Ignores {
    compiled: DashMap<PathBuf, (String, Arc<Gitignore>)>,
    /// The lines of the user's global ignore file.
    global: OnceLock<String>,
}

impl Ignores {
    /// The rules inside a folder, given those around it and which entries it `has`.
    pub(crate) fn inside(
        &self,
        outer: &Rules,
        (path, folder): (&Path, &Dir),
        has: impl Fn(&str) -> bool,
        reader: &mut Reader,
    ) -> Rules {
        // A repository inside another goes by its own rules alone.
        let (outer, mut source) = if has(".git") {
            (Rules::default(), self.global.get_or_init(global_lines).clone())
        } else {
            (outer.clone(), String::new())
        };
        for (_, file) in FILES.iter().filter(|(entry, _)| has(entry)) {
            if let Ok(lines) = reader.read(folder, file.as_ref(), MAX_IGNORE_BYTES) {
                source.extend(["\n", &String::from_utf8_lossy(lines)]);
            }
        }
        if source.is_empty() {
            return outer;
        }
        Rules(outer.0.iter().cloned().chain([self.compile(path, source)]).collect())
    }

    fn compile(&self, folder: &Path, source: String) -> Arc<Gitignore> {
        if let Some(kept) = self.compiled.get(folder).filter(|kept| kept.0 == source) {
            return Arc::clone(&kept.1);
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in source.lines() {
            // Git, too, passes over a line that is no pattern.
            let _ = builder.add_line(None, line);
        }
        let rules = Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()));
        self.compiled.insert(folder.to_owned(), (source, Arc::clone(&rules)));
        rules
    }
}

fn global_lines() -> String {
    let path = ignore::gitignore::gitconfig_excludes_path();
    path.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default()
}
