//! Where the secrets in a text are, by all the rules together.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem;

use super::dialect::Dialect;
use super::judge::is_mixed;
use super::{formats, named, stores};

/// Each costs a pass over the text.
const MOST_REPEATED: usize = 64;

/// In order and apart. None is empty or spans lines.
pub(super) fn secrets(text: &[u8], dialect: Dialect) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    formats::find(text, &mut found);
    named::find(text, dialect, &mut found);
    match dialect {
        Dialect::Yaml => stores::in_manifests(text, &mut found),
        Dialect::Logins => stores::in_logins(text, &mut found),
        _ => {}
    }
    // A password that is given once by name may stand again without, as in `mysql -pPASSWORD`.
    let is_distinct = |value: &&[u8]| value.len() >= 8 && is_mixed(&String::from_utf8_lossy(value));
    let values: BTreeSet<_> =
        found.iter().map(|it| &text[it.clone()]).filter(is_distinct).collect();
    for value in values.into_iter().take(MOST_REPEATED) {
        found.extend(memmem::find_iter(text, value).map(|at| at..at + value.len()));
    }
    joined(found)
}

/// Sorted, with those that overlap made one.
pub(super) fn joined(mut found: Vec<Range<usize>>) -> Vec<Range<usize>> {
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    found
}
