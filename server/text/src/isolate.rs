//! Makes the hunks at some lines into changes of their own, so that they can be taken or left.

use std::ops::Range;
use std::path::Path;

use similar::{DiffOp, DiffTag};

use crate::change::{Change, ChangeSet, File};
use crate::edit::{line_ops, lines};

impl ChangeSet {
    /// A set that does the same, and those of its changes that make the hunks at these lines of the
    /// file as it ends up. Lines count from 1. Each hunk stays with its step.
    pub fn isolate(&self, path: &Path, (first, last): (usize, usize)) -> (Self, Vec<Change>) {
        let (files, owners) = self.histories();
        let mut wanted = first.saturating_sub(1)..last;
        let (mut all, mut picked) = (Vec::new(), Vec::new());
        for (change, owner) in self.changes().iter().zip(owners).rev() {
            let (own, other) = match (&change.before, &change.after) {
                _ if files[owner].path() != path => (None, Some(change.clone())),
                (Some(before), Some(after)) => {
                    let text = with_hunks(&before.text, &after.text, &mut wanted).into();
                    let between = Some(File { path: before.path.clone(), text });
                    let own = Change { after: between.clone(), ..change.clone() };
                    (Some(own), Some(Change { before: between, ..change.clone() }))
                }
                _ => (Some(change.clone()), None),
            };
            let own = own.filter(|own| !own.is_void());
            all.extend(other.filter(|other| !other.is_void()).into_iter().chain(own.clone()));
            picked.extend(own);
        }
        all.reverse();
        (all.into(), picked)
    }
}

/// `old` with the hunks that touch the `wanted` lines of `new`, which become those lines of `old`.
fn with_hunks(old: &str, new: &str, wanted: &mut Range<usize>) -> String {
    let [old, new] = [old, new].map(|text| lines(text).collect::<Vec<_>>());
    let ops = line_ops(&old, &new);
    let side = |op: &DiffOp| {
        let at = op.new_range();
        // Removed lines stand between two others, and are reached from either.
        let touches = match at.is_empty() {
            true => wanted.start <= at.start && at.start <= wanted.end,
            false => at.start < wanted.end && wanted.start < at.end,
        };
        if touches { &new[at] } else { &old[op.old_range()] }
    };
    let text = ops.iter().flat_map(side).copied().collect();
    let in_old = |line: usize| match ops.iter().find(|op| op.new_range().contains(&line)) {
        Some(op) if op.tag() == DiffTag::Equal => {
            let line = op.old_range().start + line - op.new_range().start;
            line..line + 1
        }
        Some(op) => op.old_range(),
        None => old.len()..old.len(),
    };
    *wanted = in_old(wanted.start).start..in_old(wanted.end.saturating_sub(1)).end;
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(before: &str, after: &str, step: usize) -> Change {
        let side =
            |text: &str| Some(File { path: "a".into(), text: text.replace(' ', "\n").into() });
        Change { before: side(before), after: side(after), step: Some(step) }
    }

    #[test]
    fn a_hunk_is_found_through_later_changes_and_keeps_its_step() {
        let set = ChangeSet::from(vec![
            edit("a b c d e ", "A b c d E ", 1),
            edit("A b c d E ", "x y A b d E ", 2),
        ]);
        let (same, picked) = set.isolate(Path::new("a"), (6, 6));
        assert_eq!(same.net(), set.net());
        assert_eq!(picked, [edit("a b c d e ", "a b c d E ", 1)]);
        let rest = same.without(|change| picked.contains(change)).unwrap();
        assert_eq!(rest.net(), [edit("a b c d e ", "x y A b d e ", 1)]);

        let (_, removal) = set.isolate(Path::new("a"), (5, 5));
        assert_eq!(removal, [edit("A b c d E ", "A b d E ", 2)]);
    }
}
