//! Opening the session's pages, and the history page's text.

use std::fmt::Write;
use std::sync::Arc;

use super::Done;
use crate::{PageKind, Phase, Session, Showing};

impl Session {
    pub(super) fn show(self: &Arc<Self>, page: PageKind) -> Done {
        if page == PageKind::History {
            self.show_history();
            return Ok(());
        }
        let fresh = self.current().is_none_or(|plan| {
            !plan.is_plan() && plan.phase() == Phase::Idle && page == PageKind::Plan
        });
        if fresh && self.latest()?.is_some() {
            self.enter_plan_mode();
        }
        let plan =
            self.current().ok_or("This workspace has no plan yet. Start one with plan.enter.")?;
        match page {
            PageKind::Conversation => plan.conversation.page.show(Showing::Asked),
            PageKind::Diff if self.status().staged.is_none() => {
                return Err("There is no preview or review to show.".into());
            }
            PageKind::Diff => {
                let session = self.clone();
                tokio::spawn(async move {
                    session.draw_staged(&plan).await;
                    plan.diff.page.show(Showing::Asked);
                });
            }
            _ => plan.page.show(Showing::Asked),
        }
        Ok(())
    }

    fn show_history(self: &Arc<Self>) {
        let session = self.clone();
        tokio::spawn(async move {
            let mut text = String::from(
                "# Plans\n\nNewest first. A code action on a plan resumes or forks it.\n",
            );
            for entry in session.history() {
                let page = session.store.folder.join(&entry.id).join(entry.about.page_name());
                let title = entry.title.replace(['[', ']', '<'], " ");
                let archived = if entry.about.archived { ", archived" } else { "" };
                let _ = writeln!(
                    text,
                    "\n## {title}\n\n[`{}`](<{}>), {}{archived}",
                    entry.id,
                    session.editor.page_uri(&page),
                    entry.local_time()
                );
                if !entry.snippet.is_empty() {
                    let _ = writeln!(text, "\n> {}", entry.snippet);
                }
            }
            session.history.set(&text::printable(&text)).await;
            session.history.show(Showing::Asked);
        });
    }

    /// The id of the plan that a line of the history page is about.
    pub fn history_id_at(&self, line: usize) -> Option<String> {
        let text = self.history.text();
        let lines: Vec<_> = text.lines().collect();
        let heading = lines.iter().take(line + 1).rposition(|line| line.starts_with("## "))?;
        let link = lines[heading..].iter().find_map(|line| line.strip_prefix("[`"))?;
        Some(link.split('`').next()?.to_owned())
    }
}
