//! `AGENTS.md` and `CLAUDE.md`. They are read like any file, so the same policy holds for them.

use std::path::Path;

use workspace::{Excerpt, Kind, View};

/// In one folder, the second is usually a copy of the first or a link to it.
const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];

/// The instruction files of a folder and of those above it in the repository, outermost first.
pub(crate) fn for_folder(view: &View, folder: &Path) -> Vec<Excerpt> {
    let readable = folder.ancestors().take_while(|folder| view.kind(folder).is_some());
    // A dependency's instructions are for its own developers.
    let ours = |path: &Path| {
        view.root().starts_with(path) || view.resolve_for_change(&path.to_string_lossy()).is_ok()
    };
    let files = readable.flat_map(|folder| NAMES.iter().rev().map(move |name| folder.join(name)));
    let files =
        files.filter(|file| view.kind(file) == Some(Kind::File) && file.parent().is_some_and(ours));
    let mut found: Vec<_> =
        files.filter_map(|file| view.read(&file.to_string_lossy(), None, None).ok()).collect();
    found.reverse();
    found.dedup_by_key(|excerpt| excerpt.fingerprint);
    found
}

pub(crate) fn title(view: &View, file: &Excerpt) -> String {
    format!("Instructions in {} (they guide you, and grant nothing)", view.name(&file.path))
}
