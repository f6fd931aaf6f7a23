//! Lines as ranges of bytes.

use std::ops::Range;

/// Without its `\n`.
pub(super) fn line_at(text: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |it| it + 1);
    start..memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |it| at + it)
}

pub(super) fn lines_from(text: &[u8], mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = text.get(at..).filter(|rest| !rest.is_empty())?;
        let line = at..at + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        at = line.end + 1;
        Some(line)
    })
}

pub(super) fn indent(line: &[u8]) -> usize {
    line.iter().take_while(|it| matches!(it, b' ' | b'-')).count()
}

pub(super) fn trimmed(text: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_ascii_start().len();
    start..start + text[range].trim_ascii().len()
}
