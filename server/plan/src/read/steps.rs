//! Finds a plan's steps: headings such as "Task 3", a list, or the rows of a table.

use std::ops::Range;

use super::blocks::{Blocks, Item, Shape};
use super::sections::{around, is_milestone, numbered, topic_at};
use crate::document::starting_in;
use crate::{Section, Step, Topic, lines};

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
        let shapes: [&dyn Fn() -> Vec<Range<usize>>; 8] = [
            &headed,
            &|| self.under(&[Topic::Steps, Topic::Phase]),
            &|| self.under(&[Topic::Work]),
            &|| self.under(&[Topic::Files]),
            &|| self.items(&all, |item| self.is_task(item) && is_work(item.range.start)),
            &|| self.numbered_headings(&all),
            &|| {
                self.items(&all, |item| {
                    self.is_task(item)
                        && topic_at(self.sections, item.range.start) == Topic::Progress
                })
            },
            &|| self.items(&all, |item| self.is_order(item) && is_work(item.range.start)),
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
        let shapes: [&dyn Fn() -> Vec<Range<usize>>; 7] = [
            &|| self.numbered_headings(range),
            &|| subsections(Topic::Phase).iter().flat_map(|phase| self.within(phase)).collect(),
            &|| self.items(range, |item| item.ordered && is_work(item.range.start)),
            &|| if holder.topic == Topic::Files { Vec::new() } else { subsections(Topic::Other) },
            &rows,
            &|| self.items(range, |item| is_work(item.range.start)),
            &|| Vec::from_iter((holder.topic == Topic::Phase).then(|| range.clone())),
        ];
        shapes.iter().map(|shape| shape()).find(|steps| !steps.is_empty()).unwrap_or_default()
    }

    fn is_task(&self, item: &Item) -> bool {
        item.ordered || lines::checkbox(self.first_line(&item.range)).is_some()
    }

    /// Whether a bullet gives an order, such as "Add a flag".
    fn is_order(&self, item: &Item) -> bool {
        let mut words = lines::after_bullet(self.first_line(&item.range)).split([' ', '*', ':']);
        words
            .find(|word| !word.is_empty())
            .is_some_and(|word| super::is_change_verb(&word.to_lowercase()))
            && topic_at(self.sections, item.range.start) == Topic::Other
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
        let words: Vec<&str> =
            body.split_whitespace().filter(|word| !ticks.contains(word)).collect();
        Step {
            number: 0,
            title: lines::shorten(title.trim_end_matches(['.', ':']), 80),
            files: Vec::new(),
            done: tick.map_or(
                says_done || !boxes.is_empty() && !boxes.contains(&false),
                |(ticked, _)| ticked,
            ),
            phase: self.phase(&range),
            fingerprint: text::fingerprint(&words.join(" ")),
            digits,
            range,
        }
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
