//! One key for every spelling of a document's URI, and the way back to a URI.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use session::canonical;
use tower_lsp::lsp_types::Url;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// With links resolved.
    File(PathBuf),
    /// The decoded path of a `plan:` URI.
    Virtual(String),
}

impl Key {
    /// `None` for other schemes, such as a diff view's.
    pub fn of(uri: &Url) -> Option<Self> {
        Some(match Self::spelled(uri)? {
            Self::File(path) => Self::File(canonical(&path)),
            key => key,
        })
    }

    /// The key with its links left in. Editors give each such name a buffer of its own.
    pub(super) fn spelled(uri: &Url) -> Option<Self> {
        match uri.scheme() {
            "file" => Some(Self::File(text::normalize(&uri.to_file_path().ok()?))),
            "plan" => {
                Some(Self::Virtual(percent_decode_str(uri.path()).decode_utf8().ok()?.into()))
            }
            _ => None,
        }
    }

    pub(super) fn uri(&self) -> Url {
        match self {
            Self::File(path) => Url::from_file_path(path).expect("keys hold absolute paths"),
            Self::Virtual(path) => {
                // Without the two slashes Neovim would take the name for a relative path.
                let mut uri = Url::parse("plan:///").expect("this is a URI");
                uri.set_path(&path.replace('%', "%25"));
                uri
            }
        }
    }
}
