//! A repository as one call sees it: its revisions and paths, judged by the policy.

use std::path::{Component, Path, PathBuf};

use super::arguments::Arguments;
use super::program::Git;
use crate::{Error, View, paths};

pub(super) struct Repository<'a> {
    pub view: &'a View,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub git: Git,
}

impl Repository<'_> {
    /// The commit that a revision names. Trees and blobs have no path to be judged by.
    pub(super) fn commit(&self, revision: &str) -> Result<String, Error> {
        self.try_commit(revision).ok_or_else(|| {
            Error::Git(format!(
                "`{revision}` names no commit or file. `branch` lists the branches; \
                 write a file in a commit as `revision:path`, and put `--` before a deleted one"
            ))
        })
    }

    pub(super) fn try_commit(&self, revision: &str) -> Option<String> {
        // `:/text` and `^{/text}` search messages, which would probe their tokens.
        if revision.starts_with(['-', '^'])
            || revision.contains([':', '\0'])
            || revision.contains("{/")
        {
            return None;
        }
        let found =
            self.git.text(&["rev-parse", "--verify", "-q", &format!("{revision}^{{commit}}")]);
        Some(found.ok()?.trim().to_owned())
    }

    /// Sorts the plain words into revisions and paths from the repository's top, as git does.
    pub(super) fn operands(&self, words: Arguments) -> Result<(Vec<String>, Vec<String>), Error> {
        let (mut revisions, mut names) = words.finish()?;
        let is_path = |word: &String| {
            (word.contains('*') || self.folder.join(word).exists())
                && self.try_commit(word).is_none()
        };
        if let Some(first) = revisions.iter().position(is_path) {
            names.splice(..0, revisions.drain(first..));
        }
        Ok((revisions, names.iter().map(|name| self.within(name)).collect::<Result<_, _>>()?))
    }

    /// The path from the repository's top.
    pub(super) fn within(&self, name: &str) -> Result<String, Error> {
        let spelled = paths::spelled(&self.folder, self.view.policy().home.as_deref(), name)?;
        let allowed = self.view.policy().allow(&spelled, name)?;
        let path = allowed.path().strip_prefix(&self.git.top);
        let path = path.map_err(|_| Error::Git(format!("`{name}` is not in this repository")))?;
        Ok(format!("./{}", paths::slashed(path)))
    }

    pub(super) fn name(&self, path: &str) -> String {
        text::printable(&self.view.name(&text::normalize(&self.git.top.join(path)))).into()
    }

    /// Why a file of this path is withheld, whatever is there today.
    pub(super) fn withholds(&self, path: &str) -> Option<&'static str> {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(path).components().all(is_plain) {
            return Some("its path leads out of the repository");
        }
        let path = text::normalize(&self.git.top.join(path));
        self.view.policy().withholds_any_part(&self.git.top, &path, false)
    }
}

/// `fixed`, then `--` and the paths.
pub(super) fn with_paths<'a>(fixed: &[&'a str], paths: &'a [String]) -> Vec<&'a str> {
    fixed.iter().copied().chain(["--"]).chain(paths.iter().map(String::as_str)).collect()
}
