//! What a file's name says of the language in it.

use std::path::Path;

/// Languages whose comments, strings and definitions look alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Rust,
    Go,
    Python,
    /// JavaScript and TypeScript.
    Script,
    /// Functions start with their type: C, C++, Java, C#.
    C,
    /// Like those, but functions start with a keyword: Kotlin, Swift, PHP.
    Keyword,
    /// Comments start with `#`: Ruby, Elixir, Perl.
    Hash,
    Shell,
    Lua,
}

pub(crate) enum Content {
    Code(Family),
    /// Code that we cannot outline.
    OtherCode,
    /// Documentation, configuration and markup.
    Prose,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// `None` for data, such as images, tables, lock files and translations.
pub(crate) fn content(path: &Path) -> Option<Content> {
    Some(Content::Code(match extension(path).as_str() {
        "rs" => Family::Rust,
        "go" => Family::Go,
        "py" | "pyi" | "pyx" | "bzl" => Family::Python,
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte"
        | "astro" => Family::Script,
        "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" | "cu" | "m" | "mm" | "java"
        | "cs" | "dart" | "groovy" | "d" => Family::C,
        "kt" | "kts" | "swift" | "scala" | "php" | "zig" | "sol" | "proto" => Family::Keyword,
        "rb" | "rake" | "ex" | "exs" | "pl" | "pm" | "jl" | "cr" | "gd" | "nim" | "ps1" => {
            Family::Hash
        }
        "sh" | "bash" | "zsh" | "fish" => Family::Shell,
        "lua" | "luau" => Family::Lua,
        "hs" | "ml" | "mli" | "fs" | "erl" | "clj" | "cljs" | "el" | "lisp" | "scm" | "rkt"
        | "r" | "sql" | "elm" | "nix" | "tf" | "vim" | "s" | "asm" | "f90" | "v" | "sv" | "vb"
        | "pas" | "tcl" | "gleam" | "graphql" | "prisma" => return Some(Content::OtherCode),
        "" | "md" | "mdx" | "rst" | "txt" | "adoc" | "org" | "tex" | "toml" | "yaml" | "yml"
        | "json" | "ini" | "cfg" | "xml" | "html" | "css" | "scss" | "less" | "erb" | "jinja"
        | "cmake" | "mk" | "gradle" | "bat" => return Some(Content::Prose),
        _ => return None,
    }))
}

pub fn is_code(path: &Path) -> bool {
    matches!(content(path), Some(Content::Code(_) | Content::OtherCode))
}

pub(crate) fn family(path: &Path) -> Option<Family> {
    match content(path)? {
        Content::Code(family) => Some(family),
        Content::OtherCode | Content::Prose => None,
    }
}

/// Bytes outside ASCII count as letters.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
