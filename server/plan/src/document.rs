//! What a plan is made of. Every range is in bytes of the text that was parsed.

use std::collections::HashSet;
use std::ops::Range;

use crate::{Conflict, Note, lines};

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub title: Option<String>,
    /// In order; a section's range holds its subsections.
    pub sections: Vec<Section>,
    pub steps: Vec<Step>,
    /// The paths and symbols that the plan names, in order.
    pub mentions: Vec<Mention>,
    pub notes: Vec<Note>,
    pub conflicts: Vec<Conflict>,
    pub is_exec_plan: bool,
    /// Words of prose: code blocks and notes do not count.
    pub words: usize,
    pub(crate) source: String,
    /// Words such as `cli/args` that are paths only if the workspace has them.
    pub(crate) guesses: Vec<Mention>,
    /// The lines of code blocks.
    pub(crate) code: Vec<Range<usize>>,
    /// One range for each entry under Risks.
    pub(crate) risks: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub title: String,
    /// 1 to 6 for a heading, [`Section::LABEL`] for a line such as `**Risks:**`.
    pub level: u8,
    pub topic: Topic,
    pub heading: Range<usize>,
    pub range: Range<usize>,
    /// The index of the enclosing section.
    pub parent: Option<usize>,
}

impl Section {
    pub const LABEL: u8 = 7;
}

/// What a section is about, whatever its author called it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Purpose,
    Context,
    Approach,
    /// Steps, Breakdown, Concrete Steps.
    Steps,
    /// Plan of Work, Implementation, Changes: holds the steps if nothing else does.
    Work,
    Phase,
    /// The heading of one step, such as "Task 3".
    Step,
    Files,
    Risks,
    Verification,
    /// Out of scope, non-goals, rejected alternatives.
    Excluded,
    Questions,
    Progress,
    Surprises,
    Decisions,
    Outcomes,
    Other,
}

#[derive(Clone, Debug)]
pub struct Step {
    /// As written when the written numbers rise, else the position from 1. Unique and in order.
    pub number: usize,
    pub range: Range<usize>,
    pub title: String,
    /// The paths, folders and globs that it will touch.
    pub files: Vec<String>,
    /// Ticked, here or under an ExecPlan's Progress.
    pub done: bool,
    pub phase: Option<String>,
    /// Of its words, not its number or tick.
    pub fingerprint: u64,
    /// Where its number is written.
    pub(crate) digits: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    /// The name alone, without backticks or `:line`.
    pub range: Range<usize>,
    pub target: Target,
    /// A path has forward slashes and no `./`; a symbol has no arguments.
    pub name: String,
    /// From 1.
    pub line: Option<usize>,
    /// The number of the step that it is in.
    pub step: Option<usize>,
    pub intent: Intent,
    /// The intent is said of this very name, not just of something near it.
    pub(crate) direct: bool,
    /// The wording leaves open whether it exists yet: "add tests in `tests/cli.rs`".
    pub(crate) maybe_new: bool,
    /// It is offered as an example or one choice among several.
    pub(crate) tentative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A file, folder or glob.
    Path,
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Change,
    Create,
    Delete,
    Move,
    Read,
    Leave,
}

impl Intent {
    pub fn touches(self) -> bool {
        !matches!(self, Intent::Read | Intent::Leave)
    }
}

impl Mention {
    /// The last part of a symbol such as `Config::load`, which is the word that source code holds.
    pub fn identifier(&self) -> &str {
        self.name.rsplit([':', '.']).next().unwrap_or(&self.name)
    }

    pub fn is_glob(&self) -> bool {
        self.target == Target::Path && crate::bounds::is_glob(&self.name)
    }

    pub fn is_touched_path(&self) -> bool {
        self.target == Target::Path && self.intent.touches()
    }
}

impl Plan {
    /// The text that was parsed.
    pub fn text(&self) -> &str {
        &self.source
    }

    pub fn step(&self, number: usize) -> Option<&Step> {
        let index = self.steps.binary_search_by_key(&number, |step| step.number).ok()?;
        Some(&self.steps[index])
    }

    /// The step that holds this offset, its end included.
    pub fn step_at(&self, offset: usize) -> Option<&Step> {
        let after = self.steps.partition_point(|step| step.range.start <= offset);
        self.steps[..after].last().filter(|step| offset <= step.range.end)
    }

    /// The mention that holds this offset, its end included.
    pub fn mention_at(&self, offset: usize) -> Option<&Mention> {
        let after = self.mentions.partition_point(|mention| mention.range.start <= offset);
        self.mentions[..after].last().filter(|mention| offset <= mention.range.end)
    }

    pub fn mentions_in(&self, range: &Range<usize>) -> &[Mention] {
        starting_in(&self.mentions, range, |mention| mention.range.start)
    }

    pub fn section(&self, topic: Topic) -> Option<&Section> {
        self.sections.iter().find(|section| section.topic == topic)
    }

    /// The paths, folders and globs that the plan will touch, each once.
    pub fn files(&self) -> Vec<String> {
        touched(&self.mentions)
    }

    /// One line that tells this plan from others in a list.
    pub fn snippet(&self) -> String {
        let headings: HashSet<usize> = (self.sections.iter())
            .filter(|section| section.level != Section::LABEL)
            .map(|section| section.heading.start)
            .collect();
        let first = self.sections.first().filter(|section| section.level != Section::LABEL);
        let start = first.map_or(0, |section| section.heading.start);
        let prose = lines::of(&self.source)
            .filter(|line| line.start >= start && !headings.contains(&line.start))
            .map(|line| line.text.trim())
            .skip_while(|line| line.starts_with(">>") || !line.contains(char::is_alphabetic))
            .take_while(|line| !line.is_empty())
            .take(4);
        lines::shorten(&lines::plain(&prose.collect::<Vec<_>>().join(" ")), 120)
    }
}

pub(crate) fn touched(mentions: &[Mention]) -> Vec<String> {
    let mut seen = HashSet::new();
    let paths = mentions.iter().filter(|mention| mention.is_touched_path());
    paths.filter(|path| seen.insert(&path.name)).map(|path| path.name.clone()).collect()
}

/// The part of an ordered slice that starts within `range`.
pub(crate) fn starting_in<'a, T>(
    all: &'a [T],
    range: &Range<usize>,
    start: impl Fn(&T) -> usize,
) -> &'a [T] {
    let rest = &all[all.partition_point(|one| start(one) < range.start)..];
    &rest[..rest.partition_point(|one| start(one) < range.end)]
}
