//! The one way from a file's version to its text.

use std::sync::Arc;

use super::changes::Version;
use super::history::Secrets;
use super::program::{Blobs, MAX_BLOB_BYTES};
use super::repository::Repository;
use crate::{Buffers, Error, disk, mask, secret};

const LINK: &str = "120000";
pub(super) const SUBMODULE: &str = "160000";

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
        let content = text::transcoded(content);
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
