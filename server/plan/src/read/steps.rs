//! Finds a plan's steps: headings such as "Task 3", a list, or the rows of a table.

use std::ops::Range;

use super::blocks::{Blocks, Item, Shape, any_holds};
use super::sections::{around, is_milestone, numbered, topic_at};
use super::stated::{Opening, opening};
use crate::document::{distinct, starting_in};
use crate::{Role, Section, Step, Topic, lines};

struct Finder<'a> {
    text: &'a str,
    blocks: &'a Blocks,
    sections: &'a [Section],
}

pub fn of(text: &str, blocks: &Blocks, sections: &[Section], is_exec_plan: bool) -> Vec<Step> {
    let finder = Finder { text, blocks, sections };
    let ranges = finder.ranges(is_exec_plan);
    let mut steps: Vec<Step> = ranges.into_iter().map(|range| finder.step(range)).collect();
    let written = |step: &Step| text[step.digits.clone()?].parse::<usize>().ok();
    let written: Option<Vec<usize>> = steps.iter().map(written).collect();
    let written = written.filter(|numbers| numbers.is_sorted_by(|a, b| a < b));
    for (index, step) in steps.iter_mut().enumerate() {
        step.number = written.as_ref().map_or(index + 1, |numbers| numbers[index]);
    }
    steps
}

pub fn state(step: &mut Step, Opening { paths, end }: Opening) {
    let granted = paths.iter().filter(|path| path.role != Role::KeptOut);
    step.files = distinct(granted.map(|path| &path.name));
    (step.paths, step.words) = (paths, end);
}

impl Finder<'_> {
    /// The steps of the first shape that the plan has, from the most explicit to the least.
    fn ranges(&self, is_exec_plan: bool) -> Vec<Range<usize>> {
        let all = 0..self.text.len();
        let is_work = |at| {
            matches!(topic_at(self.sections, at), Topic::Other | Topic::Approach | Topic::Purpose)
        };
        let headed = || {
            let work = self.sections.iter().find(|section| section.topic == Topic::Work);
            // An ExecPlan often repeats its stages under Concrete Steps.
            let stages = work.filter(|_| is_exec_plan).map(|work| self.headings(&work.range));
            stages.filter(|stages| !stages.is_empty()).unwrap_or_else(|| self.headings(&all))
        };
        let shapes: [&dyn Fn() -> Vec<Range<usize>>; 9] = [
            &headed,
            &|| self.under(&[Topic::Steps, Topic::Phase]),
            &|| self.under(&[Topic::Work]),
            &|| self.under(&[Topic::Files]),
            &|| {
                self.one_list(
                    self.items(&all, |item| self.is_task(item) && is_work(item.range.start)),
                )
            },
            &|| self.numbered_headings(&all),
            &|| {
                self.items(&all, |item| {
                    self.is_task(item)
                        && topic_at(self.sections, item.range.start) == Topic::Progress
                })
            },
            &|| self.stating_bullets(),
            &|| if self.sections.len() <= 1 { self.stating_paragraphs(&all) } else { Vec::new() },
        ];
        shapes.iter().map(|shape| shape()).find(|steps| !steps.is_empty()).unwrap_or_default()
    }

    fn sections_in(&self, range: &Range<usize>) -> &[Section] {
        starting_in(self.sections, range, |section| section.range.start)
    }

    /// Whether what is at `at` is said of the work, as opposed to being the work.
    fn is_aside(&self, at: usize) -> bool {
        around(self.sections, at).any(|section| {
            use Topic::*;
            matches!(
                section.topic,
                Risks
                    | Verification
                    | Excluded
                    | Questions
                    | Context
                    | Surprises
                    | Decisions
                    | Outcomes
            )
        })
    }

    fn headings(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let is_step = |section: &&Section| {
            section.topic == Topic::Step && !self.is_aside(section.range.start)
        };
        // A milestone that holds headed tasks is their phase.
        let is_group = |section: &Section| {
            let inner = &self.sections_in(&section.range)[1..];
            is_milestone(&section.title)
                && inner.iter().any(|inner| is_step(&inner) && inner.level != Section::LABEL)
        };
        let steps = self.sections_in(range).iter().filter(is_step).filter(|step| !is_group(step));
        outermost(steps.map(|step| step.range.clone()))
    }

    fn numbered_headings(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let is_numbered = |title| lines::after_bullet(title) != title;
        let headings = self.sections_in(range).iter().filter(|section| {
            section.topic == Topic::Other
                && is_numbered(&section.title)
                && !self.is_aside(section.range.start)
        });
        outermost(headings.map(|section| section.range.clone()))
    }

    fn under(&self, topics: &[Topic]) -> Vec<Range<usize>> {
        let holders = (self.sections.iter()).filter(|section| {
            topics.contains(&section.topic) && !self.is_aside(section.range.start)
        });
        let holders = outermost(holders.map(|section| section.range.clone()));
        holders.iter().flat_map(|range| self.within(range)).collect()
    }

    fn within(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let [holder, inner @ ..] = self.sections_in(range) else { return Vec::new() };
        let is_work = |at| !self.is_aside(at);
        let subsections = |wanted: Topic| {
            let found = inner
                .iter()
                .filter(|section| section.topic == wanted && is_work(section.range.start));
            outermost(found.map(|section| section.range.clone()))
        };
        let rows = || {
            let runs = starting_in(&self.blocks.runs, range, |run| run.range.start).iter();
            let rows = runs.filter(|run| {
                run.shape == Shape::Row && run.item.is_none() && is_work(run.range.start)
            });
            rows.map(|row| row.range.clone()).collect()
        };
        let shapes: [&dyn Fn() -> Vec<Range<usize>>; 8] = [
            &|| self.numbered_headings(range),
            &|| subsections(Topic::Phase).iter().flat_map(|phase| self.within(phase)).collect(),
            &|| self.items(range, |item| item.ordered && is_work(item.range.start)),
            &|| if holder.topic == Topic::Files { Vec::new() } else { subsections(Topic::Other) },
            &rows,
            &|| self.items(range, |item| is_work(item.range.start)),
            &|| self.stating_paragraphs(range),
            &|| Vec::from_iter((holder.topic == Topic::Phase).then(|| range.clone())),
        ];
        shapes.iter().map(|shape| shape()).find(|steps| !steps.is_empty()).unwrap_or_default()
    }

    fn is_task(&self, item: &Item) -> bool {
        item.ordered || lines::checkbox(self.first_line(&item.range)).is_some()
    }

    /// The innermost section that holds `range`, as its start.
    fn home(&self, range: &Range<usize>) -> Option<usize> {
        around(self.sections, range.start).next().map(|section| section.range.start)
    }

    fn states_files(&self, range: &Range<usize>) -> bool {
        !self.step(range.clone()).files.is_empty()
    }

    /// Under headings that are not understood, a later list may be the risks, and must grant
    /// nothing. So the steps are the first list that states files, as far as its numbers go on.
    fn one_list(&self, mut items: Vec<Range<usize>>) -> Vec<Range<usize>> {
        let Some(stating) = items.iter().position(|item| self.states_files(item)) else {
            return items;
        };
        let number =
            |item: &Range<usize>| text::words(self.first_line(item)).next()?.parse::<usize>().ok();
        let starts_anew = |index: &usize| {
            let (before, item) = (&items[index - 1], &items[*index]);
            self.home(before) != self.home(item) && number(item) <= number(before)
        };
        let start = (1..=stating).rfind(starts_anew).unwrap_or(0);
        let end = (stating + 1..items.len()).find(starts_anew).unwrap_or(items.len());
        items.drain(start..end).collect()
    }

    fn stating_paragraphs(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        let runs = starting_in(&self.blocks.runs, range, |run| run.range.start).iter();
        let runs = runs.filter(|run| run.shape == Shape::Text && !self.is_aside(run.range.start));
        runs.map(|run| run.range.clone()).filter(|run| self.states_files(run)).collect()
    }

    /// Plain bullets are steps only if some state files, and no other heading has bullets.
    fn stating_bullets(&self) -> Vec<Range<usize>> {
        let is_free = |item: &Item| topic_at(self.sections, item.range.start) == Topic::Other;
        let items = self.items(&(0..self.text.len()), is_free);
        let are_steps = items.iter().any(|item| self.states_files(item))
            && items.iter().all(|item| self.home(item) == self.home(&items[0]));
        if are_steps { items } else { Vec::new() }
    }

    /// The paths that follow a step's number. Under a heading, they may open the first paragraph.
    fn opening(&self, step: &Range<usize>, words: usize) -> Option<Opening> {
        let runs = &self.blocks.runs;
        let mut runs = runs[runs.partition_point(|run| run.range.end <= words)..].iter();
        let read = |range: Range<usize>| {
            let range = range.start.max(words)..range.end.min(step.end);
            opening(self.text, Some(range).filter(|range| !range.is_empty())?)
        };
        let first = runs.next().filter(|run| run.shape != Shape::Code)?;
        let mut found = read(first.range.clone()).or_else(|| {
            let below = runs.next().filter(|run| run.shape == Shape::Text && run.item.is_none());
            read(below.filter(|_| matches!(first.shape, Shape::Heading(..)))?.range.clone())
        })?;
        // The stroke may begin before the number.
        for path in &mut found.paths {
            if any_holds(&self.blocks.struck, path.range.start) {
                path.role = Role::KeptOut;
            }
        }
        Some(found)
    }

    fn first_line(&self, range: &Range<usize>) -> &str {
        &self.text[lines::first(self.text, range)]
    }

    /// The title of an item such as "- Phase 1: storage", if it has items of its own.
    fn phase_item(&self, item: &Item) -> Option<&str> {
        let title = lines::after_bullet(self.first_line(&item.range));
        let has_items =
            starting_in(&self.blocks.items, &item.range, |item| item.range.start).len() > 1;
        (has_items && numbered(title)?.topic == Topic::Phase).then_some(title)
    }

    fn items(&self, range: &Range<usize>, wanted: impl Fn(&Item) -> bool) -> Vec<Range<usize>> {
        let items = starting_in(&self.blocks.items, range, |item| item.range.start).iter();
        let items = items.filter(|item| {
            let parent = item.parent.map(|parent| &self.blocks.items[parent]);
            parent.is_none_or(|parent| self.phase_item(parent).is_some())
                && self.phase_item(item).is_none()
                && wanted(item)
        });
        let items: Vec<&Item> = items.collect();
        let ranges = items.iter().enumerate().map(|(index, item)| {
            // Code and remarks between two numbered steps belong to the first, indented or not.
            let next = items.get(index + 1).filter(|next| {
                item.ordered
                    && item.parent.is_none()
                    && !self.first_line(&next.range).starts_with("1.")
            });
            let reach = item.range.start..next.map_or(item.range.end, |next| next.range.start);
            let cut =
                self.sections_in(&reach).iter().find(|section| section.range.start > reach.start);
            lines::trim(
                self.text,
                reach.start..cut.map_or(reach.end, |section| section.range.start),
            )
        });
        outermost(ranges)
    }

    fn step(&self, range: Range<usize>) -> Step {
        let line = self.first_line(&range);
        let opening = line.trim_start_matches(['#', '|', '*', '_', ' ']);
        let is_row = line.starts_with('|');
        let mut rest = lines::after_bullet(opening);
        let count = opening.bytes().take_while(u8::is_ascii_digit).count();
        let offset = |rest: &str| range.start + line.len() - rest.len();
        let mut digits = None;
        if count > 0 && (is_row || rest.len() < opening.len()) {
            digits = Some(offset(opening)..offset(opening) + count);
            rest = opening[count..].trim_start_matches(['.', ')', '|', ' ']);
        }
        let tick = lines::checkbox(rest);
        if tick.is_some() {
            rest = rest.split_once(']').map_or(rest, |(_, rest)| rest);
        }
        if let Some(numbered) = numbered(rest) {
            digits = digits
                .or(Some(offset(rest) + numbered.label.start..offset(rest) + numbered.label.end));
            rest = rest[numbered.label.end..].trim_start_matches([':', '.', '-', '–', '—', ' ']);
        }
        let body = &self.text[offset(rest)..range.end];
        // What is left of a bold label, as in "**Step 1**: …".
        let unlabelled =
            ["** ", "**:"].iter().find_map(|end| rest.strip_prefix(end)).unwrap_or(rest);
        let words = offset(unlabelled.trim_start());
        let stated = self.opening(&range, words);
        let after = stated.as_ref().and_then(|it| self.text.get(it.end..range.start + line.len()));
        rest = after.filter(|after| after.contains(char::is_alphanumeric)).unwrap_or(rest);
        let named =
            rest.trim_matches(['|', ' ']).split(" | ").next().filter(|_| is_row).unwrap_or(rest);
        let sentence = named
            .split_once(". ")
            .filter(|(first, rest)| first.contains(' ') && rest.starts_with(char::is_uppercase));
        let title = Some(lines::plain(sentence.map_or(named, |(first, _)| first)))
            .filter(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| lines::plain(line.trim_start_matches('#')));
        let boxes: Vec<bool> = (starting_in(&self.blocks.items, &range, |item| item.range.start)
            .iter())
        .filter_map(|item| Some(lines::checkbox(self.first_line(&item.range))?.0))
        .collect();
        let lower = title.to_lowercase();
        let says_done =
            ["(done)", "(complete)", "(completed)", "✅"].iter().any(|mark| lower.contains(mark));
        let ticks = ["[x]", "[X]", "[", "]"];
        let said: Vec<&str> =
            body.split_whitespace().filter(|word| !ticks.contains(word)).collect();
        let mut step = Step {
            title: lines::shorten(title.trim_end_matches(['.', ':']), 80),
            done: tick.map_or(
                says_done || !boxes.is_empty() && !boxes.contains(&false),
                |(ticked, _)| ticked,
            ),
            phase: self.phase(&range),
            fingerprint: text::fingerprint(&said.join(" ")),
            digits,
            words,
            range,
            ..Step::default()
        };
        if let Some(stated) = stated {
            state(&mut step, stated);
        }
        step
    }

    fn phase(&self, step: &Range<usize>) -> Option<String> {
        let item = starting_in(&self.blocks.items, step, |item| item.range.start).first();
        let parent =
            item.filter(|item| item.range.start == step.start).and_then(|item| item.parent);
        if let Some(title) = parent.and_then(|parent| self.phase_item(&self.blocks.items[parent])) {
            return Some(lines::plain(title));
        }
        let mut around = around(self.sections, step.start);
        let phase = around.find(|section| {
            section.topic == Topic::Phase
                || is_milestone(&section.title) && section.range.start < step.start
        });
        phase.map(|phase| phase.title.clone())
    }
}

/// Drops the ranges that start inside an earlier one.
fn outermost(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut kept: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        if kept.last().is_none_or(|last| last.end <= range.start) {
            kept.push(range);
        }
    }
    kept
}
