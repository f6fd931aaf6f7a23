//! Entering and leaving plan mode.

use std::sync::Arc;

use config::Mode;

use super::{ByUser, Done, Location, outside_plan_mode};
use crate::{Session, Showing};

const FROM_SELECTION: &str =
    "Plan a change to the selected code. If it does not make plain what is wanted, ask me.";

impl Session {
    pub(super) async fn enter(
        self: &Arc<Self>,
        task: Option<String>,
        location: Option<Location>,
    ) -> Done {
        self.view()?;
        let task = task.or(location.as_ref().map(|_| FROM_SELECTION.to_owned()));
        task.as_deref().map(super::send::check_size).transpose()?;
        self.make_idle().await?;
        let plan = match &task {
            Some(task) => self.start_blank(task),
            None => self.latest()?.unwrap_or_else(|| self.plan_or_blank("plan")),
        };
        if self.mode() != Mode::Plan {
            plan.forget_requests();
        }
        self.enter_plan_mode();
        if let Some(task) = task {
            self.post(&plan, &task, "", location.as_ref())?;
            self.start_planning(&plan);
        }
        plan.page.show(Showing::Asked);
        Ok(())
    }

    pub(super) async fn leave(&self, user: &ByUser, mode: Option<Mode>) -> Done {
        outside_plan_mode(mode)?;
        self.make_idle().await?;
        let planning = self.mode() == Mode::Plan;
        self.leave_plan_mode(user, mode);
        if let Some(plan) = self.current().filter(|_| planning) {
            plan.forget_requests();
            self.keep_beside_code(&plan);
        }
        Ok(())
    }

    pub(super) async fn clear(&self, user: &ByUser) -> Done {
        self.make_idle().await?;
        if let Some(plan) = self.current() {
            plan.about.lock().archived = true;
        }
        self.make_current(None);
        self.leave_plan_mode(user, None);
        Ok(())
    }

    pub(super) fn switch(&self, user: &ByUser, mode: Mode) -> Done {
        outside_plan_mode(Some(mode))?;
        if self.mode() == Mode::Plan {
            return Err("You are in plan mode. plan.exit builds the plan; plan.leave leaves without building.".into());
        }
        self.leave_plan_mode(user, Some(mode));
        Ok(())
    }
}
