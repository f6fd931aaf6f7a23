//! Brings the model's revisions into the plan's page while the user may be typing there.
//!
//! Each draft and revision is merged three ways against the model's text that the page last took
//! in, so whatever else the page holds is the user's, and stays.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, watch};

use super::Page;
use super::page::Texts;

/// Between two drafts, so that a stream makes a few undo steps and not hundreds.
const BEAT: Duration = Duration::from_millis(120);

pub(crate) struct Reviser {
    page: Arc<Page>,
    draft: watch::Sender<Option<String>>,
    texts: Arc<Mutex<Texts>>,
}

impl Texts {
    /// Moves the page on to `next`. It may be stored at any moment meanwhile, so it is told of both.
    async fn advance(
        &mut self,
        page: &Page,
        next: Self,
        change: impl Future<Output = bool>,
    ) -> bool {
        page.set_drafts(vec![self.clone(), next.clone()]);
        let landed = self.shown == next.shown || change.await;
        if landed {
            *self = next;
        }
        page.set_drafts(Vec::from_iter((self.shown != self.settled).then(|| self.clone())));
        // While a draft stood in for it, a closed page's file kept the earlier plan.
        page.publish();
        landed
    }
}

impl Reviser {
    pub fn new(page: Arc<Page>, base: &str) -> Self {
        let texts =
            Arc::new(Mutex::new(Texts { settled: base.to_owned(), shown: base.to_owned() }));
        let (draft, drafts) = watch::channel(None);
        tokio::spawn(follow(page.clone(), texts.clone(), drafts));
        Self { page, draft, texts }
    }

    pub fn draft(&self, partial: Option<String>) {
        self.draft.send_if_modified(|draft| {
            let news = *draft != partial;
            *draft = partial;
            news
        });
    }

    /// Lands a whole revision; with `None`, takes back any draft. False if the editor refused.
    pub async fn settle(&self, revision: Option<String>) -> bool {
        let mut texts = self.texts.clone().lock_owned().await;
        self.draft(None);
        let page = self.page.clone();
        // In a task of its own: a cancel must not leave `shown` out of step with the page.
        let landing = tokio::spawn(async move {
            let new = revision.unwrap_or_else(|| texts.settled.clone());
            let (shown, next) =
                (texts.shown.clone(), Texts { settled: new.clone(), shown: new.clone() });
            texts.advance(&page, next, page.merge(&shown, &new)).await
        });
        landing.await.unwrap_or(false)
    }
}

async fn follow(
    page: Arc<Page>,
    texts: Arc<Mutex<Texts>>,
    mut drafts: watch::Receiver<Option<String>>,
) {
    while drafts.changed().await.is_ok() {
        let mut texts = texts.lock().await;
        let wanted = match &*drafts.borrow_and_update() {
            Some(partial) => plan::splice_draft(&texts.settled, partial),
            None => texts.settled.clone(),
        };
        if wanted == texts.shown {
            continue;
        }
        // A draft that clashes with typing waits: only a whole revision may raise a conflict.
        let (shown, next) =
            (texts.shown.clone(), Texts { settled: texts.settled.clone(), shown: wanted.clone() });
        let merge =
            |now: &str| Some(plan::merge(&shown, now, &wanted)).filter(|merged| merged.clean);
        texts.advance(&page, next, page.change(|now| merge(now).map(|merged| merged.text))).await;
        drop(texts);
        tokio::time::sleep(BEAT).await;
    }
}
