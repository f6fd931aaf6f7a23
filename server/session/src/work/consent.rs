//! Asking the user's leave. Only `plan.accept` or a yes in the prompt gives it; a message, a
//! dismissal or a failed prompt means no.

use tokio::sync::oneshot;

use super::Run;
use crate::open_plan::OpenPlan;
use crate::{Consent, Level, Phase, Showing};

/// A prompt that had to be shortened would not show all that is agreed to.
const PROMPT_LIMIT: usize = 400;

impl OpenPlan {
    /// Answers the open consent. False if there is none.
    pub(crate) fn decide(&self, yes: bool) -> bool {
        let Some((_, answer)) = self.withdraw_consent() else { return false };
        self.phase.send_replace(Phase::Working);
        let _ = answer.send(yes);
        true
    }

    pub(super) fn withdraw_consent(&self) -> Option<(Consent, oneshot::Sender<bool>)> {
        let mut live = self.live.lock();
        // A late yes to this consent must not answer the next one, or accept a review.
        live.consent.take().inspect(|_| live.salt = Default::default())
    }
}

impl Run {
    pub(super) async fn consent(&self, consent: Consent) -> bool {
        let Self { session, plan, .. } = self;
        let whole = format!("{} {}", consent.question, consent.details_in_line());
        let lines: Vec<_> = consent
            .details
            .iter()
            .flat_map(|detail| detail.lines())
            .map(|line| format!("    {line}"))
            .collect();
        plan.conversation.notice(&format!("{}\n\n{}", consent.question, lines.join("\n")));
        // The question must be on the page by the time that it is shown.
        let conversation = plan.conversation.clone();
        let _ = tokio::spawn(async move { conversation.flush().await }).await;
        let (sender, mut answer) = oneshot::channel();
        {
            let mut live = plan.live.lock();
            live.salt = Default::default();
            live.consent = Some((consent, sender));
        }
        session.editor.progress(None);
        plan.phase.send_replace(Phase::Asking);
        session.publish();

        let prompt = async {
            let options = ["Allow", "Deny"].map(String::from);
            let picked = if whole.len() <= PROMPT_LIMIT {
                session.editor.choose(&whole, &options).await
            } else {
                None
            };
            let Some(picked) = picked else {
                plan.conversation.page.show(Showing::Suggested);
                return session.editor.notify(
                    Level::Hint,
                    &format!("{whole} Answer with plan.accept or plan.reject."),
                );
            };
            let _in_order = session.in_order.lock().await;
            plan.decide(picked == 0);
            session.publish();
        };
        let yes = tokio::select! {
            yes = &mut answer => yes,
            () = prompt => answer.await,
        };
        let yes = yes.unwrap_or(false);
        plan.conversation.notice(if yes { "You allowed it." } else { "You did not allow it." });
        yes
    }
}
