//! A tool's result, held to a size that a model's context can afford.

use std::borrow::Cow;

use crate::language::is_word_byte;

/// Leaves room within 30 KB for the lines that say how to get the rest.
pub(crate) const PAGE_BYTES: usize = 29_500;
/// How far a cut moves to keep a word whole.
const WORD_BYTES: usize = 16;

pub(crate) struct Page {
    text: String,
    limit: usize,
    /// How many items it holds.
    pub items: usize,
    /// Whether its list goes on.
    pub is_cut: bool,
}

impl Page {
    pub(crate) fn new(limit: usize) -> Self {
        Self { text: String::new(), limit, items: 0, is_cut: false }
    }

    /// Adds an item of one or more lines, unless it does not fit.
    pub(crate) fn add(&mut self, item: &str) -> bool {
        let fits = self.items == 0 || self.text.len() + item.len() < self.limit;
        if fits {
            self.text.extend([item, "\n"]);
            self.items += 1;
        }
        fits
    }

    /// Adds as many as fit, and tells whether that was all of them.
    pub(crate) fn fill(&mut self, items: impl IntoIterator<Item = String>) -> bool {
        items.into_iter().all(|item| self.add(&item))
    }

    /// Our own words, set apart from the content.
    pub(crate) fn note(&mut self, note: &str) {
        self.text.extend(["[", note, "]\n"]);
    }

    /// Says where the list that began at `offset` goes on, or that it is empty.
    pub(crate) fn close_list(&mut self, what: &str, offset: usize, complete: bool) {
        self.is_cut = !complete;
        let next = offset + self.items;
        match (self.items, offset) {
            (0, 0) => self.note(&format!("No {what}. Ignored and secret files are left out.")),
            (0, _) => self.note(&format!("No more {what} at offset {offset}.")),
            _ if complete => {}
            _ => self.note(&format!(
                "Cut: there are more {what}. Narrow the search, or call again with offset={next}."
            )),
        }
    }

    pub(crate) fn into_text(self) -> String {
        self.text
    }
}

/// About `width` bytes of a line, showing the place `at`, with a mark on each side that is cut.
/// A side is cut only if that is shorter, and between words if one ends nearby.
pub(crate) fn clip(line: &str, at: usize, width: usize) -> Cow<'_, str> {
    if line.len() <= width {
        return line.into();
    }
    let start = line.floor_char_boundary(at.saturating_sub(width / 3).min(line.len() - width));
    let end = line.floor_char_boundary(start + width);
    let ends_word = |byte: u8| !is_word_byte(byte);
    let start =
        start - line[..start].bytes().rev().take(WORD_BYTES).position(ends_word).unwrap_or(0);
    let end = end + line[end..].bytes().take(WORD_BYTES).position(ends_word).unwrap_or(0);
    let shorter = |side: &str| {
        let mark = format!("[…{} bytes]", side.len());
        if mark.len() < side.len() { mark } else { side.to_owned() }
    };
    format!("{}{}{}", shorter(&line[..start]), &line[start..end], shorter(&line[end..])).into()
}

#[cfg(test)]
mod tests {
    use super::clip;

    #[test]
    fn a_line_is_cut_between_words_and_only_where_that_is_shorter() {
        let line = "Withheld by name: certificates, credentials and their like, at any depth";
        assert_eq!(clip(line, 60, line.len() - 4), line);
        assert_eq!(clip(line, 0, line.len() - 4), line);
        assert_eq!(clip(line, 10, 21), "Withheld by name: certificates[…42 bytes]");
        assert_eq!(clip(line, 38, 9), "[…32 bytes]credentials and[…25 bytes]");
        assert_eq!(clip(&"é".repeat(100), 100, 6), "[…98 bytes]ééé[…96 bytes]");
    }
}
