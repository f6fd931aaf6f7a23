//! A file cut into passages that can be quoted alone: whole definitions, and what lies between.

use std::ops::Range;

use crate::Definition;

/// A class or the like that is longer than this is cut into its members.
const CONTAINER_LINES: usize = 30;
/// The same for a function with others inside.
const FUNCTION_LINES: usize = 80;
/// No definition that is longer than this stays whole.
const MOST_LINES: usize = 200;
/// What is no whole definition is cut into pieces of at most this.
const PIECE_LINES: usize = 40;
const CONTAINERS: &[&str] = &[
    "class",
    "enum",
    "impl",
    "interface",
    "mod",
    "module",
    "namespace",
    "object",
    "struct",
    "trait",
];

pub(super) struct Passage<'a> {
    /// From 1.
    pub lines: Range<usize>,
    /// What it defines or is a piece of, and then what holds that, innermost first.
    pub within: Vec<&'a Definition>,
}

/// They follow each other and leave out only blank lines. `definitions` are in the file's order.
pub(super) fn passages<'a>(lines: &[&str], definitions: &'a [Definition]) -> Vec<Passage<'a>> {
    let mut cutter = Cutter { lines, open: Vec::new(), next: 1, passages: Vec::new() };
    for (index, definition) in definitions.iter().enumerate() {
        if definition.line < cutter.next {
            continue;
        }
        cutter.close_before(definition.line);
        cutter.cut(extent(lines, definition).start, PIECE_LINES);
        cutter.open.push(definition);
        let most = match definitions.get(index + 1) {
            Some(inner) if inner.line <= definition.end_line && is_container(definition) => {
                CONTAINER_LINES
            }
            Some(inner) if inner.line <= definition.end_line => FUNCTION_LINES,
            _ => MOST_LINES,
        };
        if definition.end_line - definition.line < most {
            cutter.cut(definition.end_line + 1, usize::MAX);
            cutter.open.pop();
        }
    }
    cutter.close_before(usize::MAX);
    cutter.cut(lines.len() + 1, PIECE_LINES);
    cutter.passages
}

/// A definition's lines, with the comments, attributes and decorators above it.
pub(super) fn extent(lines: &[&str], definition: &Definition) -> Range<usize> {
    let belongs = |line: &&&str| {
        ["//", "/*", "*", "#", "@", "--"].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    let above = lines.get(..definition.line - 1).unwrap_or_default().iter().rev();
    definition.line - above.take_while(belongs).count()..definition.end_line + 1
}

fn is_container(definition: &Definition) -> bool {
    let words = definition.signature.split([' ', '<']).take_while(|word| !word.contains('('));
    words.take(4).any(|word| CONTAINERS.contains(&word))
}

struct Cutter<'a, 'b> {
    lines: &'b [&'b str],
    /// The definitions that hold the next line, outermost first.
    open: Vec<&'a Definition>,
    next: usize,
    passages: Vec<Passage<'a>>,
}

impl Cutter<'_, '_> {
    fn close_before(&mut self, line: usize) {
        while let Some(end) = self.open.last().map(|it| it.end_line).filter(|end| *end < line) {
            self.cut(end + 1, PIECE_LINES);
            self.open.pop();
        }
    }

    /// Makes passages of the lines before `end`.
    fn cut(&mut self, end: usize, most: usize) {
        let end = end.min(self.lines.len() + 1);
        while self.next < end {
            if self.lines[self.next - 1].trim().is_empty() {
                self.next += 1;
                continue;
            }
            let lines = self.next..end.min(self.next.saturating_add(most));
            self.next = lines.end;
            self.passages
                .push(Passage { lines, within: self.open.iter().rev().copied().collect() });
        }
    }
}
