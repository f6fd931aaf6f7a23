//! The record of how a plan's checks last went, which stands at the end of Verification.

use crate::progress::add_section;
use crate::{Section, Topic, lines, parse};

const RECORD: &str = "> Last verified";

/// Puts a quotation with one item for each result at the end of Verification, in place of the last.
pub fn record_results(text: &str, results: &[String], timestamp: &str) -> String {
    let items: String = results.iter().map(|result| format!("\n> - {result}")).collect();
    let record = format!("{RECORD} {timestamp}:{items}");
    let new = record.replace('\n', lines::ending(text));
    let mut earlier = lines::of(text).skip_while(|line| !line.text.starts_with(RECORD));
    if let Some(first) = earlier.next() {
        let last = earlier.take_while(|line| line.text.starts_with("> - ")).last().unwrap_or(first);
        return text::apply(text, &[text::Edit { range: first.start..last.range().end, new }]);
    }
    let plan = parse(text);
    // Inside a step, it would change the words by which that step is known as built.
    let is_apart = |section: &&Section| {
        section.topic == Topic::Verification && plan.step_at(section.range.start).is_none()
    };
    let edit = match plan.sections.iter().rfind(is_apart) {
        Some(section) => {
            let end = lines::trim(text, section.range.clone()).end;
            text::Edit { range: end..end, new: lines::ending(text).repeat(2) + &new }
        }
        None => add_section(&plan, text.len(), "Verification", &format!("{record}\n")),
    };
    text::apply(text, &[edit])
}
