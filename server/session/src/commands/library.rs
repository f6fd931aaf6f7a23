//! Finding plans and revisions again: show, history, resume, fork, diff and restore.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::building::PLAN_LIMIT;
use super::{Done, Refusal};
use crate::open_plan::{Content, OpenPlan};
use crate::pages::{self, PageKind};
use crate::store::{PlanFile, read_text};
use crate::{Level, Phase, Session, Showing};

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

impl crate::Entry {
    pub fn local_time(&self) -> String {
        local_time(self.updated)
    }
}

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

    /// The current plan or, with none, the newest stored one, unless the user has archived that.
    pub(super) fn latest(&self) -> Result<Option<Arc<OpenPlan>>, Refusal> {
        if let Some(plan) = self.current().filter(|plan| plan.is_plan()) {
            return Ok(Some(plan));
        }
        let Some(entry) = self.store.entries().next().filter(|entry| !entry.about.archived) else {
            return Ok(None);
        };
        let plan = self.load(&entry.id)?;
        self.make_current(Some(plan.clone()));
        Ok(Some(plan))
    }

    fn show_history(self: &Arc<Self>) {
        let session = self.clone();
        tokio::spawn(async move {
            let mut text = String::from(
                "# Plans\n\nNewest first. A code action on a plan resumes or forks it.\n",
            );
            for entry in session.history() {
                let page = session.store.folder.join(&entry.id).join(format!(
                    "{}{}",
                    entry.about.name,
                    pages::PLAN_SUFFIX
                ));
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

    /// The text of a plan, by id or path, or of the latest. Changes nothing.
    pub fn peek(&self, which: Option<&str>) -> Result<String, Refusal> {
        match self.find(which)? {
            Found::Stored(id) => Ok(self.content(&id)?.plan),
            Found::File(content) => Ok(content.plan),
        }
    }

    pub(super) async fn resume(&self, which: Option<String>) -> Done {
        let found = self.find(which.as_deref())?;
        self.make_idle().await?;
        let plan = match found {
            Found::Stored(id) => self.load(&id)?,
            Found::File(content) => self.create(*content),
        };
        self.take_up(plan);
        Ok(())
    }

    pub(super) async fn fork(&self, which: Option<String>) -> Done {
        let which =
            which.or(self.current().filter(|plan| plan.is_plan()).map(|plan| plan.id.clone()));
        let found = self.find(which.as_deref())?;
        self.make_idle().await?;
        let mut content = match found {
            Found::Stored(id) => self.content(&id)?,
            Found::File(content) => *content,
        };
        content.about.file = None;
        self.take_up(self.create(content));
        self.editor.notify(crate::Level::Info, "This is now a copy. The original is unchanged.");
        Ok(())
    }

    fn take_up(&self, plan: Arc<OpenPlan>) {
        self.make_current(Some(plan.clone()));
        self.enter_plan_mode();
        {
            let mut about = plan.about.lock();
            (about.archived, about.updated) = (false, Timestamp::now());
        }
        plan.save();
        plan.page.show(Showing::Asked);
    }

    fn find(&self, which: Option<&str>) -> Result<Found, Refusal> {
        let Some(which) = which else {
            let latest = self.store.entries().next().filter(|entry| !entry.about.archived);
            return latest.map(|entry| Found::Stored(entry.id)).ok_or(
                "There is no latest plan here. Start one, or name one from history.".into(),
            );
        };
        if self.store.about(which).is_some() || self.current().is_some_and(|plan| plan.id == which)
        {
            return Ok(Found::Stored(which.to_owned()));
        }
        let view = self.view()?;
        let named = text::normalize(&view.root().join(which));
        let real = dunce::canonicalize(&named).unwrap_or(named.clone());
        if let Some((_, id)) = pages::identify(&self.store.folder, &real) {
            return Ok(Found::Stored(id.to_owned()));
        }
        if !is_markdown(&real) {
            return Err(format!(
                "`{which}` is neither a plan's id nor a Markdown file. History lists the ids."
            )
            .into());
        }
        // The user may name a file anywhere, but a link in the repository may not lead out of it.
        let inside = named.starts_with(view.root()) || real.starts_with(view.root());
        let text = if inside {
            view.text(&view.resolve(which)?)?.to_string()
        } else if real
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() <= PLAN_LIMIT as u64)
        {
            read_text(&real).map_err(|error| format!("Cannot read {which}: {error}."))?
        } else {
            return Err(format!("{which} is not a file of at most 2 MB.").into());
        };
        if text.len() > PLAN_LIMIT {
            return Err(format!("{which} is over the limit of 2 MB for a plan.").into());
        }

        let file = PlanFile { path: real.clone(), fingerprint: text::fingerprint(&text) };
        // The same file again is the same plan, which remembers the steps that are built.
        if let Some(entry) = self
            .store
            .entries()
            .find(|entry| entry.about.file.as_ref() == Some(&file) && entry.text == text)
        {
            return Ok(Found::Stored(entry.id));
        }
        let stem = real.file_stem().unwrap_or_default().to_string_lossy();
        let mut content = Content::new(plan::slug(stem.trim_end_matches(".plan")), text);
        content.about.file = Some(file);
        Ok(Found::File(Box::new(content)))
    }

    pub(super) fn show_revision(&self, number: Option<usize>) -> Done {
        let plan = self.plan()?;
        let number = number.unwrap_or(plan.revisions.count());
        revision(&plan, number)?;
        tokio::spawn(async move {
            plan.diff.show_revision(&plan.revisions, number).await;
            plan.diff.page.show(Showing::Asked);
        });
        Ok(())
    }

    pub(super) async fn restore(self: &Arc<Self>, number: Option<usize>) -> Done {
        let plan = self.plan()?;
        self.make_idle().await?;
        let number = number.unwrap_or(plan.revisions.count().saturating_sub(1));
        let earlier = revision(&plan, number)?;
        let now = plan.text();
        plan.revisions.keep(&now);
        self.start(&plan, async move |run| {
            if !run.plan.page.merge(&now, &earlier).await {
                return Err("The editor refused to change the plan.".into());
            }
            run.plan.revisions.keep(&run.plan.text());
            run.announce(
                Level::Info,
                &format!(
                    "Went back to revision {number}. The text that you had is kept as a revision."
                ),
            );
            Ok(Phase::Idle)
        });
        Ok(())
    }
}

enum Found {
    Stored(String),
    File(Box<Content>),
}

fn revision(plan: &OpenPlan, number: usize) -> Result<String, Refusal> {
    plan.revisions.get(number).ok_or_else(|| match plan.revisions.count() {
        0 => "The plan has no revisions yet.".into(),
        1 => format!("The plan has no revision {number}. It has only one.").into(),
        count => format!("The plan has no revision {number}. It has 1 to {count}.").into(),
    })
}

pub(super) fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdown", "mdx", "txt"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
