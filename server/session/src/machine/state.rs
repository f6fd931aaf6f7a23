//! All that there is to know of a plan, apart from its texts.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use agent::{Memory, Message, Thread};
use config::Mode;
use plan::{Outcome, Plan, Question, StepReport};
use serde::{Deserialize, Serialize};

use crate::approval::Modes;
use crate::draft::Draft;
use crate::refusal::{Result, require};
use crate::{Check, Code, Consent, Phase, Refusal};

pub(crate) type JobId = u64;

/// What outlasts a restart. No approval is part of it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub memory: Arc<Memory>,
    pub planning: Arc<Thread>,
    /// The plan as the planning model knows it.
    pub seen: Arc<str>,
    /// The last build's conversation, which follow-ups continue.
    pub follow_up: Arc<Thread>,
    /// The conversation of side questions, with the fingerprint of the plan that it knows.
    #[serde(rename = "aside")]
    pub side_questions: Arc<(u64, Thread)>,
    /// The plan's code before any approval: a preview, or the work of a build that stopped short.
    #[serde(alias = "staged")]
    pub draft: Option<Arc<Draft>>,
    /// Code that waits for the user's decision.
    pub review: Option<Arc<Draft>>,
    pub built: Arc<Vec<BuiltStep>>,
    /// The fingerprint of the text that was last built whole.
    pub built_text: Option<u64>,
    /// Messages that no stored conversation holds yet. A job that has ended takes out those it used.
    pub inbox: Vec<Arc<Message>>,
    /// Whether research stopped short, so that an empty message continues it.
    pub interrupted: bool,
    /// The questions that stand in the plan.
    pub questions: Vec<Question>,
    pub findings: Vec<Finding>,
    /// How the checks last went, of the code that has landed.
    pub checks: Vec<Check>,
    pub tokens: model::Usage,
    /// Of the conversation that was last worked in.
    pub context: Option<agent::ContextFill>,
    /// The model that last worked on it.
    pub model: Option<String>,
    /// The user's choice for it, over that of the config.
    pub chosen_model: Option<config::ModelName>,
}

/// Steps are known by their words, so that renumbering does not change what is done.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct BuiltStep {
    pub fingerprint: u64,
    pub outcome: Outcome,
    pub note: String,
}

/// What a second opinion holds against a step, until that step is changed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// The step's fingerprint; `None` for the plan as a whole.
    pub step: Option<u64>,
    pub text: String,
}

#[derive(Clone)]
pub(crate) struct State {
    pub record: Record,
    pub modes: Modes,
    /// The job that the plan waits for.
    pub running: Option<Running>,
    /// A draft that is being built while the user reads.
    pub ahead: Option<(JobId, Arc<Draft>)>,
    /// Side questions and second opinions, which change nothing and so run beside any job.
    pub side_jobs: Vec<JobId>,
    /// The draft that a request or a rework started from, and for what, until that has succeeded.
    pub retry: Option<(Arc<Draft>, Goal)>,
    pub offer: Offer,
    pub error: Option<Refusal>,
    pub reply: Option<String>,
    /// The number of the drawing after which the pages will show this state.
    pub drawing: Option<u64>,
    /// How many prompts there have been, which is the open one's number.
    pub prompts: u64,
    /// Drawn anew with each approval, consent and review, which spends every earlier offer.
    pub(super) salt: RandomState,
}

#[derive(Clone)]
pub(crate) struct Running {
    pub id: JobId,
    pub work: Work,
    pub prompt: Option<Prompt>,
    pub cancelled: bool,
}

#[derive(Clone)]
pub(crate) enum Work {
    Research,
    Build(Goal),
    Other,
}

/// What becomes of a draft once it is built.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Goal {
    Preview,
    Review,
    /// It lands unless something holds it, or it is not the code with this fingerprint.
    Land(Option<String>),
}

#[derive(Clone)]
pub(crate) enum Prompt {
    Questions(Vec<Question>),
    Consent(Consent),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Offer {
    None,
    /// It is made once the plan's page has settled.
    Due,
    /// Of the text with this fingerprint.
    Made(u64),
}

impl State {
    /// A plan that was stored in `mode` opens in `modes`, unless it has unfinished work in its own.
    pub fn restored(mut record: Record, mode: Option<Mode>, mut modes: Modes) -> Self {
        let was_planning = mode.is_none_or(|mode| mode == Mode::Plan);
        if record.review.is_some() {
            modes = Modes::starting_in(mode.filter(|_| !was_planning).unwrap_or(Mode::Pair));
        }
        if !was_planning || record.review.is_some() {
            // A message that was meant for one mode must not be acted on in another.
            record.inbox.clear();
        } else if record.interrupted || !record.inbox.is_empty() {
            modes.enter_plan_mode();
        }
        Self {
            record,
            modes,
            running: None,
            ahead: None,
            side_jobs: Vec::new(),
            retry: None,
            offer: Offer::None,
            error: None,
            reply: None,
            drawing: None,
            prompts: 0,
            salt: RandomState::new(),
        }
    }

    /// What commands are judged by.
    pub fn phase(&self) -> Phase {
        match &self.running {
            Some(Running { prompt: Some(_), .. }) => Phase::Asking,
            Some(_) => Phase::Working,
            None if self.record.review.is_some() => Phase::Review,
            None => Phase::Idle,
        }
    }

    /// What the user is told: work lasts until it is on their pages and their question is answered.
    pub fn shown_phase(&self) -> Phase {
        match self.phase() {
            _ if self.drawing.is_some() => Phase::Working,
            Phase::Idle if !self.side_jobs.is_empty() => Phase::Working,
            phase => phase,
        }
    }

    pub fn require_no_job(&self) -> Result {
        let busy = "The model is still working. Wait for it, or cancel.";
        require(self.running.is_none(), Code::Busy, busy)
    }

    pub fn require_idle(&self) -> Result {
        self.require_no_job()?;
        let waits = "A change set waits in review. Accept or reject it first.";
        require(self.record.review.is_none(), Code::InReview, waits)
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        self.running.as_ref()?.prompt.as_ref()
    }

    pub fn is_asking(&self, number: u64) -> bool {
        self.prompt().is_some() && self.prompts == number
    }

    /// Whether the user is waiting for this job, and so is shown what it does.
    pub fn is_watched(&self, id: JobId) -> bool {
        self.running.as_ref().is_some_and(|running| running.id == id)
            || self.side_jobs.contains(&id)
    }

    /// Whether anything would be lost, or go unseen, if the plan were closed now.
    pub fn is_busy(&self) -> bool {
        self.shown_phase() != Phase::Idle || self.ahead.is_some()
    }

    /// Whether the model has offered the plan, and the user has done nothing since but read and type.
    pub fn may_build_ahead(&self) -> bool {
        matches!(self.offer, Offer::Made(_))
            && self.modes.is_planning()
            && self.phase() == Phase::Idle
    }

    /// A review is of the text that was approved, whatever has been typed since.
    pub fn is_stale(&self, plan: &Plan) -> bool {
        self.record.review.is_none() && self.shown_draft().is_some_and(|draft| draft.is_stale(plan))
    }

    /// The code that the user can look at: the review, or else the preview.
    pub fn shown_draft(&self) -> Option<&Arc<Draft>> {
        let preview =
            self.record.draft.as_ref().filter(|draft| draft.shown && self.modes.is_planning());
        self.record.review.as_ref().or(preview)
    }

    pub fn checks(&self) -> &[Check] {
        self.shown_draft().map_or(&self.record.checks, |draft| &draft.checks)
    }

    /// What an offer to exit carries. It changes with the text, each approval and each restart.
    pub fn revision(&self, text: &str) -> String {
        format!("{:016x}", self.salt.hash_one(text))
    }

    pub fn is_on_offer(&self, plan: &Plan) -> bool {
        self.offer == Offer::Made(text::fingerprint(plan.text()))
            && self.modes.is_planning()
            && plan.conflicts.is_empty()
    }

    /// Whether a job stopped short, so that an empty message continues it.
    pub fn can_continue(&self) -> bool {
        let Record { interrupted, inbox, .. } = &self.record;
        self.running.is_none() && (*interrupted || !inbox.is_empty() || self.retry.is_some())
    }
}

impl Record {
    /// Whether a note is with the model already, or goes to it with the next job.
    pub fn is_in_inbox(&self, note: &String) -> bool {
        self.inbox.iter().any(|message| message.notes.contains(note))
    }

    /// How those of the plan's steps ended that a build has dealt with.
    pub fn outcomes(&self, plan: &Plan) -> Vec<StepReport> {
        let report = |step: &plan::Step| {
            let built = self.built.iter().rfind(|built| built.fingerprint == step.fingerprint)?;
            Some(StepReport { step: step.number, outcome: built.outcome, note: built.note.clone() })
        };
        plan.steps.iter().filter_map(report).collect()
    }

    /// The numbers of the steps that are neither built nor ticked.
    pub fn steps_left(&self, plan: &Plan) -> Vec<usize> {
        let is_built = |step: &plan::Step| {
            let built = self.built.iter().rfind(|built| built.fingerprint == step.fingerprint);
            built.is_some_and(|built| built.outcome != Outcome::NotDone)
        };
        let left = plan.steps.iter().filter(|step| !step.done && !is_built(step));
        left.map(|step| step.number).collect()
    }

    pub fn done_steps(&self, plan: &Plan) -> Vec<usize> {
        let left = self.steps_left(plan);
        let numbers = plan.steps.iter().map(|step| step.number);
        numbers.filter(|step| left.binary_search(step).is_err()).collect()
    }

    /// Whether nothing of this text is left to build.
    pub fn is_built(&self, plan: &Plan) -> bool {
        if plan.steps.is_empty() {
            return self.built_text == Some(text::fingerprint(plan.text()));
        }
        self.steps_left(plan).is_empty()
    }

    /// Those that still stand: their step is unchanged, and they have not become a note.
    pub fn findings_in(&self, plan: &Plan) -> Vec<(Option<usize>, String)> {
        let place = |Finding { step, text }: &Finding| {
            let same = |wanted| plan.steps.iter().find(|step| step.fingerprint == wanted);
            let number =
                step.map_or(Some(None), |step| same(step).map(|step| Some(step.number)))?;
            plan.notes.iter().all(|note| note.text != *text).then(|| (number, text.clone()))
        };
        self.findings.iter().filter_map(place).collect()
    }

    /// Whether any of the plan has landed.
    pub fn has_built(&self) -> bool {
        !self.built.is_empty() || self.built_text.is_some()
    }
}
