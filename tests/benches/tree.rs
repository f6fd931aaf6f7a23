//! The trees that benchmarks research: a generated one of 250 files, and those given by path.

use plan_ls_tests::*;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub const TASK: &str = "Why does the retry limit of the upload queue ignore the timeout?";

const WORDS: [&str; 25] = [
    "account", "batch", "cache", "client", "cursor", "event", "filter", "header", "index",
    "ledger", "limit", "lock", "message", "parser", "policy", "queue", "record", "retry", "route",
    "schema", "session", "stream", "timeout", "token", "upload",
];

static GIVEN: OnceLock<Vec<PathBuf>> = OnceLock::new();

pub fn give(trees: Vec<PathBuf>) {
    GIVEN.get_or_init(|| trees);
}

pub fn given() -> &'static [PathBuf] {
    GIVEN.get().map_or(&[], |trees| trees)
}

/// A story whose workspace is the generated tree.
pub fn story() -> Story {
    let story = Story::new("");
    (0..250).for_each(|number| story.write(name(number), source(number, 30)));
    story
}

pub fn story_in(folder: &Path) -> Story {
    let mut story = Story::new("");
    story.root = folder.to_owned();
    story
}

/// In the first given tree, or else the generated one.
pub fn largest() -> Story {
    given().first().map_or_else(story, |folder| story_in(folder))
}

pub fn name(number: usize) -> String {
    format!("src/part{}/{}.rs", number / WORDS.len(), WORDS[number % WORDS.len()])
}

/// Rust of about 270 bytes a function, which differs with the seed. Its first line is unique in it.
pub fn source(seed: usize, functions: usize) -> String {
    let function = |number: usize| {
        let [a, b, c] = [1, 7, 11]
            .map(|stride| WORDS[(seed * stride + number * (stride + 2) + seed / 25) % WORDS.len()]);
        format!(
            "\n/// Weighs each {b} of the {a} against its {c}.\n\
             pub fn {a}_{b}_{number}(items: &[usize], {c}_floor: usize) -> usize {{\n    \
                 let kept = items.iter().filter(|item| **item > {c}_floor);\n    \
                 let total: usize = kept.sum();\n    \
                 total.saturating_mul({seed}) / items.len().max(1)\n}}\n"
        )
    };
    (0..functions)
        .map(function)
        .fold("const EDITION: u32 = 1;\n".to_owned(), |text, function| text + &function)
}
