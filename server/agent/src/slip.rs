//! Text that a model wrote into a file, and that cannot have been meant for one.

use std::collections::HashSet;
use std::fmt;

use serde::{Deserialize, Serialize};

const SHOWN_BYTES: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slip {
    pub kind: SlipKind,
    /// The start of the line that gives it away.
    pub line: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SlipKind {
    /// The `12|` in front of the lines that a tool showed.
    LineNumbers,
    /// A tool's remark, such as where to read on.
    ToolRemark,
    /// One line with `\n` for its line breaks.
    Escaped,
    /// A comment in the place of code.
    Placeholder,
}

impl Slip {
    /// `is_code` says that the file cannot be a table with `|` between its columns.
    pub(crate) fn find(before: &str, after: &str, is_code: bool) -> Option<Self> {
        let (old, new) = text::changed_lines(before, after);
        let first = after[..new.start].matches('\n').count() + 1;
        let (old, new) = (&before[old], &after[new]);
        let is_new = |line: &&str| !before.contains(line.trim());
        let remark = || new.lines().find(|line| workspace::holds_remark(line) && is_new(line));
        let escaped = || {
            let collapses = old.lines().count() >= 3 || new == after && !is_escaped(before);
            Some(new).filter(|new| collapses && is_escaped(new))
        };
        let found = |kind| move |line: &str| (kind, line.trim().to_owned());
        let (kind, mut line) = None
            .or_else(|| numbered(before, new, first, is_code).map(found(SlipKind::LineNumbers)))
            .or_else(|| remark().map(found(SlipKind::ToolRemark)))
            .or_else(|| escaped().map(found(SlipKind::Escaped)))
            .or_else(|| {
                text::placeholder_over(before, old, new).map(found(SlipKind::Placeholder))
            })?;
        line.truncate(line.floor_char_boundary(SHOWN_BYTES));
        Some(Self { kind, line })
    }

    /// What the model is to do instead.
    pub(crate) fn advice(&self) -> &'static str {
        match self.kind {
            SlipKind::LineNumbers => "Leave the numbers and their bars out.",
            SlipKind::ToolRemark => {
                "Leave it out, and read the part of the file that it stands for."
            }
            SlipKind::Escaped => "Send real line breaks.",
            SlipKind::Placeholder => "Write the code in full, or make smaller edits.",
        }
    }
}

impl fmt::Display for Slip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            SlipKind::LineNumbers => "starts with a line number from a tool's result",
            SlipKind::ToolRemark => "holds a notice from a tool's result",
            SlipKind::Escaped => "is one line with `\\n` for its line breaks",
            SlipKind::Placeholder => "is a placeholder for code that is left out",
        };
        write!(f, "`{}` {what}", self.line)
    }
}

fn split_number(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.trim_start().split_once('|')?;
    Some((number.parse().ok()?, rest))
}

/// A line of `new`, which starts at line `first`, that still has its number in front.
fn numbered<'a>(before: &str, new: &'a str, first: usize, is_code: bool) -> Option<&'a str> {
    let lines: Vec<_> = new.lines().map(|line| (line, split_number(line))).collect();
    if lines.iter().all(|(_, split)| split.is_none()) {
        return None;
    }
    let own: HashSet<_> = before.lines().collect();
    let is_table = own.iter().any(|line| split_number(line).is_some());
    let is_copied = |index: usize| {
        let Some((number, rest)) = lines[index].1 else { return false };
        let number_at = |index: usize| Some(lines.get(index)?.1?.0);
        let in_run = number_at(index + 1) == number.checked_add(1)
            || index > 0 && number_at(index - 1) == number.checked_sub(1);
        if is_table {
            // Only a second number in front of one of its own rows tells.
            return own.contains(rest) && split_number(rest).is_some();
        }
        let is_no_row = rest.trim().is_empty() || rest.starts_with([' ', '\t']);
        let is_in_place = !before.is_empty() && number == first + index;
        is_in_place || (in_run || lines.len() == 1) && (is_code || is_no_row || own.contains(rest))
    };
    (0..lines.len()).find(|&index| is_copied(index)).map(|index| lines[index].0)
}

/// Whether the text is one line with several `\n` outside any string.
pub(crate) fn is_escaped(text: &str) -> bool {
    if text.trim_end().contains('\n') {
        return false;
    }
    let (mut quote, mut outside, mut inside) = (None, 0, 0);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\\', _) if characters.next() != Some('n') => {}
            ('\\', None) => outside += 1,
            ('\\', Some(_)) => inside += 1,
            ('"' | '\'' | '`', None) => quote = Some(character),
            (_, Some(open)) if character == open => (quote, inside) = (None, 0),
            _ => {}
        }
    }
    // A quote that is never closed was an apostrophe.
    outside + inside >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "def a():\n    return 1\n\ndef b():\n    return 2\n";

    fn kind(before: &str, after: &str, is_code: bool) -> Option<SlipKind> {
        Slip::find(before, after, is_code).map(|slip| slip.kind)
    }

    #[test]
    fn line_numbers_are_told_from_a_table() {
        let numbers = Some(SlipKind::LineNumbers);
        assert_eq!(kind(CODE, &CODE.replace("    return 2", "5|    return 3"), true), numbers);
        assert_eq!(kind("Titel\nText\n", "1|Titel\n2|Neuer Text\n", false), numbers);
        assert_eq!(kind("", "1|# Notes\n2|\n3|Text\n", false), numbers);
        assert_eq!(kind("1|ann\n2|bob\n", "1|1|ann\n2|2|bo\n", false), numbers);
        assert_eq!(kind("", "1|ann|30\n2|bob|41\n", false), None);
        assert_eq!(kind("1|ann\n", "1|ann\n2|bob\n3|cy\n", false), None);
        assert_eq!(kind("", "case $1 in\n  1|2) a;;\n  5|6) b;;\nesac\n", true), None);
    }

    #[test]
    fn escaped_line_breaks_are_told_from_those_in_strings() {
        assert_eq!(kind(CODE, &CODE.replace('\n', "\\n"), true), Some(SlipKind::Escaped));
        assert!(is_escaped(r"# Don't panic\n\nText\n"));
        assert!(!is_escaped(r#"{"a": "one\ntwo\n", "b": "it's\n"}"#));
        assert!(!is_escaped(r"printf a\\nb\\n"));
        assert_eq!(kind(CODE, &CODE.replace("return 1", r"return re(/\n\n/)"), true), None);
    }
}
