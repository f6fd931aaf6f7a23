//! A turn of planning. It holds no approval, so it cannot reach the code that applies changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent::{Message, PlanPage, WorkspaceFacts};
use async_trait::async_trait;
use config::Role;

use super::{Run, Stop, Talk, or_continue};
use crate::open_plan::{OpenPlan, PLAN_LIMIT};
use crate::pages::{Reviser, same_text};
use crate::{Command, Guard, Level, Phase, Session, Showing};

impl Session {
    pub(crate) fn start_planning(self: &Arc<Self>, plan: &Arc<OpenPlan>) {
        // What is typed after this moment is merged with the model's revision, never replaced by it.
        let base = plan.text();
        self.start(plan, async move |run| run.plan_turn(&base).await);
    }

    /// The prompt's answer is the user's command, for the very revision that it was shown.
    pub(super) fn offer_exit(self: &Arc<Self>, plan: &OpenPlan, revision: String) {
        let parsed = plan::parse(&plan.text());
        if !parsed.conflicts.is_empty() {
            let conflict = "The revision clashes with what you typed. Both are in the plan; pick a side with the quick fix.";
            return self.editor.notify(Level::Warning, conflict);
        }
        let guard = Guard { plan_id: Some(plan.id.clone()), revision: Some(revision) };
        let session = self.clone();
        let is_folder = |name: &str| {
            let kind = self.view().ok().and_then(|view| view.kind(&view.resolve(name).ok()?));
            kind == Some(workspace::Kind::Folder)
        };
        let counts = parsed.counts(is_folder);
        let offer =
            format!("The plan is ready: {counts}. Edit it as you like; exit plan builds it.");
        tokio::spawn(async move {
            let options = ["Exit plan and build", "Preview", "Keep planning"].map(String::from);
            let command = match session.editor.offer(&offer, &options).await {
                Some(0) => Command::Exit { mode: None, steps: None },
                Some(1) => Command::Preview { steps: None },
                _ => return,
            };
            session.execute_chosen(command, guard).await;
        });
    }
}

impl Run {
    async fn plan_turn(&self, base: &str) -> Result<Phase, Stop> {
        let plan = &self.plan;
        let talk = self.talk(Role::Plan).await?;
        // Questions from before a restart were answered, or passed over, by this message.
        let stale = plan.work.lock().questions.clone();
        let base = &plan::without_questions(base, &stale);
        self.withdraw_questions().await;
        plan.revisions.keep(base);

        let mut thread = plan.work.lock().planning.clone();
        let mut message = or_continue(plan.take_inbox());
        message.add_context(&self.session.whereabouts(&self.session.view()?));
        // A new conversation is given the whole plan anyway.
        if !thread.is_empty() || !plan.work.lock().seen.is_empty() {
            message.add_context(&hand_edits(plan, base));
        }
        plan.work.lock().seen.clone_from(base);

        let desk = Desk {
            run: self,
            reviser: Reviser::new(plan.page.clone(), base),
            ready: AtomicBool::new(false),
        };
        let heard = talk.hear(talk.turn(&mut thread).plan(&desk, message)).await;
        plan.work.lock().planning = thread;
        desk.reviser.settle(None).await;
        heard?;

        let reply = plan.live.lock().reply.clone();
        if desk.ready.load(Ordering::Relaxed) {
            plan.live.lock().offer = Some(String::new());
        } else if plan.text().trim().is_empty() {
            plan.conversation.flush().await;
            plan.conversation.page.show(Showing::Suggested);
        } else if let Some(first) = reply.as_deref().and_then(|reply| reply.lines().next()) {
            self.session
                .editor
                .notify(Level::Hint, &format!("The model replied in the conversation: {first}"));
        }
        Ok(Phase::Idle)
    }
}

impl Talk {
    /// The planner is told what the user changed by hand; the builder sees only the approved text.
    pub(super) fn with_hand_edits(&self, mut message: Message) -> Message {
        if matches!(self.role, Role::Plan) {
            message.add_context(&hand_edits(&self.run.plan, &self.run.plan.text()));
        }
        message
    }
}

fn hand_edits(plan: &OpenPlan, now: &str) -> String {
    let without_notes = |text: &str| {
        let notes: Vec<_> = plan::parse(text).notes.into_iter().map(|note| note.text).collect();
        plan::without_notes(text, &notes).replace("\r\n", "\n").trim_end().to_owned() + "\n"
    };
    let seen = plan.work.lock().seen.clone();
    let (seen, now) = (without_notes(&seen), without_notes(now));
    if same_text(&seen, &now) {
        return String::new();
    }
    format!("I changed the plan by hand. Keep these changes:\n{}", text::unified(&seen, &now))
}

struct Desk<'a> {
    run: &'a Run,
    reviser: Reviser,
    ready: AtomicBool,
}

#[async_trait]
impl PlanPage for Desk<'_> {
    fn text(&self) -> String {
        self.run.plan.text().to_string()
    }

    fn draft(&self, partial: Option<String>) {
        self.reviser.draft(partial);
    }

    async fn write(&self, content: &str) -> Result<Vec<String>, String> {
        let Run { session, plan, .. } = self.run;
        if content.len() > PLAN_LIMIT {
            return Err("The plan is over the limit of 2 MB. Write a shorter one.".to_owned());
        }
        if !self.reviser.settle(Some(content.to_owned())).await {
            plan.revisions.keep(content);
            let number = plan.revisions.count();
            self.run.announce(
                Level::Warning,
                &format!(
                    "The editor refused the model's revision. `plan.restore {number}` brings it in."
                ),
            );
            return Err(
                "The user's editor refused the change. Say so, and end your turn.".to_owned()
            );
        }
        plan.work.lock().seen = content.to_owned();
        plan.revisions.keep(&plan.text());
        plan.touch();
        self.offer();
        session.publish();

        let (view, plan, parsed) = (
            session.view().map_err(|refusal| refusal.message)?,
            plan.clone(),
            plan::parse(content),
        );
        let findings = tokio::task::spawn_blocking(move || {
            let facts =
                WorkspaceFacts { view: &view, memory: &plan.memory, planned: &parsed.files() };
            plan::lint(&parsed, &facts, &plan.done_steps(&parsed))
        });
        Ok(findings.await.unwrap_or_default().into_iter().map(|finding| finding.message).collect())
    }

    fn offer(&self) {
        self.ready.store(true, Ordering::Relaxed);
    }
}
