//! The stages of matching. Each looks for `old` in a copy of the text that lacks what the stage
//! ignores, so every stage takes linear time.

use std::ops::Range;

use crate::edit::{can_split, lines};
use crate::endings::split_ending;

pub(super) const SPACE: [char; 2] = [' ', '\t'];

/// Each stage ignores what the earlier ones do, and what it is named for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Exact,
    Endings,
    TrailingSpace,
    Indentation,
}

pub(super) struct Found {
    pub range: Range<usize>,
    /// `old` ends in a line ending where the file ends without one.
    pub past_end: bool,
}

impl Found {
    pub fn starts_line(&self, text: &str) -> bool {
        self.range.start == 0 || text[..self.range.start].ends_with('\n')
    }
}

impl Stage {
    /// A model that writes no CR cannot mean to tell LF from CRLF, so then an exact match does not
    /// outrank its twin with other endings.
    pub fn all_for(old: &str) -> impl Iterator<Item = Self> {
        let stages = [Self::Exact, Self::Endings, Self::TrailingSpace, Self::Indentation];
        let last = if old.trim().is_empty() { Self::Endings } else { Self::Indentation };
        stages.into_iter().skip(usize::from(!old.contains('\r'))).filter(move |s| *s <= last)
    }

    /// Matches in order. Unless `all` are to be replaced, two that overlap count as two.
    pub fn find(self, text: &str, old: &str, all: bool) -> Vec<Found> {
        if self == Self::Exact || (self == Self::Endings && !text.contains('\r')) {
            let old = if self == Self::Exact { old.to_owned() } else { self.reduce(old).text };
            return occurrences(text, &old, all)
                .filter(|range| can_split(text, range.start) && can_split(text, range.end))
                .map(|range| Found { range, past_end: false })
                .collect();
        }
        let mut reduced = self.reduce(text);
        if self >= Self::TrailingSpace && !text.ends_with('\n') {
            reduced.text.push('\n');
        }
        // White space at either edge of `old` is dropped only where the file's line ends there too:
        // otherwise "x " would match in "xy".
        let last = old.rsplit('\n').next().unwrap_or_default();
        let open_last = last.trim_matches(SPACE).is_empty();
        let indented = self == Self::Indentation && old.starts_with(SPACE);
        let padded = self >= Self::TrailingSpace && !open_last && last.ends_with(SPACE);
        let mut wanted = self.reduce(old).text;
        if self == Self::TrailingSpace && open_last {
            wanted.push_str(last);
        }
        let found = |range: Range<usize>| {
            let (line, column) = reduced.locate(range.start);
            if indented && column > 0 || padded && !reduced.text[range.end..].starts_with('\n') {
                return None;
            }
            let start = match column {
                _ if wanted.starts_with('\n') => line.ending,
                0 => line.start,
                _ => line.kept.start + column,
            };
            let (line, column) = reduced.locate(range.end);
            let end = match column {
                _ if padded => line.ending,
                0 if last.is_empty() => line.start,
                _ => line.kept.start + column,
            };
            let past_end = column > line.kept.len();
            Some(Found { range: start..if past_end { text.len() } else { end }, past_end })
        };
        let mut found: Vec<Found> =
            occurrences(&reduced.text, &wanted, all).filter_map(found).collect();
        if all {
            // Neighbours can both claim the white space between them.
            found.dedup_by(|next, earlier| next.range.start < earlier.range.end);
        }
        found
    }

    fn reduce(self, text: &str) -> Reduced {
        let mut reduced = Reduced { text: String::with_capacity(text.len()), lines: Vec::new() };
        let mut start = 0;
        for line in lines(text).chain((text.is_empty() || text.ends_with('\n')).then_some("")) {
            let (body, ending) = split_ending(line);
            let head =
                if self >= Self::TrailingSpace { body.trim_end_matches(SPACE) } else { body };
            let kept =
                if self == Self::Indentation { head.trim_start_matches(SPACE) } else { head };
            reduced.lines.push(Line {
                reduced: reduced.text.len(),
                start,
                kept: start + head.len() - kept.len()..start + head.len(),
                ending: start + body.len(),
            });
            reduced.text.push_str(kept);
            if !ending.is_empty() {
                reduced.text.push('\n');
            }
            start += line.len();
        }
        reduced
    }
}

fn occurrences(text: &str, wanted: &str, all: bool) -> impl Iterator<Item = Range<usize>> {
    let mut starts: Vec<usize> = text.match_indices(wanted).map(|(at, _)| at).collect();
    if !all && let [only] = starts[..] {
        starts.extend(text.rfind(wanted).filter(|last| *last != only));
    }
    starts.into_iter().map(|at| at..at + wanted.len())
}

/// A text without what a stage ignores, and the way back to the original.
struct Reduced {
    text: String,
    lines: Vec<Line>,
}

/// Where a line starts in the reduced text, and where its parts are in the original.
struct Line {
    reduced: usize,
    start: usize,
    kept: Range<usize>,
    ending: usize,
}

impl Reduced {
    fn locate(&self, at: usize) -> (&Line, usize) {
        let line = &self.lines[self.lines.partition_point(|line| line.reduced <= at) - 1];
        (line, at - line.reduced)
    }
}
