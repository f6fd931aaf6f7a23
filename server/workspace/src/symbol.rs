//! `symbols`: a file's outline, and where a name is defined and used.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::disk::{MAX_FILE_BYTES, Reader};
use crate::index::Need;
use crate::matches::{Listing, Matches};
use crate::outline::{self, Definition, Parsed, whole_words};
use crate::page::clip;
use crate::scan::scan;
use crate::walk::{Batch, Walk};
use crate::{Error, Kind, View, language, mask, secret};

const LINE_BYTES: usize = 200;
/// Parsing costs, so a page ends after this many lines even where more would fit.
const PAGE_LINES: usize = 200;

/// A file that has a name as a whole word.
struct Holder {
    path: PathBuf,
    /// Of the first mention.
    line: usize,
    /// By the scanner's quick look.
    defines: bool,
}

impl View {
    /// With a `name`, its definitions and then its uses, under `path` if there is one.
    /// Without, the outline of the file at `path`.
    pub fn symbols(&self, name: &str, path: &str, offset: usize) -> Result<Matches, Error> {
        let name = last_part(name);
        let start = self.allow_name(path)?;
        let mut listing = Listing::new(self);
        if name.is_empty() {
            self.existing(&start, path)?;
            let text = self.content(&start, &self.name(start.path()))?.text;
            let lines =
                outline_lines(Parsed::new(start.path(), &mask(start.path(), &text)).definitions());
            let complete = listing.page.fill(lines.skip(offset));
            listing.page.close_list("definitions", offset, complete);
            return Ok(listing.into_matches());
        }
        let mut files = if path.is_empty() {
            self.holders(Walk::of_repositories(self), name, |_| false)
        } else if self.existing(&start, path)? == Kind::Folder {
            self.holders(Walk::new(self, [start]), name, |_| false)
        } else {
            vec![Holder { path: start.path().to_owned(), line: 1, defines: true }]
        };
        self.check_cancel()?;
        files.retain(|file| language::is_code(&file.path));
        files.sort_by_key(|file| !file.defines);

        let places = files
            .iter()
            .flat_map(|file| self.places(&file.path, name).into_iter().map(|it| (&file.path, it)));
        let mut places = places.skip(offset);
        let fitted = places.by_ref().take(PAGE_LINES).all(|(path, line)| listing.add(path, &line));
        listing.page.close_list(
            "definitions or uses in code",
            offset,
            fitted && places.next().is_none(),
        );
        Ok(listing.into_matches())
    }

    /// Each line of a file that has the name, marked with what it defines or lies in.
    fn places(&self, path: &Path, name: &str) -> Vec<String> {
        let Some(text) = self.readable(path) else { return Vec::new() };
        let text = mask(path, &text);
        let parsed = Parsed::new(path, &text);
        let (definitions, lines) = (parsed.definitions(), text.lines().collect::<Vec<_>>());
        let place = |number: usize| {
            let line = lines.get(number - 1).map_or("", |line| line.trim());
            let line = clip(line, line.find(name).unwrap_or(0), LINE_BYTES);
            let holds = |it: &&Definition| (it.line..=it.end_line).contains(&number);
            match definitions.iter().find(|it| it.line == number && it.defines(name)) {
                Some(own) => format!("{number}|{line}  [definition, to line {}]", own.end_line),
                None => match definitions.iter().rfind(holds) {
                    Some(outer) => format!("{number}|{line}  [in {}]", outer.name),
                    None => format!("{number}|{line}"),
                },
            }
        };
        parsed.mentions(name).into_iter().map(place).collect()
    }

    /// The source files whose code has this name, outside comments and strings.
    pub fn users(&self, name: &str) -> Vec<PathBuf> {
        let holders = self.holders(Walk::of_repositories(self), name, |_| false).into_iter();
        let paths = holders.map(|holder| holder.path);
        paths.filter(|path| language::is_code(path) && !self.uses(path, name).is_empty()).collect()
    }

    /// The lines, from 1, on which a file's code has this name.
    pub fn uses(&self, path: &Path, name: &str) -> Vec<usize> {
        let uses = |text: &str| Parsed::new(path, &mask(path, text)).mentions(name);
        self.readable(path).map(|text| uses(&text)).unwrap_or_default()
    }

    /// Whether any file has this name in it. The files in `first` are looked at first.
    pub fn has_symbol(&self, name: &str, first: &[&str]) -> bool {
        let first = first.iter().filter_map(|name| self.resolve(name).ok());
        !self.first_holders(last_part(name), first, |_| true).is_empty()
    }

    /// Where a name is defined, or failing that, used: a file and a line, from 1.
    /// A definition in `first` is taken before one elsewhere.
    pub fn find_symbol(&self, name: &str, first: &[PathBuf]) -> Option<(PathBuf, usize)> {
        let name = last_part(name);
        let holders = self.first_holders(name, first.iter().cloned(), |it| it.defines);
        let best = holders.into_iter().min_by_key(|it| !it.defines)?;
        let defined = self.outline(&best.path).into_iter().find(|it| it.defines(name));
        Some((best.path, defined.map_or(best.line, |it| it.line)))
    }

    fn first_holders(
        &self,
        name: &str,
        first: impl Iterator<Item = PathBuf>,
        is_last: fn(&Holder) -> bool,
    ) -> Vec<Holder> {
        if name.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for path in first {
            found
                .extend(self.readable(&path).and_then(|text| holder(&path, text.as_bytes(), name)));
            if found.last().is_some_and(is_last) {
                return found;
            }
        }
        found.extend(self.holders(Walk::of_repositories(self), name, is_last));
        found
    }

    /// In the walk's order, and at least as far as the first that `is_last`.
    fn holders(&self, walk: Walk<'_>, name: &str, is_last: fn(&Holder) -> bool) -> Vec<Holder> {
        let prefilter = &self.workspace.index.prefilter(&Need::text(name.as_bytes()));
        let enough = &AtomicBool::new(false);
        let worker = || {
            let mut reader = Reader::default();
            move |batch: Batch<'_>, found: &mut Vec<Holder>| {
                for file in batch.files().iter().filter(|file| prefilter.passes(&batch, file)) {
                    let look = |content: &[u8]| holder(&batch.path(file), content, name);
                    if let Ok(Some(holder)) = batch.read(file, (&mut reader, MAX_FILE_BYTES), look)
                    {
                        enough.fetch_or(is_last(&holder), Relaxed);
                        found.push(holder);
                    }
                }
            }
        };
        scan(walk, || enough.load(Relaxed), worker)
    }
}

/// Of a qualified name such as `Store::open()`, the last part is looked for.
fn last_part(name: &str) -> &str {
    name.trim()
        .trim_end_matches("()")
        .trim_end_matches('!')
        .rsplit(['.', ':', '#'])
        .next()
        .unwrap_or(name)
}

fn holder(path: &Path, content: &[u8], name: &str) -> Option<Holder> {
    memchr::memmem::find(content, name.as_bytes())?;
    let content = secret::searchable(path, content);
    let first = whole_words(&content, name).next()?;
    let defines =
        outline::scan(path, &String::from_utf8_lossy(&content)).iter().any(|it| it.defines(name));
    let line = memchr::memchr_iter(b'\n', &content[..first]).count() + 1;
    Some(Holder { path: path.to_owned(), line, defines })
}

/// Each definition is indented under those that hold it.
fn outline_lines(definitions: Vec<Definition>) -> impl Iterator<Item = String> {
    let mut open: Vec<usize> = Vec::new();
    definitions.into_iter().map(move |Definition { line, end_line, signature, .. }| {
        open.retain(|&end| end >= end_line && end > line);
        let indent = "  ".repeat(open.len().min(8));
        open.push(end_line);
        format!("{line}-{end_line}|{indent}{signature}")
    })
}
