//! Our copy of one of the editor's buffers.

use std::ops::Range;
use std::path::Path;
use std::time::{Instant, SystemTime};

use ropey::Rope;
use text::{BYTE_ORDER_MARK, Encoding, Position};
use tower_lsp::lsp_types::{self, TextDocumentContentChangeEvent, Url};
use workspace::Buffer;

use super::Key;

#[derive(Clone)]
pub struct Document {
    pub(super) uri: Url,
    pub(super) spelled: Key,
    /// As the client counts it: the few that send a byte order mark count that too.
    pub raw: Rope,
    pub version: i32,
    pub changed: Option<Instant>,
    /// We had its file deleted, and the editor has kept the buffer.
    pub deleted: bool,
    /// A change to it could not be understood, so our copy may differ from the editor's.
    pub out_of_step: bool,
    /// What it must hold after edits that the editor accepted and has not reported. Any report ends
    /// this, as reports build on `raw`.
    pub(super) assumed: Option<Buffer>,
}

impl Document {
    pub fn buffer(&self) -> Buffer {
        Buffer { text: unmarked(&self.editable().text), version: self.version }
    }

    /// The text, as the client counts it, and the version that the next edit must fit.
    pub fn editable(&self) -> Buffer {
        self.assumed.clone().unwrap_or(Buffer { text: self.raw.clone(), version: self.version })
    }

    pub(super) fn assume(&mut self, text: &str) {
        let mut raw = Rope::from(text);
        if self.raw.get_char(0) == Some(BYTE_ORDER_MARK) {
            raw.insert_char(0, BYTE_ORDER_MARK);
        }
        self.assumed = Some(Buffer { text: raw, version: self.editable().version + 1 });
    }

    pub(super) fn apply(&mut self, change: TextDocumentContentChangeEvent, encoding: Encoding) {
        self.assumed = None;
        self.out_of_step =
            change.range.is_some_and(|range| self.out_of_step || range.start > range.end);
        match change.range {
            Some(range) => splice(&mut self.raw, range, &change.text, encoding),
            None => self.raw = change.text.into(),
        }
    }
}

/// The text without a byte order mark.
pub fn unmarked(raw: &Rope) -> Rope {
    if raw.get_char(0) == Some(BYTE_ORDER_MARK) { raw.slice(1..).into() } else { raw.clone() }
}

/// Replaces a range, which is clamped to the text.
pub fn splice(text: &mut Rope, range: lsp_types::Range, new: &str, encoding: Encoding) {
    let [start, end] =
        [range.start, range.end].map(|at| text.byte_to_char(offset_of(text, at, encoding)));
    text.remove(start..end.max(start));
    text.insert(start, new);
}

/// The byte offset of one of the protocol's positions.
pub fn offset_of(text: &Rope, at: lsp_types::Position, encoding: Encoding) -> usize {
    encoding.offset(text, Position { line: at.line, character: at.character })
}

/// The protocol's range for some bytes.
pub fn range_of(text: &Rope, bytes: Range<usize>, encoding: Encoding) -> lsp_types::Range {
    let [start, end] = [bytes.start, bytes.end].map(|offset| {
        let Position { line, character } = encoding.position(text, offset);
        lsp_types::Position { line, character }
    });
    lsp_types::Range { start, end }
}

/// A buffer that the editor edited for us and never reported: what it must hold, unless the user
/// has touched it.
pub(super) struct Unseen {
    pub buffer: Buffer,
    pub stamp: Stamp,
}

/// Tells whether a file was written since.
#[derive(PartialEq)]
pub(super) struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len()))))
    }
}
