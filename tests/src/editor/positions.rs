//! LSP positions, worked out apart from the product so that a mistake there cannot cancel out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16")]
    Utf16,
    #[serde(rename = "utf-32")]
    Utf32,
}

pub const ENCODINGS: [Encoding; 3] = [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32];

pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    encoding: Encoding,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, encoding: Encoding) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: &usize| {
            bytes[*at] == b'\n' || (bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
        };
        let starts =
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        Lines { text, starts, encoding }
    }

    pub fn range(&self, span: Range<usize>) -> Value {
        json!({"start": self.position(span.start), "end": self.position(span.end)})
    }

    pub fn span(&self, range: &Value) -> Range<usize> {
        self.offset(&range["start"])..self.offset(&range["end"])
    }

    fn position(&self, offset: usize) -> Value {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let character: usize =
            self.text[self.starts[line]..offset].chars().map(|c| self.width(c)).sum();
        json!({"line": line, "character": character})
    }

    /// Clamps as LSP says to, but does not forgive a position inside a character.
    fn offset(&self, position: &Value) -> usize {
        let number = |name: &str| position[name].as_u64().expect("a position") as usize;
        let Some(&start) = self.starts.get(number("line")) else { return self.text.len() };
        let (mut offset, mut left) = (start, number("character"));
        for c in self.text[start..].chars().take_while(|c| !matches!(c, '\r' | '\n')) {
            if left == 0 {
                break;
            }
            left = left
                .checked_sub(self.width(c))
                .unwrap_or_else(|| panic!("{position} is inside {c:?}"));
            offset += c.len_utf8();
        }
        offset
    }

    fn width(&self, c: char) -> usize {
        match self.encoding {
            Encoding::Utf8 => c.len_utf8(),
            Encoding::Utf16 => c.len_utf16(),
            Encoding::Utf32 => 1,
        }
    }
}

#[test]
fn columns_count_in_the_agreed_unit() {
    let text = "a\r\nμ😀\u{2028}x\n";
    let x = text.find('x').unwrap();
    for (encoding, character) in ENCODINGS.into_iter().zip([9, 4, 3]) {
        let lines = Lines::new(text, encoding);
        assert_eq!(lines.position(x), json!({"line": 1, "character": character}));
        assert_eq!(lines.offset(&lines.position(x)), x);
        assert_eq!(lines.offset(&json!({"line": 0, "character": 99})), 1);
    }
}
