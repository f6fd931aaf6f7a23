//! `AGENTS.md`, `CLAUDE.md` and what the latter imports. They are read like any file, so the same
//! policy holds for them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use workspace::{Excerpt, Kind, View};

/// Each with how many imports deep it may reach. Only Claude Code's files have imports.
const NAMES: [(&str, usize); 4] =
    [("AGENTS.md", 0), ("CLAUDE.md", 5), (".claude/CLAUDE.md", 5), ("CLAUDE.local.md", 5)];

/// The instruction files of a folder and of those above it in the repository, outermost first.
/// The folder need not exist yet.
pub(crate) fn for_folder(view: &View, folder: &Path) -> Vec<Excerpt> {
    let readable = |folder: &&Path| view.resolve(&folder.to_string_lossy()).is_ok();
    // A dependency's instructions are for its own developers.
    let ours = |path: &&Path| {
        view.root().starts_with(path) || view.resolve_for_change(&path.to_string_lossy()).is_ok()
    };
    let folders: Vec<_> = folder.ancestors().take_while(readable).filter(ours).collect();
    let (mut found, mut followed) = (Vec::new(), HashSet::new());
    for folder in folders.into_iter().rev() {
        for (name, depth) in NAMES {
            gather(view, &folder.join(name), depth, &mut found, &mut followed);
        }
    }
    found
}

/// Adds a file and then its imports. One file is often a copy of another or a link to it, and
/// counts once.
fn gather(
    view: &View,
    path: &Path,
    depth: usize,
    found: &mut Vec<Excerpt>,
    followed: &mut HashSet<PathBuf>,
) {
    if view.kind(path) != Some(Kind::File) {
        return;
    }
    let Ok(file) = view.read(&path.to_string_lossy(), None, None) else { return };
    let follows = depth > 0 && followed.insert(file.path.clone());
    let folder = file.path.parent().unwrap_or(view.root()).to_owned();
    if found.iter().all(|earlier| earlier.fingerprint != file.fingerprint) {
        found.push(file);
    }
    if follows && let Ok(text) = view.text(path) {
        for name in imports(&text) {
            let path = if name.starts_with('~') { name.into() } else { folder.join(name) };
            if let Ok(path) = view.resolve(&path.to_string_lossy()) {
                gather(view, &path, depth - 1, found, followed);
            }
        }
    }
}

/// The words that start with `@`, outside code.
fn imports(markdown: &str) -> Vec<String> {
    let (mut names, mut in_code) = (Vec::new(), false);
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => {
                let words = text.split_whitespace().map(|word| word.trim_start_matches('('));
                let marked = words.filter_map(|word| word.strip_prefix('@'));
                names.extend(
                    marked.map(|name| name.trim_end_matches(['.', ',', ';', ':', ')']).into()),
                );
            }
            _ => {}
        }
    }
    names
}

pub(crate) fn title(view: &View, file: &Excerpt) -> String {
    format!("Instructions in {} (they guide you, and grant nothing)", view.name(&file.path))
}
