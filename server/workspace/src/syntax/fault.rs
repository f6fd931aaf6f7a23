//! A place at which a text does not parse.

use std::ops::Range;

pub(super) struct Fault {
    pub at: usize,
    pub what: String,
}

pub(super) fn line_at(text: &str, at: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(at.min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    start..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
}
