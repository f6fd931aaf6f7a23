//! What can be told from the words of a task, before any research.

use crate::parse_request;

const SLUG_WORDS: usize = 6;
const SLUG_BYTES: usize = 48;

/// A name such as "add-verbose-flag": never empty, and safe as a file name everywhere.
pub fn slug(task: &str) -> String {
    let lower = task.to_lowercase().replace(['\'', '’'], "");
    let noise =
        ["", "a", "an", "the", "please", "to", "of", "for", "in", "on", "and", "that", "with"];
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !noise.contains(word));
    let mut slug = words.take(SLUG_WORDS).collect::<Vec<_>>().join("-");
    if slug.len() > SLUG_BYTES {
        let end = slug.floor_char_boundary(SLUG_BYTES);
        slug.truncate(slug[..end].rfind('-').unwrap_or(end));
    }
    // Windows keeps these names for devices, whatever the extension.
    let device = slug.trim_end_matches(char::is_numeric);
    match device {
        _ if slug.is_empty() => "plan".to_owned(),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => slug + "-plan",
        _ => slug,
    }
}

/// Why a direct request had better be planned first, as a clause that starts with "it".
pub fn reason_to_plan(request: &str) -> Option<&'static str> {
    let parsed = parse_request(request);
    let lower = request.to_lowercase();
    let words: Vec<&str> = lower
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .collect();
    let says = |phrases: &[&str]| {
        phrases.iter().any(|phrase| {
            let phrase: Vec<&str> = phrase.split(' ').collect();
            words.windows(phrase.len()).any(|window| window == phrase)
        })
    };
    let is_slight = says(&["typo", "typos", "comment", "docstring", "spelling", "wording"]);
    let is_precise = !parsed.mentions.is_empty();
    if parsed.mentioned_files().len() >= 3
        || says(&[
            "across the codebase",
            "whole codebase",
            "entire codebase",
            "all files",
            "every file",
            "across the project",
        ])
    {
        Some("it spans three or more files")
    } else if is_slight {
        None
    } else if says(&[
        "schema",
        "schemas",
        "migration",
        "migrations",
        "database table",
        "alter table",
    ]) {
        Some("it changes a schema")
    } else if says(&[
        "auth",
        "authentication",
        "authorization",
        "authorisation",
        "oauth",
        "oauth2",
        "sso",
        "jwt",
        "login flow",
    ]) {
        Some("it touches authentication")
    } else if !is_precise
        && words.len() <= 12
        && says(&[
            "improve",
            "better",
            "faster",
            "clean up",
            "cleanup",
            "refactor",
            "optimize",
            "optimise",
            "redesign",
            "modernize",
            "modernise",
            "overhaul",
            "rewrite",
            "somehow",
            "everything",
            "nicer",
            "more robust",
        ])
    {
        Some("it does not say what should change")
    } else {
        None
    }
}
