//! `git`: status, branches, log, blame, show and diff, read-only.
//!
//! A model's words never reach git. They are parsed here (`arguments`), and git is asked only for
//! lists and whole objects (`program`). Each file is then judged by the policy, checked for keys
//! and masked before it is compared or shown, so no diff can show a part of a secret.

mod arguments;
mod blame;
mod changes;
mod diff;
mod history;
mod log;
mod output;
mod program;
mod repository;
mod status;
mod texts;
mod tracked;

use std::path::{Path, PathBuf};

use self::arguments::Arguments;
use self::output::Output;
use self::program::Git;
use self::repository::Repository;
pub use self::tracked::{Tracked, TrackedFile};
use crate::{Error, View, paths};

const COMMANDS: &str = "Use status, branch, log, show, diff or blame; nothing here can write";

impl View {
    /// `words` follow `git`, as on a command line. `--offset=N` leaves out the result's first lines.
    pub fn git(&self, words: &[String]) -> Result<String, Error> {
        let mut words = Arguments::parse(words)?;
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
        let mut output = Output::new(words.number(&["--offset"])?.unwrap_or(0), self.page_bytes);
        let ran = run(&self.repository(folder)?, words, &mut output);
        self.check_cancel().and(ran)?;
        Ok(output.into_text())
    }

    /// The innermost one that holds a folder.
    fn repository(&self, folder: PathBuf) -> Result<Repository<'_>, Error> {
        let top = folder.ancestors().take_while(|it| self.allow(it).is_ok());
        let top = top.into_iter().find(|it| it.join(".git").exists()).ok_or_else(|| {
            Error::Git(format!("`{}` is not in a git repository", self.name(&folder)))
        })?;
        let git = Git::open(self, top, &self.git_folder(top)?)?;
        Ok(Repository { view: self, folder, git })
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
