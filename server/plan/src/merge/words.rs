//! Merges two changes to one line, when they are to different words.

use std::ops::Range;

use super::align::diff;

#[derive(PartialEq)]
struct Change {
    /// In tokens of the base.
    range: Range<usize>,
    new: String,
}

pub fn merge(base: &str, user: &str, model: &str) -> Option<String> {
    let base = tokens(base);
    let mut all = changes(&base, &tokens(user));
    all.extend(changes(&base, &tokens(model)));
    all.sort_by_key(|change| (change.range.start, change.range.end));
    all.dedup();
    if all.windows(2).any(|pair| clash(&pair[0], &pair[1])) {
        return None;
    }
    let mut merged = String::new();
    let mut from = 0;
    for change in all {
        merged.extend(base[from..change.range.start].iter().copied());
        merged.push_str(&change.new);
        from = change.range.end;
    }
    merged.extend(base[from..].iter().copied());
    Some(merged + "\n")
}

/// Changes that only meet still clash, unless one adds words beside a single word that the other
/// replaced: an addition to a phrase that is gone has lost its meaning.
fn clash(first: &Change, second: &Change) -> bool {
    let is_swap = |change: &Change| change.range.len() == 1 && !change.new.trim().is_empty();
    let beside =
        first.range.is_empty() && is_swap(second) || is_swap(first) && second.range.is_empty();
    second.range.start < first.range.end || second.range.start == first.range.end && !beside
}

/// Words and the spaces between them.
fn tokens(line: &str) -> Vec<&str> {
    let mut rest = line.trim_end_matches('\n');
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let end =
            rest.find(|c: char| c.is_whitespace() != first.is_whitespace()).unwrap_or(rest.len());
        tokens.push(&rest[..end]);
        rest = &rest[end..];
    }
    tokens
}

/// Changed words with only a space between them are one change.
fn changes(base: &[&str], side: &[&str]) -> Vec<Change> {
    let mut spans: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    for (_, old, new) in diff(base, side).into_iter().filter(|(equal, ..)| !equal) {
        match spans.last_mut() {
            Some(last)
                if base[last.0.end..old.start].iter().all(|token| token.trim().is_empty()) =>
            {
                (last.0.end, last.1.end) = (old.end, new.end);
            }
            _ => spans.push((old, new)),
        }
    }
    spans.into_iter().map(|(range, new)| Change { range, new: side[new].concat() }).collect()
}
