//! Finding plans again: the latest, one by its id, or one in a file.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::Done;
use crate::open_plan::{Content, OpenPlan, PLAN_LIMIT};
use crate::store::{PlanFile, read_text};
use crate::{Level, Refusal, Session, Showing, pages};

impl Session {
    /// The current plan or, with none, the newest stored one, unless the user has archived that.
    pub(super) fn latest(&self) -> Result<Option<Arc<OpenPlan>>, Refusal> {
        if let Some(plan) = self.current().filter(|plan| plan.is_plan()) {
            return Ok(Some(plan));
        }
        let Some(entry) = self.store.latest() else {
            return Ok(None);
        };
        let plan = self.load(&entry.id)?;
        self.make_current(Some(plan.clone()));
        Ok(Some(plan))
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
        self.editor.notify(Level::Info, "This is now a copy. The original is unchanged.");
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
            return self.store.latest().map(|entry| Found::Stored(entry.id)).ok_or(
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
}

enum Found {
    Stored(String),
    File(Box<Content>),
}

pub(super) fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdown", "mdx", "txt"]
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
