//! Carries an edit over other edits to the same text. Only edits to the same lines clash.

use std::ops::Range;
use std::sync::Arc;

use crate::edit::{Edit, Hunk, apply, hunks, lines};
use crate::endings::{Endings, alike, set_final_newline, with_ending};
use crate::matching::numbered;

/// The lines of the current text that both sides changed.
#[derive(Debug)]
pub struct Clash {
    first: usize,
    count: usize,
    shown: String,
}

impl Clash {
    fn at(current: &str, range: Range<usize>) -> Self {
        let first = current[..range.start].matches('\n').count();
        let lines = current[range].lines();
        Self { first, count: lines.clone().count(), shown: numbered((first..).zip(lines).take(12)) }
    }

    pub(crate) fn describe(&self, how: &str) -> String {
        let Self { first, count, shown } = self;
        match count {
            0 => format!("the text before line {} {how}", first + 1),
            1 => format!("line {} {how}:\n{shown}", first + 1),
            _ => format!("lines {}-{} {how}:\n{shown}", first + 1, first + count),
        }
    }
}

/// Makes in `current` the edits that lead from `base` to `target`.
pub fn merge(base: &str, current: &Arc<str>, target: &Arc<str>) -> Result<Arc<str>, Clash> {
    if **current == *base {
        return Ok(target.clone());
    }
    if **target == *base || target == current {
        return Ok(current.clone());
    }
    if alike(base, "") && alike(current, "") {
        return Ok(target.clone());
    }
    // Editors convert line endings and add a final one. Neither is an edit to any line.
    let endings = Endings::of(current);
    let ending = endings.or(Endings::of(target)).map_or("\n", |endings| endings.usual);
    let converted =
        endings.is_some_and(|e| !e.mixed) && Endings::of(base).is_some_and(|e| Some(e) != endings);
    let habit = if base.ends_with('\n') == target.ends_with('\n') && !current.is_empty() {
        current
    } else {
        target
    };
    let [base, now, wanted] = [base, current, target].map(|text| {
        let mut text = if converted { with_ending(text, ending) } else { text.to_owned() };
        set_final_newline(&mut text, true, ending);
        text
    });
    let mut merged = merge_lines(&base, &now, &wanted)?;
    set_final_newline(&mut merged, habit.ends_with('\n') || habit.is_empty(), ending);
    Ok(merged.into())
}

/// Like [`merge`], but where both changed the same lines, `target` wins.
pub(crate) fn merge_over(base: &str, current: &str, target: &Arc<str>) -> Arc<str> {
    let ours = hunks(base, target);
    let is_clear = |their: &Hunk| {
        let next = ours.partition_point(|our| our.old.end <= their.old.start);
        ours.get(next).is_none_or(|our| their.old.end <= our.old.start)
    };
    let edit = |their: Hunk| Edit { range: their.old, new: current[their.new].to_owned() };
    let kept: Vec<_> = hunks(base, current).into_iter().filter(is_clear).map(edit).collect();
    merge(base, &apply(base, &kept).into(), target).unwrap_or_else(|_| target.clone())
}

fn merge_lines(base: &str, current: &str, target: &str) -> Result<String, Clash> {
    let (ours, theirs) = (hunks(base, target), hunks(base, current));
    let mut merged = String::with_capacity(current.len());
    let mut copied = 0;
    // The last place at which `base` and `current` are known to line up.
    let (mut base_at, mut current_at) = (0, 0);
    let mut others = theirs.iter().peekable();
    for our in &ours {
        let new = &target[our.new.clone()];
        let mut in_place = false;
        // Where both insert at one place, what is there already comes first.
        while let Some(their) = others.next_if(|their| their.old.end <= our.old.start) {
            in_place = their.old.end == our.old.start && holds(base, our, new, their, current);
            (base_at, current_at) = (their.old.end, their.new.end);
        }
        if let Some(their) = others.peek().filter(|_| !in_place) {
            in_place = holds(base, our, new, their, current);
            if !in_place && their.old.start < our.old.end {
                return Err(Clash::at(current, their.new.clone()));
            }
        }
        if !in_place {
            let start = current_at + our.old.start - base_at;
            merged.push_str(&current[copied..start]);
            merged.push_str(new);
            copied = start + our.old.len();
        }
    }
    merged.push_str(&current[copied..]);

    // Among repeated lines two diffs can put the same insertion in different places. It must not
    // be made twice, so see whether the shortest way to `current` leads through `target`.
    let size = |hunks: &[Hunk]| hunks.iter().map(|h| h.old.len() + h.new.len()).sum::<usize>();
    let beyond = size(&theirs).checked_sub(size(&ours));
    if beyond.is_some_and(|beyond| size(&hunks(target, current)) <= beyond) {
        return Ok(current.to_owned());
    }
    Ok(merged)
}

/// Whether their hunk includes ours, whose text is `new`.
fn holds(base: &str, our: &Hunk, new: &str, their: &Hunk, current: &str) -> bool {
    if our.old.start < their.old.start || our.old.end > their.old.end {
        return false;
    }
    let there = &current[their.new.clone()];
    if lines(new).count() < lines(&base[our.old.clone()]).count() {
        return there == new;
    }
    let ends_it =
        there.strip_suffix(new).is_some_and(|head| head.is_empty() || head.ends_with('\n'));
    our.old.start == their.old.start && there.starts_with(new)
        || our.old.end == their.old.end && ends_it
}
