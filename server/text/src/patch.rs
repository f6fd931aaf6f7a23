//! Changes written out as unified diffs.

use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, group_diff_ops};

use crate::change::{Change, File};
use crate::edit::{line_ops, lines};

/// The hunks from `old` to `new` with three lines of context; empty when the texts are equal.
pub fn unified(old: &str, new: &str) -> String {
    unified_hunks(old, new).into_iter().map(|(_, hunk)| hunk).collect()
}

/// Each hunk's text, with its first and last line in `new`, from 1.
pub fn unified_hunks(old: &str, new: &str) -> Vec<((usize, usize), String)> {
    let [old, new] = [old, new].map(|text| lines(text).collect::<Vec<_>>());
    let mut hunks = Vec::new();
    for ops in group_diff_ops(line_ops(&old, &new), 3) {
        let mut out = format!("{}\n", UnifiedHunkHeader::new(&ops));
        for line in ops.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            out.push(match line.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            out.push_str(line.value());
            if !line.value().ends_with('\n') {
                out.push_str("\n\\ No newline at end of file\n");
            }
        }
        let first = ops[0].new_range().start + 1;
        hunks.push(((first, ops[ops.len() - 1].new_range().end.max(first)), out));
    }
    hunks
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
