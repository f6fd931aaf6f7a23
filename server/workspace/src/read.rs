//! `read_file`: numbered lines of a file, or the entries of a folder.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::page::{Page, clip};
use crate::policy::Allowed;
use crate::walk::Walk;
use crate::{Error, Kind, View, mask};

const LINE_BYTES: usize = 2000;
/// A line that is asked for alone may fill the page.
const SINGLE_LINE_BYTES: usize = 29_000;
const CLIPPED: &str = "Long lines are cut. Read one with limit=1, or grep for a part of it.";
pub(crate) const MASKED: &str =
    "Each MASKED_TOKEN hides a secret. In an edit, copy it as it stands.";
const LOSSY: &str = "This file is not UTF-8: \u{fffd} stands for bytes that cannot be shown.";

#[derive(Debug, Clone)]
pub struct Excerpt {
    pub path: PathBuf,
    /// Lines in the form `12|text`, then any notes in square brackets.
    pub text: String,
    /// Of the whole file, not only of these lines.
    pub fingerprint: u64,
    /// The lines, from 1, that it does not show whole. The last range may have no end.
    pub left_out: Vec<Range<usize>>,
}

/// Whether a line is or holds one of the remarks in square brackets that a result adds to a file's text.
pub fn holds_remark(line: &str) -> bool {
    let is_number = |text: &str| text.parse::<usize>().is_ok();
    let note = line.trim().strip_prefix('[').and_then(|line| line.strip_suffix(']'));
    let pages = |note: &str| {
        note.rsplit_once("offset=")
            .is_some_and(|(_, next)| next.strip_suffix('.').is_some_and(is_number))
    };
    let mut cuts = line.split("[…").skip(1).filter_map(|rest| rest.split_once(" bytes]"));
    note.is_some_and(|note| pages(note) || [CLIPPED, MASKED, LOSSY].contains(&note))
        || cuts.any(|(bytes, _)| is_number(bytes))
}

impl View {
    /// `offset` is the first line to give, from 1.
    pub fn read(
        &self,
        name: &str,
        offset: Option<usize>,
        limit: Option<usize>,
    ) -> Result<Excerpt, Error> {
        self.excerpt(name, offset, limit, usize::MAX)
    }

    /// Like `read`, but it offers more only if the definition is cut.
    pub fn read_definition(&self, name: &str, lines: &Range<usize>) -> Result<Excerpt, Error> {
        self.excerpt(name, Some(lines.start), Some(lines.len()), lines.end)
    }

    /// The lines from `end` on are not offered.
    fn excerpt(
        &self,
        name: &str,
        offset: Option<usize>,
        limit: Option<usize>,
        end: usize,
    ) -> Result<Excerpt, Error> {
        let allowed = self.allow_name(name)?;
        let is_folder = self.existing(&allowed, name)? == Kind::Folder;
        let (whole, lossy) = if is_folder {
            (self.entries(allowed.path()).join("\n").into(), false)
        } else {
            self.content(&allowed, name).map(|content| (content.text, content.lossy))?
        };
        let first = offset.unwrap_or(1).max(1);
        let limit = limit.filter(|&limit| limit > 0).unwrap_or(usize::MAX);
        let total = count_lines(&whole);
        if first > total.max(1) {
            return Err(Error::PastEnd { name: name.to_owned(), lines: total, offset: first });
        }

        let width = if limit == 1 { SINGLE_LINE_BYTES } else { LINE_BYTES }.min(self.page_bytes);
        let mut page = Page::new(self.page_bytes);
        let mut clipped = Vec::new();
        let (shown, mut masked) = (mask(allowed.path(), &whole), false);
        let lines = shown.lines().zip(whole.lines()).zip(1..);
        page.fill(lines.skip(first - 1).take(limit).map(|((line, real), number)| {
            masked |= line != real;
            let part = clip(line, 0, width);
            clipped.extend((part != line).then_some(number..number + 1));
            if is_folder { line.to_owned() } else { format!("{number}|{part}") }
        }));
        let next = first + page.items;
        if total == 0 {
            page.note(if is_folder { "The folder is empty." } else { "The file is empty." });
        } else if next <= total && next < end {
            let last = next - 1;
            page.note(&format!("Lines {first}-{last} of {total}. For more, use offset={next}."));
        }
        if !clipped.is_empty() {
            page.note(CLIPPED);
        }
        if masked {
            page.note(MASKED);
        }
        if lossy {
            page.note(LOSSY);
        }
        let (path, fingerprint) = (allowed.path().to_owned(), text::fingerprint(&whole));
        let rest = (next <= total).then_some(next..usize::MAX);
        let left_out = std::iter::once(1..first).chain(clipped).chain(rest).collect();
        Ok(Excerpt { path, text: page.into_text(), fingerprint, left_out })
    }

    /// A file as it is on disk. Nothing in it is masked, so it is for what is no text.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>, Error> {
        let allowed = self.allow_name(name)?;
        self.existing(&allowed, name)?;
        crate::disk::read(&allowed, name)
    }

    /// What is there, or an error that suggests what was meant.
    pub(crate) fn existing(&self, allowed: &Allowed, name: &str) -> Result<Kind, Error> {
        let missing = || match allowed.path().try_exists() {
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                Error::io(name, &error)
            }
            _ => Error::Missing { name: name.to_owned(), nearest: self.nearest(name) },
        };
        self.kind_of(allowed).ok_or_else(missing)
    }

    /// The names of what a folder holds, those of folders with a final slash.
    pub fn entries(&self, folder: &Path) -> Vec<String> {
        let name = |(path, kind): &(PathBuf, Kind)| {
            self.name(path) + if *kind == Kind::Folder { "/" } else { "" }
        };
        let entries = self.allow(folder).map(|folder| Walk::list(self, &folder));
        entries.unwrap_or_default().iter().map(name).collect()
    }
}

fn count_lines(text: &str) -> usize {
    let unfinished = !text.is_empty() && !text.ends_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + usize::from(unfinished)
}
