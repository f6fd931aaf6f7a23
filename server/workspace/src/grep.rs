//! `grep`: the lines that match a regular expression, under their files' names.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::disk::{MAX_FILE_BYTES, Reader};
use crate::glob::Pattern;
use crate::matches::{Around, FileMatches, Listing, Matches};
use crate::page::PAGE_BYTES;
use crate::pattern::Finder;
use crate::scan::scan;
use crate::walk::{Batch, Entry, Walk};
use crate::{Error, Kind, View, mask, secret};

const PAGE_MATCHES: usize = 500;
/// The matches before a page are held in memory too.
const MAX_OFFSET: usize = 100_000;

#[derive(Debug, Clone, Default)]
pub struct Grep {
    pub pattern: String,
    /// A file or folder; by default the open folders and then the rest of their repositories.
    pub path: Option<String>,
    /// Only files that match this, or with a leading `!`, only those that do not.
    pub glob: Option<String>,
    pub ignore_case: bool,
    pub around: Around,
    /// How many matching lines to leave out.
    pub offset: usize,
}

impl Grep {
    /// One more than the page ends at, to know whether there are more.
    fn wanted(&self) -> usize {
        self.offset + PAGE_MATCHES + 1
    }

    /// Whether so many matches of so many bytes are sure to overflow the page.
    fn is_met_by(&self, matches: usize, bytes: usize) -> bool {
        matches >= self.wanted() || (self.offset == 0 && bytes > PAGE_BYTES)
    }
}

impl View {
    pub fn grep(&self, grep: &Grep) -> Result<Matches, Error> {
        if grep.offset > MAX_OFFSET {
            return Err(Error::TooFar(grep.offset));
        }
        let finder = Finder::new(&grep.pattern, grep.ignore_case)?;
        let mut unread = 0;
        let mut found = match grep.path.as_deref().filter(|name| !name.is_empty()) {
            None => {
                self.grep_tree(Walk::of_repositories(self), None, grep, &finder, &mut unread)?
            }
            Some(name) => {
                let start = self.allow_name(name)?;
                let path = start.path().to_owned();
                if self.existing(&start, name)? == Kind::Folder {
                    let walk = Walk::new(self, [start]);
                    self.grep_tree(walk, Some(&path), grep, &finder, &mut unread)?
                } else {
                    let lines = finder.lines(
                        &path,
                        self.content(&start, name)?.text.as_bytes(),
                        grep.wanted(),
                    );
                    vec![FileMatches { path, lines }]
                }
            }
        };

        let (mut skipped, mut room, mut is_all) = (grep.offset, PAGE_MATCHES, true);
        for FileMatches { lines, .. } in &mut found {
            skipped -= lines.drain(..skipped.min(lines.len())).count();
            is_all &= lines.len() <= room;
            lines.truncate(room);
            room -= lines.len();
        }
        found.retain(|file| !file.lines.is_empty());
        let mut listing = Listing::new(self);
        let complete = listing.fill(&found, grep.around) && is_all;
        let page = &mut listing.page;
        page.close_list("matches", grep.offset, complete);
        if complete && unread > 0 {
            let limit = MAX_FILE_BYTES >> 20;
            page.note(&format!("Not searched: {unread} unreadable or over {limit} MB."));
        }
        Ok(listing.into_matches())
    }

    /// Every file of the open folders that `glob` selects, and whose masked text is `wanted`.
    pub fn files_with(
        &self,
        glob: &str,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<PathBuf>, Error> {
        let (selects, wanted) = (&self.selector(Some(glob), None)?, &wanted);
        let worker = || {
            let mut reader = Reader::default();
            move |batch: Batch<'_>, found: &mut Vec<PathBuf>| {
                for file in batch.files().iter().filter(|file| selects(&batch, file)) {
                    let path = batch.path(file);
                    let look = |content: &[u8]| {
                        !secret::holds_private_key(content)
                            && wanted(&mask(&path, &String::from_utf8_lossy(content)))
                    };
                    if batch.read(file, (&mut reader, MAX_FILE_BYTES), look).unwrap_or(false) {
                        found.push(path);
                    }
                }
            }
        };
        let found = scan(Walk::of_folders(self), || false, worker);
        self.check_cancel().map(|()| found)
    }

    fn grep_tree(
        &self,
        walk: Walk<'_>,
        start: Option<&Path>,
        grep: &Grep,
        finder: &Finder,
        unread: &mut usize,
    ) -> Result<Vec<FileMatches>, Error> {
        let selects = self.selector(grep.glob.as_deref(), start)?;
        let prefilter = &self.workspace.index.prefilter(&finder.need);
        let [count, bytes, failures] = &[0; 3].map(AtomicUsize::new);
        let worker = || {
            let (finder, mut reader) = (finder.clone(), Reader::default());
            let mut rules_out = finder.skimmer();
            let selects = &selects;
            move |batch: Batch<'_>, found: &mut Vec<FileMatches>| {
                let mut in_batch = 0;
                for file in batch
                    .files()
                    .iter()
                    .filter(|file| selects(&batch, file) && prefilter.passes(&batch, file))
                {
                    if batch.open(file).is_some_and(&mut rules_out) {
                        continue;
                    }
                    let look =
                        |content: &[u8]| finder.lines(&batch.path(file), content, grep.wanted());
                    match batch.read(file, (&mut reader, MAX_FILE_BYTES), look) {
                        Ok(lines) if lines.is_empty() => {}
                        Ok(lines) => {
                            in_batch += lines.len();
                            let path = batch.path(file);
                            let shown = lines.iter().map(|(_, line)| line.len() + 3).sum::<usize>();
                            bytes.fetch_add(self.name(&path).len() + shown, Relaxed);
                            found.push(FileMatches { path, lines });
                        }
                        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                        Err(_) => _ = failures.fetch_add(1, Relaxed),
                    }
                    if in_batch >= grep.wanted() {
                        break;
                    }
                }
                count.fetch_add(in_batch, Relaxed);
            }
        };
        let found = scan(walk, || grep.is_met_by(count.load(Relaxed), bytes.load(Relaxed)), worker);
        *unread = failures.load(Relaxed);
        self.check_cancel().map(|()| found)
    }

    /// Models write the glob from the searched folder as often as from the workspace.
    fn selector(
        &self,
        glob: Option<&str>,
        start: Option<&Path>,
    ) -> Result<impl Fn(&Batch<'_>, &Entry) -> bool + use<>, Error> {
        let glob = glob.filter(|glob| !glob.is_empty());
        let negated = glob.is_some_and(|glob| glob.starts_with('!'));
        let pattern = glob.map(|glob| Pattern::new(glob.trim_start_matches('!'))).transpose()?;
        let mut bases = [&self.policy().folders[..], &self.policy().repositories].concat();
        bases.extend(start.map(Path::to_owned));
        bases.dedup();
        if glob.is_some_and(|glob| Path::new(glob).is_absolute()) {
            bases = vec![PathBuf::new()];
        }
        Ok(move |batch: &Batch<'_>, file: &Entry| {
            pattern.as_ref().is_none_or(|it| it.matches(&batch.path(file), &bases) != negated)
        })
    }
}
