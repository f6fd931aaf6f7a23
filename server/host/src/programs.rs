//! What is known of common programs by their names.

use std::path::Path;

use crate::split;

/// Their next word says what they are to do, or which program to start.
const WITH_SUBCOMMANDS: &str = "bash bun bundle cargo composer deno dotnet git go gradle gradlew just make mix mvn mvnw node npm npx pdm pip pixi pnpm poetry python python3 rake ruby sh swift uv uvx yarn zig";
/// After these, so does the one that follows.
const PASSING_ON: &str = "-m exec pip run tool";

/// A package manager's first words, the line that makes its work whole, and what the user must run later.
const INSTALLS: &[(&str, &str, &str)] = &[
    ("cargo add", "{} && cargo fetch", "cargo fetch"),
    ("cargo update", "{} && cargo fetch", "cargo fetch"),
    ("cargo generate-lockfile", "{} && cargo fetch", "cargo fetch"),
    ("cargo", "", "cargo fetch"),
    ("uv lock", "{} && uv sync --inexact", "uv sync"),
    ("uv add", "", "uv sync"),
    ("uv remove", "", "uv sync"),
    ("poetry", "", "poetry install"),
    ("npm", "", "npm install"),
    // It adds to no `node_modules` that was linked from another store.
    ("pnpm add", "pnpm install --force && {}", "pnpm install"),
    ("pnpm update", "pnpm install --force && {}", "pnpm install"),
    ("pnpm remove", "pnpm install --force && {}", "pnpm install"),
    ("pnpm", "", "pnpm install"),
    ("yarn", "", "yarn install"),
    ("bun", "", "bun install"),
    ("go", "", "go mod download"),
];

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The start of a command that says what it does, without what it does that to, as a line.
pub fn first_words(words: &[String]) -> String {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        count += 1;
        let name = Path::new(word).file_name().unwrap_or_default().to_string_lossy();
        let goes_on = lists(WITH_SUBCOMMANDS, &name) || count > 1 && lists(PASSING_ON, word);
        if !goes_on {
            break;
        }
    }
    shlex::try_join(words[..count].iter().map(String::as_str)).unwrap_or_default()
}

/// A command that is to have the network.
pub struct Installing {
    pub words: Vec<String>,
    /// All that will run, for the user to read.
    pub line: String,
    /// What brings the user's own dependencies up to date, once the change has landed.
    pub afterwards: Option<String>,
}

impl Installing {
    /// Some commands only write the lock file. The checks, which have no network, need the packages.
    pub fn of(line: &str) -> Result<Self, String> {
        let words = split(line)?;
        let known = INSTALLS.iter().find(|(start, ..)| crate::allows(&[start.to_string()], &words));
        let Some(&(_, whole, afterwards)) = known else {
            let installs = words.iter().any(|word| lists("install sync", word));
            return Ok(Self {
                words,
                line: line.to_owned(),
                afterwards: installs.then(|| line.to_owned()),
            });
        };
        let afterwards = Some(afterwards.to_owned());
        if whole.is_empty() {
            return Ok(Self { words, line: line.to_owned(), afterwards });
        }
        let shell = ["/bin/sh", "-c", &whole.replace("{}", "\"$@\""), "sh"].map(String::from);
        let words = shell.into_iter().chain(words).collect();
        Ok(Self { words, line: whole.replace("{}", line), afterwards })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_words_say_what_a_command_does() {
        for (line, start) in [
            ("pytest tests/test_cli.py -q -k Routes", "pytest"),
            ("cargo test --lib", "cargo test"),
            (".venv/bin/python -m pytest -q", ".venv/bin/python -m pytest"),
            ("uv run python -m pytest tests", "uv run python -m pytest"),
            ("npm run build -- --watch", "npm run build"),
            ("sh 'my check.sh' fast", "sh 'my check.sh'"),
            ("make", "make"),
        ] {
            assert_eq!(first_words(&split(line).unwrap()), start);
        }
    }
}
