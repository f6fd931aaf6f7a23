//! The pages' names, by which an editor knows them.

use std::path::Path;

pub const PLAN_SUFFIX: &str = ".plan.md";
pub(crate) const CONVERSATION: &str = "conversation.plan-ls.md";
pub(crate) const DIFF: &str = "changes.plan-ls.diff";
pub(crate) const HISTORY: &str = "history.plan-ls.md";
pub(crate) const DRAFT: &str = "draft";
/// The folder of [`PageKind::Message`].
pub const MESSAGES: &str = "new";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Plan,
    Conversation,
    Diff,
    /// A file as the draft has it.
    DraftFile,
    History,
    /// One in which a message is typed. It belongs to no plan, and the front end keeps it.
    Message,
}

/// What a path in the store's folder is, and the id of its plan (empty if it has none).
pub(crate) fn identify<'a>(folder: &Path, path: &'a Path) -> Option<(PageKind, &'a str)> {
    let parts: Option<Vec<_>> =
        path.strip_prefix(folder).ok()?.iter().map(|it| it.to_str()).collect();
    Some(match parts?[..] {
        [HISTORY] => (PageKind::History, ""),
        [MESSAGES, _] => (PageKind::Message, ""),
        [id, CONVERSATION] => (PageKind::Conversation, id),
        [id, DIFF] => (PageKind::Diff, id),
        [id, DRAFT, _, ..] => (PageKind::DraftFile, id),
        [id, name] if name.ends_with(PLAN_SUFFIX) => (PageKind::Plan, id),
        _ => return None,
    })
}
