//! `git`: status, branches, log, blame, show and diff, read-only.
//!
//! A model's words never reach git. They are parsed here (`words`), and git is asked only for
//! lists and whole objects (`program`). Each file is then judged by the policy, checked for keys
//! and masked before it is compared or shown, so no diff can show a part of a secret.

mod blame;
mod changes;
mod diff;
mod history;
mod log;
mod output;
mod program;
mod status;
mod words;

use std::path::{Component, Path, PathBuf};

pub(crate) use self::history::KnownSecrets;
use self::output::Output;
use self::program::Git;
use self::words::Words;
use crate::{Error, View, paths};

const COMMANDS: &str = "Use status, branch, log, show, diff or blame; nothing here can write";

struct Repository<'a> {
    view: &'a View,
    /// Where relative paths start.
    folder: PathBuf,
    git: Git,
}

impl View {
    /// `words` follow `git`, as on a command line. `--offset=N` leaves out the result's first lines.
    pub fn git(&self, words: &[String]) -> Result<String, Error> {
        let mut words = Words::parse(words)?;
        let run = match words.command.as_str() {
            "status" => status::status,
            "branch" => status::branches,
            "log" => log::log,
            "show" => log::show,
            "diff" => diff::diff,
            "blame" => blame::blame,
            other => return Err(Error::Git(format!("`{other}` is not available. {COMMANDS}"))),
        };
        let folder = self.resolve(&words.value(&["-C"]).unwrap_or_default())?;
        let top = folder.ancestors().take_while(|it| self.allow(it).is_ok());
        let top = top.into_iter().find(|it| it.join(".git").exists()).ok_or_else(|| {
            Error::Git(format!("`{}` is not in a git repository", self.name(&folder)))
        })?;
        let mut output = Output::new(words.number(&["--offset"])?.unwrap_or(0));
        let git = Git::open(self, top, &self.git_folder(top)?)?;
        let ran = run(&Repository { view: self, folder, git }, words, &mut output);
        self.check_cancel().and(ran)?;
        Ok(output.into_text())
    }

    /// A `.git` that is a file or a link could name any repository on the machine.
    fn git_folder(&self, top: &Path) -> Result<PathBuf, Error> {
        let named = |file: &Path| {
            let text = std::fs::read_to_string(Some(file).filter(|it| it.is_file())?).ok()?;
            let line = text.lines().find_map(|line| {
                let line = line.trim();
                line.strip_prefix("gitdir: ").or(line.strip_prefix("worktree = "))
            });
            paths::real(&file.parent()?.join(line.unwrap_or(text.trim())))
        };
        let own = top.join(".git");
        let folder = named(&own).or_else(|| paths::real(&own));
        // A linked work tree and a submodule are both known to the repository that holds them.
        let belongs = |folder: &PathBuf| {
            folder.parent().is_some_and(|it| self.allow(it).is_ok())
                || named(&folder.join("gitdir")).is_some_and(|it| it == own)
                || named(&folder.join("config")).is_some_and(|it| it == top)
        };
        folder.filter(belongs).ok_or_else(|| Error::Outside(self.name(&own)))
    }
}

impl Repository<'_> {
    /// The commit that a revision names. Trees and blobs have no path to be judged by.
    fn commit(&self, revision: &str) -> Result<String, Error> {
        self.try_commit(revision).ok_or_else(|| {
            Error::Git(format!(
                "`{revision}` names no commit or file. `branch` lists the branches; \
                 write a file in a commit as `revision:path`, and put `--` before a deleted one"
            ))
        })
    }

    fn try_commit(&self, revision: &str) -> Option<String> {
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
    fn operands(&self, words: Words) -> Result<(Vec<String>, Vec<String>), Error> {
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
    fn within(&self, name: &str) -> Result<String, Error> {
        let spelled = paths::spelled(&self.folder, self.view.policy().home.as_deref(), name)?;
        let allowed = self.view.policy().allow(&spelled, name)?;
        let path = allowed.path().strip_prefix(&self.git.top);
        let path = path.map_err(|_| Error::Git(format!("`{name}` is not in this repository")))?;
        Ok(format!("./{}", paths::slashed(path)))
    }

    fn name(&self, path: &str) -> String {
        text::printable(&self.view.name(&text::normalize(&self.git.top.join(path)))).into()
    }

    /// Why a file of this path is withheld, whatever is there today.
    fn withholds(&self, path: &str) -> Option<&'static str> {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(path).components().all(is_plain) {
            return Some("its path leads out of the repository");
        }
        let path = text::normalize(&self.git.top.join(path));
        self.view.policy().withholds_any_part(&self.git.top, &path, false)
    }
}

/// `fixed`, then `--` and the paths.
fn with_paths<'a>(fixed: &[&'a str], paths: &'a [String]) -> Vec<&'a str> {
    fixed.iter().copied().chain(["--"]).chain(paths.iter().map(String::as_str)).collect()
}
