//! Code with its comments and the insides of its strings turned into spaces, byte for byte, so
//! that an example in a docstring is not taken for a definition.

use memchr::{memchr, memchr3, memmem};

use crate::language::{Family, is_word_byte};

pub(crate) fn blank(text: &str, family: Family) -> String {
    let source = text.as_bytes();
    let mut code = source.to_vec();
    let mut at = 0;
    let may_open = |byte: &u8| matches!(byte, b'/' | b'#' | b'-' | b'"' | b'\'' | b'`' | b'[');
    while let Some(skipped) = source[at..].iter().position(may_open) {
        at += skipped;
        let (kept, length) = match comment(source, at, family) {
            Some(length) => (0, length),
            None => (1, string(source, at, family).unwrap_or(1)),
        };
        let end = source.len().min(at + length);
        for byte in &mut code[at + kept..end] {
            *byte = if *byte == b'\n' { b'\n' } else { b' ' };
        }
        at = end;
    }
    // Every blanked stretch starts and ends at an ASCII byte or the end of the text.
    String::from_utf8(code).unwrap_or_default()
}

/// The length of the comment that starts at `at`, if one does.
fn comment(source: &[u8], at: usize, family: Family) -> Option<usize> {
    let rest = &source[at..];
    match (family, rest) {
        (Family::Python, [b'#', ..]) => Some(line_length(rest)),
        (Family::Hash | Family::Shell, [b'#', ..]) => {
            source[..at].last().is_none_or(u8::is_ascii_whitespace).then(|| line_length(rest))
        }
        (Family::Lua, [b'-', b'-', b'[', b'[', ..]) => Some(through(rest, 4, b"]]")),
        (Family::Lua, [b'-', b'-', ..]) => Some(line_length(rest)),
        (Family::Python | Family::Hash | Family::Shell | Family::Lua, _) => None,
        (_, [b'/', b'/', ..]) => Some(line_length(rest)),
        (_, [b'/', b'*', ..]) => Some(through(rest, 2, b"*/")),
        _ => None,
    }
}

/// The length of the string that starts at `at`, if one does.
fn string(source: &[u8], at: usize, family: Family) -> Option<usize> {
    let (before, rest) = source.split_at(at);
    match (family, rest) {
        (Family::Rust, [b'"', ..]) => {
            let hashes = before.iter().rev().take_while(|&&byte| byte == b'#').count();
            Some(match before[..at - hashes].last() {
                Some(b'r') => through(rest, 1, &[&rest[..1], &before[at - hashes..]].concat()),
                _ => quoted(rest),
            })
        }
        // Anything else after an apostrophe is a lifetime, or a letter that does no harm.
        (Family::Rust, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => Some(on_one_line(rest)),
        (Family::Rust, _) | (Family::Shell | Family::Lua, [b'`', ..]) => None,
        (Family::Python, [b'\'', b'\'', b'\'', ..]) => Some(through(rest, 3, b"'''")),
        (_, [b'"', b'"', b'"', ..]) => Some(through(rest, 3, b"\"\"\"")),
        (Family::C, [b'\'', ..]) if before.last().is_some_and(u8::is_ascii_digit) => None,
        (_, [b'"' | b'\'', ..]) => Some(on_one_line(rest)),
        (Family::Go, [b'`', ..]) => Some(through(rest, 1, b"`")),
        (Family::Script, [b'`', ..]) => Some(quoted(rest)),
        (Family::Script, [b'/', next, ..]) if *next != b'>' => {
            // A regular expression stands where a value is due; after a value, `/` divides.
            let last = before.trim_ascii_end().last().copied().unwrap_or(b'(');
            let divides = is_word_byte(last) || b")]}<\"'".contains(&last);
            (!divides || before.ends_with(b"return ")).then(|| on_one_line(rest))
        }
        (Family::Lua, [b'[', b'[', ..]) => Some(through(rest, 2, b"]]")),
        _ => None,
    }
}

fn line_length(rest: &[u8]) -> usize {
    memchr(b'\n', rest).unwrap_or(rest.len())
}

fn through(rest: &[u8], opening: usize, closing: &[u8]) -> usize {
    memmem::find(&rest[opening..], closing).map_or(rest.len(), |at| opening + at + closing.len())
}

/// A quote that is never closed spoils only its own line.
fn on_one_line(rest: &[u8]) -> usize {
    quoted_until(rest, b'\n')
}

fn quoted(rest: &[u8]) -> usize {
    quoted_until(rest, rest[0])
}

/// Up to and with the next unescaped copy of the first byte, or `stop`.
fn quoted_until(rest: &[u8], stop: u8) -> usize {
    let mut at = 1;
    while let Some(found) = rest.get(at..).and_then(|it| memchr3(rest[0], stop, b'\\', it)) {
        at += found + 1;
        if rest[at - 1] != b'\\' {
            return at;
        }
        at += 1;
    }
    rest.len()
}
