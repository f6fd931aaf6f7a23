//! `grep`: the lines that match a regular expression, under their files' names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkMatch, sinks};

use crate::disk::{MAX_FILE_BYTES, Reader};
use crate::glob::Pattern;
use crate::page::{Page, clip};
use crate::scan::scan;
use crate::walk::{Batch, Walk};
use crate::{Error, Kind, View, secret};

const PAGE_MATCHES: usize = 500;
/// The matches before a page are held in memory too.
const MAX_OFFSET: usize = 100_000;
const LINE_BYTES: usize = 300;
const COMPILED_BYTES: usize = 10 << 20;

#[derive(Debug, Clone, Default)]
pub struct Grep {
    pub pattern: String,
    /// A file or folder; by default the open folders and then the rest of their repositories.
    pub path: Option<String>,
    /// Only files that match this, or with a leading `!`, only those that do not.
    pub glob: Option<String>,
    pub ignore_case: bool,
    /// How many matching lines to leave out.
    pub offset: usize,
}

/// The matching lines of one file, as they are shown.
struct Matches {
    path: PathBuf,
    lines: Vec<String>,
}

impl View {
    pub fn grep(&self, grep: &Grep) -> Result<String, Error> {
        if grep.offset > MAX_OFFSET {
            return Err(Error::TooFar(grep.offset));
        }
        let finder = Finder::new(grep)?;
        let mut unread = 0;
        let found = match grep.path.as_deref().filter(|name| !name.is_empty()) {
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
                    let lines =
                        finder.lines(&mut searcher(), self.content(&start, name)?.text.as_bytes());
                    vec![Matches { path, lines }]
                }
            }
        };

        let mut lines = found
            .iter()
            .flat_map(|it| it.lines.iter().map(|line| (&it.path, line)))
            .skip(grep.offset);
        let mut current = None;
        let mut page = Page::default();
        let fitted = page.fill(lines.by_ref().take(PAGE_MATCHES).map(|(path, line)| {
            if current.replace(path) == Some(path) {
                line.clone()
            } else {
                format!("{}\n{line}", self.name(path))
            }
        }));
        let complete = fitted && lines.next().is_none();
        page.close_list("matches", grep.offset, complete);
        if complete && unread > 0 {
            let limit = MAX_FILE_BYTES >> 20;
            page.note(&format!("Not searched: {unread} unreadable or over {limit} MB."));
        }
        Ok(page.into_text())
    }

    fn grep_tree(
        &self,
        walk: Walk<'_>,
        start: Option<&Path>,
        grep: &Grep,
        finder: &Finder,
        unread: &mut usize,
    ) -> Result<Vec<Matches>, Error> {
        let selects = self.selector(grep.glob.as_deref(), start)?;
        let (count, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let worker = || {
            // A matcher of its own spares each thread the lock on the regex cache.
            let (finder, mut searcher, mut reader) =
                (finder.clone(), searcher(), Reader::default());
            let mut skimmer = SearcherBuilder::new()
                .line_number(false)
                .binary_detection(BinaryDetection::quit(0))
                .build();
            let (selects, count, failures) = (&selects, &count, &failures);
            move |batch: Batch<'_>, found: &mut Vec<Matches>| {
                let mut in_batch = 0;
                for file in batch.files.iter().filter(|file| selects(&file.path)) {
                    if batch.open(file).is_some_and(|stream| finder.rules_out(&mut skimmer, stream))
                    {
                        continue;
                    }
                    let look = |content: &[u8]| finder.lines(&mut searcher, content);
                    match batch.read(file, (&mut reader, MAX_FILE_BYTES), look) {
                        Ok(lines) if lines.is_empty() => {}
                        Ok(lines) => {
                            in_batch += lines.len();
                            found.push(Matches { path: file.path.clone(), lines });
                        }
                        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                        Err(_) => _ = failures.fetch_add(1, Relaxed),
                    }
                    if in_batch >= finder.wanted {
                        break;
                    }
                }
                count.fetch_add(in_batch, Relaxed);
            }
        };
        let found = scan(walk, || count.load(Relaxed) >= finder.wanted, worker);
        *unread = failures.into_inner();
        Ok(found)
    }

    /// Models write the glob from the searched folder as often as from the workspace.
    fn selector(
        &self,
        glob: Option<&str>,
        start: Option<&Path>,
    ) -> Result<impl Fn(&Path) -> bool + use<>, Error> {
        let glob = glob.filter(|glob| !glob.is_empty());
        let negated = glob.is_some_and(|glob| glob.starts_with('!'));
        let pattern = glob.map(|glob| Pattern::new(glob.trim_start_matches('!'))).transpose()?;
        let mut bases = [&self.policy().folders[..], &self.policy().repositories].concat();
        bases.extend(start.map(Path::to_owned));
        bases.dedup();
        if glob.is_some_and(|glob| Path::new(glob).is_absolute()) {
            bases = vec![PathBuf::new()];
        }
        Ok(move |path: &Path| pattern.as_ref().is_none_or(|it| it.matches(path, &bases) != negated))
    }
}

fn searcher() -> Searcher {
    SearcherBuilder::new().bom_sniffing(false).build()
}

#[derive(Clone)]
struct Finder {
    matcher: RegexMatcher,
    /// One more than the page ends at, to know whether there are more.
    wanted: usize,
}

impl Finder {
    fn new(grep: &Grep) -> Result<Self, Error> {
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(grep.ignore_case)
            .multi_line(true)
            .crlf(true)
            // `crlf` alone would also forbid a `\r` in the pattern.
            .line_terminator(Some(b'\n'))
            .size_limit(COMPILED_BYTES)
            .build(&grep.pattern)
            .map_err(|error| Error::Regex(clip(&error.to_string(), 0, 2000).into_owned()))?;
        Ok(Self { matcher, wanted: grep.offset + PAGE_MATCHES + 1 })
    }

    /// Most files hold no match. Streaming them through one small buffer stays in the processor's
    /// cache; only the others are read whole, as the check for private keys needs.
    fn rules_out(&self, skimmer: &mut Searcher, file: impl Read) -> bool {
        let mut stream = file.take(MAX_FILE_BYTES as u64);
        let mut matched = false;
        let skimmed = skimmer.search_reader(&self.matcher, &mut stream, FirstMatch(&mut matched));
        skimmed.is_ok() && !matched && stream.limit() > 0
    }

    fn lines(&self, searcher: &mut Searcher, content: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        let sink = sinks::Lossy(|number, line| {
            let line = line.trim_end_matches(['\n', '\r']);
            let long = Some(line).filter(|line| line.len() > LINE_BYTES);
            let at = long.and_then(|line| self.matcher.find(line.as_bytes()).ok()?);
            lines.push(format!(
                "{number}|{}",
                clip(line, at.map_or(0, |at| at.start()), LINE_BYTES)
            ));
            Ok(lines.len() < self.wanted)
        });
        let searched = searcher.search_slice(&self.matcher, content, sink);
        if searched.is_err() || (!lines.is_empty() && secret::holds_private_key(content)) {
            lines.clear();
        }
        lines
    }
}

struct FirstMatch<'a>(&'a mut bool);

impl Sink for FirstMatch<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch<'_>) -> io::Result<bool> {
        *self.0 = true;
        Ok(false)
    }
}
