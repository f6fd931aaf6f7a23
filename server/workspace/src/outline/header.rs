//! Whether a line of blanked code opens a definition, and of what name.

use crate::language::{Family, is_word_byte};

/// How far a parameter list may run before we stop looking for the body.
const HEADER_BYTES: usize = 2000;

const MODIFIERS: &[&str] = &[
    "abstract",
    "async",
    "case",
    "const",
    "data",
    "declare",
    "default",
    "export",
    "extern",
    "fileprivate",
    "final",
    "inline",
    "internal",
    "local",
    "mut",
    "mutating",
    "open",
    "override",
    "partial",
    "private",
    "protected",
    "pub",
    "public",
    "readonly",
    "sealed",
    "static",
    "suspend",
    "typedef",
    "unsafe",
];
/// Words before a parenthesis that do not name a function.
const STATEMENTS: &[&str] = &[
    "await",
    "case",
    "catch",
    "do",
    "else",
    "for",
    "foreach",
    "function",
    "if",
    "lock",
    "new",
    "return",
    "sizeof",
    "switch",
    "synchronized",
    "throw",
    "try",
    "using",
    "while",
    "with",
    "yield",
];

fn keywords(family: Family) -> &'static [&'static str] {
    match family {
        Family::Rust => &["fn", "struct", "enum", "union", "trait", "type", "mod", "macro_rules"],
        Family::Go => &["func", "type"],
        Family::Python => &["def", "class"],
        Family::Script => &["function", "class", "interface", "enum", "type", "namespace"],
        Family::C => &["class", "struct", "enum", "union", "interface", "record", "namespace"],
        Family::Keyword => &[
            "fn",
            "fun",
            "func",
            "function",
            "def",
            "class",
            "struct",
            "enum",
            "interface",
            "trait",
            "object",
            "protocol",
            "extension",
            "actor",
            "contract",
            "message",
            "service",
            "rpc",
        ],
        Family::Hash => &[
            "def",
            "defp",
            "defmacro",
            "defmodule",
            "class",
            "module",
            "struct",
            "sub",
            "function",
            "func",
            "proc",
        ],
        Family::Shell | Family::Lua => &["function"],
    }
}

/// `line` has no indentation; `onward` is the code from its start to the end of the file.
pub(super) fn defined<'a>(
    line: &'a str,
    onward: &'a str,
    top_level: bool,
    family: Family,
) -> Option<&'a str> {
    let onward = &onward[..onward.floor_char_boundary(HEADER_BYTES)];
    let mut rest = line;
    let mut constant = false;
    loop {
        let (word, after) = split_word(rest);
        if keywords(family).contains(&word) && after.starts_with([' ', '\t', '*', '!']) {
            let as_function = || function(line, onward, family).filter(|_| family == Family::C);
            return after_keyword(word, after, family).or_else(as_function);
        } else if family == Family::Rust && word == "impl" {
            return implemented(after);
        } else if !MODIFIERS.contains(&word) || !after.starts_with([' ', '(']) {
            break;
        }
        constant |= matches!(word, "const" | "static");
        // `pub(crate)`, `extern "C"`
        rest = skip_group(after, '(', ')').trim_start_matches([' ', '"']);
    }
    let (word, after) = split_word(rest);
    let declared = |keywords: &[&str]| match keywords.contains(&word) {
        true => Some(split_word(after.trim_start())),
        false => constant.then_some((word, after)),
    };
    let name = match family {
        Family::Rust => (constant && after.starts_with(':')).then_some(word),
        Family::Go => declared(&["var"]).filter(|_| top_level).map(|(name, _)| name),
        Family::Python | Family::Hash => {
            let assigned =
                after.starts_with(" = ") || (after.starts_with(": ") && after.contains('='));
            (top_level && assigned).then_some(word)
        }
        Family::Script => match declared(&["let", "var"]).filter(|_| !after.starts_with('(')) {
            Some((name, value)) => (top_level || is_function_value(value)).then_some(name),
            None => assigned_function(rest).or_else(|| function(line, onward, family)),
        },
        Family::C => match line.strip_prefix('#').map(str::trim_start) {
            Some(directive) => Some(split_word(directive.strip_prefix("define")?.trim_start()).0),
            None => type_alias(line, top_level).or_else(|| function(line, onward, family)),
        },
        Family::Shell => function(line, onward, family),
        Family::Lua => assigned_function(rest),
        Family::Keyword => None,
    };
    name.filter(|name| !name.is_empty())
}

fn after_keyword<'a>(keyword: &str, after: &'a str, family: Family) -> Option<&'a str> {
    let mut rest = after.trim_start_matches([' ', '\t', '*', '!']);
    // Go's receiver, Kotlin's type parameters, C++'s `enum class`.
    rest = skip_group(rest, '(', ')').trim_start();
    rest = skip_group(rest, '<', '>').trim_start();
    rest = rest.strip_prefix("class ").unwrap_or(rest);
    let (name, after) = last_of_path(rest);
    let after = after.trim();
    let is_definition = match (family, keyword) {
        // Not `struct page *next;`, nor a function that returns a struct.
        (Family::C, "struct" | "enum" | "union" | "class") => {
            let opens = after.is_empty() || after.starts_with(['{', ':', '<']);
            opens || ["extends", "implements", "final", "permits"].contains(&split_word(after).0)
        }
        (Family::Script, "type") => after.starts_with(['=', '<']),
        (Family::Go, "func") => after.starts_with(['(', '[']),
        _ => true,
    };
    (is_definition && !name.is_empty()).then_some(name)
}

/// The type of an `impl` block.
fn implemented(after: &str) -> Option<&str> {
    let rest = skip_group(after.starts_with([' ', '<']).then_some(after)?, '<', '>');
    let target = rest.split_once(" for ").map_or(rest, |(_, target)| target);
    Some(last_of_path(target.trim_start_matches([' ', '&'])).0).filter(|name| !name.is_empty())
}

/// `typedef unsigned long size;`, and the `} point;` that ends a nameless struct.
fn type_alias(line: &str, top_level: bool) -> Option<&str> {
    let is_alias = line.starts_with("typedef ") || (top_level && line.starts_with("} "));
    is_alias.then_some(last_word(line.strip_suffix(';')?)).filter(|name| !name.is_empty())
}

/// `a.b = function`, `handle = async (event) =>`, `key: function`.
fn assigned_function(line: &str) -> Option<&str> {
    let (name, value) = last_of_path(line);
    let is_member = value.starts_with(": function") || value.starts_with(": async function");
    (is_member || (value.trim_start().starts_with('=') && is_function_value(value))).then_some(name)
}

fn is_function_value(declaration: &str) -> bool {
    let Some((_, value)) = declaration.split_once("= ") else { return false };
    let value = value.strip_prefix("async").unwrap_or(value).trim_start();
    let after_parameters = skip_group(split_word(value).1, '(', ')').trim_start();
    split_word(value).0 == "function"
        || after_parameters.starts_with("=>")
        || (after_parameters.starts_with(':') && after_parameters.contains("=>"))
}

/// A function without a keyword: perhaps a type, a name, parameters, and then a body.
fn function<'a>(line: &'a str, onward: &str, family: Family) -> Option<&'a str> {
    let head = &line[..line.find('(')?];
    let plain = |byte: u8| is_word_byte(byte) || b" \t*&<>[],:~?@#$.-".contains(&byte);
    if !head.bytes().all(plain) || head.starts_with([':', ',', '.', '?', '@', '&']) {
        return None;
    }
    let named = match family {
        Family::Script => head.split('<').next()?,
        _ => head,
    };
    let name = last_word(named.trim_end());
    let before = &named[..named.trim_end().len() - name.len()];
    let is_statement = STATEMENTS.contains(&name) || STATEMENTS.contains(&split_word(head).0);
    if name.is_empty() || is_statement || before.ends_with('.') || before.ends_with("->") {
        return None;
    }
    let tail = onward.get(head.len()..).map(|it| skip_group(it, '(', ')'))?;
    let (between, next) = tail.split_at(tail.find(['{', ';', '(', ')', '}', '='])?);
    let is_typed = !before.trim().is_empty();
    let between = between.trim();
    let fits = match family {
        Family::Script => {
            between.is_empty() || (between.starts_with(':') && !between.contains('\n'))
        }
        _ => !between.starts_with([',', '.', '?', '&', '|', '+']) && between.lines().count() <= 2,
    };
    // A constructor's initialisers come before its body.
    let has_body = next.starts_with('{') || (family == Family::C && between.starts_with(':'));
    // `list_for_each(item, list) {` is a loop.
    let is_macro = family == Family::C && !is_typed && name.contains("each");
    (fits && has_body && !is_macro).then_some(name)
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

fn last_word(text: &str) -> &str {
    &text[text.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1)..]
}

/// The last name of `a.b.c` or `a::b`, and what follows it.
fn last_of_path(text: &str) -> (&str, &str) {
    let (mut name, mut after) = split_word(text);
    while after.starts_with(['.', ':']) {
        match split_word(after.trim_start_matches(['.', ':'])) {
            ("", _) => break,
            next => (name, after) = next,
        }
    }
    (name, after)
}

/// What follows the bracketed group that `text` starts with; all of it if it starts with none.
fn skip_group(text: &str, open: char, close: char) -> &str {
    if !text.starts_with(open) {
        return text;
    }
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.map_or("", |end| &text[end + 1..])
}
