//! Reads any Markdown as a plan. What cannot be understood is left as it is.

mod blocks;
mod intent;
mod mentions;
mod names;
mod prose;
mod risks;
mod sections;
mod steps;
mod tokens;
mod vocabulary;

pub use vocabulary::{is_change_verb, is_chore};

use crate::document::touched;
use crate::{Plan, Section, Topic, notes, progress};

pub fn parse(text: &str) -> Plan {
    let prose::Prose { text: prose, notes, conflicts, title } = prose::of(text);
    let blocks = blocks::of(&prose);
    let sections = sections::of(&prose, &blocks);
    let has = |topic| sections.iter().any(|section| section.topic == topic);
    let living = [Topic::Progress, Topic::Surprises, Topic::Decisions, Topic::Outcomes];
    let living = living.into_iter().filter(|topic| has(*topic)).count();
    let heading = sections.first().filter(|first| is_title(first));
    let title = heading.map(|heading| heading.title.clone()).or(title);
    let says_so = title.as_ref().is_some_and(|title| title.contains("ExecPlan"))
        || prose.contains("This ExecPlan")
        || sections.iter().any(|section| section.title.eq_ignore_ascii_case("plan of work"));
    let is_exec_plan = living >= 3
        || living >= 1 && says_so
        || living == 2 && has(Topic::Progress) && has(Topic::Purpose);

    let mut plan = Plan {
        title,
        steps: steps::of(&prose, &blocks, &sections, is_exec_plan),
        risks: risks::of(&prose, &blocks, &sections),
        sections,
        conflicts,
        is_exec_plan,
        source: text.to_owned(),
        ..Plan::default()
    };
    mentions::add(&mut plan, &prose, &blocks);
    for index in 0..plan.steps.len() {
        plan.steps[index].files = touched(plan.mentions_in(&plan.steps[index].range));
    }
    progress::mark_done(&mut plan);
    plan.notes = notes;
    for index in 0..plan.notes.len() {
        plan.notes[index].place = notes::place(&plan, &prose, plan.notes[index].range.start);
    }
    plan
}

/// The text with all that is not the plan's own Markdown blanked out.
pub(crate) fn prose_of(text: &str) -> String {
    prose::of(text).text
}

fn is_title(first: &Section) -> bool {
    first.level == 1 && first.topic != Topic::Step
        || first.level != Section::LABEL && first.topic == Topic::Other
}
