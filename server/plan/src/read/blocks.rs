//! Markdown's structure as flat lists of ranges, each in the order of the text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::lines;

#[derive(Default)]
pub struct Blocks {
    /// Paragraphs, lists, tables and so on that are inside nothing else.
    pub outermost: Vec<Range<usize>>,
    pub items: Vec<Item>,
    pub runs: Vec<Run>,
    pub spans: Vec<Code>,
    pub code_blocks: Vec<CodeBlock>,
    pub struck: Vec<Range<usize>>,
    /// Quotations that are inside no other.
    pub quotes: Vec<Range<usize>>,
}

pub struct Code {
    /// With its backticks.
    pub range: Range<usize>,
    pub text: String,
}

pub struct CodeBlock {
    pub code: Code,
    /// In lower case; empty if it names none.
    pub language: String,
}

/// Whether one of these ranges, which are in order and apart, holds `at`.
pub fn any_holds(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|it| it.start <= at)
}

fn push_outermost(ranges: &mut Vec<Range<usize>>, range: Range<usize>) {
    if !any_holds(ranges, range.start) {
        ranges.push(range);
    }
}

pub struct Item {
    pub range: Range<usize>,
    pub ordered: bool,
    pub parent: Option<usize>,
}

/// A stretch of inline text: a heading, a paragraph, an item's own words or a table's row.
pub struct Run {
    pub range: Range<usize>,
    pub shape: Shape,
    pub item: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Shape {
    Text,
    /// With its level and its whole range, markers included.
    Heading(u8, Range<usize>),
    TableHead,
    Row,
    /// A line of a code block.
    Code,
}

pub fn of(text: &str) -> Blocks {
    let mut blocks = Blocks::default();
    let (mut lists, mut items) = (Vec::new(), Vec::new());
    let mut depth = 0;
    let mut shape = Shape::Text;
    let mut in_run = false;
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let item = items.last().copied();
        match &event {
            Event::Start(tag) if is_block(tag.to_end()) => {
                let range = lines::trim(text, range);
                if depth == 0 {
                    blocks.outermost.push(range.clone());
                }
                depth += 1;
                in_run = false;
                match tag {
                    Tag::List(first) => lists.push(first.is_some()),
                    Tag::Item => {
                        items.push(blocks.items.len());
                        let ordered = lists.last() == Some(&true);
                        blocks.items.push(Item { range, ordered, parent: item });
                    }
                    Tag::Heading { level, .. } => shape = Shape::Heading(*level as u8, range),
                    Tag::BlockQuote(_) => push_outermost(&mut blocks.quotes, range),
                    Tag::CodeBlock(kind) => {
                        shape = Shape::Code;
                        let language = match kind {
                            CodeBlockKind::Fenced(info) => text::words(info).next(),
                            CodeBlockKind::Indented => None,
                        };
                        let language = language.unwrap_or_default().to_lowercase();
                        let code = Code { range, text: String::new() };
                        blocks.code_blocks.push(CodeBlock { code, language });
                    }
                    Tag::TableHead | Tag::TableRow => {
                        let shape =
                            if *tag == Tag::TableHead { Shape::TableHead } else { Shape::Row };
                        blocks.runs.push(Run { range, shape, item });
                        in_run = true;
                    }
                    _ => {}
                }
            }
            Event::End(tag) if is_block(*tag) => {
                depth -= 1;
                (in_run, shape) = (false, Shape::Text);
                match tag {
                    TagEnd::List(_) => drop(lists.pop()),
                    TagEnd::Item => drop(items.pop()),
                    _ => {}
                }
            }
            Event::Html(_) | Event::Rule | Event::End(_) | Event::Start(Tag::TableCell) => {}
            Event::Text(code) if shape == Shape::Code => {
                if let Some(block) = blocks.code_blocks.last_mut() {
                    block.code.text.push_str(code);
                }
                for line in lines::of(&text[range.clone()]) {
                    let range = range.start + line.start..range.start + line.range().end;
                    blocks.runs.push(Run { range, shape: Shape::Code, item });
                }
            }
            _ => {
                match event {
                    Event::Code(code) => {
                        blocks.spans.push(Code { range: range.clone(), text: code.into_string() })
                    }
                    Event::Start(Tag::Strikethrough) => {
                        push_outermost(&mut blocks.struck, range.clone())
                    }
                    _ => {}
                }
                match blocks.runs.last_mut().filter(|_| in_run) {
                    Some(run) => run.range.end = run.range.end.max(range.end),
                    None => blocks.runs.push(Run { range, shape: shape.clone(), item }),
                }
                in_run = true;
            }
        }
    }
    blocks
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::*;
    !matches!(tag, Emphasis | Strong | Strikethrough | Link | Image | TableCell)
}
