//! Lines and columns as editors count them, to and from byte offsets.

use ropey::Rope;

/// The unit in which an editor counts columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

/// Both counts start at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

impl Encoding {
    /// The byte offset of a position. One past the end of its line or of the text means that end,
    /// and one inside a character means its start.
    pub fn offset(self, text: &Rope, position: Position) -> usize {
        let Some(line) = text.get_line(position.line as usize) else {
            return text.len_bytes();
        };
        let ending = line.chars_at(line.len_chars()).reversed();
        let width = line.len_chars() - ending.take_while(|c| matches!(c, '\r' | '\n')).count();
        let column = position.character as usize;
        let chars = match self {
            Self::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Self::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            Self::Utf32 => column,
        };
        text.line_to_byte(position.line as usize) + line.char_to_byte(chars.min(width))
    }

    /// The position of a byte offset, which is clamped to the text.
    pub fn position(self, text: &Rope, offset: usize) -> Position {
        let at = text.byte_to_char(offset.min(text.len_bytes()));
        let line = text.char_to_line(at);
        let before = text.slice(text.line_to_char(line)..at);
        let character = match self {
            Self::Utf8 => before.len_bytes(),
            Self::Utf16 => before.len_utf16_cu(),
            Self::Utf32 => before.len_chars(),
        };
        Position { line: line as u32, character: character as u32 }
    }
}
