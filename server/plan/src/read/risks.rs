//! Finds the separate entries under Risks, so that each can be asked for its mitigation.

use std::ops::Range;

use super::blocks::{Blocks, Shape};
use crate::document::starting_in;
use crate::{Section, Topic};

pub fn of(text: &str, blocks: &Blocks, sections: &[Section]) -> Vec<Range<usize>> {
    let mut risks: Vec<Range<usize>> = Vec::new();
    let mut end = 0;
    for section in sections.iter().filter(|section| section.topic == Topic::Risks) {
        if section.range.start < end {
            continue;
        }
        end = section.range.end;
        let body = section.heading.end..end;
        let inner = starting_in(sections, &body, |section| section.range.start);
        let runs = starting_in(&blocks.runs, &body, |run| run.range.start);
        let opens_mitigation = |range: &Range<usize>| {
            let words = text[range.clone()].trim_start_matches(|c: char| !c.is_alphabetic());
            words.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("mitigat"))
        };
        // With mitigations in a column or subsection of their own, no entry can be judged alone.
        if runs.iter().any(|run| {
            run.shape == Shape::TableHead || run.item.is_none() && opens_mitigation(&run.range)
        }) || inner.iter().any(|inner| inner.level != Section::LABEL)
        {
            continue;
        }
        let items = starting_in(&blocks.items, &body, |item| item.range.start);
        for item in items.iter().filter(|item| item.parent.is_none()) {
            match risks.last_mut().filter(|_| opens_mitigation(&item.range)) {
                Some(risk) => risk.end = item.range.end,
                None => risks.push(item.range.clone()),
            }
        }
    }
    risks
}
