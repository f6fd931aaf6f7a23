//! Helix's files: read, changed in memory, shown, backed up and replaced.
#![expect(clippy::disallowed_methods, reason = "it writes the configuration the user asked for")]

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use session::Level;
use toml_edit::DocumentMut;

use crate::cli::print;

/// `None` is a file that does not exist.
pub struct File {
    path: PathBuf,
    before: Option<String>,
    pub after: Option<String>,
}

impl File {
    pub fn read(path: PathBuf) -> Result<Self> {
        let before = read(&path)?;
        Ok(Self { path, after: before.clone(), before })
    }

    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    pub fn document(&self) -> Result<DocumentMut> {
        let text = self.after.as_deref().unwrap_or_default().replace("\r\n", "\n");
        text.parse().map_err(|error: toml_edit::TomlError| {
            let at = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
            self.broken(&format!("line {line}: {}", error.message().trim()))
        })
    }

    fn broken(&self, fault: &str) -> anyhow::Error {
        anyhow!("{}: {fault}. Nothing was changed. Fix that, then try again.", self.path.display())
    }

    pub fn edit<T>(&mut self, change: impl FnOnce(&mut DocumentMut) -> Result<T>) -> Result<T> {
        let mut document = self.document()?;
        let unchanged = document.to_string();
        let result = change(&mut document).map_err(|fault| self.broken(&fault.to_string()))?;
        let text = document.to_string();
        if text != unchanged {
            self.after = match &self.before {
                // A link stays, as whatever manages it expects.
                _ if text.is_empty() => self.path.is_symlink().then_some(text),
                Some(before) => Some(text::conform(before, &text)),
                None => Some(text),
            };
        }
        Ok(result)
    }

    /// Its name within `folder`, and how many lines come and go.
    pub fn summary(&self, folder: &Path) -> String {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or(""));
        let hunks = text::unified(before, after);
        let [added, removed] =
            ['+', '-'].map(|mark| hunks.lines().filter(|line| line.starts_with(mark)).count());
        let name = self.path.strip_prefix(folder).unwrap_or(&self.path).display();
        format!("{name}: +{added} -{removed}")
    }

    /// A unified diff in which the hundreds of like entries are cut short.
    pub fn patch(&self) -> String {
        /// Lines kept at each end of a long run of added or removed ones.
        const KEPT: usize = 32;
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or(""));
        let hunks = text::unified(before, after);
        let lines: Vec<_> = hunks.split_inclusive('\n').collect();
        let mut patch = format!("diff {}\n", self.path.display());
        for run in lines.chunk_by(|a, b| a.bytes().next() == b.bytes().next()) {
            if run.len() > 3 * KEPT {
                patch += &run[..KEPT].concat();
                patch += &format!("  … {} more lines like these\n", run.len() - 2 * KEPT);
                patch += &run[run.len() - KEPT..].concat();
            } else {
                patch += &run.concat();
            }
        }
        patch
    }

    /// An earlier backup is never replaced.
    fn back_up(&self) -> Result<()> {
        if self.before.is_none() || self.path.extension().is_none_or(|ending| ending != "toml") {
            return Ok(());
        }
        let backup = (1..)
            .map(|number| self.path.with_added_extension(format!("plan-ls-{number}.bak")))
            .find(|backup| !crate::files::exists(backup))
            .context("there are too many backups")?;
        fs::copy(&self.path, &backup)?;
        print::message(Level::Hint, &format!("Backup: {}", backup.display()));
        Ok(())
    }
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text.with_context(|| format!("cannot read {}", path.display()))?)),
    }
}

/// Writes all the files or, as far as the disk allows, none.
pub fn write(files: &[File]) -> Result<()> {
    for file in files {
        let name = file.path.display();
        ensure!(read(&file.path)? == file.before, "{name} changed meanwhile. Run this again.");
        file.back_up().with_context(|| format!("cannot back up {name}, so nothing was changed"))?;
    }
    for (index, file) in files.iter().enumerate() {
        if let Err(error) = replace(&file.path, file.after.as_deref()) {
            let restore = |done: &File| replace(&done.path, done.before.as_deref());
            files[..index].iter().try_for_each(restore).context("restore the backups by hand")?;
            let name = file.path.display();
            return Err(error.context(format!("cannot write {name}, so nothing was changed")));
        }
    }
    Ok(())
}

fn replace(path: &Path, text: Option<&str>) -> Result<()> {
    let Some(text) = text else {
        fs::remove_file(path)?;
        // The folders made for queries go too, once they are empty.
        let folders = path.ancestors().skip(1).take_while(|folder| !folder.ends_with("helix"));
        let _ = folders.map(fs::remove_dir).find(Result::is_err);
        return Ok(());
    };
    // Dotfiles are often links into a repository, which should get the change.
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    fresh.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(&path) {
        ensure!(!old.permissions().readonly(), "it is read-only");
        fresh.as_file().set_permissions(old.permissions())?;
    }
    fresh.persist(path)?;
    Ok(())
}
