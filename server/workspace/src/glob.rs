//! `glob`: files by the shape of their paths.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::page::Page;
use crate::walk::Walk;
use crate::{Error, Kind, View, paths};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A glob as models write them. One without a slash matches at any depth, one that names a folder
/// matches all that is in it, and brackets also stand for themselves, as in `app/[id]/*.tsx`.
pub(crate) struct Pattern(GlobSet);

impl Pattern {
    pub(crate) fn new(pattern: &str) -> Result<Self, Error> {
        let slashed = forward_slashes(pattern);
        let depth = if slashed.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let glob = format!("{depth}{}", slashed.trim_start_matches("./").trim_end_matches('/'));
        let mut spellings = vec![glob.clone()];
        if glob.contains('[') {
            spellings.push(glob.replace('[', "\\[").replace(']', "\\]"));
        }
        if !glob.rsplit('/').next().is_some_and(|last| last.contains(['*', '?', '.'])) {
            spellings.extend(spellings.clone().iter().map(|glob| format!("{glob}/**")));
        }
        let invalid = |error: globset::Error| Error::Glob {
            pattern: pattern.to_owned(),
            reason: error.kind().to_string(),
        };
        let build = |glob: &String| {
            GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build()
        };
        let (valid, faulty): (Vec<_>, Vec<_>) =
            spellings.iter().map(build).partition(Result::is_ok);
        let mut set = GlobSetBuilder::new();
        for glob in if valid.is_empty() { faulty } else { valid } {
            set.add(glob.map_err(invalid)?);
        }
        set.build().map(Self).map_err(invalid)
    }

    /// Whether `path` matches from any of these folders.
    pub(crate) fn matches(&self, path: &Path, bases: &[impl AsRef<Path>]) -> bool {
        bases.iter().any(|base| path.strip_prefix(base).is_ok_and(|rest| self.0.is_match(rest)))
    }
}

/// A backslash before a bracket escapes it, which `Pattern` needs no telling of; any other is
/// Windows' separator.
fn forward_slashes(pattern: &str) -> String {
    let escaped = pattern.contains("\\]");
    let pattern =
        if escaped { pattern.replace("\\[", "[").replace("\\]", "]") } else { pattern.into() };
    pattern.replace('\\', "/")
}

impl View {
    /// The names that match, one to a line, leaving out the first `offset`.
    pub fn glob(&self, pattern: &str, offset: usize) -> Result<String, Error> {
        // Only the folder before the first wildcard is walked, and it may lie in a read root.
        let slashed = forward_slashes(pattern);
        let plain = &slashed[..slashed.find(WILDCARDS).unwrap_or(slashed.len())];
        let (base, rest) = slashed.split_at(plain.rfind('/').map_or(0, |slash| slash + 1));
        let pattern = match (base, rest) {
            (_, "") => Pattern::new("*")?,
            ("", _) => Pattern::new(rest)?,
            _ => Pattern::new(&format!("./{rest}"))?,
        };

        let mut starts = vec![self.allow_name(base)?];
        if !base.starts_with("..") {
            let others = self.policy().folders[1..].iter();
            starts.extend(
                others.filter_map(|it| self.allow_name(&paths::slashed(&it.join(base))).ok()),
            );
        }
        starts.retain(|start| self.kind_of(start) == Some(Kind::Folder));
        let bases: Vec<_> = starts.iter().map(|start| start.path().to_owned()).collect();

        let found = Walk::new(self, starts).paths().filter(|path| pattern.matches(path, &bases));
        let mut page = Page::new(self.page_bytes);
        let complete = page.fill(found.skip(offset).map(|path| self.name(&path)));
        self.check_cancel()?;
        page.close_list("matching files", offset, complete);
        Ok(page.into_text())
    }
}
