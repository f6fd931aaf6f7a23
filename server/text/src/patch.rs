//! Changes written out as unified diffs.

use std::path::Path;

use crate::change::{Change, File};
use crate::edit::{Hunk, lines, runs};

const CONTEXT: usize = 3;
const NO_NEWLINE: &str = "\n\\ No newline at end of file\n";

/// The hunks from `old` to `new` with three lines of context; empty when the texts are equal.
pub fn unified(old: &str, new: &str) -> String {
    unified_hunks(old, new).into_iter().map(|(_, hunk)| hunk).collect()
}

/// Each hunk's text, with its first and last line in `new`, from 1.
pub fn unified_hunks(old: &str, new: &str) -> Vec<((usize, usize), String)> {
    let runs = slid_down(old, new);
    let are_near =
        |a: &Hunk, b: &Hunk| lines(&old[a.old.end..b.old.start]).nth(2 * CONTEXT).is_none();
    // How far `old` has been read, and how many lines of each side that is.
    let (mut done, mut passed) = (0, [0, 0]);
    let hunk = |runs: &[Hunk]| {
        let (before, after) = (&old[done..runs[0].old.start], runs[runs.len() - 1].old.end);
        let start =
            runs[0].old.start - lines(before).rev().take(CONTEXT).map(str::len).sum::<usize>();
        let end = after + lines(&old[after..]).take(CONTEXT).map(str::len).sum::<usize>();
        let skipped = lines(&old[done..start]).count();
        let (mut body, mut heights) = (String::new(), [0, 0]);
        let mut write = |mark: char, text: &str| {
            for line in lines(text) {
                let ending = if line.ends_with('\n') { "" } else { NO_NEWLINE };
                body.push(mark);
                body.extend([line, ending]);
                heights[0] += usize::from(mark != '+');
                heights[1] += usize::from(mark != '-');
            }
        };
        done = start;
        for run in runs {
            write(' ', &old[done..run.old.start]);
            write('-', &old[run.old.clone()]);
            write('+', &new[run.new.clone()]);
            done = run.old.end;
        }
        write(' ', &old[done..end]);
        let first = passed[1] + skipped + 1;
        let [from, to] = [0, 1].map(|side| span(passed[side] + skipped, heights[side]));
        (done, passed) = (end, [0, 1].map(|side| passed[side] + skipped + heights[side]));
        ((first, passed[1].max(first)), format!("@@ -{from} +{to} @@\n{body}"))
    };
    runs.chunk_by(are_near).map(hunk).collect()
}

/// The runs, with lines that are only added or only removed as far down as they can stand. An added
/// function then ends with its own closing line, and does not start with that of the one before.
fn slid_down(old: &str, new: &str) -> Vec<Hunk> {
    let mut runs = runs(old, new);
    let mut limit = old.len();
    for run in runs.iter_mut().rev() {
        let moved = match (run.old.is_empty(), run.new.is_empty()) {
            (true, _) => &new[run.new.start..],
            (_, true) => &old[run.old.start..],
            _ => "",
        };
        let same = lines(moved).zip(lines(&old[run.old.end..limit])).take_while(|(a, b)| a == b);
        let by: usize = same.map(|(line, _)| line.len()).sum();
        for side in [&mut run.old, &mut run.new] {
            *side = side.start + by..side.end + by;
        }
        limit = run.old.start;
    }
    runs
}

/// One side of a hunk's header.
fn span(lines_before: usize, height: usize) -> String {
    match height {
        0 => format!("{lines_before},0"),
        1 => format!("{}", lines_before + 1),
        _ => format!("{},{height}", lines_before + 1),
    }
}

/// Net changes in git's format, each file under the name that `name` gives it.
pub fn patch(net: &[Change], name: &dyn Fn(&Path) -> String) -> String {
    let mut out = String::new();
    for change in net {
        let from = name(change.vacates().unwrap_or(change.path()));
        let to = name(change.path());
        let (mut old, mut new) = (quote(format!("a/{from}")), quote(format!("b/{to}")));
        out.push_str(&format!("diff --git {old} {new}\n"));
        if change.before.is_none() {
            out.push_str("new file mode 100644\n");
            old = "/dev/null".into();
        } else if change.after.is_none() {
            out.push_str("deleted file mode 100644\n");
            new = "/dev/null".into();
        } else if from != to {
            out.push_str(&format!("rename from {}\nrename to {}\n", quote(from), quote(to)));
        }
        let hunks = unified(text_of(&change.before), text_of(&change.after));
        if !hunks.is_empty() {
            out.push_str(&format!("--- {old}\n+++ {new}\n{hunks}"));
        }
    }
    out
}

fn text_of(side: &Option<File>) -> &str {
    side.as_ref().map_or("", |file| &file.text)
}

/// Quotes a name as git does, so that no name can pass for a line of the patch.
fn quote(name: String) -> String {
    let is_special = |c: char| c.is_ascii_control() || matches!(c, '"' | '\\');
    if !name.contains(is_special) {
        return name;
    }
    let escape = |c: char| if is_special(c) { format!("\\{:03o}", c as u8) } else { c.into() };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}
