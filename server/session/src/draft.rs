//! Staged code that has not landed: what was ordered, what the model made of it, and what the user
//! has decided so far.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use agent::{Message, Order, Stage, Thread};
use plan::{Bounds, Outcome, Plan, Step, StepReport};
use serde::{Deserialize, Serialize};
use text::{Change, ChangeSet, File};

use crate::refusal::Result;
use crate::{Check, Code, Hold, Verdict, wording};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Draft {
    pub order: Order,
    /// The files that may change with no review.
    pub bounds: Bounds,
    pub stage: Stage,
    pub thread: Thread,
    /// Whether the model has ended its turn, so that the code can land without asking it again.
    pub complete: bool,
    /// Whether the user may have read it. A failed check then no longer has it changed unasked.
    pub shown: bool,
    /// What the model is told when it next works on this draft.
    pub pending: Message,
    pub checks: Vec<Check>,
    /// What is known of each file, from the last look at the workspace.
    #[serde(skip)]
    pub files: BTreeMap<PathBuf, Inspected>,
    /// What the undo records of its parts share.
    pub id: Option<u64>,
    /// The words of the direct request that it was made for.
    pub request: String,
    /// The step of each change that has landed; `None` for one that serves no step in particular.
    landed_steps: BTreeSet<Option<usize>>,
    pub landed_files: BTreeSet<String>,
    /// The steps of which a part, or all, was rejected.
    rejected_steps: BTreeSet<usize>,
}

#[derive(Clone, Default)]
pub(crate) struct Inspected {
    pub name: String,
    pub holds: Vec<Hold>,
}

/// A [`crate::Part`], with its file found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selection {
    All,
    Step(usize),
    File { path: PathBuf, name: String, lines: Option<(usize, usize)> },
}

impl Selection {
    pub fn name(&self) -> String {
        match self {
            Self::All => "anything".to_owned(),
            Self::Step(step) => format!("step {step}"),
            Self::File { name, lines: None, .. } => name.clone(),
            Self::File { name, lines: Some((first, _)), .. } => format!("line {first} of {name}"),
        }
    }
}

/// As the model is told of it.
impl std::fmt::Display for Selection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::All => write!(f, "all your staged changes"),
            Self::Step(step) => write!(f, "your changes for step {step}"),
            Self::File { name, lines: None, .. } => write!(f, "your changes to {name}"),
            Self::File { name, lines: Some((first, _)), .. } => {
                write!(f, "your changes at line {first} of {name}")
            }
        }
    }
}

/// Typing in the draft's version of a file.
#[derive(Clone)]
pub(crate) struct HandEdit {
    pub path: PathBuf,
    pub base: Arc<str>,
    pub text: Arc<str>,
}

impl Draft {
    pub fn new(order: Order, bounds: Bounds) -> Self {
        Self { order, bounds, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.stage.changes.net().is_empty()
    }

    pub fn has_landed(&self) -> bool {
        !self.landed_steps.is_empty()
    }

    pub fn is_held(&self) -> bool {
        self.holds().next().is_some()
    }

    /// Each reason why it would not land by itself, with the name of its file if it has one.
    pub fn holds(&self) -> impl Iterator<Item = (Option<&str>, String)> {
        let files = self.files.values().flat_map(|file| {
            file.holds.iter().map(|hold| (Some(file.name.as_str()), hold.to_string()))
        });
        let failed = self.checks.iter().filter(|check| check.verdict.holds());
        files.chain(failed.map(|check| (None, check.to_string())))
    }

    /// The first line of each, since notifications are one line.
    pub fn holds_in_line(&self) -> Option<String> {
        let first_line = |(path, reason): (_, String)| {
            wording::hold(path, reason.lines().next().unwrap_or_default())
        };
        self.holds().map(first_line).reduce(|all, one| format!("{all}; {one}"))
    }

    pub fn holds_of(&self, change: &Change) -> &[Hold] {
        self.files.get(change.path()).map_or(&[], |file| &file.holds)
    }

    /// The steps that have a part in one of the net changes.
    pub fn steps_of(&self, file: &Change) -> BTreeSet<usize> {
        let is_part =
            |change: &&Change| change.paths().any(|path| file.paths().any(|own| own == path));
        self.stage
            .changes
            .changes()
            .iter()
            .filter(is_part)
            .filter_map(|change| change.step)
            .collect()
    }

    /// As in "4 files, checks passed".
    pub fn summary(&self) -> String {
        let all = |wanted: fn(&Check) -> bool| self.checks.iter().all(wanted);
        let checks = match () {
            _ if !all(|check| !check.verdict.holds()) => "checks failed",
            _ if !all(|check| !check.outdated) => "checks out of date",
            _ if !self.checks.is_empty() && all(|check| check.verdict == Verdict::Passed) => {
                "checks passed"
            }
            _ => "not tested",
        };
        let held = self.files.values().filter(|file| !file.holds.is_empty()).count();
        let held = if held > 0 { format!(" ({held} held)") } else { String::new() };
        format!("{}{held}, {checks}", wording::count(self.stage.changes.net().len(), "file"))
    }

    /// Changes with the code, and with nothing else.
    pub fn fingerprint(&self) -> String {
        let sides = self.stage.changes.overlay().into_iter();
        let sides: Vec<_> =
            sides.map(|(path, text)| (path, text.map(|text| text::fingerprint(&text)))).collect();
        format!("{:016x}", text::fingerprint(&format!("{sides:?}")))
    }

    /// Whether the plan now asks for other code than this was built for.
    pub fn is_stale(&self, plan: &Plan) -> bool {
        self.order.approved
            && self.order.plan != plan.text()
            && plan::parse(&self.order.plan).substance() != plan.substance()
    }

    /// Takes in what has changed in a plan that asks for the same code, such as its checks.
    pub fn follow(&mut self, plan: &Plan) {
        if self.order.approved && !self.is_stale(plan) {
            plan.text().clone_into(&mut self.order.plan);
        }
    }

    /// Carries the code over to a new order. The model is left only the difference to build.
    pub fn reorder(mut self, order: Order, bounds: Bounds, plan: &Plan) -> Self {
        if self.order.steps == order.steps && !self.is_stale(plan) {
            return Self { order, bounds, ..self };
        }
        let old = plan::parse(&self.order.plan);
        let ordered = |step: &&Step| order.steps.contains(&step.number);
        let successors: BTreeMap<usize, &Step> = (old.steps.iter())
            .filter_map(|step| Some((step.number, successor(step, &old, plan).filter(ordered)?)))
            .collect();
        let is_removed =
            |change: &Change| change.step.is_some_and(|step| !successors.contains_key(&step));
        // If the other steps build on a removed one, none of the code can be trusted.
        let Ok(kept) = self.stage.changes.without(is_removed) else {
            return Self::new(order, bounds);
        };
        let renumber = |change: &Change| Change {
            step: change.step.map(|step| successors[&step].number),
            ..change.clone()
        };
        let unchanged: BTreeMap<usize, usize> = (successors.iter())
            .filter(|(number, _)| self.complete && self.order.steps.contains(number))
            .filter(|(number, new)| {
                old.step(**number).is_some_and(|old| old.fingerprint == new.fingerprint)
            })
            .map(|(number, new)| (*number, new.number))
            .collect();
        self.stage.changes = kept.changes().iter().map(renumber).collect::<Vec<_>>().into();
        self.stage.reports.retain_mut(|report| {
            unchanged.get(&report.step).map(|number| report.step = *number).is_some()
        });
        let mut draft = Self { stage: self.stage, ..Self::new(order, bounds) };
        draft.rejected_steps =
            self.rejected_steps.iter().filter_map(|step| unchanged.get(step).copied()).collect();
        let left: Vec<_> = (draft.order.steps.iter())
            .filter(|step| unchanged.values().all(|built| built != *step))
            .map(usize::to_string)
            .collect();
        let prose = text::unified(&without_steps(&old), &without_steps(plan));
        let same_prose = [&old, plan].map(|plan| plan::parse(&without_steps(plan)).substance());
        draft.complete = self.complete && left.is_empty() && same_prose[0] == same_prose[1];
        if !draft.complete && !draft.is_empty() {
            let pending = &mut draft.pending;
            pending.add_context("The staged edits were made for an earlier text of the plan, and I may have reviewed them. Keep them, and build only the difference.");
            if !left.is_empty() {
                pending.add_context(&format!("New or changed steps: {}.", left.join(", ")));
            }
            if !prose.is_empty() {
                pending.add_context(&format!("Changed outside the steps:\n{prose}"));
            }
        }
        draft
    }

    /// A set that does the same as the staged one, and those of its changes that are selected.
    fn select(&self, selection: &Selection) -> Result<(ChangeSet, Vec<Change>)> {
        let changes = &self.stage.changes;
        let matching = |pick: &dyn Fn(&Change) -> bool| {
            (changes.clone(), changes.changes().iter().filter(|it| pick(it)).cloned().collect())
        };
        let (all, picked): (_, Vec<_>) = match selection {
            Selection::All => matching(&|_| true),
            Selection::Step(step) => matching(&|change| change.step == Some(*step)),
            Selection::File { path, lines, .. } => {
                // A moved file is one part, under either name.
                let net = changes.net();
                let file = net.iter().find(|change| change.paths().any(|own| own == path));
                match (file, lines) {
                    (Some(Change { before: Some(_), after: Some(after), .. }), Some(lines)) => {
                        changes.isolate(&after.path, *lines)
                    }
                    _ => matching(&|change| {
                        let mut paths = file.into_iter().flat_map(Change::paths);
                        paths.any(|path| change.paths().any(|own| own == path))
                    }),
                }
            }
        };
        if picked.is_empty() {
            return Err(Code::UnknownPart.because(format!(
                "The draft has no change for {}. Give \"all\", a step's number, a path, or a path and a line.", selection.name()
            )));
        }
        Ok((all, picked))
    }

    /// The selected changes, and what is staged once they have landed.
    pub fn split(&self, selection: &Selection) -> Result<(ChangeSet, ChangeSet)> {
        let (all, picked) = self.select(selection)?;
        all.split(|change| picked.contains(change)).map_err(entangled)
    }

    /// Drops the selected changes. Unless they are to be built `again`, their steps are not done.
    pub fn reject(&mut self, selection: &Selection, again: bool) -> Result {
        let (all, picked) = self.select(selection)?;
        self.stage.changes = all.without(|change| picked.contains(change)).map_err(entangled)?;
        if !again {
            self.rejected_steps.extend(picked.iter().filter_map(|change| change.step));
        }
        let left = self.stage.changes.overlay();
        self.files.retain(|path, _| left.contains_key(path));
        // What passed on the whole says nothing of a part, but what failed may fail still.
        self.checks.retain(|check| check.verdict != Verdict::Passed);
        self.outdate_checks();
        self.pending.add_context(&format!("I rejected {selection}, which are no longer staged."));
        Ok(())
    }

    /// The model has worked on what was `before`. A step that it built anew is no longer rejected.
    pub fn revised(&mut self, before: &ChangeSet) {
        let new = self.stage.changes.changes().iter().filter(|it| !before.changes().contains(it));
        for step in new.filter_map(|change| change.step) {
            self.rejected_steps.remove(&step);
        }
        if self.stage.changes != *before {
            self.shown = false;
            self.outdate_checks();
        }
    }

    /// `changes` have landed, and `rest` is still staged.
    pub fn landed(&mut self, changes: &ChangeSet, rest: ChangeSet, names: Vec<String>) {
        self.landed_steps.extend(changes.changes().iter().map(|change| change.step));
        self.landed_files.extend(names);
        self.stage.changes = rest;
    }

    /// Takes in the user's typing. Where it clashes with newer code, both stand between markers.
    pub fn edit(&mut self, HandEdit { path, base, text }: &HandEdit) {
        let mut changes = self.stage.changes.changes().iter();
        let last = changes.rfind(|change| change.paths().any(|own| own == path));
        let Some(Change { after: Some(now), step, .. }) = last.filter(|it| it.path() == path)
        else {
            return;
        };
        let merged = merge_code(base, &text::conform(base, text).into(), &now.text);
        if merged == now.text {
            return;
        }
        let after = Some(File { path: path.clone(), text: merged });
        self.stage.changes.push(Change { before: Some(now.clone()), after, step: *step });
        let net = self.stage.changes.net().into_iter().find(|change| change.path() == path);
        let holds = &mut self.files.entry(path.clone()).or_default().holds;
        holds.retain(|hold| *hold != Hold::Conflict);
        holds.extend(net.as_ref().and_then(Hold::new_conflict));
        self.outdate_checks();
    }

    fn outdate_checks(&mut self) {
        self.checks.iter_mut().for_each(|check| check.outdated = true);
    }

    /// How each step ends, if nothing more lands.
    pub fn outcomes(&self, plan: &Plan) -> Vec<StepReport> {
        let report = |step: &Step| {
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
                _ if self.rejected_steps.contains(&number) => ended(
                    Outcome::NotDone,
                    if changed { "You rejected a part of it." } else { "You rejected it." },
                ),
                Some(report) => report.clone(),
                None if changed || implied => ended(Outcome::Done, ""),
                None => ended(Outcome::NotDone, "No change was made for it."),
            })
        };
        plan.steps.iter().filter_map(report).collect()
    }

    /// How each step ends, if all that is staged lands.
    pub fn forecast(&self, plan: &Plan) -> Vec<StepReport> {
        let mut landed = Self {
            order: self.order.clone(),
            stage: self.stage.clone(),
            landed_steps: self.landed_steps.clone(),
            landed_files: self.landed_files.clone(),
            rejected_steps: self.rejected_steps.clone(),
            ..Self::default()
        };
        let names = self.files.values().map(|file| file.name.clone()).collect();
        landed.landed(&self.stage.changes, ChangeSet::default(), names);
        landed.outcomes(plan)
    }
}

/// The user's and the model's changes to `base`, between conflict markers where they clash.
pub(crate) fn merge_code(base: &str, user: &Arc<str>, model: &Arc<str>) -> Arc<str> {
    text::merge(base, user, model).unwrap_or_else(|_| plan::merge(base, user, model).text.into())
}

/// What a step of the `old` plan has become: itself, or else a new one that is like it.
fn successor<'a>(step: &Step, old: &Plan, new: &'a Plan) -> Option<&'a Step> {
    let is_new = |it: &&Step| old.steps.iter().all(|old| old.fingerprint != it.fingerprint);
    let words = |plan: &'_ Plan, step: &Step| plan.text()[step.range.clone()].to_owned();
    let likeness = |it: &Step| {
        let shares_a_file = it.files.iter().any(|file| step.files.contains(file));
        let may_match = shares_a_file || step.files.is_empty();
        (shares_a_file, may_match && plan::resembles(&words(old, step), &words(new, it)))
    };
    let changed = || {
        let candidates = new.steps.iter().filter(is_new).rev().map(|it| (likeness(it), it));
        let best = candidates.max_by_key(|(likeness, _)| *likeness)?;
        (best.0 != (false, false)).then_some(best.1)
    };
    new.steps.iter().find(|it| it.fingerprint == step.fingerprint).or_else(changed)
}

fn without_steps(plan: &Plan) -> String {
    let cut = |step: &Step| text::Edit { range: step.range.clone(), new: String::new() };
    let prose = text::apply(plan.text(), &plan.steps.iter().map(cut).collect::<Vec<_>>());
    prose.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]).collect()
}

fn entangled(overlap: text::Overlap) -> crate::Refusal {
    let name = overlap.path.file_name().unwrap_or_default().to_string_lossy();
    Code::Entangled.because(format!(
        "That part and another build on each other in {name}. Decide the steps in order, or that file as a whole."
    ))
}
