//! Definitions and uses from a syntax tree: each grammar's tags query, and what it leaves out.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use memchr::memmem;
use tree_sitter::{Language, Node, Query, QueryCursor, StreamingIterator, Tree};

use super::definition::Definition;
use super::scanner::{scan, signature};
use crate::blank::blank;
use crate::language::{self, Family, is_word_byte};
use crate::syntax::Grammar;

const C: &str = include_str!("tags/c.scm");
const SCRIPT: &str = include_str!("tags/javascript.scm");
const TYPESCRIPT: &[&str] = &[
    tree_sitter_javascript::TAGS_QUERY,
    tree_sitter_typescript::TAGS_QUERY,
    SCRIPT,
    include_str!("tags/typescript.scm"),
];

/// Compiling a query takes tens of milliseconds, so each is compiled when it is first needed.
fn query(path: &Path, language: &Language) -> Option<&'static Query> {
    static COMPILED: [OnceLock<Query>; 10] = [const { OnceLock::new() }; 10];
    let (slot, sources): (usize, &[&str]) = match language::extension(path).as_str() {
        "rs" => (0, &[tree_sitter_rust::TAGS_QUERY, include_str!("tags/rust.scm")]),
        "py" | "pyi" => (1, &[tree_sitter_python::TAGS_QUERY, include_str!("tags/python.scm")]),
        "js" | "jsx" | "mjs" | "cjs" => (2, &[tree_sitter_javascript::TAGS_QUERY, SCRIPT]),
        "ts" | "mts" | "cts" => (3, TYPESCRIPT),
        "tsx" => (4, TYPESCRIPT),
        "go" => (5, &[tree_sitter_go::TAGS_QUERY, include_str!("tags/go.scm")]),
        "java" => (6, &[tree_sitter_java::TAGS_QUERY, include_str!("tags/java.scm")]),
        "c" => (7, &[tree_sitter_c::TAGS_QUERY, C]),
        "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => {
            (8, &[tree_sitter_cpp::TAGS_QUERY, C, include_str!("tags/cpp.scm")])
        }
        "rb" => (9, &[tree_sitter_ruby::TAGS_QUERY]),
        _ => return None,
    };
    let compile = || Query::new(language, &sources.concat()).expect("the queries are constants");
    Some(COMPILED[slot].get_or_init(compile))
}

pub(crate) struct Parsed<'a> {
    path: &'a Path,
    text: &'a str,
    /// `None` without a grammar, and for a file that is too large or too slow to parse.
    tree: Option<(Tree, &'static Query)>,
}

impl<'a> Parsed<'a> {
    pub(crate) fn new(path: &'a Path, text: &'a str) -> Self {
        let parse = |grammar: Grammar| {
            let query = query(path, &grammar.language)?;
            Some((grammar.parse(text)?, query))
        };
        Self { path, text, tree: Grammar::of(path).and_then(parse) }
    }

    pub(crate) fn definitions(&self) -> Vec<Definition> {
        let Some((tree, query)) = &self.tree else { return scan(self.path, self.text) };
        let code = self.code();
        let mut found = Vec::new();
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, tree.root_node(), self.text.as_bytes());
        while let Some(tag) = matches.next() {
            let capture = |start: &str| {
                let is_it = |index: u32| query.capture_names()[index as usize].starts_with(start);
                tag.captures.iter().find(|it| is_it(it.index)).map(|it| it.node)
            };
            let (Some(name), Some(node)) = (capture("name"), capture("definition").and_then(whole))
            else {
                continue;
            };
            // Annotations and a return type may stand on the lines above the name's.
            let start = (name.start_byte() - name.start_position().column).min(self.text.len());
            let start = self.text.len() - self.text[start..].trim_ascii_start().len();
            // A line of minified code holds many.
            let start = if name.start_byte() - start > 200 { name.start_byte() } else { start };
            let end = node.end_position();
            found.push(Definition {
                name: self.text[name.byte_range()].to_owned(),
                line: name.start_position().row + 1,
                end_line: (end.row + usize::from(end.column > 0))
                    .max(name.start_position().row + 1),
                signature: signature(&self.text[start..], &code[start..]),
            });
        }
        // The body of a Rust macro is not parsed, and often holds definitions.
        if tree.root_node().has_error() || language::family(self.path) == Some(Family::Rust) {
            let tagged: HashSet<_> = found.iter().map(|it| it.line).collect();
            found.extend(
                scan(self.path, self.text).into_iter().filter(|it| !tagged.contains(&it.line)),
            );
        }
        found.sort_by_key(|it| it.line);
        let mut seen = HashSet::new();
        found.retain(|it| seen.insert((it.line, it.name.clone())));
        found
    }

    /// The lines, from 1, where `name` stands in code and not in a comment or a string. The tags
    /// queries know calls only, and in C not even those, so each place is looked up in the tree.
    pub(crate) fn mentions(&self, name: &str) -> Vec<usize> {
        let code = if self.tree.is_some() { self.text.to_owned() } else { self.code() };
        let is_code = |at: &usize| {
            let Some((tree, _)) = &self.tree else { return true };
            let node = tree.root_node().descendant_for_byte_range(*at, at + name.len());
            let prose = ["comment", "string", "heredoc", "jsx_text"];
            node.is_none_or(|node| !prose.iter().any(|kind| node.kind().contains(kind)))
        };
        let (mut line, mut counted) = (1, 0);
        let number = |at: usize| {
            line += memchr::memchr_iter(b'\n', &code.as_bytes()[counted..at]).count();
            counted = at;
            line
        };
        let mut lines: Vec<_> =
            whole_words(code.as_bytes(), name).filter(is_code).map(number).collect();
        lines.dedup();
        lines
    }

    /// The text with its comments and strings overwritten.
    fn code(&self) -> String {
        language::family(self.path).map_or_else(|| self.text.to_owned(), |it| blank(self.text, it))
    }
}

/// C's tags mark only the declarator, of prototypes too, and every mention of an `enum`.
fn whole(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "function_declarator" => {
            let mut above = std::iter::successors(node.parent(), Node::parent);
            above
                .find(|it| !it.kind().ends_with("declarator"))
                .filter(|it| it.kind() != "declaration")
        }
        "enum_specifier" => node.child_by_field_name("body").map(|_| node),
        "declaration" => None,
        _ => Some(node),
    }
}

/// Where `name` stands with no letter beside it.
pub(crate) fn whole_words(content: &[u8], name: &str) -> impl Iterator<Item = usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !is_word_byte(byte));
    memmem::find_iter(content, name)
        .filter(move |&at| is_edge(content[..at].last()) && is_edge(content.get(at + name.len())))
}
