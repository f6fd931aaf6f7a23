//! An open plan's way from the store and back to it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use agent::Memory;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};

use super::{OpenPlan, Work};
use crate::pages::{self, Conversation, DiffPage, Page, Revisions};
use crate::store::disk::Keep;
use crate::store::{self, About, Store, read_json, read_text};
use crate::{Editor, Phase};

/// Typing reaches the store this soon.
const SAVE_DELAY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Saved {
    about: Option<About>,
    plan: Arc<str>,
    conversation: Arc<str>,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Stored {
    memory: Memory,
    #[serde(flatten)]
    work: Work,
}

/// A plan's content, apart from where it is stored.
pub(crate) struct Content {
    pub about: About,
    pub plan: String,
    conversation: String,
    stored: Stored,
}

impl Content {
    pub fn new(name: String, plan: String) -> Self {
        let about = About {
            format: store::FORMAT,
            name,
            task: None,
            updated: Timestamp::now(),
            archived: false,
            file: None,
        };
        Self { about, plan, conversation: Conversation::blank(), stored: Stored::default() }
    }

    /// A plan opens whole even if the record of its conversations does not.
    pub fn read(store: &Store, id: &str, about: About) -> Self {
        let folder = store.folder.join(id);
        // A page's file is the newer one if it was edited while no server ran.
        let newer = |stored: &str, page: &str| {
            let paths = [folder.join(page), folder.join(stored)];
            let readable = paths.iter().filter_map(|path| {
                Some((path.metadata().ok()?.modified().ok()?, read_text(path).ok()?))
            });
            readable.max_by_key(|(time, _)| *time).map(|(_, text)| text)
        };
        Self {
            plan: newer(store::PLAN, &about.page_name()).unwrap_or_default(),
            conversation: newer(store::CONVERSATION, pages::CONVERSATION)
                .unwrap_or_else(Conversation::blank),
            stored: read_json(&folder.join(store::WORK)).unwrap_or_default(),
            about,
        }
    }
}

impl OpenPlan {
    /// `None` if another process holds the plan.
    pub(crate) fn open(
        id: &str,
        content: impl FnOnce() -> Content,
        store: &Arc<Store>,
        editor: &Arc<dyn Editor>,
    ) -> Option<Arc<Self>> {
        let folder = store.folder.join(id);
        let lock = match store.check(os::try_lock(&folder.join("stored/lock"))) {
            Some(None) => return None,
            lock => lock.flatten(),
        };
        let Content { about, plan, conversation, stored } = content();
        let page = |name: &str, text: &str| {
            Page::new(folder.join(name), text, editor.clone(), store.clone())
        };
        let stored_text = |name| read_text(&folder.join(name)).unwrap_or_default().into();
        let saved = Saved {
            about: store.about(id),
            plan: stored_text(store::PLAN),
            conversation: stored_text(store::CONVERSATION),
        };
        let open = Arc::new(Self {
            id: id.to_owned(),
            memory: Mutex::new(stored.memory),
            page: page(&about.page_name(), &plan),
            conversation: Conversation::new(page(pages::CONVERSATION, &conversation)),
            diff: DiffPage::new(page(pages::DIFF, "")),
            revisions: Revisions::open(folder.join("stored/revisions"), store.clone()),
            about: Mutex::new(about),
            work: Mutex::new(stored.work),
            live: Mutex::default(),
            phase: watch::Sender::new(Phase::Idle),
            store: store.clone(),
            saved: Mutex::new(saved),
            parsed: Mutex::default(),
            dirty: Arc::default(),
            _lock: lock,
            folder,
        });
        open.revisions.keep(&plan);
        tokio::spawn(save_when_dirty(Arc::downgrade(&open), open.dirty.clone()));
        Some(open)
    }

    pub(crate) fn content(&self) -> Content {
        let about = self.about.lock().clone();
        Content {
            about,
            plan: self.text().to_string(),
            conversation: self.conversation.page.text().to_string(),
            stored: self.stored(),
        }
    }

    fn stored(&self) -> Stored {
        let memory = self.memory.lock().clone();
        Stored { memory, work: self.work.lock().clone() }
    }

    /// Keeps a sub-agent's notes in a file beside the plan.
    pub(crate) fn keep_notes(&self, task: &str, notes: &str) {
        let name = format!("notes/{}-{:08x}.md", plan::slug(task), text::fingerprint(notes) as u32);
        if self.store.write(&self.folder.join(&name), notes, Keep::Atomic) {
            self.conversation.trail(&format!("Sub-agent's notes, beside the plan: {name}"));
        }
    }

    /// Has the texts stored soon.
    pub(crate) fn touch(&self) {
        self.dirty.notify_one();
    }

    /// Stores everything now. Blocks.
    pub(crate) fn save(&self) {
        self.save_texts();
        let _saved = self.saved.lock();
        self.store.write_json(&self.folder.join(store::WORK), &self.stored(), Keep::Atomic);
    }

    pub(crate) fn save_texts(&self) {
        let mut saved = self.saved.lock();
        let Saved { about: saved_about, plan, conversation } = &mut *saved;
        let texts = [
            (&self.page, plan, store::PLAN, Keep::Durable),
            (&self.conversation.page, conversation, store::CONVERSATION, Keep::Atomic),
        ];
        for (page, saved, name, keep) in texts {
            let text = page.lasting_text();
            if text != *saved && self.store.write(&self.folder.join(name), &text, keep) {
                *saved = text;
                self.about.lock().updated = Timestamp::now();
            }
        }
        let about = self.about.lock().clone();
        // Without this file the plan is not listed, so its first writing must last.
        let keep = if saved_about.is_none() { Keep::Durable } else { Keep::Atomic };
        if saved_about.as_ref() != Some(&about)
            && self.store.write_json(&self.folder.join(store::ABOUT), &about, keep)
        {
            *saved_about = Some(about);
        }
    }
}

impl Drop for OpenPlan {
    fn drop(&mut self) {
        // Lets the saving task see that the plan is gone.
        self.touch();
    }
}

async fn save_when_dirty(plan: Weak<OpenPlan>, dirty: Arc<Notify>) {
    loop {
        dirty.notified().await;
        tokio::time::sleep(SAVE_DELAY).await;
        let Some(plan) = plan.upgrade() else { return };
        let _ = tokio::task::spawn_blocking(move || plan.save_texts()).await;
    }
}
