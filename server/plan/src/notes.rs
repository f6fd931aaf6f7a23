//! Lines that start with `>>`: the user's notes to the model.

use std::ops::Range;

use crate::{Plan, lines, parse};

/// Notes further than this below a step, after other notes, are about its section.
const NEAR_BYTES: usize = 4096;

#[derive(Clone, Debug)]
pub struct Note {
    /// Its line, without the ending.
    pub range: Range<usize>,
    pub text: String,
    /// Where it stands, such as `step 2 ("Add the flag")`.
    pub place: String,
}

/// The words of a note, if this line is one. `>>>` is a Python prompt or a conflict marker.
pub(crate) fn words(line: &str) -> Option<&str> {
    line.trim().strip_prefix(">>").filter(|rest| !rest.starts_with('>')).map(str::trim)
}

/// A note is about the step that it follows, or else its section.
pub(crate) fn place(plan: &Plan, prose: &str, at: usize) -> String {
    let steps = &plan.steps[..plan.steps.partition_point(|step| step.range.start <= at)];
    let follows =
        |end: usize| at <= end || at <= end + NEAR_BYTES && prose[end..at].trim().is_empty();
    if let Some(step) = steps.last().filter(|step| follows(step.range.end)) {
        return format!("step {} (\"{}\")", step.number, step.title);
    }
    match plan.sections[..plan.sections.partition_point(|s| s.range.start <= at)].last() {
        Some(section) if plan.title.as_ref() != Some(&section.title) => {
            format!("the section \"{}\"", section.title)
        }
        _ => "the plan as a whole".to_owned(),
    }
}

/// Drops the notes whose [`Note::text`] is listed.
pub fn without_notes(text: &str, notes: &[String]) -> String {
    let mut kept = String::new();
    let mut from = 0;
    for note in parse(text).notes.iter().filter(|note| notes.contains(&note.text)) {
        let line = lines::whole(text, &note.range);
        kept.push_str(&text[from..line.start]);
        from = line.end;
        // A note that was a paragraph of its own leaves one blank line, not two.
        if kept.is_empty() || kept.ends_with("\n\n") || kept.ends_with("\n\r\n") {
            let blank = lines::of(&text[from..]).next().filter(|next| next.text.is_empty());
            from += blank.map_or(0, |blank| blank.next);
        }
    }
    kept + &text[from..]
}
