//! What a change does not hold of a file that it deletes, so that undo brings back the very file.
#![expect(clippy::disallowed_methods, reason = "no WorkspaceEdit can carry permissions or bytes")]

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use text::{BYTE_ORDER_MARK, Change, File};

use super::texts::Texts;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Original {
    mode: Option<u32>,
    /// It began with a byte order mark.
    marked: bool,
    /// The stored bytes of a file that is not UTF-8 text.
    pub(super) copy: Option<String>,
}

impl Original {
    pub(super) fn of(file: &File, texts: &Texts) -> io::Result<Self> {
        let bytes = match fs::read(&file.path) {
            // It is only a buffer.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes?,
        };
        // An editor may have decoded it, and then its text can hold typing that the bytes lack.
        let is_saved = || plain(&text::transcoded(&bytes[..])).eq(plain(file.text.as_bytes()));
        let copies = !text::is_text(&bytes) && (file.text.is_empty() || is_saved());
        Ok(Self {
            mode: mode(&file.path),
            marked: bytes.starts_with(BYTE_ORDER_MARK.to_string().as_bytes()),
            copy: copies.then(|| texts.put(&file.path, &bytes)).transpose()?,
        })
    }
}

/// What reads the same in any encoding.
fn plain(bytes: &[u8]) -> impl Iterator<Item = &u8> {
    bytes.iter().filter(|byte| byte.is_ascii_graphic())
}

/// The deleted files that an undo or a redo brings back.
#[derive(Clone, Default)]
pub struct Originals {
    pub(super) files: BTreeMap<PathBuf, Original>,
    pub(super) texts: Texts,
}

impl Originals {
    /// Whether no edit could make this file, so that [`Self::restore`] writes it instead.
    pub fn writes(&self, change: &Change) -> bool {
        self.of(change).is_some_and(|(_, original)| original.marked || original.copy.is_some())
    }

    /// To be called for each change, once those that it does not write itself have landed.
    pub fn restore(&self, change: &Change) -> io::Result<()> {
        let Some((File { path, text }, original)) = self.of(change) else { return Ok(()) };
        if self.writes(change) {
            let bytes = match &original.copy {
                Some(copy) => fs::read(self.texts.folder.join(copy))?,
                None => format!("{BYTE_ORDER_MARK}{text}").into_bytes(),
            };
            let folder = path.parent().unwrap_or(path);
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&bytes)?;
            file.as_file().sync_data()?;
            file.persist_noclobber(path)?;
            crate::flush_name(path)?;
        }
        // An editor may put off making the file until it is saved.
        original.mode.filter(|_| path.exists()).map_or(Ok(()), |mode| set_mode(path, mode))
    }

    fn of<'a>(&'a self, change: &'a Change) -> Option<(&'a File, &'a Original)> {
        let file = change.after.as_ref().filter(|_| change.before.is_none())?;
        Some((file, self.files.get(&file.path)?))
    }
}

#[cfg(unix)]
fn mode(path: &Path) -> Option<u32> {
    Some(std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?))
}

#[cfg(unix)]
fn set_mode(path: &Path, wanted: u32) -> io::Result<()> {
    if mode(path) == Some(wanted) {
        return Ok(());
    }
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(wanted))
}

#[cfg(not(unix))]
fn mode(_: &Path) -> Option<u32> {
    None
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}
