//! Finds a plan's sections, by heading or by label, and what each is about.

use std::ops::Range;

use super::blocks::{Blocks, Shape};
use crate::{Section, Topic, lines};

/// Titles by topic, split at `|`. One that ends in `*` also matches a longer title.
const TITLES: &[(Topic, &str)] = &[
    (
        Topic::Excluded,
        "out of scope*|not in scope*|non goal*|nongoal*|rejected|rejected alternative*|\
         rejected approach*|rejected option*|rejected idea*|alternative|alternatives*|\
         alternative considered|alternative approach*|considered alternative*|other options*|\
         considered and rejected|do not touch*|don't touch*|do not change|do not modify|do not edit|\
         don't change|don't modify|don't edit|leave alone|leave as is|leave unchanged|\
         leave untouched|left alone|unchanged|untouched|unchanged files|untouched files|\
         files not*|files to leave*|files left*|files unchanged|files to avoid|files to keep*|\
         files that stay*|files that must not*|not changing|not changed|not touched|not touching|\
         not doing|not included|what we're not*|what we are not*|what not to*|what stays*|\
         what does not change|what doesn't change|what will not*|what won't*|won't do|will not do|\
         off limits|excluded|exclusions|future work|deferred|no changes|no changes needed",
    ),
    (
        Topic::Risks,
        "risk|risks*|risk assessment|risk analysis|key risks|known risks|potential risks|main risks|pitfalls",
    ),
    (
        Topic::Verification,
        "verification*|validation|validation and*|validation plan|validation steps|\
         verify|testing|tests|test plan|testing plan|\
         testing and*|test strategy|testing strategy|how to test|how to verify|acceptance*|\
         success criteria|success metrics|definition of done|done when|checks|final verification",
    ),
    (
        Topic::Steps,
        "steps*|breakdown|task breakdown|work breakdown|tasks|concrete steps|implementation steps|step by step*|detailed steps|action items",
    ),
    (
        Topic::Work,
        "plan of work|plan|the plan|implementation|implementation plan|implementation order|\
         implementation details|execution plan|work plan|changes|proposed changes|planned changes|\
         code changes|milestones|phases|todo|to do|checklist|next steps|work",
    ),
    (
        Topic::Files,
        "files|file|files to change|files to modify|files to edit|files to touch|files to update|\
         files to create*|files to add|files to delete|files changed|files touched|files affected|\
         affected files|changed files|modified files|new files|file map|file structure|file changes|\
         critical files*|scope|in scope",
    ),
    (Topic::Purpose, "purpose*|big picture|goal|goals|objective|objectives|summary|overview"),
    (
        Topic::Context,
        "current state*|current behavio*|current implementation|context*|background|problem|findings|research|references|files to read|files read",
    ),
    (
        Topic::Approach,
        "approach*|chosen approach|proposed approach|design|solution|proposed solution|proposal|strategy|architecture",
    ),
    (Topic::Questions, "questions*|open questions"),
    (Topic::Progress, "progress"),
    (Topic::Surprises, "surprises*|discoveries"),
    (Topic::Decisions, "decision log|decisions"),
    (Topic::Outcomes, "outcomes*|retrospective"),
];

pub fn of(text: &str, blocks: &Blocks) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut add = |title: &str, level, topic, heading: Range<usize>| {
        let range = heading.start..text.len();
        sections.push(Section {
            title: lines::plain(title),
            level,
            topic,
            heading,
            range,
            parent: None,
        });
    };
    let mut in_work = false;
    for run in &blocks.runs {
        let words = &text[run.range.clone()];
        match &run.shape {
            Shape::Heading(level, whole) => {
                let topic = topic(words);
                in_work = matches!(topic, Topic::Work | Topic::Steps);
                add(words, *level, topic, whole.clone());
            }
            // An ExecPlan may tell its stages in prose: "Stage B adds the job."
            Shape::Text if in_work && run.item.is_none() && is_milestone(words) => {
                let line = lines::first(text, &run.range);
                add(&text[line.clone()], Section::LABEL, Topic::Step, line);
            }
            Shape::Text => {
                for line in lines::of(words) {
                    let start = run.range.start + line.start;
                    if (start == 0 || text[..start].ends_with('\n'))
                        && let Some((title, topic)) = label(line.text, line.start == 0)
                    {
                        add(title, Section::LABEL, topic, start..start + line.text.len());
                    }
                }
            }
            _ => {}
        }
    }
    nest(text, blocks, &mut sections);
    sections
}

fn nest(text: &str, blocks: &Blocks, sections: &mut [Section]) {
    // "Step 1:" and "Phase 1:" labels hold the other labels that follow them, such as "Files:".
    let rank = |section: &Section| match section.topic {
        _ if section.level != Section::LABEL => section.level,
        Topic::Phase => Section::LABEL + 1,
        Topic::Step => Section::LABEL + 2,
        Topic::Files => Section::LABEL + 3,
        _ => Section::LABEL,
    };
    // A first heading that outranks all the others is the title, whatever words it has.
    if let [title, rest @ ..] = sections
        && (title.level == 1 || title.topic == Topic::Work)
        && rest.iter().all(|section| section.level > title.level)
        && !matches!(title.topic, Topic::Steps | Topic::Files)
    {
        title.topic = Topic::Other;
    }
    let mut open: Vec<usize> = Vec::new();
    for index in 0..sections.len() {
        let start = sections[index].heading.start;
        while let Some(&last) = open.last()
            && (rank(&sections[last]) >= rank(&sections[index])
                || sections[last].range.end <= start)
        {
            sections[last].range.end = sections[last].range.end.min(start);
            open.pop();
        }
        let parent = open.last().copied();
        let section = &sections[index];
        let in_topic = parent.is_some_and(|parent| sections[parent].topic != Topic::Other);
        if section.level == Section::LABEL && !matches!(section.topic, Topic::Step | Topic::Phase) {
            let line = text[section.heading.clone()].trim_end_matches(['*', '_', ' ']);
            let leads_in = line.ends_with(':') || !line.contains(':');
            if in_topic || !leads_in {
                sections[index].range.end = label_end(blocks, section, leads_in);
            }
        }
        sections[index].parent = parent;
        open.push(index);
    }
    for index in 0..sections.len() {
        let limit = sections[index].parent.map_or(text.len(), |parent| sections[parent].range.end);
        let section = &mut sections[index];
        let end = section.range.end.min(limit).max(section.heading.end);
        section.range = lines::trim(text, section.range.start..end);
    }
}

/// A label inside another section, or with words after it, covers only what it introduces.
fn label_end(blocks: &Blocks, label: &Section, leads_in: bool) -> usize {
    let own = blocks.outermost.partition_point(|block| block.end <= label.heading.start);
    let alone = blocks.outermost.get(own).is_some_and(|block| block.end <= label.heading.end);
    let last = blocks.outermost.get(own + usize::from(leads_in && alone));
    last.map_or(label.heading.end, |block| block.end)
}

/// A line such as `**Risks**`, `Risks: none` or `Stage A: tests first`, used as a heading.
fn label(line: &str, opens_paragraph: bool) -> Option<(&str, Topic)> {
    let bare = line.trim_start_matches(['*', '_']);
    if let Some(numbered) = numbered(bare) {
        let rest = bare[numbered.label.end..].trim_start_matches(['*', ' ']);
        let is_label = rest.is_empty() || rest.starts_with([':', '.', '-', '–', '—', '(', ')']);
        return is_label.then_some((line, numbered.topic));
    }
    let end = bare.find([':', '*']).unwrap_or(bare.len());
    let title = bare[..end].trim_end_matches(['_', '.', ' ']);
    let marked = end < bare.len();
    let most_words = if marked {
        5
    } else if opens_paragraph {
        3
    } else {
        0
    };
    if title.split(' ').count() > most_words || !marked && title.contains(['.', '`', '/']) {
        return None;
    }
    Some((title, topic(title))).filter(|(_, topic)| *topic != Topic::Other)
}

pub struct Numbered {
    pub topic: Topic,
    /// Where the "3" of "Task 3" or the "A" of "Stage A" is.
    pub label: Range<usize>,
}

/// Reads the start of "Task 3: …", "Milestone A" or "Phase 2".
pub fn numbered(title: &str) -> Option<Numbered> {
    let bare = title.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (word, rest) = bare.split_once(' ')?;
    let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    let topic = if is(&["step", "task", "milestone", "stage"]) {
        Topic::Step
    } else if is(&["phase", "chunk", "part"]) {
        Topic::Phase
    } else {
        return None;
    };
    let rest = rest.trim_start_matches([' ', '#']);
    let label =
        rest.split(|c: char| !c.is_alphanumeric() && c != '.').next()?.trim_end_matches('.');
    let is_label = label.starts_with(|c: char| c.is_ascii_digit())
        || label.len() <= 3
            && label.starts_with(|c: char| c.is_ascii_uppercase())
            && label[1..].chars().all(|c| c.is_ascii_digit() || "IVX".contains(c))
        || ["one", "two", "three", "four", "five"].contains(&&*label.to_lowercase());
    let start = title.len() - rest.len();
    is_label.then_some(Numbered { topic, label: start..start + label.len() })
}

pub fn is_milestone(title: &str) -> bool {
    let bare = title.trim_start_matches('*');
    let starts =
        |word: &str| bare.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    (starts("milestone") || starts("stage")) && numbered(title).is_some()
}

fn topic(title: &str) -> Topic {
    if let Some(numbered) = numbered(title) {
        return numbered.topic;
    }
    let lower = title.to_lowercase().replace('&', " and ").replace('’', "'");
    if lower.contains("(rejected")
        || lower.contains("out of scope)")
        || lower.ends_with(" rejected)")
    {
        return Topic::Excluded;
    }
    let name = lower.trim_start_matches(|c: char| !c.is_alphabetic());
    let name = name.split([':', '(', '—', '–']).next().unwrap_or(name);
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let matches = |known: &str| match known.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == known,
    };
    let known = TITLES.iter().find(|(_, titles)| titles.split('|').any(matches));
    known.map_or(Topic::Other, |(topic, _)| *topic)
}

/// The sections that hold `at`, innermost first.
pub fn around(sections: &[Section], at: usize) -> impl Iterator<Item = &Section> {
    let last = sections[..sections.partition_point(|section| section.range.start <= at)].last();
    std::iter::successors(last, |section| section.parent.map(|parent| &sections[parent]))
        .filter(move |section| at < section.range.end)
}

/// The topic of the innermost section around `at` that has one.
pub fn topic_at(sections: &[Section], at: usize) -> Topic {
    let mut topics = around(sections, at).map(|section| section.topic);
    topics.find(|topic| *topic != Topic::Other).unwrap_or(Topic::Other)
}
