//! A plan that this process holds: its pages, its conversations and its staged work.

mod storing;

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;

use agent::{Memory, Message, Thread};
use parking_lot::Mutex;
use plan::{Bounds, Outcome, Question, StepReport};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use self::storing::Content;
use self::storing::Saved;
use crate::pages::{Conversation, DiffPage, Page, Revisions};
use crate::store::{About, Store};
use crate::work::Build;
use crate::{Part, Phase, Staged};

/// Far above any plan that a model could build from.
pub(crate) const PLAN_LIMIT: usize = 2 * 1024 * 1024;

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
    /// The files that the user's requests for the running change stated or were made on.
    pub requested: Bounds,
    pub staged: Option<Staged>,
}

impl OpenPlan {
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

    pub(crate) fn steps_left(&self, plan: &plan::Plan) -> Vec<usize> {
        let done = self.done_steps(plan);
        plan.steps.iter().map(|step| step.number).filter(|step| !done.contains(step)).collect()
    }

    /// The step and the file that a line of the diff page shows.
    pub fn parts_at(&self, line: usize) -> Vec<Part> {
        self.diff.parts_at(line)
    }

    /// False for a record that only holds direct requests.
    pub(crate) fn is_plan(&self) -> bool {
        self.about.lock().task.is_some() || !self.text().trim().is_empty()
    }
}
