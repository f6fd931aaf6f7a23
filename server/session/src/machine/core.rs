//! The machine, and the small moves that its transitions are made of.

use std::sync::Arc;

use config::Mode;
use plan::{Bounds, Outcome, Plan, StepReport};

use super::effect::{Drawing, Effect, Job};
use super::state::{BuiltStep, Goal, JobId, Offer, Prompt, Running, State, Work};
use super::submission::Submission;
use crate::approval::{Approval, ByUser};
use crate::draft::{Draft, HandEdit};
use crate::{Answer, Event, Level, PageKind, Showing, checks};

pub(crate) struct Machine {
    pub state: State,
    /// For the running build. It is kept out of the state, of which others get copies.
    pub(super) approval: Option<Approval>,
    /// Typing in the draft that the running job's copy lacks.
    pub(super) hand_edits: Vec<HandEdit>,
    pub(super) effects: Vec<Effect>,
    /// Numbers jobs and drawings.
    counter: u64,
}

impl Machine {
    pub fn new(state: State) -> Self {
        Self { state, approval: None, hand_edits: Vec::new(), effects: Vec::new(), counter: 0 }
    }

    /// Goes on from `last` as after a restart. No number is used again, so late answers are ignored.
    pub fn recover(&mut self, last: &State) {
        let mut state = State::restored(last.record.clone(), Some(last.modes.now()), last.modes);
        state.prompts = self.state.prompts;
        *self = Self { counter: self.counter, ..Self::new(state) };
    }

    pub(super) fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub(super) fn draw(&mut self, drawing: Drawing) {
        self.emit(Effect::Draw(drawing));
    }

    pub(super) fn note(&mut self, text: &str) {
        self.emit(Effect::Record(Event::note(text)));
    }

    /// Tells the user, and records it.
    pub(super) fn announce(&mut self, level: Level, text: String) {
        self.emit(Effect::Record(Event::Notice { level, text: text.clone() }));
        self.emit(Effect::Notify(level, text));
    }

    /// The plan counts as working until its pages show all that has happened, and that is stored.
    pub(super) fn finish_drawing(&mut self) {
        self.counter += 1;
        self.state.drawing = Some(self.counter);
        self.draw(Drawing::Finish(self.counter));
    }

    pub(super) fn spawn(&mut self, job: Job) -> JobId {
        self.counter += 1;
        self.emit(Effect::Start(self.counter, job));
        self.counter
    }

    pub(super) fn start(&mut self, job: Job, work: Work) {
        self.stop_ahead();
        self.hand_edits.clear();
        let id = self.spawn(job);
        for message in self.state.record.inbox.clone() {
            let message = Arc::unwrap_or_clone(message);
            self.emit(Effect::Tell(id, Submission { message, ..Submission::default() }));
        }
        self.wait_for(id, work);
    }

    pub(super) fn wait_for(&mut self, id: JobId, work: Work) {
        let state = &mut self.state;
        (state.error, state.reply, state.retry) = (None, None, None);
        (state.offer, state.record.interrupted) = (Offer::None, false);
        state.running = Some(Running { id, work, prompt: None, cancelled: false });
    }

    pub(super) fn stop_ahead(&mut self) {
        if let Some((id, _)) = self.state.ahead.take() {
            self.emit(Effect::Cancel(id));
        }
    }

    pub(super) fn stop_stale_ahead(&mut self, plan: &Plan) {
        if self.state.ahead.as_ref().is_some_and(|(_, draft)| draft.is_stale(plan)) {
            self.stop_ahead();
        }
    }

    pub(super) fn build(&mut self, draft: Draft, goal: Goal) {
        self.start(Job::Build { draft: draft.into(), ask: false }, Work::Build(goal));
    }

    pub(super) fn research(&mut self, plan: &Arc<Plan>) {
        // Questions from before a restart were answered, or passed over, by this message. If the
        // model started from them, their removal would clash with its revision.
        let base = match &self.state.record.questions[..] {
            [] => plan.clone(),
            asked => plan::parse(&plan::without_questions(plan.text(), asked)).into(),
        };
        self.start(Job::Research(base), Work::Research);
        self.withdraw_questions();
    }

    pub(super) fn enter_plan_mode(&mut self) {
        if !self.state.modes.is_planning() {
            self.forget_requests();
            self.state.record.follow_up = Arc::default();
        }
        self.state.modes.enter_plan_mode();
    }

    /// A message that was meant for one mode must not be acted on in the other.
    pub(super) fn forget_requests(&mut self) {
        let state = &mut self.state;
        (state.retry, state.record.interrupted) = (None, false);
        state.record.inbox.clear();
    }

    /// The user is told at once what could not go with their message.
    pub(super) fn record(&mut self, sent: &Submission) {
        if sent.message.words.is_empty() {
            return;
        }
        let (text, attachments) = (sent.message.words.clone(), sent.attachments.clone());
        self.emit(Effect::Record(Event::Message { text, attachments }));
        if !sent.warnings.is_empty() {
            self.announce(Level::Warning, sent.warnings.join("\n"));
        }
    }

    /// Records a message, whoever then gets it.
    pub(super) fn take_in(&mut self, sent: &Submission) {
        self.record(sent);
        if !sent.reads.is_empty() {
            sent.remember_in(Arc::make_mut(&mut self.state.record.memory));
        }
    }

    pub(super) fn enqueue(&mut self, sent: &Submission) {
        self.take_in(sent);
        if !sent.message.is_empty() {
            self.state.record.inbox.push(sent.message.clone().into());
        }
    }

    /// Hands a message to the running job. It answers a question, and denies a consent.
    pub(super) fn steer(&mut self, mut sent: Submission) {
        let state = &self.state;
        let Some(running) = &state.running else { return };
        if state.modes.is_planning() || running.prompt.is_some() {
            sent.bounds = Bounds::default();
        }
        let id = running.id;
        self.enqueue(&sent);
        self.emit(Effect::Tell(id, sent));
        self.decide(Answer::No);
        self.close_prompt();
    }

    pub(super) fn leave(&mut self, user: &ByUser, mode: Option<Mode>) {
        if self.state.modes.is_planning() {
            self.forget_requests();
            self.stop_ahead();
        }
        self.state.modes.leave_plan_mode(user, mode);
    }

    pub(super) fn spend_offers(&mut self) {
        self.state.salt = Default::default();
    }

    pub(super) fn close_prompt(&mut self) {
        match self.state.running.as_mut().and_then(|running| running.prompt.take()) {
            // A late yes to this consent must not answer the next one, or accept a review.
            Some(Prompt::Consent(_)) => self.spend_offers(),
            Some(Prompt::Questions(_)) => self.withdraw_questions(),
            None => {}
        }
    }

    pub(super) fn withdraw_questions(&mut self) {
        let questions = std::mem::take(&mut self.state.record.questions);
        if !questions.is_empty() {
            self.draw(Drawing::RemoveQuestions(questions));
        }
    }

    /// Answers the open consent, if there is one.
    pub(super) fn decide(&mut self, answer: Answer) {
        if let Some(Running { id, prompt: Some(Prompt::Consent(_)), .. }) = self.state.running {
            self.close_prompt();
            self.emit(Effect::Record(Event::Decision { allowed: answer != Answer::No }));
            self.emit(Effect::Decide(id, answer));
        }
    }

    pub(super) fn edit_by_hand(&mut self, edit: HandEdit) {
        let record = &mut self.state.record;
        let Some(draft) = record.review.as_mut().or(record.draft.as_mut()) else { return };
        Arc::make_mut(draft).edit(&edit);
        self.state.retry = None;
        if self.state.running.is_some() || self.state.ahead.is_some() {
            self.hand_edits.push(edit);
        }
        self.draw(Drawing::Draft);
    }

    pub(super) fn mark_built(&mut self, steps: &[u64], built: bool) {
        let record = &mut self.state.record;
        let known = Arc::make_mut(&mut record.built);
        known.retain(|step| !steps.contains(&step.fingerprint));
        let done =
            |&fingerprint| BuiltStep { fingerprint, outcome: Outcome::Done, note: String::new() };
        known.extend(steps.iter().filter(|_| built).map(done));
        // That conversation, and those checks, were about other code.
        (record.built_text, record.follow_up, record.checks) = Default::default();
    }

    /// Keeps a draft, and shows it as a preview or for review.
    pub(super) fn present(&mut self, mut draft: Draft, in_review: bool) {
        draft.shown = true;
        let files = text::count(draft.stage.changes.net().len(), "file");
        let (holds, checks) = (draft.holds_in_short(), checks::summary(&draft.checks));
        let checks = checks.map(|checks| format!("\n{checks}")).unwrap_or_default();
        let (level, text) = match (in_review, holds) {
            (false, None) => {
                (Level::Info, format!("The preview changes {files}. plan.exit applies it.{checks}"))
            }
            (false, Some(holds)) => (
                Level::Warning,
                format!("The preview changes {files}, and would be held in review.\n{holds}."),
            ),
            (true, None) => (
                Level::Hint,
                format!("Changes to {files} wait in review. Accept or reject them.{checks}"),
            ),
            (true, Some(holds)) => {
                let failed = draft.checks.iter().any(|check| check.verdict.holds());
                let why = if failed { ": a check did not pass" } else { "" };
                (Level::Warning, format!("The change set waits in review{why}.\n{holds}."))
            }
        };
        let news =
            format!("{} changes {files}.", if in_review { "The review" } else { "The preview" });
        self.note(&news);
        for (path, reason) in draft.holds() {
            self.emit(Effect::Record(Event::Hold { path: path.map(str::to_owned), reason }));
        }
        self.emit(Effect::Notify(level, text));
        self.keep(draft, in_review);
        self.draw(Drawing::Show(PageKind::Diff, Showing::Suggested));
    }

    pub(super) fn keep(&mut self, draft: Draft, in_review: bool) {
        let record = &mut self.state.record;
        if draft.assignment.approved {
            record.draft = None;
        }
        *(if in_review { &mut record.review } else { &mut record.draft }) = Some(draft.into());
        self.draw(Drawing::Draft);
    }

    /// Records how the steps ended, once nothing of a draft is left to decide.
    pub(super) fn conclude(&mut self, draft: Draft) {
        let plan = plan::parse(&draft.assignment.plan);
        let steps = draft.outcomes(&plan);
        let record = &mut self.state.record;
        let built = Arc::make_mut(&mut record.built);
        for StepReport { step, outcome, note } in steps.iter().cloned() {
            let Some(&plan::Step { fingerprint, .. }) = plan.step(step) else { continue };
            built.retain(|built| built.fingerprint != fingerprint);
            built.push(BuiltStep { fingerprint, outcome, note });
        }
        record.review = None;
        if draft.assignment.approved {
            record.draft = None;
            record.built_text = draft.has_landed().then(|| text::fingerprint(plan.text()));
        }
        record.checks.clone_from(&draft.checks);
        record.follow_up = draft.thread.clone().into();

        // An editor with one view is left on this page.
        let applied: String =
            draft.landed_files.iter().map(|name| format!("\nApplied: {name}")).collect();
        self.draw(Drawing::NoDraft(format!("Nothing waits in review.{applied}")));
        let notable = steps.iter().filter(|step| step.outcome != Outcome::Done);
        let notable: Vec<_> = notable.map(ToString::to_string).collect();
        if draft.has_landed() && !notable.is_empty() {
            self.emit(Effect::Notify(Level::Warning, notable.join("\n")));
        }
        if !steps.is_empty() {
            self.emit(Effect::Record(Event::Steps { steps: steps.clone() }));
        }
        if plan.is_exec_plan && draft.has_landed() {
            self.draw(Drawing::Progress(draft.assignment.plan, steps));
        } else if !draft.has_landed() && plan.text().trim().is_empty() {
            self.draw(Drawing::Show(PageKind::Conversation, Showing::Suggested));
        }
    }
}
