//! The tools that only look. They take a view and nothing else, so they can run side by side.

use std::fmt::Write;
use std::time::Duration;

use model::Call;
use serde::Deserialize;
use workspace::{Excerpt, Hit, View};

use super::arguments;

const SEARCH_HITS: usize = 10;
const SEARCH_BUDGET: Duration = Duration::from_secs(10);
const OUTLINE_LINES: usize = 16;

#[derive(Deserialize)]
pub(crate) struct ReadFile {
    pub path: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct Grep {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
    offset: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct Glob {
    pattern: String,
    offset: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct Search {
    query: String,
}

#[derive(Deserialize)]
pub(crate) struct Symbols {
    name: Option<String>,
    path: Option<String>,
    offset: Option<usize>,
}

#[derive(Deserialize)]
pub(crate) struct Git {
    command: String,
}

pub(crate) enum Lookup {
    Read(ReadFile),
    Grep(Grep),
    Glob(Glob),
    Search(Search),
    Symbols(Symbols),
    Git(Git),
}

pub(crate) enum Found {
    Excerpt(ReadFile, Excerpt),
    /// Numbered lines under their files' names.
    Matches {
        pattern: String,
        text: String,
    },
    Text(String),
}

impl Found {
    pub fn text(&self) -> &str {
        match self {
            Self::Excerpt(_, excerpt) => &excerpt.text,
            Self::Matches { text, .. } | Self::Text(text) => text,
        }
    }
}

impl Lookup {
    /// `None` if the call is to some other tool.
    pub fn parse(call: &Call) -> Option<Result<Self, String>> {
        Some(match &*call.name {
            "read_file" => arguments(call).map(Self::Read),
            "grep" => arguments(call).map(Self::Grep),
            "glob" => arguments(call).map(Self::Glob),
            "search" => arguments(call).map(Self::Search),
            "symbols" => arguments(call).map(Self::Symbols),
            "git" => arguments(call).map(Self::Git),
            _ => return None,
        })
    }

    /// For the progress line and the trail.
    pub fn describe(&self) -> String {
        match self {
            Self::Read(ReadFile { path, offset: Some(line @ 2..), .. }) => {
                format!("Reading {path} from line {line}")
            }
            Self::Read(read) => format!("Reading {}", read.path),
            Self::Grep(Grep { pattern, path: Some(path), .. }) => {
                format!("Searching {path} for {pattern}")
            }
            Self::Grep(grep) => format!("Searching for {}", grep.pattern),
            Self::Glob(glob) => format!("Listing {}", glob.pattern),
            Self::Search(search) => format!("Ranking files for {}", search.query),
            Self::Symbols(Symbols { name: Some(name), .. }) if !name.is_empty() => {
                format!("Finding the uses of {name}")
            }
            Self::Symbols(symbols) => {
                format!("Outlining {}", symbols.path.as_deref().unwrap_or("."))
            }
            Self::Git(git) => format!("Reading git {}", git.command.trim_start_matches("git ")),
        }
    }

    pub fn run(self, view: &View) -> Result<Found, String> {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        match self {
            Self::Read(read) => view
                .read(&read.path, read.offset, read.limit)
                .map(|excerpt| Found::Excerpt(read, excerpt)),
            Self::Grep(grep) => view
                .grep(&workspace::Grep {
                    pattern: grep.pattern.clone(),
                    path: given(grep.path),
                    glob: given(grep.glob),
                    ignore_case: grep.ignore_case.unwrap_or(false),
                    offset: grep.offset.unwrap_or(0),
                })
                .map(|text| {
                    let flags = if grep.ignore_case == Some(true) { "i" } else { "" };
                    Found::Matches { pattern: format!("(?{flags}:{})", grep.pattern), text }
                }),
            Self::Glob(glob) => view.glob(&glob.pattern, glob.offset.unwrap_or(0)).map(Found::Text),
            Self::Symbols(Symbols { name, path, offset }) => {
                let name = name.unwrap_or_default();
                let found = view.symbols(&name, &path.unwrap_or_default(), offset.unwrap_or(0));
                found.map(|text| match name.rsplit(['.', ':']).next() {
                    None | Some("") => Found::Text(text),
                    Some(word) => {
                        Found::Matches { pattern: format!(r"\b{}\b", regex::escape(word)), text }
                    }
                })
            }
            Self::Git(git) => {
                let words = shlex::split(&git.command)
                    .ok_or("The command has a quote that is not closed.")?;
                if words.iter().any(|word| ["|", "&&", ";", ">"].contains(&word.as_str())) {
                    return Err("There is no shell. Give one git command to each call.".to_owned());
                }
                view.git(words.strip_prefix(&["git".to_owned()]).unwrap_or(&words)).map(Found::Text)
            }
            Self::Search(search) => {
                let hits = view.search(&search.query, SEARCH_HITS, Some(SEARCH_BUDGET));
                let none = "No source file has these words. Try others, or grep.";
                Ok(Found::Text(if hits.is_empty() {
                    none.to_owned()
                } else {
                    outlines(view, &hits)
                }))
            }
        }
        .map_err(|error| error.to_string())
    }
}

/// The names of the files in a list of matches.
pub(crate) fn matched_files(matches: &str) -> impl Iterator<Item = &str> {
    let is_match = |line: &str| {
        line.split_once('|').is_some_and(|(number, _)| number.parse::<usize>().is_ok())
    };
    let pairs = matches.lines().zip(matches.lines().skip(1));
    pairs.filter(move |(line, next)| !is_match(line) && is_match(next)).map(|(name, _)| name)
}

/// Each file's name and its definitions; of a long outline, those nearest to the best lines.
pub(crate) fn outlines(view: &View, hits: &[Hit]) -> String {
    let mut text = String::new();
    for hit in hits {
        let _ = writeln!(text, "{}", view.name(&hit.path));
        let mut outline = view.quick_outline(&hit.path);
        let left_out = outline.len().saturating_sub(OUTLINE_LINES);
        outline.sort_by_key(|definition| {
            let distance = |&line: &usize| {
                definition.line.saturating_sub(line) + line.saturating_sub(definition.end_line)
            };
            hit.lines.iter().map(distance).min()
        });
        outline.truncate(OUTLINE_LINES);
        outline.sort_by_key(|definition| definition.line);
        for definition in outline {
            let _ = writeln!(text, "  {}: {}", definition.line, definition.signature);
        }
        if left_out > 0 {
            let _ = writeln!(text, "  and {left_out} more");
        }
    }
    text
}
