//! Whether an edit broke a file's syntax.
//!
//! A false alarm holds a good change back, so in doubt there is no error.

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser};

use crate::language;
use crate::page::clip;

const MAX_BYTES: usize = 1 << 20;
/// Recovering from errors can take a parser far longer than the file's size suggests.
const MAX_TIME: Duration = Duration::from_secs(2);

/// "line 12: …" when `after` has an error that `before` had not. Files over 1 MB, and those in
/// languages without a grammar here, are not checked.
pub fn new_syntax_error(path: &Path, before: &str, after: &str) -> Option<String> {
    let grammar = grammar(path)?;
    let errors = errors(&grammar, after).filter(|errors| !errors.is_empty())?;
    let old = self::errors(&grammar, before)?;
    if errors.len() <= old.len() {
        return None;
    }
    let error = errors
        .iter()
        .find(|it| old.iter().all(|old| before[old.line.clone()] != after[it.line.clone()]))?;
    let line = clip(after[error.line.clone()].trim(), 0, 120);
    Some(format!("line {}: {} in `{line}`", error.row + 1, error.what))
}

fn grammar(path: &Path) -> Option<Language> {
    Some(Language::new(match language::extension(path).as_str() {
        "rs" => tree_sitter_rust::LANGUAGE,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        "c" => tree_sitter_c::LANGUAGE,
        "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => tree_sitter_cpp::LANGUAGE,
        "rb" => tree_sitter_ruby::LANGUAGE,
        "json" => tree_sitter_json::LANGUAGE,
        "toml" => tree_sitter_toml_ng::LANGUAGE,
        "sh" | "bash" => tree_sitter_bash::LANGUAGE,
        _ => return None,
    }))
}

struct SyntaxError {
    row: usize,
    line: Range<usize>,
    what: String,
}

/// `None` if the text is too large or too slow to parse.
fn errors(grammar: &Language, text: &str) -> Option<Vec<SyntaxError>> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let started = Instant::now();
    let mut too_slow = |_: &ParseState| started.elapsed() > MAX_TIME;
    let options = ParseOptions::new().progress_callback(&mut too_slow);
    let mut input = |at, _| text.as_bytes().get(at..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut input, None, Some(options))?;

    let mut errors = Vec::new();
    let mut cursor = tree.walk();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let faulty: Vec<_> = node.children(&mut cursor).filter(Node::has_error).collect();
        if faulty.is_empty() && node.has_error() {
            let start = node.start_byte() - node.start_position().column;
            let end = text[start..].find('\n').map_or(text.len(), |end| start + end);
            let what = if node.is_missing() {
                format!("missing `{}`", node.kind())
            } else {
                "syntax error".into()
            };
            errors.push(SyntaxError { row: node.start_position().row, line: start..end, what });
        }
        pending.extend(faulty.into_iter().rev());
    }
    Some(errors)
}
