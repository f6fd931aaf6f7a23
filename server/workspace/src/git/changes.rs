//! Git's raw lists of changed files, and the one way from a file's version to its text.

use std::sync::Arc;

use super::Repository;
use super::history::Secrets;
use super::program::{Blobs, MAX_BLOB_BYTES};
use crate::{Buffers, Error, disk, mask, secret};

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";

/// A file in a commit, in the index, or on disk.
pub(super) struct Version {
    /// From the repository's top.
    pub path: String,
    pub mode: String,
    /// `None` for the file on disk.
    pub blob: Option<String>,
}

pub(super) struct Change {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

/// Reads the output of `--raw -z --no-abbrev`.
pub(super) fn parse(raw: &str) -> impl Iterator<Item = Change> {
    let mut fields = raw.split('\0');
    std::iter::from_fn(move || {
        let header = fields.find_map(|field| field.trim_start().strip_prefix(':'))?;
        let [old_mode, new_mode, old_id, new_id, status] =
            header.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let old_path = fields.next()?;
        let new_path = if status.starts_with(['R', 'C']) { fields.next()? } else { old_path };
        let given = |field: &str| field.bytes().any(|it| it != b'0').then(|| field.to_owned());
        let version = |path: &str, mode, id| {
            Some(Version { path: path.to_owned(), mode: given(mode)?, blob: given(id) })
        };
        let (old, new) = (version(old_path, old_mode, old_id), version(new_path, new_mode, new_id));
        Some(Change { old, new })
    })
}

/// Masked text, or why there is none.
pub(super) type Text = Result<String, String>;

pub(super) struct Texts<'a> {
    repository: &'a Repository<'a>,
    secrets: Arc<Secrets>,
    blobs: Blobs<'a>,
}

impl<'a> Texts<'a> {
    pub(super) fn new(repository: &'a Repository<'a>) -> Result<Self, Error> {
        Ok(Self { repository, secrets: repository.secrets()?, blobs: repository.git.blobs()? })
    }

    pub(super) fn of(&mut self, version: &Version) -> Result<Text, Error> {
        let (view, top) = (self.repository.view, &self.repository.git.top);
        let withheld = |why| Ok(Err(format!("withheld, because {why}")));
        if let Some(why) = self.repository.withholds(&version.path).or(self.secrets.why(version)) {
            return withheld(why);
        }
        let too_large = || Ok(Err(format!("over the limit of {} MB", MAX_BLOB_BYTES >> 20)));
        let content = match (&version.blob, version.mode.as_str()) {
            (id, SUBMODULE) => format!("Submodule at {}\n", id.as_deref().unwrap_or("?")).into(),
            (Some(id), _) => match self.blobs.read(id)? {
                Some(content) => content,
                None => return too_large(),
            },
            (None, LINK) => return Ok(Err("a link".to_owned())),
            (None, _) => {
                let disk = view.workspace.view(Buffers::default());
                let name = self.repository.name(&version.path);
                match disk.allow(&top.join(&version.path)).and_then(|it| disk::read(&it, &name)) {
                    Ok(content) if content.len() > MAX_BLOB_BYTES => return too_large(),
                    Ok(content) => content,
                    Err(error) => return Ok(Err(error.to_string())),
                }
            }
        };
        if secret::holds_private_key(&content) {
            return withheld(secret::HOLDS_KEY);
        } else if disk::is_binary(&content) {
            return Ok(Err("binary".to_owned()));
        }
        // Git may have converted the endings on disk, and a lone CR ends no line for it.
        let text = String::from_utf8_lossy(disk::without_mark(&content));
        Ok(Ok(mask(&top.join(&version.path), &text).replace("\r\n", "\n").replace('\r', " ")))
    }
}
