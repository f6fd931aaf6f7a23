//! The session's own documents: the plan, the conversation, the diff and the history.

mod conversation;
mod diff;
mod page;
mod reviser;
mod revisions;

use std::path::Path;

pub(crate) use conversation::Conversation;
pub use conversation::{compose_start, latest_line};
pub(crate) use diff::DiffPage;
pub(crate) use page::Page;
pub(crate) use reviser::Reviser;
pub(crate) use revisions::Revisions;

pub const PLAN_SUFFIX: &str = ".plan.md";
pub(crate) const CONVERSATION: &str = "conversation.plan-ls.md";
pub(crate) const DIFF: &str = "changes.plan-ls.diff";
pub(crate) const HISTORY: &str = "history.plan-ls.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Plan,
    Conversation,
    Diff,
    History,
}

/// What a path in the store's folder is, and the id of its plan (empty for the history).
pub(crate) fn identify<'a>(folder: &Path, path: &'a Path) -> Option<(PageKind, &'a str)> {
    let inside = path.strip_prefix(folder).ok()?;
    let id = inside.parent()?.to_str()?;
    let kind = match inside.file_name()?.to_str()? {
        HISTORY if id.is_empty() => PageKind::History,
        _ if inside.components().count() != 2 => return None,
        CONVERSATION => PageKind::Conversation,
        DIFF => PageKind::Diff,
        name if name.ends_with(PLAN_SUFFIX) => PageKind::Plan,
        _ => return None,
    };
    Some((kind, id))
}

/// Equal but for the line endings and final newline that an editor may add.
pub(crate) fn same_text(a: &str, b: &str) -> bool {
    a.trim_end().lines().eq(b.trim_end().lines())
}
