//! A text with masks in place of its secrets.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use super::dialect::Dialect;
use super::find::{joined, secrets};
use super::judge::{PREFIX, is_mixed};
use super::{key, stores};

pub(super) const DIGITS: usize = 8;
/// What a search sees in a secret's place. It is not a word character, a space or a line break.
pub(crate) const STAND_IN: u8 = 0x1a;

/// The same secret always gets the same mask, so that the model can tell two apart and move one.
pub(super) fn mask_of(secret: &str) -> String {
    format!("{PREFIX}{:0DIGITS$x}", key::digest(secret))
}

pub(super) fn in_file(path: &Path, text: &str) -> Vec<Range<usize>> {
    whole_characters(text, secrets(text.as_bytes(), Dialect::of(path)))
}

/// A very long value is cut at a count of bytes.
fn whole_characters(text: &str, ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let floor = |at| text.floor_char_boundary(at);
    ranges.into_iter().map(|it| floor(it.start)..floor(it.end)).collect()
}

fn masked(text: &str, secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for secret in secrets {
        masked.extend([&text[done..secret.start], &mask_of(&text[secret.clone()])]);
        done = secret.end;
    }
    if done == 0 { text.into() } else { (masked + &text[done..]).into() }
}

/// A file's whole text as a model may see it. Its lines keep their numbers.
pub fn mask<'a>(path: &Path, text: &'a str) -> Cow<'a, str> {
    masked(text, in_file(path, text))
}

/// The same for text that is from no file, such as a command's output or a web page.
pub fn mask_output(text: &str) -> Cow<'_, str> {
    Values::default().mask(text)
}

/// The same for a message that may quote a file, as a diagnostic does.
pub fn mask_message(path: &Path, file: &str, message: &str) -> String {
    Values::of_file(path, file).mask(message).into_owned()
}

/// The text as a search may see it: whatever is asked of it, the answer tells nothing of a secret.
pub(crate) fn blank<'a>(path: &Path, content: &'a [u8]) -> Cow<'a, [u8]> {
    let (mut blanked, mut done) = (Vec::new(), 0);
    for secret in secrets(content, Dialect::of(path)) {
        blanked.extend_from_slice(&content[done..secret.start]);
        blanked.push(STAND_IN);
        done = secret.end;
    }
    if done == 0 {
        return content.into();
    }
    blanked.extend_from_slice(&content[done..]);
    blanked.into()
}

/// What is masked in some files, to be masked too where it is printed without its name.
#[derive(Clone, Default)]
pub struct Values {
    secret: BTreeSet<String>,
    /// Those that a file also shows in the open, as when a project's name is its password.
    /// Masking them would hide nothing, and spoil every path in a build's output.
    open: BTreeSet<String>,
}

impl Values {
    pub(crate) fn of_file(path: &Path, text: &str) -> Self {
        let ranges = in_file(path, text);
        let secret: BTreeSet<_> = ranges.iter().map(|it| text[it.clone()].to_owned()).collect();
        let shown = masked(text, ranges);
        let is_open = |it: &&String| !is_mixed(it) && text::find_word(&shown, it).next().is_some();
        Self { open: secret.iter().filter(is_open).cloned().collect(), secret }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.secret.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        self.secret.extend(other.secret.iter().cloned());
        self.open.extend(other.open.iter().cloned());
    }

    /// Less those that are so short that any output may hold them.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &String> {
        self.secret.difference(&self.open).filter(|value| value.len() >= 6)
    }

    /// [`mask_output`], and these values wherever they stand.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let find = |dialect| whole_characters(text, secrets(text.as_bytes(), dialect));
        let mut found = find(Dialect::Prose);
        stores::in_manifests(text.as_bytes(), &mut found);
        if !self.secret.is_empty() {
            let as_settings = find(Dialect::Yaml).into_iter();
            found.extend(as_settings.filter(|it| self.secret.contains(&text[it.clone()])));
        }
        for value in self.iter() {
            found.extend(text.match_indices(value).map(|(at, _)| at..at + value.len()));
        }
        masked(text, joined(found))
    }
}
