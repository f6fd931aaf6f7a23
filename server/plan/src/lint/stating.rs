//! Finds steps that state no file, and offers to state the paths that they mention.

use std::collections::HashSet;
use std::ops::Range;

use text::Edit;

use super::{Finding, Fix, Severity};
use crate::document::{distinct, starting_in};
use crate::facts::{is_rooted, relative};
use crate::progress::add_section;
use crate::{Facts, Mention, Plan, Step, Target, Topic, lines, locate};

const FORM: &str = "Open each step with its paths in backticks, then a colon.";

pub fn check(
    plan: &Plan,
    facts: &dyn Facts,
    is_pending: &dyn Fn(usize) -> bool,
    findings: &mut Vec<Finding>,
) {
    let mut all = Vec::new();
    for step in plan.steps.iter().filter(|step| step.paths.is_empty()) {
        let paths = of_step(plan, step, facts);
        let edit = (!paths.is_empty()).then(|| state(plan, step, &paths));
        all.extend(edit.clone());
        if is_pending(step.number) {
            let message = format!(
                "Step {} states no file, so a change for it waits in review. {FORM}",
                step.number
            );
            let line = lines::first(plan.text(), &step.range);
            let finding = Finding::new(Severity::Warning, "step-without-file", line, message);
            findings.push(match edit {
                Some(edit) => finding.fix(format!("State {}", paths.join(", ")), edit),
                None => finding,
            });
        }
    }
    if plan.steps.iter().any(|step| !step.paths.is_empty()) {
        return;
    }
    if all.is_empty() {
        all.extend(state_elsewhere(plan, facts));
    }
    if !all.is_empty() {
        let message = format!("The plan states no files, so its change waits in review. {FORM}");
        let mut finding = Finding::new(Severity::Warning, "no-stated-files", plan.top(), message);
        finding
            .fixes
            .push(Fix { title: "State the files that the plan mentions".into(), edits: all });
        findings.insert(0, finding);
    }
}

/// The paths under a step's own "Files:", or else all that it mentions.
fn of_step(plan: &Plan, step: &Step, facts: &dyn Facts) -> Vec<String> {
    let sections = starting_in(&plan.sections, &step.range, |section| section.range.start);
    let listed = sections.iter().filter(|section| section.topic == Topic::Files);
    let listed: Vec<_> = listed.flat_map(|section| plan.mentions_in(&section.range)).collect();
    Some(candidates(listed.into_iter(), facts))
        .filter(|paths| !paths.is_empty())
        .unwrap_or_else(|| candidates(plan.mentions_in(&step.range).iter(), facts))
}

/// Mentioned paths as the workspace spells them, less those that only point at another: a folder
/// around one, and a short name for one.
fn candidates<'a>(mentions: impl Iterator<Item = &'a Mention>, facts: &dyn Facts) -> Vec<String> {
    let spell = |mention: &Mention| {
        let name = locate(&mention.name, facts).or_else(|| relative(&mention.name, facts))?;
        let slash = if mention.name.ends_with('/') { "/" } else { "" };
        (!name.is_empty() && !is_rooted(&name)).then(|| name + slash)
    };
    let paths = mentions.filter(|it| it.target == Target::Path && it.role.is_none());
    let names: Vec<String> = paths.filter_map(spell).collect();
    let mut pointers = HashSet::new();
    for name in &names {
        for (at, _) in name.trim_end_matches('/').match_indices('/') {
            pointers.insert(&name[..at]);
            pointers.extend(Some(&name[at + 1..]).filter(|tail| !facts.exists(tail)));
        }
    }
    let is_pointer =
        |name: &str| pointers.contains(name) || pointers.contains(name.trim_end_matches('/'));
    distinct(names.iter().filter(|name| !is_pointer(name)))
}

fn listed(paths: &[String]) -> String {
    paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ") + ":"
}

/// After a step's number, or below its heading.
fn state(plan: &Plan, step: &Step, paths: &[String]) -> Edit {
    let (text, line) = (plan.text(), lines::first(plan.text(), &step.range));
    if text[line.clone()].starts_with('#') {
        let new = lines::ending(text).repeat(2) + &listed(paths);
        let next = lines::of(&text[line.end..]).nth(1).filter(|next| !next.text.trim().is_empty());
        return Edit {
            range: line.end..line.end,
            new: new + next.map_or("", |_| lines::ending(text)),
        };
    }
    Edit { range: step.words..step.words, new: listed(paths) + " " }
}

/// When no step mentions a path, the plan's other paths go to its first step, or to a new one.
fn state_elsewhere(plan: &Plan, facts: &dyn Facts) -> Option<Edit> {
    let mentioned = |range: &Range<usize>| candidates(plan.mentions_in(range).iter(), facts);
    let holders = [Topic::Files, Topic::Work, Topic::Steps].map(|topic| plan.section(topic));
    let ranges = holders.into_iter().flatten().map(|section| section.range.clone());
    let paths = (ranges.chain(std::iter::once(0..plan.text().len())))
        .map(|range| mentioned(&range))
        .find(|paths| !paths.is_empty())?;
    Some(match plan.steps.first() {
        Some(step) => state(plan, step, &paths),
        None => {
            let step = format!("1. {} make the change that this plan describes.\n", listed(&paths));
            add_section(plan, plan.text().len(), "Steps", &step)
        }
    })
}
