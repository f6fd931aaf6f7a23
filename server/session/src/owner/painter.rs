//! Does a plan's drawing, in order. It waits for the editor, so that the plan's owner never has to.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};

use futures::FutureExt;
use tokio::sync::{mpsc, watch};

use super::saver::Saver;
use crate::context::Context;
use crate::machine::{Drawing, State};
use crate::pages::Pages;
use crate::{PageKind, display, export};

pub(super) struct Painter {
    pub context: Arc<Context>,
    pub pages: Arc<Pages>,
    pub state: watch::Receiver<Arc<State>>,
    pub saver: Weak<Saver>,
}

impl Painter {
    /// `finished` is given the number of each [`Drawing::Finish`].
    pub async fn run(self, mut drawings: mpsc::UnboundedReceiver<Drawing>, finished: impl Fn(u64)) {
        while let Some(drawing) = drawings.recv().await {
            let number = if let Drawing::Finish(number) = drawing { Some(number) } else { None };
            let _ = AssertUnwindSafe(self.draw(drawing)).catch_unwind().await;
            number.map(&finished);
        }
    }

    async fn draw(&self, drawing: Drawing) {
        let Self { context, pages, .. } = self;
        let shown = || self.state.borrow().shown_draft().cloned();
        match drawing {
            Drawing::AddQuestions(asked) => {
                pages.plan.change(|now| Some(plan::with_questions(now, &asked))).await;
            }
            Drawing::RemoveQuestions(asked) => {
                pages.plan.change(|now| Some(plan::without_questions(now, &asked))).await;
            }
            Drawing::RemoveNotes(notes) => {
                pages.plan.change(|now| Some(plan::without_notes(now, &notes))).await;
            }
            Drawing::Progress(built, steps) => {
                let recorded = plan::record_progress(&built, &steps, &display::utc_now());
                pages.plan.merge(&built, &recorded).await;
                pages.revisions.keep(&pages.plan.text());
                export::update_copy(context, pages);
            }
            Drawing::Draft => {
                let state = self.state.borrow().clone();
                if let (Some(draft), Ok(view)) = (state.shown_draft(), context.view()) {
                    let (in_review, is_stale) =
                        (state.record.review.is_some(), state.is_stale(&pages.parsed()));
                    pages.diff.show_draft(draft, in_review, is_stale, &view).await;
                }
                pages.draft_files.follow(shown).await;
            }
            Drawing::NoDraft(why) => {
                pages.diff.close(&why).await;
                pages.draft_files.follow(shown).await;
            }
            Drawing::Show(kind, showing) => {
                if kind == PageKind::Conversation {
                    pages.conversation.flush().await;
                }
                // A plan in the background takes nobody's screen.
                if context.current().as_ref() == Some(&pages.id) {
                    pages.show(kind, showing);
                }
            }
            Drawing::Finish(_) => {
                pages.conversation.flush().await;
                if let Some(saver) = self.saver.upgrade() {
                    let _ = tokio::task::spawn_blocking(move || saver.save()).await;
                }
            }
        }
    }
}
