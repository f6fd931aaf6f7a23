//! Tells paths and symbols from ordinary words by their spelling.

use std::ops::Range;

use super::vocabulary::{is_command, is_extension, is_file_name, is_usual_folder};

/// In bytes. Anything longer is data, not a name.
pub const LONGEST: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Path,
    Symbol,
    /// Perhaps a path: `cli/args`, `schema.xyz`.
    Guess,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub sort: Sort,
    /// Within the word that was read.
    pub range: Range<usize>,
    pub name: String,
    pub line: Option<usize>,
}

/// `quoted` says that the word stood in backticks.
pub fn read(word: &str, quoted: bool) -> Option<Name> {
    if word.len() > LONGEST || word.contains("://") || word.contains('\n') {
        return None;
    }
    let (path, line) = split_place(word);
    if let Some(sort) = path_sort(path, quoted) {
        let name = path.replace("\\_", "_").replace('\\', "/");
        let name = name.trim_start_matches("./").to_owned();
        return Some(Name { sort, range: 0..path.len(), name, line })
            .filter(|name| !name.name.is_empty());
    }
    let symbol = word.split(['(', '<']).next()?.trim_end_matches('!');
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    let is_dotted = path.contains('.') && path.split('.').all(|part| part.len() > 1);
    let is_nested = path
        .split_once('/')
        .is_some_and(|(first, rest)| is_usual_folder(first) || rest.contains('/'));
    let sort = if quoted && symbol.split("::").flat_map(|part| part.split('.')).all(is_identifier) {
        Sort::Symbol
    } else if is_spelled_as_path(path) && (quoted || is_dotted || is_nested) && !path.contains(' ')
    {
        return Some(Name { sort: Sort::Guess, range: 0..path.len(), name: path.into(), line });
    } else {
        return None;
    };
    Some(Name { sort, range: 0..symbol.len(), name: symbol.into(), line: None })
}

/// Splits off `:12`, `:12-20`, `:12:5`, `#L12`, `#anchor`, `::symbol` or `:symbol`.
fn split_place(word: &str) -> (&str, Option<usize>) {
    let drive = if matches!(word.get(1..3), Some(":/" | ":\\")) { 2 } else { 0 };
    let Some(at) = word[drive..].find([':', '#']).map(|at| at + drive) else { return (word, None) };
    let place = word[at + 1..].trim_start_matches(['L', '~']);
    let digits = place.bytes().take_while(u8::is_ascii_digit).count();
    (&word[..at], place[..digits].parse().ok())
}

fn is_spelled_as_path(path: &str) -> bool {
    path.contains(char::is_alphabetic)
        && !path.starts_with(['-', '$', '%', '!'])
        && !path.contains(['=', '"', '|', ';', '<', '>', '`'])
        && (!path.contains(',') || path.contains('{'))
}

fn path_sort(path: &str, quoted: bool) -> Option<Sort> {
    if !is_spelled_as_path(path) {
        return None;
    }
    let first = path.split(['/', '\\']).next()?;
    let last = path.rsplit(['/', '\\']).next()?;
    let nested = first.len() < path.len();
    let (stem, extension) = last.rsplit_once('.').unwrap_or((last, ""));
    let known = is_extension(extension)
        || is_file_name(last)
        || is_file_name(stem) && !extension.is_empty();
    if path.contains(' ') {
        let (opening, rest) = path.split_once(' ')?;
        let is_command = is_command(opening)
            || opening.starts_with("./")
            || rest.starts_with('-')
            || rest.contains(" -") && !rest.contains(" - ");
        let is_sentence = path.split('/').any(|part| part.matches(' ').count() > 4);
        let is_two = opening.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension));
        return ((known || last.is_empty()) && !is_command && !is_two && !is_sentence)
            .then_some(Sort::Path);
    }
    if !nested {
        let is_product = !quoted
            && extension == "js"
            && matches!(
                &*stem.to_lowercase(),
                "node"
                    | "next"
                    | "vue"
                    | "nuxt"
                    | "react"
                    | "three"
                    | "express"
                    | "d3"
                    | "chart"
                    | "nest"
            );
        let is_member = matches!(
            stem,
            "self" | "this" | "console" | "process" | "res" | "req" | "response" | "os" | "sys"
        ) && !matches!(extension, "rs" | "py" | "js" | "ts" | "go" | "c" | "h");
        // `.ts` is a kind of file, not a file.
        let is_file = known && (!stem.is_empty() || is_file_name(last)) && !path.contains('(');
        return (is_file && !is_product && !is_member).then_some(Sort::Path);
    }
    let has_extension = !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphabetic());
    let is_host = [".com", ".org", ".io", ".net", ".dev"].iter().any(|end| first.ends_with(end));
    let sure = known
        || last.is_empty()
        || path.contains('*')
        || first == "."
        || quoted && (has_extension || is_usual_folder(first))
        || first == "src";
    let is_pair =
        first.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && end == extension);
    Some(if sure && !is_host && !is_pair { Sort::Path } else { Sort::Guess })
}
