//! Which plans this process holds, and which of them is current.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::Session;
use crate::open_plan::{Content, OpenPlan};
use crate::store::{self, Entry};
use crate::{Level, Refusal};

impl Session {
    /// The workspace's plans, newest first.
    pub fn history(&self) -> Vec<Entry> {
        self.save();
        self.store.entries().collect()
    }

    /// Whether there is a change set to take back.
    pub fn can_undo(&self) -> bool {
        self.undo.can_undo()
    }

    /// Stores all typing now. Blocks.
    pub fn save(&self) {
        let open: Vec<_> = self.state.lock().open.values().cloned().collect();
        open.iter().for_each(|plan| plan.save_texts());
    }

    /// Stores `content` under a new id.
    pub(crate) fn create(&self, content: Content) -> Arc<OpenPlan> {
        let mut content = Some(content);
        loop {
            let id = format!("{:08x}", RandomState::new().hash_one(()) as u32);
            if !self.store.folder.join(&id).exists()
                && let Some(plan) =
                    self.hold(&id, || content.take().expect("a plan is opened once"))
            {
                plan.touch();
                return plan;
            }
        }
    }

    /// A stored plan. If another window holds it, a copy, so that neither harms the other.
    pub(crate) fn load(&self, id: &str) -> Result<Arc<OpenPlan>, Refusal> {
        if let Some(plan) = self.load_unless_held(id)? {
            return Ok(plan);
        }
        self.editor.notify(Level::Info, "That plan is open in another window, so this is a copy.");
        let copy = self.create(self.content(id)?);
        copy.save();
        Ok(copy)
    }

    pub(crate) fn load_unless_held(&self, id: &str) -> Result<Option<Arc<OpenPlan>>, Refusal> {
        if let Some(plan) = self.state.lock().open.get(id) {
            return Ok(Some(plan.clone()));
        }
        let content = self.content(id)?;
        Ok(self.hold(id, || content))
    }

    pub(crate) fn content(&self, id: &str) -> Result<Content, Refusal> {
        let open = self.state.lock().open.get(id).cloned();
        match (open, self.store.about(id)) {
            (Some(plan), _) => Ok(plan.content()),
            (None, Some(about)) if about.format <= store::FORMAT => {
                Ok(Content::read(&self.store, id, about))
            }
            (None, Some(_)) => {
                Err(format!("Plan {id} was stored by a newer plan-ls. Upgrade to open it.").into())
            }
            (None, None) => {
                Err(format!("This workspace has no plan {id}. History lists its plans.").into())
            }
        }
    }

    fn hold(&self, id: &str, content: impl FnOnce() -> Content) -> Option<Arc<OpenPlan>> {
        let plan = OpenPlan::open(id, content, &self.store, &self.editor)?;
        self.state.lock().open.insert(id.to_owned(), plan.clone());
        Some(plan)
    }

    pub(crate) fn make_current(&self, plan: Option<Arc<OpenPlan>>) {
        let earlier = std::mem::replace(&mut self.state.lock().current, plan.clone());
        if let Some(plan) = plan {
            plan.page.publish();
            plan.conversation.page.publish();
        }
        if let Some(earlier) = earlier {
            earlier.save_texts();
            self.release(&earlier);
        }
    }

    /// Lets go of a plan that nothing needs, so that another window can take it.
    pub(crate) fn release(&self, plan: &OpenPlan) {
        let in_use = plan.page.is_open() || plan.conversation.page.is_open();
        let mut state = self.state.lock();
        if !in_use && state.current.as_ref().is_none_or(|current| current.id != plan.id) {
            state.open.remove(&plan.id);
        }
    }
}
