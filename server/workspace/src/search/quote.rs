//! Some lines of a file, chosen piece by piece and then shown together.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::count::{MAX_BYTES, Tally};
use super::passage::{extent, passages};
use super::query::Query;
use super::study::study;
use super::survey::rarity;
use crate::outline::{self, whole_words};
use crate::page::clip;
use crate::read::MASKED;
use crate::{Definition, Excerpt, View, mask};

const LINE_BYTES: usize = 400;
/// A line's number and marks.
const MARGIN_BYTES: usize = 6;
const SHORT_LINES: usize = 30;

/// Lines count from 1.
pub struct Quote {
    pub path: PathBuf,
    /// Masked.
    text: String,
    lines: Vec<Range<usize>>,
    definitions: Vec<Definition>,
    fingerprint: u64,
    chosen: BTreeSet<usize>,
    names: Vec<String>,
}

impl View {
    /// With no line chosen yet. `None` for what cannot be read.
    pub fn quote(&self, path: &Path) -> Option<Quote> {
        let whole = self.readable(path)?;
        let text = mask(path, &whole).into_owned();
        let place = |line: &str| {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            start..start + line.len()
        };
        Some(Quote {
            path: path.to_owned(),
            lines: text.lines().map(place).collect(),
            definitions: outline::scan(path, &text),
            fingerprint: text::fingerprint(&whole),
            chosen: BTreeSet::new(),
            names: Vec::new(),
            text,
        })
    }
}

impl Quote {
    /// Of the whole file.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn all(&self) -> Range<usize> {
        1..self.lines.len() + 1
    }

    pub fn is_empty(&self) -> bool {
        self.chosen.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        self.chosen.len() == self.lines.len()
    }

    /// The names of which every line has been chosen.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn is_code(&self) -> bool {
        !self.definitions.is_empty()
    }

    /// The definitions that no other holds.
    pub fn outermost(&self) -> impl Iterator<Item = &Definition> {
        let mut end = 0;
        self.definitions.iter().filter(move |it| {
            let is_outermost = it.line > end;
            end = end.max(it.end_line);
            is_outermost
        })
    }

    /// What comes before the first definition: the imports, as a rule.
    pub fn head(&self) -> Range<usize> {
        1..self.definitions.first().map_or(1, |first| extent(&self.all_lines(), first).start)
    }

    /// Each with its comments. A type's short `impl` blocks count too.
    pub fn defining(&self, name: &str) -> Vec<Range<usize>> {
        let is_short = |it: &Definition| it.name == name && it.end_line - it.line < SHORT_LINES;
        let own = self.definitions.iter().filter(|it| it.defines(name) || is_short(it));
        own.map(|it| extent(&self.all_lines(), it)).collect()
    }

    /// The definitions in this file that these lines call.
    pub fn called_in(&self, lines: Range<usize>) -> Vec<Range<usize>> {
        let lines = lines.start..lines.end.min(self.all().end);
        let before_brackets = lines.flat_map(|number| self.line(number).split('(').rev().skip(1));
        let called: BTreeSet<_> = before_brackets.filter_map(|it| text::words(it).last()).collect();
        let (all, own) = (self.all_lines(), self.definitions.iter());
        own.filter(|it| called.contains(&*it.name) && it.defines(&it.name))
            .map(|it| extent(&all, it))
            .collect()
    }

    /// The passage that holds a line, or else the next.
    pub fn around(&self, line: usize) -> Option<Range<usize>> {
        let all = passages(&self.all_lines(), &self.definitions).into_iter();
        all.map(|it| it.lines).find(|lines| line < lines.end)
    }

    /// The lines that have a name as a whole word.
    pub fn holding(&self, name: &str) -> Vec<usize> {
        let line_of = |at| self.lines.partition_point(|line| line.start <= at);
        let mut lines: Vec<_> = whole_words(self.text.as_bytes(), name).map(line_of).collect();
        lines.dedup();
        lines
    }

    pub fn matching(&self, matches: impl Fn(&str) -> bool) -> Vec<usize> {
        self.all().filter(|&number| matches(self.line(number))).collect()
    }

    /// The passages that hold these words, best first. None in a file that is too large to rank.
    pub fn best_for(&self, words: &str) -> Vec<Range<usize>> {
        if self.bytes() > MAX_BYTES {
            return Vec::new();
        }
        let query = Query::new(words);
        let weights = self.weights(&query);
        let found = study(&self.path, &self.text, &query, &weights).passages;
        found.into_iter().map(|passage| passage.lines).collect()
    }

    /// Chooses lines, with the headers of what holds them, and takes their bytes from `room`.
    /// False, with none chosen, if they do not fit.
    pub fn add(&mut self, lines: Range<usize>, room: &mut usize) -> bool {
        let holds = |it: &&Definition| it.line < lines.start && lines.start <= it.end_line;
        let headers: Vec<_> = self.definitions.iter().filter(holds).map(|it| it.line).collect();
        let end = lines.end.min(self.all().end);
        self.add_lines(headers.into_iter().chain(lines.start..end), room)
    }

    /// The same for the lines that hold a name.
    pub fn add_holding(&mut self, name: &str, room: &mut usize) {
        let lines = self.holding(name);
        let is_new = !lines.is_empty() && self.names.iter().all(|known| known != name);
        if is_new && self.add_lines(lines, room) {
            self.names.push(name.to_owned());
        }
    }

    /// The same for lines alone.
    pub fn add_lines(&mut self, lines: impl IntoIterator<Item = usize>, room: &mut usize) -> bool {
        let new: Vec<_> = lines.into_iter().filter(|line| !self.chosen.contains(line)).collect();
        let bytes = new.iter().map(|&it| self.line(it).len().min(LINE_BYTES) + MARGIN_BYTES).sum();
        let Some(left) = room.checked_sub(bytes) else { return false };
        *room = left;
        self.chosen.extend(new);
        true
    }

    /// The chosen lines, numbered as `read` numbers them, with `…` wherever some are left out.
    pub fn excerpt(&self) -> Excerpt {
        let (mut text, mut left_out, mut next) = (String::new(), Vec::new(), 1);
        for number in self.chosen.iter().copied().chain([self.all().end]) {
            if (next..number).any(|between| !self.line(between).trim().is_empty())
                || number > next + 2
            {
                text.push_str("…\n");
                left_out.push(next..number);
                next = number;
            }
            for number in next..self.all().end.min(number + 1) {
                let line = self.line(number);
                let _ = writeln!(text, "{number}|{}", clip(line, 0, LINE_BYTES));
                left_out.extend((line.len() > LINE_BYTES).then_some(number..number + 1));
            }
            next = number + 1;
        }
        if text.contains(mask::PREFIX) {
            let _ = writeln!(text, "[{MASKED}]");
        }
        Excerpt { path: self.path.clone(), text, fingerprint: self.fingerprint, left_out }
    }

    /// Each term's weight in the query times its rarity among the file's lines.
    fn weights(&self, query: &Query<'_>) -> Vec<f32> {
        let (mut tally, mut holders) = (Tally::new(query), vec![0.0; query.weights.len()]);
        for line in self.text.lines() {
            tally.add_text(query, line.as_bytes());
            tally.take().for_each(|(term, _)| holders[term as usize] += 1.0);
        }
        let weight = |(weight, count): (&f32, f32)| weight * rarity(count, self.lines.len() as f32);
        query.weights.iter().zip(holders).map(weight).collect()
    }

    fn line(&self, number: usize) -> &str {
        &self.text[self.lines[number - 1].clone()]
    }

    fn all_lines(&self) -> Vec<&str> {
        self.text.lines().collect()
    }
}
