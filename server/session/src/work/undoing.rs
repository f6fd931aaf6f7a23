//! The undo command: `crate::undo` decides, the user is asked if need be, and the result lands.

use std::path::Path;
use std::sync::Arc;

use workspace::View;

use super::{Run, Stop};
use crate::commands::{Approval, Done};
use crate::undo::{self, Decision, Intent, Record, Request};
use crate::wording::list;
use crate::{Level, Phase, Session};

impl undo::Files for View {
    fn text(&self, path: &Path) -> Option<Arc<str>> {
        super::landing::current(self, path)
    }

    fn name(&self, path: &Path) -> String {
        self.name(path)
    }
}

impl Session {
    pub(crate) fn start_undo(self: &Arc<Self>, request: Request, approval: Approval) -> Done {
        let is_elsewhere = |record: &Record| self.has_moved_on_from(record);
        let decision = undo::undo(&self.undo, &self.view()?, request, &is_elsewhere);
        if let Decision::Nothing = decision {
            return Err("There is no change set to undo.".into());
        }
        self.start(&self.plan_or_blank("undo"), async move |run| {
            run.undo(decision, approval).await.map(|()| Phase::Idle)
        });
        Ok(())
    }

    /// The terminal, and an editor that has just started, go by the latest plan.
    fn has_moved_on_from(&self, record: &Record) -> bool {
        match self.current().filter(|plan| plan.is_plan()) {
            Some(plan) => plan.id != record.intent.plan,
            None => (self.store.entries().next())
                .is_some_and(|plan| plan.id != record.intent.plan && plan.updated > record.time()),
        }
    }

    fn unbuild(&self, intent: &Intent) {
        let Some(owner) = self.load_unless_held(&intent.plan).ok().flatten() else { return };
        {
            let mut work = owner.work.lock();
            work.built.retain(|built| !intent.steps.contains(&built.fingerprint));
            work.built_text = None;
            work.results = Default::default();
            // That conversation believes in edits that are gone.
            work.follow_up = agent::Thread::default();
        }
        owner.save();
        self.release(&owner);
    }
}

impl Run {
    async fn undo(&self, decision: Decision, approval: Approval) -> Result<(), Stop> {
        let view = self.session.view()?;
        let refusal = |overlap: text::Overlap| {
            Stop::Failed(format!(
                "Nothing was undone, because it would lose what you typed in {}: {}",
                view.name(&overlap.path),
                overlap.what
            ))
        };
        let reversal = match decision {
            Decision::Ready(reversal) => *reversal,
            Decision::Refused(overlap) => return Err(refusal(overlap)),
            Decision::Nothing => return Ok(()),
            Decision::Gone(record) => {
                let news = "The last change is not in the files now, so nothing was undone. If it comes back, as from a stash or an unsaved buffer, it can still be undone.";
                self.announce(Level::Info, news);
                self.session.unbuild(&record.intent);
                return Ok(());
            }
        };
        if let Some(consent) = reversal.consent
            && !self.unless_cancelled(self.consent(consent)).await?
        {
            self.announce(Level::Info, "Nothing was undone.");
            return Ok(());
        }
        self.land(&reversal.changes, &reversal.intent, &reversal.originals, &[], approval)
            .await?
            .map_err(refusal)?;
        self.session.unbuild(&reversal.intent);
        if !reversal.left.is_empty() {
            let left = list(reversal.left.iter().map(|path| view.name(path)));
            self.announce(Level::Warning, &format!("Not undone: {left}. Undo again for that."));
        }
        Ok(())
    }
}
