//! Recognises a remark that stands in for code a model did not write out.
//!
//! Such remarks draw on a tiny vocabulary, while a real comment that says "existing" or "unchanged"
//! goes on to name things of its own. So the test is how few other words a remark has.

use std::collections::HashSet;

use crate::words;

/// Words that point at code which is elsewhere.
const POINTERS: &[&str] =
    &["existing", "original", "other", "previous", "remainder", "remaining", "rest", "everything"];
/// Words that say it was left out.
const OMISSIONS: &[&str] =
    &["brevity", "elided", "omitted", "same", "snip", "truncated", "unchanged", "unmodified"];
/// Words for pieces of code, in the singular.
const PIECES: &[&str] = &[
    "body",
    "case",
    "class",
    "code",
    "component",
    "config",
    "content",
    "definition",
    "field",
    "file",
    "function",
    "handler",
    "implementation",
    "import",
    "line",
    "logic",
    "method",
    "module",
    "part",
    "route",
    "script",
    "section",
    "struct",
    "style",
    "test",
];
const GLUE: &[&str] = &[
    "above",
    "all",
    "and",
    "are",
    "as",
    "before",
    "below",
    "continues",
    "else",
    "for",
    "go",
    "goes",
    "here",
    "is",
    "keep",
    "kept",
    "left",
    "of",
    "remain",
    "remains",
    "stay",
    "stays",
    "the",
    "this",
    "your",
];
const COMMENT_MARKS: &[&str] = &["//", "/*", "<!--", "#", "--", "(*", "{-", ";", "%"];

/// The first line of `new` that stands in for omitted code. `before` is the file's text: a line
/// that it already has is never one.
pub fn placeholder<'a>(before: &str, new: &'a str) -> Option<&'a str> {
    let is_rewrite = new.lines().next() == before.lines().next();
    placeholder_over(before, if is_rewrite { before } else { "" }, new)
}

/// The same, where `new` is known to take the place of `replaced`.
pub fn placeholder_over<'a>(before: &str, replaced: &str, new: &'a str) -> Option<&'a str> {
    // A comment of only dots is common in examples. It hides code when most of the text is lost.
    let shrunk = new.len() * 2 < replaced.len();
    let mut suspects = new.lines().map(str::trim).filter(|line| stands_in(line, shrunk)).peekable();
    suspects.peek()?;
    let known: HashSet<&str> = before.lines().map(str::trim).collect();
    suspects.find(|line| !known.contains(line))
}

/// Whether a line starts as a comment does in some language.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('{');
    COMMENT_MARKS.iter().any(|mark| line.starts_with(mark)) && !line.starts_with("#[")
}

fn stands_in(line: &str, shrunk: bool) -> bool {
    if line.len() > 160 {
        return false;
    }
    let line = line.replace('…', "...").to_lowercase();
    match comment(&line) {
        Some("..." | "unchanged" | "same as before") => shrunk,
        Some(remark) => says_omitted(remark),
        // Outside a comment it takes dots set apart from words, which no spread syntax has.
        None => {
            let remark = line.trim_matches(['[', ']', '(', ')', '<', '>']);
            let is_prose = remark.chars().all(|c| c.is_alphabetic() || " .()".contains(c));
            let dotted = remark.starts_with("...") || remark.len() < line.len();
            is_prose && dotted && words(remark).count() > 1 && says_omitted(remark)
        }
    }
}

/// The text of the line's comment, unless that could be inside a string.
fn comment(line: &str) -> Option<&str> {
    let find =
        |mark: &&str| line.find(mark).filter(|at| *at == 0 || (mark.len() > 1 || *mark == "#"));
    let (code, comment) = line.split_at(COMMENT_MARKS.iter().filter_map(find).min()?);
    let is_mark = |c: char| c.is_whitespace() || "/*<>!-#{};%()[]".contains(c);
    let remark = comment.trim_matches(is_mark);
    let quoted = code.contains(['"', '\'', '`']);
    (!quoted && (code.is_empty() || remark != "...")).then_some(remark)
}

fn says_omitted(remark: &str) -> bool {
    let remark = remark.replace("no changes", "unchanged").replace("as before", "unchanged");
    let all: Vec<&str> = words(&remark).collect();
    let words: Vec<&str> = all.iter().copied().filter(|word| !GLUE.contains(word)).collect();
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    let is_piece = |word: &&str| {
        PIECES
            .iter()
            .any(|p| word.strip_prefix(p).is_some_and(|end| matches!(end, "" | "s" | "es")))
    };
    let is_pointer = |word: &&str| POINTERS.contains(word);
    let is_omission = |word: &&str| OMISSIONS.contains(word);
    let own = words.iter().filter(|w| !(is_piece(w) || is_pointer(w) || is_omission(w))).count();
    let points = words.iter().any(is_pointer);
    let omits = words.iter().any(is_omission);
    let rest_of = all.starts_with(&["rest", "of"]);

    if remark.starts_with("...") {
        let opens = is_pointer(first) || is_omission(first);
        own <= 2 && (opens || is_omission(last)) || own == 0 && points
    } else if remark.ends_with("...") {
        own <= 1 && is_pointer(first) || own == 0 && omits
    } else if own == 0 {
        let names_code = words.iter().any(|word| matches!(*word, "code" | "implementation"));
        omits && (points || names_code || *last == "brevity")
            || points && (rest_of || all.contains(&"here") || *first == "existing" && names_code)
    } else {
        own <= 2 && (rest_of && is_omission(last) || *last == "brevity")
    }
}
