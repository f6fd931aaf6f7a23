//! Finds the text that a model wants replaced, forgiving the differences that it cannot see well,
//! and writes the replacement in the file's own style.

mod indent;
mod miss;
mod search;
mod typography;

use similar::{DiffOp, DiffTag};

use self::indent::{Indents, Step};
pub use self::miss::Miss;
pub(crate) use self::miss::numbered;
use self::search::{Found, Stage};
pub use self::typography::spellings;
use crate::edit::{Edit, apply, line_ops, lines};
use crate::endings::{BYTE_ORDER_MARK, Endings, set_final_newline, split_ending, with_ending};

/// Which of the places where a text stands are meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Places {
    One,
    /// Of several, the one that starts on this line, from 1. A line nearby is not enough.
    OnLine(usize),
    All,
}

/// Replaces `old`. The first stage that finds anything decides: exact, then without regard to line
/// endings, trailing space, indentation, and last to the spelling of accents and quotes.
pub fn replace(text: &str, old: &str, new: &str, places: Places) -> Result<String, Miss> {
    match replace_as_spelled(text, old, new, places) {
        Err(miss @ Miss::Absent { .. }) => {
            let replace =
                |text: &str, old: &str, new: &str| replace_as_spelled(text, old, new, places);
            typography::retry(text, old, new, replace).unwrap_or(Err(miss))
        }
        replaced => replaced,
    }
}

fn replace_as_spelled(text: &str, old: &str, new: &str, places: Places) -> Result<String, Miss> {
    let [old, new] = [old, new].map(|side| side.trim_start_matches(BYTE_ORDER_MARK));
    if old.is_empty() {
        return if text.trim().is_empty() { Ok(new.to_owned()) } else { Err(Miss::Empty) };
    }
    let all = places == Places::All;
    let (stage, mut found) = Stage::all_for(old)
        .map(|stage| (stage, stage.find(text, old, all)))
        .find(|(_, found)| !found.is_empty())
        .ok_or_else(|| Miss::absent(text, old, new))?;
    if !all && found.len() > 1 {
        let miss = Miss::ambiguous(text, found.iter().map(|found| found.range.start));
        let Places::OnLine(line) = places else { return Err(miss) };
        let start_of = |line: usize| lines(text).take(line).map(str::len).sum();
        let meant = start_of(line.saturating_sub(1))..start_of(line);
        found.retain(|found| meant.contains(&found.range.start));
        if found.len() != 1 {
            return Err(miss);
        }
    }

    let endings = Endings::of(text);
    let as_given = endings.is_none_or(|endings| endings.mixed && new.contains("\r\n"));
    let [plain_old, plain_new] = [old, new].map(|side| with_ending(side, "\n"));
    let [old_lines, new_lines] = [&plain_old, &plain_new].map(|s| lines(s).collect::<Vec<_>>());
    let replacement = Replacement {
        ops: line_ops(&old_lines, &new_lines),
        old: old_lines,
        new: new_lines,
        ending: endings.map_or("\n", |endings| endings.usual),
        step: (stage == Stage::Indentation).then(|| Step::of_file(text)),
    };
    let edit = |found: &Found| Edit {
        range: found.range.clone(),
        new: if as_given && stage <= Stage::Endings {
            new.to_owned()
        } else {
            replacement.at(text, found)
        },
    };
    let mut result = apply(text, &found.iter().map(edit).collect::<Vec<_>>());
    if found.last().is_some_and(|found| found.past_end) {
        set_final_newline(&mut result, false, replacement.ending);
    }
    Ok(result)
}

/// What the model asked for, line by line.
struct Replacement<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    ops: Vec<DiffOp>,
    ending: &'static str,
    /// The file's step of indentation, when new lines have to be indented again.
    step: Option<Step>,
}

impl Replacement<'_> {
    /// Lines that the model left alone stay as the file has them; the others take on its style.
    fn at(&self, text: &str, found: &Found) -> String {
        let matched = &text[found.range.clone()];
        let actual: Vec<&str> = lines(matched).collect();
        let ending = Endings::of(matched).map_or(self.ending, |endings| endings.usual);
        let indents = self.step.map(|step| {
            Indents::learn(&self.old, &actual, &self.new, found.starts_line(text), step)
        });
        let mut out = String::new();
        let mut number = 0;
        for op in &self.ops {
            for (nth, line) in self.new[op.new_range()].iter().enumerate() {
                let (mut body, mut end) = split_ending(line);
                if !end.is_empty() {
                    end = ending;
                }
                if op.tag() == DiffTag::Equal {
                    let kept = actual.get(op.old_range().start + nth).copied().unwrap_or_default();
                    let (kept, kept_end) = split_ending(kept);
                    body = kept;
                    end = if kept_end.is_empty() { end } else { kept_end };
                } else if let Some(indents) = &indents {
                    body = indents.write(&mut out, body, number == 0);
                }
                out.push_str(body);
                out.push_str(end);
                number += 1;
            }
        }
        out
    }
}
