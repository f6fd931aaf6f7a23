//! The model's questions: checkboxes in the plan everywhere, and native prompts where there are any.

use agent::Message;
use plan::Question;
use tokio::sync::oneshot;

use super::Run;
use crate::open_plan::OpenPlan;
use crate::{Level, Phase, Showing};

const OTHER: &str = "Something else…";

impl OpenPlan {
    /// Answers the open question with what is in the inbox.
    pub(crate) fn answer(&self) {
        let answer = self.live.lock().answer.take();
        if let Some(answer) = answer {
            self.phase.send_replace(Phase::Working);
            let _ = answer.send(self.take_inbox());
        }
    }
}

impl Run {
    pub(super) async fn ask(&self, questions: Vec<Question>) -> Message {
        let Self { session, plan, .. } = self;
        // A message that is waiting was written before the question, and may well settle it.
        let mut early = plan.take_inbox();
        if !early.is_empty() {
            early.add_context(
                "I sent this before I saw your questions. Ask again what is still open.",
            );
            return early;
        }
        self.withdraw_questions().await;
        plan.work.lock().questions.clone_from(&questions);
        let (page, asked) = (plan.page.clone(), questions.clone());
        let _ = tokio::spawn(async move {
            page.change(|now| Some(plan::with_questions(now, &asked))).await
        })
        .await;
        for asked in &questions {
            plan.conversation.reply(&format!("\n\n{}", asked.question));
        }
        let saving = plan.clone();
        let _ = tokio::task::spawn_blocking(move || saving.save()).await;

        let (sender, mut answer) = oneshot::channel();
        plan.live.lock().answer = Some(sender);
        session.editor.progress(None);
        plan.phase.send_replace(Phase::Asking);
        session.publish();
        if !plan.page.is_open() {
            plan.page.show(Showing::Suggested);
        }

        let message = tokio::select! {
            message = &mut answer => message,
            () = self.prompt(&questions) => answer.await,
        };
        self.withdraw_questions().await;
        message.unwrap_or_default()
    }

    /// Answers through native prompts, if the user picks an option in each.
    async fn prompt(&self, questions: &[Question]) {
        let Self { session, plan, .. } = self;
        let mut answers = Vec::new();
        for asked in questions {
            let options: Vec<_> = asked.options.iter().cloned().chain([OTHER.to_owned()]).collect();
            let picked = if asked.options.is_empty() {
                None
            } else {
                session.editor.choose(&asked.question, &options).await
            };
            match picked.and_then(|index| asked.options.get(index)) {
                Some(option) => answers.push(format!("{} {option}", asked.question)),
                None => {
                    let how = "Answer with a code action, or in the plan and then plan.send.";
                    session
                        .editor
                        .notify(Level::Hint, &format!("The model asks: {} {how}", asked.question));
                    break;
                }
            }
        }
        let _in_order = session.in_order.lock().await;
        if !answers.is_empty() {
            let words = answers.join("\n\n");
            plan.conversation.user(&words);
            plan.work.lock().inbox.push(Message::new(words));
        }
        if answers.len() == questions.len() {
            plan.answer();
            session.publish();
        }
    }

    pub(super) async fn withdraw_questions(&self) {
        self.plan.live.lock().answer = None;
        let questions = self.plan.work.lock().questions.clone();
        if !questions.is_empty() {
            let page = self.plan.page.clone();
            let _ = tokio::spawn(async move {
                page.change(|now| Some(plan::without_questions(now, &questions))).await
            })
            .await;
            self.plan.work.lock().questions.clear();
        }
    }
}
