//! Promises 2 and 3, in the types. Only a user's command carries a [`ByUser`]; leaving plan mode needs
//! one, and so does an [`Approval`], which applying a change set consumes.

use config::Mode;

use crate::Code;
use crate::refusal::{Result, require};

/// Proof that a user's command is being carried out.
pub(crate) struct ByUser(());

impl ByUser {
    /// For `session::dispatch` alone, which only [`crate::Session::execute`] reaches.
    pub fn commanded() -> Self {
        Self(())
    }
}

/// The right to change files once. It cannot be cloned or stored.
#[must_use]
pub(crate) struct Approval(());

impl From<ByUser> for Approval {
    fn from(_: ByUser) -> Self {
        Self(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Modes {
    now: Mode,
    /// What leaving plan mode restores.
    earlier: Mode,
}

impl Modes {
    /// In the mode that the user's config gives, or that they chose before a restart.
    pub fn starting_in(now: Mode) -> Self {
        Self { now, earlier: if now == Mode::Plan { Mode::Execute } else { now } }
    }

    pub fn now(self) -> Mode {
        self.now
    }

    pub fn is_planning(self) -> bool {
        self.now == Mode::Plan
    }

    pub fn enter_plan_mode(&mut self) {
        self.now = Mode::Plan;
    }

    /// Between `pair` and `execute`.
    pub fn switch(&mut self, user: &ByUser, mode: Mode) -> Result {
        let planning =
            "You are in plan mode. plan.exit builds the plan; plan.leave leaves without building.";
        require(!self.is_planning(), Code::InPlanMode, planning)?;
        self.leave_plan_mode(user, Some(mode));
        Ok(())
    }

    pub fn leave_plan_mode(&mut self, _: &ByUser, mode: Option<Mode>) {
        *self = Self::starting_in(mode.unwrap_or(self.earlier));
    }
}
