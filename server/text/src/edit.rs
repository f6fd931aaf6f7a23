//! Edits as values, and the smallest ones that turn one text into another.

use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

/// Replaces a range of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub new: String,
}

/// Applies edits that are in order and do not overlap. Every range refers to `old`.
pub fn apply(old: &str, edits: &[Edit]) -> String {
    let mut text = String::with_capacity(old.len());
    let mut done = 0;
    for edit in edits {
        text.push_str(&old[done..edit.range.start]);
        text.push_str(&edit.new);
        done = edit.range.end;
    }
    text.push_str(&old[done..]);
    text
}

/// Small, ordered edits from `old` to `new`, so that cursors, marks and folds survive them.
/// None splits a character or a CRLF.
pub fn diff(old: &str, new: &str) -> Vec<Edit> {
    let edit = |hunk: Hunk| narrow(hunk.old.start, &old[hunk.old], &new[hunk.new]);
    hunks(old, new).into_iter().filter_map(edit).collect()
}

/// Each run of whole lines that differ, as bytes of each side.
pub fn changed_runs(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    runs(old, new).into_iter().map(|hunk| (hunk.old, hunk.new)).collect()
}

/// The bytes of each side from the first line that differs to the last. It takes no diff.
pub fn changed_lines(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let (head, tail) = shared_lines(old, new);
    (head..old.len() - tail, head..new.len() - tail)
}

/// Lines with their endings.
pub(crate) fn lines(text: &str) -> std::str::SplitInclusive<'_, char> {
    text.split_inclusive('\n')
}

/// A run of whole lines that differ, as bytes of each side.
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Where lines are replaced one for one, each is a hunk of its own.
pub(crate) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let mut fine = Vec::new();
    for hunk in runs(old, new) {
        let (from, to) = (lines(&old[hunk.old.clone()]), lines(&new[hunk.new.clone()]));
        if from.clone().count() != to.clone().count() {
            fine.push(hunk);
            continue;
        }
        let (mut old_at, mut new_at) = (hunk.old.start, hunk.new.start);
        for (from, to) in from.zip(to) {
            if from != to {
                fine.push(Hunk {
                    old: old_at..old_at + from.len(),
                    new: new_at..new_at + to.len(),
                });
            }
            (old_at, new_at) = (old_at + from.len(), new_at + to.len());
        }
    }
    fine
}

pub(crate) fn runs(old: &str, new: &str) -> Vec<Hunk> {
    regions(old, new).into_iter().flat_map(|region| runs_in(old, new, region)).collect()
}

/// Stretches of whole lines that hold all that differs. Most changes touch small parts of a large
/// file, and bytes compare in a fraction of the time and memory that it takes to diff lines.
pub(crate) fn regions(old: &str, new: &str) -> Vec<Hunk> {
    let (mut found, mut pending) =
        (Vec::new(), vec![Hunk { old: 0..old.len(), new: 0..new.len() }]);
    while let Some(Hunk { old: from, new: to }) = pending.pop() {
        let (head, tail) = shared_lines(&old[from.clone()], &new[to.clone()]);
        let [from, to] = [from, to].map(|side| side.start + head..side.end - tail);
        match anchor(&old[from.clone()], &new[to.clone()]) {
            Some(Hunk { old: a, new: b }) => pending.extend([
                Hunk { old: from.start + a.end..from.end, new: to.start + b.end..to.end },
                Hunk { old: from.start..from.start + a.start, new: to.start..to.start + b.start },
            ]),
            None if from.is_empty() && to.is_empty() => {}
            None => found.push(Hunk { old: from, new: to }),
        }
    }
    found
}

/// So many bytes that are the same, and have shifted by no more than that, have not been changed.
const ANCHOR: usize = 16 << 10;

/// Lines near the middle of two large texts that both have, in just one place nearby.
fn anchor(old: &str, new: &str) -> Option<Hunk> {
    let next_line = |text: &str, at: usize| {
        Some(at + text.as_bytes().get(at..)?.iter().position(|byte| *byte == b'\n')? + 1)
    };
    let at = |sixths: usize| {
        let start = next_line(old, old.len() / 6 * sixths)?;
        let end = next_line(old, start + ANCHOR)?;
        // With the line break before them, so that they start a line in `new` too.
        let lines = &old[start - 1..end];
        let from = new.floor_char_boundary(start.saturating_sub(ANCHOR));
        let near = &new[from..new.floor_char_boundary(end + ANCHOR)];
        let found = near.find(lines).filter(|found| near.rfind(lines) == Some(*found))?;
        Some(Hunk { old: start..end, new: from + found + 1..from + found + lines.len() })
    };
    [3, 2, 4].into_iter().filter(|_| old.len() >= 4 * ANCHOR).find_map(at)
}

fn runs_in(old: &str, new: &str, region: Hunk) -> Vec<Hunk> {
    let (mut old_at, mut new_at) = (region.old.start, region.new.start);
    let from: Vec<&str> = lines(&old[region.old]).collect();
    let to: Vec<&str> = lines(&new[region.new]).collect();
    let size = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let mut hunks: Vec<Hunk> = Vec::new();
    for op in line_ops(&from, &to) {
        let old = old_at..old_at + size(&from[op.old_range()]);
        let new = new_at..new_at + size(&to[op.new_range()]);
        (old_at, new_at) = (old.end, new.end);
        match hunks.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if last.old.end == old.start => {
                (last.old.end, last.new.end) = (old.end, new.end);
            }
            _ => hunks.push(Hunk { old, new }),
        }
    }
    hunks
}

pub(crate) fn line_ops(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}

/// How many bytes of whole lines the texts share at their start, and then at their end.
fn shared_lines(old: &str, new: &str) -> (usize, usize) {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let is_break = |byte: &u8| *byte == b'\n';
    let head = old[..shared_start(old, new)].iter().rposition(is_break).map_or(0, |at| at + 1);
    let (old, new) = (&old[head..], &new[head..]);
    let tail = shared_end(old, new);
    let starts_line = |side: &[u8]| side[..side.len() - tail].last().is_none_or(is_break);
    if starts_line(old) && starts_line(new) {
        return (head, tail);
    }
    (head, old[old.len() - tail..].iter().position(is_break).map_or(0, |at| tail - at - 1))
}

/// Blocks of this size are compared at once before single bytes are.
const BLOCK: usize = 256;

fn shared_start(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK));
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    same + a[same..].iter().zip(&b[same..]).take_while(|(a, b)| a == b).count()
}

fn shared_end(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK));
    let same = blocks.take_while(|(a, b)| a == b).count() * BLOCK;
    let rest = a[..a.len() - same].iter().rev().zip(b[..b.len() - same].iter().rev());
    same + rest.take_while(|(a, b)| a == b).count()
}

/// The edit from `from`, which stands at `at`, to `to`, less what both start and end with.
fn narrow(at: usize, from: &str, to: &str) -> Option<Edit> {
    if from == to {
        return None;
    }
    let mut head = shared_start(from.as_bytes(), to.as_bytes());
    while !(can_split(from, head) && can_split(to, head)) {
        head -= 1;
    }
    let mut tail = shared_end(&from.as_bytes()[head..], &to.as_bytes()[head..]);
    while !(can_split(from, from.len() - tail) && can_split(to, to.len() - tail)) {
        tail -= 1;
    }
    Some(Edit { range: at + head..at + from.len() - tail, new: to[head..to.len() - tail].into() })
}

pub(crate) fn can_split(text: &str, at: usize) -> bool {
    text.split_at_checked(at).is_some_and(|(a, b)| !(a.ends_with('\r') && b.starts_with('\n')))
}
