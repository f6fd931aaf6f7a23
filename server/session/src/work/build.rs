//! A build as data: what was ordered, what is staged, and what has become of it.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};

use agent::{Message, Order, Stage, Thread};
use plan::{Outcome, StepReport};
use serde::{Deserialize, Serialize};
use text::{Change, ChangeSet};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Build {
    pub order: Order,
    pub stage: Stage,
    pub thread: Thread,
    /// Whether the model has ended its turn, so that the set can be applied without asking it again.
    pub complete: bool,
    /// Whether the user is reviewing the set, so that a revised one goes back to them.
    #[serde(skip)]
    pub in_review: bool,
    /// Whether `plan.verify` started this work, so that the user is asked for what is not allowed.
    #[serde(skip)]
    pub asks_leave: bool,
    /// What the model is told when it next works on this build.
    pub pending: Message,
    /// The step of each change that has landed; `None` for one that serves no step in particular.
    landed_steps: BTreeSet<Option<usize>>,
    pub(super) landed_files: BTreeSet<String>,
    rejected_steps: BTreeSet<usize>,
    /// What the undo records of its parts have in common, once the first has landed.
    pub(super) draft: Option<u64>,
}

impl Build {
    pub fn new(order: Order) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn for_verifying(self, in_review: bool) -> Self {
        Self { asks_leave: true, in_review, ..self }
    }

    pub fn has_landed(&self) -> bool {
        !self.landed_steps.is_empty()
    }

    pub fn landed(&mut self, changes: &ChangeSet, names: impl IntoIterator<Item = String>) {
        self.landed_steps.extend(changes.changes().iter().map(|change| change.step));
        self.landed_files.extend(names);
        self.draft.get_or_insert_with(|| RandomState::new().hash_one(()));
    }

    /// Leaves only `rest` staged. Unless they are tried `again`, the dropped changes' steps are not done.
    pub fn drop_changes(
        &mut self,
        dropped: impl Fn(&Change) -> bool,
        rest: ChangeSet,
        again: bool,
    ) {
        if !again {
            let steps = self
                .stage
                .changes
                .changes()
                .iter()
                .filter(|change| dropped(change))
                .filter_map(|change| change.step);
            let survives =
                |step: &usize| rest.changes().iter().any(|change| change.step == Some(*step));
            self.rejected_steps.extend(steps.filter(|step| !survives(step)));
        }
        self.stage.changes = rest;
    }

    /// All that is left was rejected.
    pub fn rejected(&mut self, reason: Option<&str>) {
        if self.has_landed() {
            return self.drop_changes(|_| true, ChangeSet::default(), false);
        }
        self.complete = false;
        let why = reason.map(|reason| format!(" My reason: {reason}")).unwrap_or_default();
        self.pending.add_context(&format!(
            "I rejected your changes, which are still staged for you to revise.{why}"
        ));
    }

    /// How each step ended: by what landed, and by what the model said of it.
    pub fn outcomes(&self, plan: &plan::Plan) -> Vec<StepReport> {
        let report = |step: &plan::Step| {
            let number = step.number;
            let changed = self.landed_steps.contains(&Some(number));
            if !changed && !self.order.steps.contains(&number) {
                return None;
            }
            // A model that does not say which step an edit serves is judged by the files.
            let implied = if step.files.is_empty() {
                self.landed_steps.contains(&None)
            } else {
                self.landed_files.iter().any(|name| plan.step_for(name, &[number]).is_some())
            };
            let ended =
                |outcome, note: &str| StepReport { step: number, outcome, note: note.to_owned() };
            Some(match self.stage.reports.iter().find(|report| report.step == number) {
                _ if self.rejected_steps.contains(&number) && !changed => {
                    ended(Outcome::NotDone, "You rejected it.")
                }
                Some(report) => report.clone(),
                None if changed || implied => ended(Outcome::Done, ""),
                None => ended(Outcome::NotDone, "No change was made for it."),
            })
        };
        plan.steps.iter().filter_map(report).collect()
    }
}
