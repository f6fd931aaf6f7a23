//! Building: the model's edits gather in a stage, in memory.

use std::collections::BTreeMap;
use std::path::PathBuf;

use async_trait::async_trait;
use model::Call;
use plan::{Plan, StepReport};
use serde::{Deserialize, Serialize};
use text::{Change, ChangeSet};
use workspace::View;

use crate::calls::trail;
use crate::tools::staging::Staging;
use crate::tools::{self, Outcome, arguments, blocking};
use crate::turn::{Goal, Job, Role, Turn};
use crate::{Event, User};

/// What the builder is to work from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Order {
    pub plan: String,
    /// False when the plan is only a reference for a direct request.
    pub approved: bool,
    /// The steps to build.
    pub steps: Vec<usize>,
    /// The files that the conversation starts with.
    pub files: Vec<String>,
    /// What may change without a review. It is set anew for each turn.
    #[serde(skip)]
    pub bounds: plan::Bounds,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stage {
    pub changes: ChangeSet,
    /// The steps on which the model has reported.
    pub reports: Vec<StepReport>,
    /// The files that parsed before they were edited, and do not now.
    pub syntax_errors: BTreeMap<PathBuf, String>,
}

pub(crate) struct Builder<'a> {
    order: &'a Order,
    plan: Plan,
    stage: &'a mut Stage,
    /// The buffers as the turn found them. Edits are made against these and rebased later, so that
    /// a rewrite of a whole file cannot swallow what the user types meanwhile.
    base: View,
    /// The same with the stage in front.
    staged: View,
}

impl<'a> Builder<'a> {
    pub fn new(order: &'a Order, stage: &'a mut Stage, base: View) -> Self {
        let staged = base.clone().with_staged(stage.changes.overlay());
        Self { order, plan: plan::parse(&order.plan), stage, base, staged }
    }

    fn push(&mut self, change: Change) {
        let count = self.stage.changes.changes().len();
        self.staged.stage(&change);
        self.stage.changes.push(change);
        // It was folded into an earlier change, and may have taken that one back.
        if self.stage.changes.changes().len() <= count {
            self.staged = self.base.clone().with_staged(self.stage.changes.overlay());
        }
    }

    async fn stage(&mut self, turn: &mut Turn<'_>, call: &Call, staging: Staging) -> Outcome {
        let blind = staging.replaces_unseen_text();
        let (view, base, broken) =
            (self.staged.clone(), self.base.clone(), self.stage.syntax_errors.clone());
        let (mut change, syntax_error) = blocking(move || {
            let change = staging.change(&view)?;
            // Judged against the user's text, so that an error stays on record until it is mended.
            let original = change.before.as_ref().and_then(|file| base.text(&file.path).ok());
            let original = original.or(change
                .before
                .as_ref()
                .filter(|file| !broken.contains_key(&file.path))
                .map(|file| file.text.clone()));
            let original = original.unwrap_or_default();
            let error = change.after.as_ref().filter(|after| after.text != original);
            let error = error
                .and_then(|after| workspace::new_syntax_error(&after.path, &original, &after.text));
            Ok::<_, String>((change, error))
        })
        .await?;

        let name = self.base.name(change.path());
        let known = &mut turn.thread.known;
        let outdated = change.before.as_ref().is_some_and(|before| {
            known.get(&before.path).is_some_and(|&known| known != text::fingerprint(&before.text))
        });
        // A file that is not text stands as empty, whatever the model was shown of it.
        let is_opaque = change.after.is_none() && change.before.iter().all(|it| it.text.is_empty());
        if outdated && blind && !is_opaque {
            return Err(format!("{name} has changed since you read it. Read it again first."));
        }
        if let Some(after) = change.after.as_ref().filter(|_| !outdated) {
            known.insert(after.path.clone(), text::fingerprint(&after.text));
        }
        change.step = self.step(call, &change);
        let errors = &mut self.stage.syntax_errors;
        errors.retain(|path, _| change.paths().all(|own| own != path));
        errors.extend(syntax_error.clone().map(|error| (change.path().to_owned(), error)));
        self.push(change);
        Ok(match syntax_error {
            Some(error) => format!(
                "Staged, but {name} now has a syntax error: {error}\nMend it before you end your turn."
            ),
            None => format!("Staged {name}."),
        })
    }

    /// The step that the model named, or else the one that names the file.
    fn step(&self, call: &Call, change: &Change) -> Option<usize> {
        #[derive(Deserialize)]
        struct Tagged {
            step: usize,
        }

        let named = arguments(call).ok().map(|Tagged { step }| step);
        named.filter(|step| self.plan.steps.iter().any(|own| own.number == *step)).or_else(|| {
            change
                .paths()
                .find_map(|path| self.plan.step_for(&self.base.name(path), &self.order.steps))
        })
    }

    fn report(&mut self, call: &Call) -> Outcome {
        let report: StepReport = arguments(call)?;
        if !self.plan.steps.iter().any(|step| step.number == report.step) {
            return Err(format!("The plan has no step {}.", report.step));
        }
        self.stage.reports.retain(|earlier| earlier.step != report.step);
        self.stage.reports.push(report);
        Ok("Noted.".to_owned())
    }
}

#[async_trait]
impl Job for Builder<'_> {
    fn role(&self) -> Role {
        Role::Builder
    }

    fn goal(&self) -> Goal<'_> {
        Goal::Build(self.order, self.stage)
    }

    fn view(&self, _user: &dyn User) -> View {
        self.base.clone().with_net(&self.stage.changes.net())
    }

    fn is_handed_in(&self) -> bool {
        let is_reported =
            |step: &usize| self.stage.reports.iter().any(|report| report.step == *step);
        !self.order.steps.is_empty() && self.order.steps.iter().all(is_reported)
    }

    async fn call(&mut self, turn: &mut Turn<'_>, call: &Call) -> Outcome {
        match Staging::parse(call) {
            Some(staging) => {
                let staging = staging?;
                let what = staging.describe();
                turn.user.tell(Event::Activity(&what));
                let outcome = self.stage(turn, call, staging).await;
                trail(turn.user, &what, outcome.as_ref().err());
                outcome
            }
            None if call.name == "report_step" => self.report(call),
            None => Err(tools::unknown(turn, Role::Builder, call)),
        }
    }
}
