//! A plan that this process holds: its pages, its conversations and its staged work.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use agent::{Memory, Message, Thread};
use jiff::Timestamp;
use parking_lot::Mutex;
use plan::{Bounds, Outcome, Question, StepReport};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::pages::{self, Conversation, DiffPage, Page, Revisions};
use crate::store::disk::{self, Keep};
use crate::store::{self, About, Store, read_json, read_text};
use crate::work::Build;
use crate::{Editor, Part, Phase, Staged};

/// Typing reaches the store this soon.
const SAVE_DELAY: Duration = Duration::from_millis(250);

pub struct OpenPlan {
    pub id: String,
    /// What research read and concluded, for [`crate::WorkspaceFacts`].
    pub memory: Mutex<Memory>,
    pub(crate) page: Arc<Page>,
    pub(crate) conversation: Arc<Conversation>,
    pub(crate) diff: DiffPage,
    pub(crate) revisions: Revisions,
    pub(crate) about: Mutex<About>,
    pub(crate) work: Mutex<Work>,
    pub(crate) live: Mutex<Live>,
    pub(crate) phase: watch::Sender<Phase>,
    folder: PathBuf,
    store: Arc<Store>,
    saved: Mutex<Saved>,
    parsed: Mutex<Option<(Arc<str>, Arc<plan::Plan>)>>,
    dirty: Arc<Notify>,
    /// Keeps other windows out.
    _lock: Option<File>,
}

/// What is stored beside the texts. No approval is part of it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Work {
    pub planning: Thread,
    /// The plan as the planning model knows it.
    pub seen: String,
    /// The last build's conversation, which follow-ups continue.
    pub follow_up: Thread,
    pub staged: Option<Build>,
    pub built: Vec<BuiltStep>,
    /// The fingerprint of the text that was last built whole.
    pub built_text: Option<u64>,
    /// Messages that no model has been given yet.
    pub inbox: Vec<Message>,
    /// The questions that stand in the plan.
    pub questions: Vec<Question>,
    pub tokens: model::Usage,
    pub results: crate::checks::Results,
}

/// Steps are known by their words, so that renumbering does not change what is done.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BuiltStep {
    pub fingerprint: u64,
    pub outcome: Outcome,
    pub note: String,
}

/// What does not survive a restart.
#[derive(Default)]
pub(crate) struct Live {
    pub cancel: CancellationToken,
    pub answer: Option<oneshot::Sender<Message>>,
    pub consent: Option<(crate::Consent, oneshot::Sender<bool>)>,
    pub error: Option<String>,
    /// Whether the last turn stopped short, so that an empty message continues it.
    pub interrupted: bool,
    pub reply: Option<String>,
    /// The revision that the model has offered.
    pub offer: Option<String>,
    /// Drawn anew with each approval, which spends every earlier offer.
    pub salt: RandomState,
    /// The notes that the running turn was sent.
    pub sent_notes: Vec<String>,
    /// The files of the approved plan, for follow-ups.
    pub approved: Bounds,
    /// The files that the user's requests for the running change named or selected.
    pub requested: Bounds,
    pub staged: Option<Staged>,
}

#[derive(Default)]
struct Saved {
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
            plan: newer(store::PLAN, &format!("{}{}", about.name, pages::PLAN_SUFFIX))
                .unwrap_or_default(),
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
        let lock = match store.check(disk::lock(&folder.join("stored/lock"))) {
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
            page: page(&format!("{}{}", about.name, pages::PLAN_SUFFIX), &plan),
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

    pub fn text(&self) -> Arc<str> {
        self.page.text()
    }

    /// The status is asked for far more often than the text changes.
    pub(crate) fn parsed(&self, text: &Arc<str>) -> Arc<plan::Plan> {
        let mut kept = self.parsed.lock();
        kept.take_if(|(known, _)| known != text);
        kept.get_or_insert_with(|| (text.clone(), plan::parse(text).into())).1.clone()
    }

    pub fn path(&self) -> &std::path::Path {
        &self.page.path
    }

    pub fn phase(&self) -> Phase {
        *self.phase.borrow()
    }

    /// What an offer to exit carries. It changes with the text, each approval and each restart.
    pub fn revision(&self) -> String {
        self.revision_of(&self.text())
    }

    pub(crate) fn revision_of(&self, text: &str) -> String {
        format!("{:016x}", self.live.lock().salt.hash_one(text))
    }

    /// How those of the plan's steps ended that a build has dealt with.
    pub fn outcomes(&self, plan: &plan::Plan) -> Vec<StepReport> {
        let work = self.work.lock();
        let report = |step: &plan::Step| {
            let built = work.built.iter().rfind(|built| built.fingerprint == step.fingerprint)?;
            Some(StepReport { step: step.number, outcome: built.outcome, note: built.note.clone() })
        };
        plan.steps.iter().filter_map(report).collect()
    }

    /// The numbers of the steps that are built or ticked.
    pub fn done_steps(&self, plan: &plan::Plan) -> Vec<usize> {
        let outcomes = self.outcomes(plan);
        let built = |number| {
            outcomes
                .iter()
                .any(|report| report.step == number && !matches!(report.outcome, Outcome::NotDone))
        };
        plan.steps
            .iter()
            .filter(|step| step.done || built(step.number))
            .map(|step| step.number)
            .collect()
    }

    /// Whether nothing of this text is left to build.
    pub(crate) fn is_built(&self, plan: &plan::Plan) -> bool {
        if plan.steps.is_empty() {
            return self.work.lock().built_text == Some(text::fingerprint(plan.text()));
        }
        self.done_steps(plan).len() == plan.steps.len()
    }

    /// The step and the file that a line of the diff page shows.
    pub fn parts_at(&self, line: usize) -> Vec<Part> {
        self.diff.parts_at(line)
    }

    /// False for a record that only holds direct requests.
    pub(crate) fn is_plan(&self) -> bool {
        self.about.lock().task.is_some() || !self.text().trim().is_empty()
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
