//! Tells paths and symbols from ordinary words by their spelling. This serves links, hovers and
//! quick fixes; it grants nothing.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use crate::Target;

/// In bytes. Anything longer is data, not a name.
const LONGEST: usize = 1024;

/// Defines a function that tells whether a word is one of these.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $words:literal) => {
        $(#[$doc])*
        pub fn $name(word: &str) -> bool {
            static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| $words.split_whitespace().collect());
            WORDS.contains(word)
        }
    };
}

words!(
    is_extension,
    "rs py pyi pyx ipynb js jsx mjs cjs ts tsx mts cts go java kt kts scala c h cc cpp cxx hpp hh cs
     fs swift m mm rb erb rake php lua vim el ex exs erl hs ml mli clj dart zig nim jl r R pl pm sh
     bash zsh fish ps1 bat cmd sql html htm css scss sass less vue svelte astro md mdx markdown rst
     adoc txt tex json jsonc jsonl json5 yaml yml toml ini cfg conf xml csv tsv lock proto graphql
     gql prisma tf tfvars hcl nix gradle cmake mk bzl properties plist csproj sln svg png jpg jpeg
     gif ico webp pdf wasm feature ftl po j2 jinja tmpl tpl hbs ejs snap patch sol cu glsl wgsl"
);

words!(
    /// Files that are known without an extension.
    is_file_name,
    "Makefile makefile GNUmakefile Dockerfile Containerfile Justfile justfile Rakefile Gemfile Procfile
     Brewfile Vagrantfile Jenkinsfile Pipfile Podfile Caddyfile Kconfig Kbuild README LICENSE LICENCE
     CHANGELOG RELEASE-NOTES
     CONTRIBUTING CODEOWNERS COPYING go.mod go.sum go.work MANIFEST.in BUILD.bazel meson.build
     .gitignore .gitattributes .gitmodules .dockerignore .editorconfig .env .envrc .npmrc .nvmrc
     .npmignore .eslintrc .eslintignore .prettierrc .prettierignore .babelrc .clang-format .flake8
     .pylintrc .coveragerc .htaccess .python-version .ruby-version .tool-versions .mailmap"
);

words!(
    is_usual_folder,
    "src lib app apps bin cmd pkg internal test tests spec docs doc scripts tools examples crates
     packages server client config migrations public assets static templates components vendor
     include benches .github .vscode"
);

words!(
    /// These tell a command such as `python a.py` from a name such as `my notes.md`.
    is_program,
    "bash bazel biome black bun bundle cabal cargo cat cd chmod clang cmake composer cp ctest curl dart
     deno diff docker dotnet echo eslint find flake8 flutter gcc gh git go gofmt golangci-lint gradle
     grep hatch head java javac jest just ls lua make meson mix mkdir mocha mv mvn mypy ninja node nox
     npm npx pdm perl php phpunit pip pipenv pnpm poetry prettier pyright pytest python python3 rails
     rake rg rm rspec rubocop ruby ruff rustc rustfmt sbt sed sh shellcheck source stack swift tail test
     touch tox tsc uv vitest wc yarn zig zsh"
);

#[derive(Clone, Debug)]
pub struct Name {
    pub target: Target,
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
    if is_path(path, quoted) {
        let name = path.replace("\\_", "_").replace('\\', "/");
        let name = name.trim_start_matches("./").to_owned();
        return Some(Name { target: Target::Path, range: 0..path.len(), name, line })
            .filter(|name| !name.name.is_empty());
    }
    let symbol = word.split(['(', '<']).next()?.trim_end_matches('!');
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
            && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    let name =
        Name { target: Target::Symbol, range: 0..symbol.len(), name: symbol.into(), line: None };
    (quoted && symbol.split("::").flat_map(|part| part.split('.')).all(is_identifier))
        .then_some(name)
}

/// Splits off `:12`, `:12-20`, `:12:5`, `#L12`, `#anchor`, `::symbol` or `:symbol`.
fn split_place(word: &str) -> (&str, Option<usize>) {
    let drive = if matches!(word.get(1..3), Some(":/" | ":\\")) { 2 } else { 0 };
    // In `docs/C#/a.cs`, the sign is part of a folder's name.
    let last = word.rfind("#/").map_or(drive, |at| at + 1);
    let Some(at) = word[last..].find([':', '#']).map(|at| at + last) else { return (word, None) };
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

fn is_path(path: &str, quoted: bool) -> bool {
    if !is_spelled_as_path(path) {
        return false;
    }
    let first = path.split(['/', '\\']).next().unwrap_or(path);
    let last = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (stem, extension) = last.rsplit_once('.').unwrap_or((last, ""));
    let known = is_extension(extension)
        || is_file_name(last)
        || is_file_name(stem) && !extension.is_empty();
    if let Some((opening, rest)) = path.split_once(' ') {
        let is_command = is_program(opening)
            || opening.starts_with("./")
            || rest.starts_with('-')
            || rest.contains(" -") && !rest.contains(" - ");
        let is_sentence = path.split('/').any(|part| part.matches(' ').count() > 4);
        let is_two = opening.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension));
        return (known || last.is_empty()) && !is_command && !is_two && !is_sentence;
    }
    if first.len() == path.len() {
        let is_product = !quoted && extension == "js" && stem.starts_with(char::is_uppercase);
        let is_member = matches!(
            stem,
            "self" | "this" | "console" | "process" | "res" | "req" | "response" | "os" | "sys"
        ) && !matches!(extension, "rs" | "py" | "js" | "ts" | "go" | "c" | "h");
        // `.ts` is a kind of file, not a file.
        let is_file = known && (!stem.is_empty() || is_file_name(last)) && !path.contains('(');
        return is_file && !is_product && !is_member;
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
    sure && !is_host && !is_pair
}

/// A chunk without the punctuation and emphasis around it.
pub fn bare(chunk: &str) -> &str {
    let mut word = chunk;
    loop {
        let before = word.len();
        word = word.trim_start_matches(['(', '"', '\'', '“', '‘', '@', '<', '>']);
        word = word.trim_end_matches([
            '.', ',', ';', ':', '!', '?', '(', ')', '"', '\'', '”', '’', '|', '—', '→', '>', ']',
            '~',
        ]);
        word = word.strip_suffix("'s").filter(|owner| owner.contains('.')).unwrap_or(word);
        word = word.strip_prefix("~~").unwrap_or(word);
        if !word.contains(']') {
            word = word.trim_start_matches('[');
        }
        let unstarred = word.trim_start_matches('*');
        let is_glob = unstarred.starts_with('/')
            || word.len() - unstarred.len() == 1
                && unstarred.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
                && unstarred.starts_with(['.', '_']);
        if !is_glob {
            word = unstarred;
        }
        let unstarred = word.trim_end_matches('*');
        if !unstarred.ends_with('/') || chunk.starts_with("**") && !is_glob {
            word = unstarred;
        }
        if word.ends_with('_') {
            word = word.trim_matches('_');
        }
        if word.len() == before {
            return word;
        }
    }
}
