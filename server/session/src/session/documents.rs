//! What the editor says of the session's pages: that one opens, changes or closes.

use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::open_plan::OpenPlan;
use crate::pages::{self, Page, PageKind};
use crate::{Level, Refusal};

impl Session {
    /// Which of the session's pages a path is, and its plan if this process holds that.
    pub fn page_at(&self, path: &Path) -> Option<(PageKind, Option<Arc<OpenPlan>>)> {
        let (kind, id) = pages::identify(&self.store.folder, path)?;
        Some((kind, self.state.lock().open.get(id).cloned()))
    }

    /// A page's text, for an editor that is about to open it.
    pub fn read_page(&self, path: &Path) -> Result<Arc<str>, Refusal> {
        Ok(self.page(path)?.0.text())
    }

    /// The editor has opened a page. With no current plan, its plan becomes current.
    pub fn page_opened(&self, path: &Path) {
        let (page, plan) = match self.page(path) {
            Ok(found) => found,
            Err(refusal) => return self.tell_once(Level::Warning, &refusal.message),
        };
        page.opened();
        let Some(plan) = plan else { return };
        plan.touch();
        if self.current().is_none() && page.path == plan.page.path && !plan.about.lock().archived {
            self.make_current(Some(plan));
            self.publish();
        }
    }

    /// Some editors start a server for each root, and so give a plan to one that does not own it.
    pub fn file_opened(&self, path: &Path) {
        let in_store = self.store.folder.parent().is_some_and(|all| path.starts_with(all));
        if in_store && path.to_string_lossy().ends_with(pages::PLAN_SUFFIX) {
            let message = "This plan belongs to the plan-ls of another workspace, which sees it only as saved. Attach that server to this buffer.";
            self.tell_once(Level::Warning, message);
        }
    }

    pub fn page_changed(&self, path: &Path) {
        if let Some((_, Some(plan))) = self.page_at(path) {
            plan.touch();
        }
    }

    /// To be called before the editor's buffer is forgotten.
    pub fn page_closing(&self, path: &Path) {
        let Ok((page, plan)) = self.page(path) else { return };
        page.closing();
        if let Some(plan) = plan {
            plan.save_texts();
            self.release(&plan);
        }
    }

    fn page(&self, path: &Path) -> Result<(Arc<Page>, Option<Arc<OpenPlan>>), Refusal> {
        let (kind, id) = pages::identify(&self.store.folder, path)
            .ok_or("That is not a document of plan-ls.")?;
        if kind == PageKind::History {
            return Ok((self.history.clone(), None));
        }
        let held = "That plan is open in another window, so what you type in it here is not stored. Resume it to get a copy.";
        let plan = self.load_unless_held(id)?.ok_or(held)?;
        let page = [&plan.page, &plan.conversation.page, &plan.diff.page]
            .into_iter()
            .find(|page| page.path == path);
        Ok((page.ok_or("That plan has no such document.")?.clone(), Some(plan)))
    }
}
