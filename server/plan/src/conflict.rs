//! The markers around a passage that the user and the model changed in different ways.

use std::ops::Range;

use crate::lines;

pub const OPEN: &str = "<<<<<<< your version";
pub const DIVIDE: &str = "=======";
pub const CLOSE: &str = ">>>>>>> the model's version";

/// All ranges are whole lines with their endings.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// From the opening marker to the closing one.
    pub range: Range<usize>,
    pub user: Range<usize>,
    pub model: Range<usize>,
}

pub fn has_conflict(text: &str) -> bool {
    text.contains(OPEN) && !find(text, |_| false).is_empty()
}

/// Our own markers count anywhere. Those of another tool, such as git, count where `is_prose` says
/// so, because a plan may quote them.
pub fn find(text: &str, is_prose: impl Fn(usize) -> bool) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    let (mut open, mut divide) = (None, None);
    for line in lines::of(text) {
        let marker = line.text.trim();
        let is =
            |ours: &str| marker == ours || marker.starts_with(&ours[..8]) && is_prose(line.start);
        if is(OPEN) {
            (open, divide) = (Some(line), None);
        } else if marker == DIVIDE {
            divide = divide.or(Some(line));
        } else if is(CLOSE)
            && let Some(open) = open.take()
        {
            conflicts.push(Conflict {
                range: open.start..line.next,
                user: open.next..divide.map_or(line.start, |divide| divide.start),
                model: divide.map_or(line.start, |divide| divide.next)..line.start,
            });
        }
    }
    conflicts
}
