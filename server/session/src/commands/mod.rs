//! The user's commands. Each checks the mode and phase, starts any slow work, and returns.

mod approval;
mod building;
mod export;
mod library;
mod planning;
mod revisions;
mod send;
mod show;
mod verify;

use std::sync::Arc;
use std::time::Duration;

use config::Mode;

pub(crate) use self::approval::{Approval, ByUser};
use crate::open_plan::{Content, OpenPlan};
use crate::{Command, Guard, Location, Part, Phase, Refusal, Session, Status};

/// How long a command waits for a cancelled turn to wind down. Edits that are landing take longer.
const WIND_DOWN: Duration = Duration::from_secs(2);

pub(crate) type Done = Result<(), Refusal>;

impl Session {
    /// Runs a command that the user gave. Never call this on a model's word.
    pub async fn execute(
        self: &Arc<Self>,
        command: Command,
        guard: Guard,
    ) -> Result<Status, Refusal> {
        let _in_order = self.in_order.lock().await;
        match &command {
            Command::Status => return Ok(self.status()),
            Command::Enter { location: Some(location), .. }
            | Command::Send { location: Some(location), .. }
            | Command::Do { location: Some(location), .. } => self.check_exists(location)?,
            _ => {}
        }
        self.check(&guard)?;
        let user = ByUser::new();
        match command {
            Command::Enter { task, location } => self.enter(task, location).await,
            Command::Send { text, location } => self.send(user, text, location),
            Command::Exit { mode, steps } => self.exit(user, mode, steps, &guard).await,
            Command::Preview { steps } => self.preview(steps).await,
            Command::Accept { part } => self.accept(user, &part),
            Command::Reject { part, reason } => self.reject(user, &part, reason),
            Command::Do { text, location } => self.act(user, text, location).await,
            Command::Leave { mode } => self.leave(&user, mode).await,
            Command::Clear => self.clear(&user).await,
            Command::Mode { mode } => self.switch(&user, mode),
            Command::Undo(request) => self.take_back(user, request).await,
            Command::Verify => self.verify(user).await,
            Command::Fix => self.fix(user).await,
            Command::Revoke { command } => self.revoke(command),
            Command::Cancel => self.cancel(user).await,
            Command::Show { page } => self.show(page),
            Command::Status => Ok(()),
            Command::Resume { plan } => self.resume(plan).await,
            Command::Fork { plan } => self.fork(plan).await,
            Command::Diff { revision } => self.show_revision(revision),
            Command::Restore { revision } => self.restore(revision).await,
            Command::Export { path } => self.export(path),
            Command::Profile { name } => self.set_profile(name),
        }?;
        Ok(self.publish())
    }

    fn check(&self, guard: &Guard) -> Done {
        let current = self.current();
        if guard.plan_id.is_some() && guard.plan_id != current.as_ref().map(|plan| plan.id.clone())
        {
            return Err(
                "That was meant for another plan than the current one. Resume that plan first."
                    .into(),
            );
        }
        if guard.revision.is_some() && guard.revision != current.map(|plan| plan.revision()) {
            return Err(OUTDATED.into());
        }
        Ok(())
    }

    fn check_exists(&self, location: &Location) -> Done {
        match self.view()?.read(&location.path.to_string_lossy(), None, Some(1)) {
            Err(error) if error.is_missing() => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// For commands that need the phase to be idle. An open question is dropped.
    async fn make_idle(&self) -> Done {
        if self.phase() == Phase::Asking {
            self.stop().await;
        }
        match self.phase() {
            Phase::Idle => Ok(()),
            Phase::Review => Err("A change set waits in review. Accept or reject it first.".into()),
            Phase::Working | Phase::Asking => {
                Err("The model is still working. Wait for it, or cancel.".into())
            }
        }
    }

    async fn cancel(self: &Arc<Self>, user: ByUser) -> Done {
        self.stop().await;
        if self.phase() == Phase::Review {
            self.reject(user, &Part::All, None)?;
            self.stop().await;
        }
        Ok(())
    }

    async fn stop(&self) {
        let Some(plan) = self.current() else { return };
        plan.live.lock().cancel.cancel();
        let mut phase = plan.phase.subscribe();
        let _ = tokio::time::timeout(
            WIND_DOWN,
            phase.wait_for(|phase| matches!(phase, Phase::Idle | Phase::Review)),
        )
        .await;
    }

    fn plan(&self) -> Result<Arc<OpenPlan>, Refusal> {
        self.current().ok_or(
            "No plan is open. Start one with plan.enter, or bring back the latest with plan.show."
                .into(),
        )
    }

    /// The current plan, or else a blank one to hold the conversation.
    pub(crate) fn plan_or_blank(&self, task: &str) -> Arc<OpenPlan> {
        self.current().unwrap_or_else(|| self.start_blank(task))
    }

    fn start_blank(&self, task: &str) -> Arc<OpenPlan> {
        let plan = self.create(Content::new(plan::slug(task), String::new()));
        self.make_current(Some(plan.clone()));
        plan
    }

    fn set_profile(&self, name: Option<String>) -> Done {
        let news = name
            .as_ref()
            .map_or("Using no profile.".to_owned(), |name| format!("Using the profile {name}."));
        let earlier = std::mem::replace(&mut self.state.lock().options.profile, name);
        self.config().inspect_err(|_| self.state.lock().options.profile = earlier)?;
        self.editor.notify(crate::Level::Info, &news);
        Ok(())
    }
}

const OUTDATED: &str =
    "The plan has changed since that was offered. Read it again, then choose anew.";

fn outside_plan_mode(mode: Option<Mode>) -> Done {
    match mode {
        Some(Mode::Plan) => {
            Err("The mode here is `pair` or `execute`. plan.enter enters plan mode.".into())
        }
        _ => Ok(()),
    }
}
