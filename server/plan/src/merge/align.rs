//! Works out what became of each line of the base on one side of a merge.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::lines;

/// How far ahead a changed line is looked for among the lines that replaced its passage.
const REACH: usize = 40;

pub struct Side<'a> {
    /// For each line of the base, its line here, or none.
    pub became: Vec<&'a [&'a str]>,
    /// The lines added before each line of the base, and after the last.
    pub added: Vec<&'a [&'a str]>,
}

impl<'a> Side<'a> {
    pub fn of(base: &[&str], lines: &'a [&'a str]) -> Side<'a> {
        let mut pairs = Vec::new();
        let ops = diff(base, lines);
        // A blank line matches any other, so it is no sign that the passages around it correspond.
        let is_anchor = |(equal, old, _): &Op| {
            *equal && base[old.clone()].iter().any(|line| !line.trim().is_empty())
        };
        for group in ops.chunk_by(|a, b| !is_anchor(a) && !is_anchor(b)) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let (old, new) = (first.1.start..last.1.end, first.2.start..last.2.end);
            if is_anchor(first) {
                pairs.extend(old.zip(new));
            } else {
                pair_alike(base, lines, old, new, &mut pairs);
            }
        }
        let mut side = Side { became: vec![&[]; base.len()], added: vec![&[]; base.len() + 1] };
        let (mut old, mut new) = (0, 0);
        for (old_end, new_end) in pairs.into_iter().chain([(base.len(), lines.len())]) {
            // Between two pairs, lines that resemble nothing replace each other in order.
            let replaced = (old_end - old).min(new_end - new);
            for offset in 0..replaced {
                side.became[old + offset] = &lines[new + offset..=new + offset];
            }
            side.added[old_end] = &lines[new + replaced..new_end];
            if old_end < base.len() {
                side.became[old_end] = &lines[new_end..=new_end];
            }
            (old, new) = (old_end + 1, new_end + 1);
        }
        side
    }
}

/// Pairs each old line with the new line that is most like it, keeping their order.
fn pair_alike(
    base: &[&str],
    lines: &[&str],
    old: Range<usize>,
    new: Range<usize>,
    pairs: &mut Vec<(usize, usize)>,
) {
    let old_words: Vec<_> = base[old.clone()].iter().map(|line| words(line)).collect();
    let new_words: Vec<_> = lines[new.clone()].iter().map(|line| words(line)).collect();
    let mut next = 0;
    let mut alike = Vec::new();
    for (index, line) in old_words.iter().enumerate() {
        let scores =
            (next..new.len().min(next + REACH)).map(|at| (at, likeness(line, &new_words[at])));
        let best = scores.filter(|(_, score)| *score >= 0.5).min_by(|a, b| b.1.total_cmp(&a.1));
        let Some((at, score)) = best else { continue };
        let mut rivals = old_words[index + 1..].iter().take(REACH);
        if rivals.all(|rival| likeness(rival, &new_words[at]) <= score) {
            alike.push((old.start + index, new.start + at));
            next = at + 1;
        }
    }
    // What is left between those pairs can still share blank lines.
    let mut from = (old.start, new.start);
    for pair in alike.into_iter().chain([(old.end, new.end)]) {
        for (_, ours, theirs) in
            diff(&base[from.0..pair.0], &lines[from.1..pair.1]).into_iter().filter(|op| op.0)
        {
            pairs.extend(ours.zip(theirs).map(|(old, new)| (from.0 + old, from.1 + new)));
        }
        if pair.0 < old.end {
            pairs.push(pair);
        }
        from = (pair.0 + 1, pair.1 + 1);
    }
}

/// A line without its number and outer spaces, which change without anyone meaning much by it.
pub fn essence(line: &str) -> &str {
    let line = line.trim();
    let rest = lines::after_bullet(line);
    if line.starts_with(|c: char| c.is_ascii_digit()) && !rest.is_empty() { rest } else { line }
}

fn words(line: &str) -> Vec<&str> {
    let mut words: Vec<&str> = essence(line)
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn likeness(a: &[&str], b: &[&str]) -> f32 {
    let shared = a.iter().filter(|word| b.binary_search(word).is_ok()).count();
    2.0 * shared as f32 / (a.len() + b.len()).max(1) as f32
}

pub fn resembles(a: &str, b: &str) -> bool {
    likeness(&words(a), &words(b)) >= 0.5
}

/// Whether a stretch is the same on both sides, and its ranges on each.
pub type Op = (bool, Range<usize>, Range<usize>);

pub fn diff(old: &[&str], new: &[&str]) -> Vec<Op> {
    // Past the deadline the diff is coarser, never wrong.
    let deadline = Instant::now() + Duration::from_millis(250);
    let (mut old_end, mut new_end) = (0, 0);
    let ops = capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(deadline));
    let ops = ops.iter().map(|op| {
        let (old_start, new_start) = (old_end, new_end);
        old_end += op.old_range().len();
        new_end += op.new_range().len();
        (op.tag() == DiffTag::Equal, old_start..old_end, new_start..new_end)
    });
    ops.collect()
}
