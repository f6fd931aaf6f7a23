//! Reads a file as an editor would show it, to check a change against it.

use std::io::{self, ErrorKind};
use std::path::Path;

use session::ApplyError;
use text::BYTE_ORDER_MARK;

pub enum OnDisk {
    Missing,
    Folder,
    /// Without its byte order mark, if it is `marked` with one.
    Text {
        text: String,
        marked: bool,
    },
    NotText,
}

pub fn read(path: &Path) -> io::Result<OnDisk> {
    match std::fs::read(path).map(String::from_utf8) {
        Ok(Ok(text)) => Ok(match text.strip_prefix(BYTE_ORDER_MARK) {
            Some(text) => OnDisk::Text { text: text.to_owned(), marked: true },
            None => OnDisk::Text { text, marked: false },
        }),
        Ok(Err(_)) => Ok(OnDisk::NotText),
        Err(_) if path.is_dir() => Ok(OnDisk::Folder),
        Err(e) if matches!(e.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(OnDisk::Missing)
        }
        Err(error) => Err(error),
    }
}

/// Whether anything has this name, a link that leads nowhere included.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The text of a file that is about to be changed, and whether it has a byte order mark.
pub fn text_to_change(path: &Path) -> Result<(String, bool), ApplyError> {
    let refuse = |why: &str| ApplyError::Failed(format!("{} {why}", path.display()));
    match read(path) {
        Ok(OnDisk::Text { text, marked }) => Ok((text, marked)),
        Ok(OnDisk::Missing) => Err(ApplyError::Stale),
        Ok(OnDisk::Folder) => Err(refuse("is a folder. Nothing was changed.")),
        Ok(OnDisk::NotText) => Err(refuse(
            "is not valid UTF-8, so editing it could damage it. Nothing was changed. \
             Open it in your editor first, then try again.",
        )),
        Err(error) => Err(refuse(&format!("cannot be read: {error}. Nothing was changed."))),
    }
}
