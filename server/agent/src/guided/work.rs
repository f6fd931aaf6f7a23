//! Turns a plan or a direct request into work items, each of which changes one file.

use std::ops::Range;

use plan::{Plan, Role, Target, Topic};
use workspace::{Kind, View};

use super::phrases::{self, FileOperation};
use super::pieces::Lines;
use super::rename::Rename;
use super::sources;
use crate::memory::Memory;
use crate::message::{Message, Rejected};
use crate::stage::{Assignment, Stage};

/// The most that a prompt holds of the plan's words outside its steps.
const NOTES_BYTES: usize = 1200;

#[derive(Clone)]
pub(super) struct WorkItem {
    pub step: Option<usize>,
    pub work: Work,
}

#[derive(Clone)]
pub(super) enum Work {
    File(FileOperation),
    Write(String, Brief),
    /// The words name no file, so the model is asked which, among these first.
    Locate(Vec<String>, Brief),
    /// Such as "Run the tests".
    Nothing,
}

/// What the model is told of a change.
#[derive(Clone, Default)]
pub(super) struct Brief {
    pub change: String,
    /// The larger task, or what the plan says outside its steps.
    pub background: String,
    /// The change, if the server can make it with no model.
    pub rename: Option<Rename>,
    /// Files that the words point to without changing them.
    pub references: Vec<String>,
    pub selected: Option<Lines>,
}

impl Brief {
    pub fn words(&self) -> String {
        format!("{}\n{}", self.change, self.background)
    }
}

/// What is left of the plan when a turn `starts`, and then what its message asks for.
pub(super) fn list(
    view: &View,
    assignment: &Assignment,
    stage: &Stage,
    memory: &Memory,
    mut message: Message,
    starts: bool,
) -> Vec<WorkItem> {
    let plan = plan::parse(&assignment.plan);
    let mut items = Vec::new();
    if starts && assignment.approved && plan.steps.is_empty() && stage.changes.is_empty() {
        let work = of_words(view, &plan, &(0..assignment.plan.len()), String::new());
        items.extend(work.into_iter().map(|work| WorkItem { step: None, work }));
    } else if starts && assignment.approved {
        let is_due = |step: &usize| stage.reports.iter().all(|report| report.step != *step);
        let due: Vec<_> = assignment.steps.iter().copied().filter(is_due).collect();
        items = of_steps(view, &plan, &due, memory, "");
    }

    let said = |back: usize| memory.said.iter().nth_back(back).map_or("", String::as_str);
    match &message.rejected {
        Some(rejected) if assignment.approved => {
            let (step, name) = match rejected {
                Rejected::All => (None, ""),
                Rejected::Step(step) => (Some(*step), ""),
                Rejected::File(name) => (None, name.as_str()),
            };
            if let Some(step) = step.or_else(|| plan.step_for(name, &assignment.steps)) {
                let again =
                    of_steps(view, &plan, &[step], memory, &std::mem::take(&mut message.words));
                let is_rejected = |item: &WorkItem| {
                    name.is_empty() || matches!(&item.work, Work::Write(own, _) if own == name)
                };
                items.extend(again.into_iter().filter(is_rejected));
            }
        }
        // A reason makes sense only beside the request that it corrects.
        Some(_) => message.words = format!("{} {}", said(1), message.words),
        None if starts && !assignment.approved && message.words.is_empty() => {
            message.words = said(0).to_owned()
        }
        None => {}
    }
    if !message.words.is_empty() {
        let staged: Vec<_> =
            stage.changes.net().iter().map(|change| view.name(change.path())).collect();
        items.extend(of_request(view, &message, [staged, assignment.files.clone()].concat()));
    }
    items
}

/// `correction` is the user's reason for rejecting an earlier try.
fn of_steps(
    view: &View,
    plan: &Plan,
    numbers: &[usize],
    memory: &Memory,
    correction: &str,
) -> Vec<WorkItem> {
    let (task, drafted) =
        memory.guided_draft.as_ref().map_or(("", ""), |(task, plan)| (task, plan));
    let notes = notes(plan, drafted);
    // The task's last line is the message that the plan was drafted for.
    let rename = task.trim().lines().last().and_then(Rename::of_task);
    let rename = rename.filter(|_| correction.is_empty());
    let mut items = Vec::new();
    for step in numbers.iter().filter_map(|number| plan.step(*number)) {
        // The user's task says more than a small model's summary of it, but must not overrule an edit to the plan.
        let words = phrases::marker(&plan.text()[step.range.clone()]).1.trim();
        let is_untouched =
            notes.is_empty() && drafted.lines().any(|line| phrases::marker(line).1 == words);
        let background = if is_untouched { task } else { phrases::clip(&notes, NOTES_BYTES) };
        let background = format!("{background} {correction}").trim().to_owned();
        let mut work = of_words(view, plan, &step.range, background);
        for work in &mut work {
            if let Work::Write(_, brief) = work {
                // A step that the user has reworded is for the model.
                brief.rename = rename.clone().filter(|it| it.instruction() == brief.change);
            }
        }
        items.extend(work.into_iter().map(|work| WorkItem { step: Some(step.number), work }));
    }
    items
}

/// `nearby` are the files that a request which names none is most likely about.
fn of_request(view: &View, message: &Message, nearby: Vec<String>) -> Vec<WorkItem> {
    let mut work = of_words(
        view,
        &plan::parse_request(&message.words),
        &(0..message.words.len()),
        String::new(),
    );
    let attached = sources::attached(message);
    let selection = attached.iter().find(|(_, lines)| lines.is_some());
    if let [Work::Locate(..) | Work::Nothing] = work[..] {
        let brief = Brief { change: message.words.clone(), ..Brief::default() };
        work[0] = match selection {
            Some((name, _)) => Work::Write(name.clone(), brief),
            None => Work::Locate(
                attached.iter().map(|(name, _)| name.clone()).chain(nearby).collect(),
                brief,
            ),
        };
    }
    for work in &mut work {
        if let (Work::Write(name, brief), Some((selected, lines))) = (work, selection) {
            brief.selected = lines.clone().filter(|_| name == selected);
        }
    }
    work.into_iter().map(|work| WorkItem { step: None, work }).collect()
}

fn of_words(view: &View, plan: &Plan, range: &Range<usize>, background: String) -> Vec<Work> {
    let change = phrases::instruction(plan, range);
    let locate = |name: &String| sources::locate(view, name).unwrap_or_else(|| name.clone());
    let operations = phrases::file_operations(plan, range);
    let operates_on = |name: &String| {
        operations.iter().any(|operation| match operation {
            FileOperation::Delete(own) => own == name,
            FileOperation::Move { from, to } => from == name || to == name,
        })
    };

    let mentions = plan.mentions_in(range).iter().filter(|path| path.target == Target::Path);
    let is_stated = mentions.clone().any(plan::Mention::is_granted);
    let (mut files, mut groups, mut references) = (Vec::new(), Vec::new(), Vec::new());
    for path in mentions {
        // A stated path is exact, where a mention may be the end of one.
        let name = if path.role.is_some() { path.name.clone() } else { locate(&path.name) };
        let list = match path.role {
            Some(Role::MovedTo) if !phrases::only_moves(change) => &mut files,
            Some(Role::KeptOut) => continue,
            _ if operates_on(&path.name) => continue,
            None if is_stated => &mut references,
            _ if path.is_glob() || sources::kind(view, &name) == Some(Kind::Folder) => &mut groups,
            _ => &mut files,
        };
        if !list.contains(&name) {
            list.push(name);
        }
    }

    let brief = Brief { change: change.to_owned(), background, references, ..Brief::default() };
    let operation = |operation: &FileOperation| match operation {
        FileOperation::Delete(name) => FileOperation::Delete(locate(name)),
        FileOperation::Move { from, to } => {
            FileOperation::Move { from: locate(from), to: to.clone() }
        }
    };
    let mut work: Vec<_> = operations.iter().map(operation).map(Work::File).collect();
    // Of several files that are only mentioned, the model must say which change.
    if !is_stated && files.len() > 1 {
        work.push(Work::Locate(files, brief.clone()));
    } else {
        work.extend(files.into_iter().map(|name| Work::Write(name, brief.clone())));
    }
    if work.is_empty() {
        let only_checks = groups.is_empty() && phrases::only_checks(change);
        work.push(if only_checks {
            Work::Nothing
        } else {
            Work::Locate(plan.mentioned_files(), brief)
        });
    }
    work
}

/// The lines of a plan that are outside its steps and were not in the model's draft.
fn notes(plan: &Plan, drafted: &str) -> String {
    let verification = plan.section(Topic::Verification).map(|section| &section.range);
    let (mut notes, mut offset) = (Vec::new(), 0);
    for line in plan.text().split_inclusive('\n') {
        let start = offset + line.len() - line.trim_start().len();
        offset += line.len();
        let line = line.trim();
        let is_elsewhere = plan.step_at(start).is_some()
            || verification.is_some_and(|range| range.contains(&start));
        if !line.is_empty()
            && !line.starts_with("##")
            && !is_elsewhere
            && !drafted.lines().any(|own| own == line)
        {
            notes.push(line.trim_start_matches("# "));
        }
    }
    notes.join("\n")
}
