//! The definitions in a file.
//!
//! `tags` parses it. `scanner` goes by lines and indentation, at a hundredth of the cost, and
//! serves where a parser cannot: in ranking, which outlines dozens of files before the first
//! request; for languages without a grammar here; and for what macros or half-typed code hide.

mod definition;
mod header;
mod scanner;
mod tags;

use std::path::Path;

pub use self::definition::Definition;
pub(crate) use self::scanner::scan;
pub(crate) use self::tags::{Parsed, whole_words};
use crate::{View, mask};

impl View {
    /// In the file's order, inner definitions included. Empty for what cannot be read.
    pub fn outline(&self, path: &Path) -> Vec<Definition> {
        let outline = |text: &str| Parsed::new(path, &mask(path, text)).definitions();
        self.readable(path).map(|text| outline(&text)).unwrap_or_default()
    }

    /// The same without parsing, for what a user waits on. It can miss an oddly laid out header.
    pub fn quick_outline(&self, path: &Path) -> Vec<Definition> {
        self.readable(path).map(|text| scan(path, &mask(path, &text))).unwrap_or_default()
    }
}
