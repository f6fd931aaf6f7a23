//! Puts the status together, and tells the editor.

use config::Mode;

use super::Session;
use crate::{Phase, Status};

impl Session {
    /// Returns once the session waits for the user.
    pub async fn settled(&self) -> Status {
        if let Some(plan) = self.current() {
            let _ = plan.phase.subscribe().wait_for(|phase| *phase != Phase::Working).await;
        }
        self.status()
    }

    pub fn status(&self) -> Status {
        // Work changes the phase last, so the rest is at least as new as the phase.
        let current = self.current();
        let phase = current.as_ref().map_or(Phase::Idle, |plan| plan.phase());
        let (model, profile, profiles) = {
            let state = self.state.lock();
            (state.model.clone(), state.options.profile.clone(), state.profiles.clone())
        };
        let text = current.as_ref().map(|plan| plan.text()).unwrap_or_default();
        let parsed =
            current.as_ref().map_or_else(|| plan::parse("").into(), |plan| plan.parsed(&text));
        let mut status = Status {
            mode: self.mode(),
            phase,
            plan_uri: None,
            plan: text.to_string(),
            error: None,
            plan_id: None,
            title: parsed.title.clone(),
            revision: None,
            conversation_uri: None,
            diff_uri: None,
            offer: false,
            reply: None,
            questions: Vec::new(),
            consent: None,
            staged: None,
            checks: Vec::new(),
            steps: Vec::new(),
            tokens: model::Usage::default(),
            model,
            profile,
            profiles,
        };
        let Some(plan) = current else { return status };
        status.plan_id = Some(plan.id.clone());
        status.plan_uri = Some(plan.page.uri());
        status.conversation_uri = Some(plan.conversation.page.uri());
        status.revision = Some(plan.revision_of(&text));
        status.steps = plan.outcomes(&parsed);
        let previewed = {
            let work = plan.work.lock();
            status.tokens = work.tokens;
            status.checks.clone_from(&work.results.checks);
            if phase == Phase::Asking {
                status.questions.clone_from(&work.questions);
            }
            work.staged.as_ref().is_some_and(|build| build.order.plan == *text)
        };
        let live = plan.live.lock();
        status.error.clone_from(&live.error);
        status.consent = live.consent.as_ref().map(|(consent, _)| consent.clone());
        status.reply.clone_from(&live.reply);
        status.offer = phase == Phase::Idle
            && status.mode == Mode::Plan
            && live.offer == status.revision
            && parsed.conflicts.is_empty();
        status.staged = live.staged.clone().filter(|staged| !staged.preview || previewed);
        status.staged.iter().for_each(|staged| status.checks.clone_from(&staged.checks));
        status.diff_uri = status.staged.as_ref().map(|_| plan.diff.page.uri());
        status
    }

    pub(crate) fn publish(&self) -> Status {
        // Under a lock, so that the last status sent is the newest.
        let _publishing = self.publishing.lock();
        let status = self.status();
        self.editor.status_changed(&status);
        status
    }
}
