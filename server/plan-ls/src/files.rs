//! Reads a file as an editor would show it, to check a change against it.

use std::io::ErrorKind;
use std::path::Path;

use session::ApplyError;
use text::{BYTE_ORDER_MARK, Utf16, transcoded};

/// `None` for whatever is not a readable text file.
pub fn text(path: &Path) -> Option<String> {
    text_to_change(path).ok().map(|(text, _)| text)
}

/// Whether the file holds this text, but for the line endings that an editor may change.
pub fn holds(file: &text::File) -> bool {
    text(&file.path).is_some_and(|saved| text::alike(&saved, &file.text))
}

/// Whether the change deletes a file that is not text, and so has no content to compare.
pub fn deletes_opaque(change: &text::Change) -> bool {
    matches!((&change.before, &change.after), (Some(file), None) if is_opaque(&file.path, &file.text))
}

/// Whether `text` is what stands in a change for this file, which is not text.
pub fn is_opaque(path: &Path, text: &str) -> bool {
    text.is_empty() && std::fs::read(path).is_ok_and(|bytes| !text::is_text(&transcoded(bytes)))
}

/// Whether anything has this name, a link that leads nowhere included.
pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether a move only changes the case of a name, on a disk where its target thus exists already.
pub fn moves_onto_itself(change: &text::Change) -> bool {
    change.vacates().zip(change.occupies()).is_some_and(|(a, b)| workspace::are_one_file(a, b))
}

/// How a file's text is saved.
pub struct Form {
    /// It has a byte order mark.
    pub marked: bool,
    pub utf16: Option<Utf16>,
}

/// The text of a file that is about to be changed.
pub fn text_to_change(path: &Path) -> Result<(String, Form), ApplyError> {
    let refuse = |why: &str| ApplyError::Failed(format!("{} {why}", path.display()));
    let decode =
        |bytes: Vec<u8>| (Utf16::of(&bytes), String::from_utf8(transcoded(bytes).into_owned()));
    match std::fs::read(path).map(decode) {
        Ok((utf16, Ok(text))) => Ok(match text.strip_prefix(BYTE_ORDER_MARK) {
            Some(unmarked) => (unmarked.to_owned(), Form { marked: true, utf16 }),
            None => (text, Form { marked: false, utf16 }),
        }),
        Ok((_, Err(_))) => Err(refuse(
            "is not valid UTF-8, so editing it could damage it. Nothing was changed. \
             Open it in your editor first, then try again.",
        )),
        Err(_) if path.is_dir() => Err(refuse("is a folder. Nothing was changed.")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(ApplyError::Stale)
        }
        Err(error) => Err(refuse(&format!("cannot be read: {error}. Nothing was changed."))),
    }
}
