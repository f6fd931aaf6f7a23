//! A file's habits: its line endings and whether its last line has one.

use similar::DiffTag;

use crate::edit::{line_ops, lines};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The line endings that a text uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Endings {
    pub usual: &'static str,
    pub mixed: bool,
}

impl Endings {
    /// `None` for a text without a line break.
    pub fn of(text: &str) -> Option<Self> {
        let crlf = if text.contains('\r') { text.matches("\r\n").count() } else { 0 };
        if crlf == 0 {
            return text.contains('\n').then_some(Self { usual: "\n", mixed: false });
        }
        let lf = text.matches('\n').count() - crlf;
        Some(Self { usual: if crlf > lf { "\r\n" } else { "\n" }, mixed: lf > 0 })
    }
}

/// A line's text and its ending, which is empty on a last line that has none.
pub(crate) fn split_ending(line: &str) -> (&str, &str) {
    let body = line.strip_suffix('\n').map_or(line, |body| body.strip_suffix('\r').unwrap_or(body));
    line.split_at(body.len())
}

pub(crate) fn with_ending(text: &str, ending: &str) -> String {
    let plain = text.replace("\r\n", "\n");
    if ending == "\n" { plain } else { plain.replace('\n', ending) }
}

/// Gives a text that is not empty a final line ending, or takes its last one away.
pub(crate) fn set_final_newline(text: &mut String, wanted: bool, ending: &str) {
    if !wanted {
        text.truncate(split_ending(text).0.len());
    } else if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(ending);
    }
}

/// Whether two texts differ at most in what editors change unasked: the kind of line ending, and
/// the final one.
pub fn alike(a: &str, b: &str) -> bool {
    fn bodies(text: &str) -> impl Iterator<Item = &str> {
        lines(if split_ending(text).0.is_empty() { "" } else { text }).map(|l| split_ending(l).0)
    }
    a == b || bodies(a).eq(bodies(b))
}

/// New content for a whole file, in the habits of its existing text and without a byte order mark.
pub fn conform(existing: &str, content: &str) -> String {
    let content = content.trim_start_matches(BYTE_ORDER_MARK);
    // Editors show an empty file as one line ending, which says nothing of its habits.
    if alike(existing, "") {
        return content.to_owned();
    }
    let endings = Endings::of(existing);
    let mut text = match endings {
        Some(Endings { usual, mixed: false }) => with_ending(content, usual),
        Some(Endings { usual, .. }) if !content.contains("\r\n") => {
            keep_endings(existing, content, usual)
        }
        _ => content.to_owned(),
    };
    set_final_newline(&mut text, existing.ends_with('\n'), endings.map_or("\n", |e| e.usual));
    text
}

/// In a file of mixed endings, each line that stays keeps its own.
fn keep_endings(existing: &str, content: &str, usual: &str) -> String {
    let plain = with_ending(existing, "\n");
    let [actual, old, new] = [existing, &plain, content].map(|t| lines(t).collect::<Vec<_>>());
    let part = |op: similar::DiffOp| match op.tag() {
        DiffTag::Equal => actual[op.old_range()].concat(),
        _ => with_ending(&new[op.new_range()].concat(), usual),
    };
    line_ops(&old, &new).into_iter().map(part).collect()
}
