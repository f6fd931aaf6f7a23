//! Reads the paths that a step or a request opens with: code spans, then a colon.

use std::ops::Range;

use crate::{Role, StatedPath};

const COLONS: [char; 7] = [':', '：', '﹕', '︓', '꞉', '፦', '៖'];
const ARROWS: [&str; 6] = ["->", "→", "=>", "⇒", "⟶", "➔"];

pub struct Opening {
    pub paths: Vec<StatedPath>,
    /// Just after the colon.
    pub end: usize,
}

/// `None` if a word comes before the colon. It reads the source itself, since a request is not
/// Markdown, and since Markdown would not strike a path beside every script's punctuation.
pub fn opening(text: &str, within: Range<usize>) -> Option<Opening> {
    let mut paths: Vec<StatedPath> = Vec::new();
    let (mut at, mut struck) = (within.start, false);
    loop {
        let rest = &text[at..within.end];
        let stop = rest.find(|c: char| c == '`' || c.is_alphanumeric() || COLONS.contains(&c))?;
        let (gap, next) = (&rest[..stop], rest[stop..].chars().next()?);
        // A sign such as "🚫" before the first path may mean anything.
        if paths.is_empty() && !gap.chars().all(may_lead) {
            return None;
        } else if next != '`' {
            let end = at + stop + next.len_utf8();
            return (COLONS.contains(&next) && !paths.is_empty()).then_some(Opening { paths, end });
        }
        struck ^= gap.split(|c| c != '~').filter(|run| !run.is_empty()).count() % 2 == 1;
        let (range, end) = code_span(text, at + stop..within.end)?;
        let role = match paths.last_mut() {
            _ if struck => Role::KeptOut,
            Some(from)
                if from.role != Role::KeptOut && ARROWS.iter().any(|it| gap.contains(it)) =>
            {
                from.role = Role::MovedFrom;
                Role::MovedTo
            }
            _ => Role::Changed,
        };
        paths.push(StatedPath { name: plain(&text[range.clone()]), range, role });
        at = end;
    }
}

fn may_lead(c: char) -> bool {
    c.is_whitespace() || "*_~([{\"'“„«「『（【\u{feff}\u{200e}\u{200f}".contains(c)
}

/// What the span at the start of `within` holds, and where the span ends.
fn code_span(text: &str, within: Range<usize>) -> Option<(Range<usize>, usize)> {
    let rest = &text[within.clone()];
    let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
    let start = within.start + ticks.len();
    let end = start + text[start..within.end].find(ticks)?;
    let inside = crate::lines::trim(text, start..end);
    let is_path = !inside.is_empty() && !text[inside.clone()].contains(['\r', '\n']);
    is_path.then_some((inside, end + ticks.len()))
}

/// Without a leading `./`, unless that is all there is.
pub fn plain(name: &str) -> String {
    Some(name.trim_start_matches("./")).filter(|rest| !rest.is_empty()).unwrap_or(name).to_owned()
}
