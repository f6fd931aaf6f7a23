//! Choosing and dropping steps.

use std::collections::BTreeSet;

use text::Edit;

use crate::{Plan, Step, lines};

/// The numbers of the steps that `spec` means: "2", "1-3", "1,4", "3-", "phase 2" or "all".
pub fn select_steps(plan: &Plan, spec: &str) -> Result<Vec<usize>, String> {
    let (Some(first), Some(last)) = (plan.steps.first(), plan.steps.last()) else {
        return Err(
            "The plan has no steps to choose from. Number its steps, or build it whole.".into()
        );
    };
    let unclear =
        || format!("Cannot tell which steps \"{spec}\" means. Write it as 2, 1-3, 1,4 or phase 2.");
    let number = |word: &str| {
        let number = word.trim().parse().map_err(|_| unclear())?;
        plan.step(number).map(|step| step.number).ok_or_else(|| {
            format!(
                "The plan has no step {number}. Its steps run from {} to {}.",
                first.number, last.number
            )
        })
    };
    let lower = spec
        .to_lowercase()
        .replace(" and ", ",")
        .replace(" to ", "-")
        .replace(['–', '—'], "-")
        .replace("..", "-");
    let mut chosen = BTreeSet::new();
    for part in lower.split(',').map(str::trim) {
        if let Some(label) = part.strip_prefix("phase") {
            chosen.extend(phase(plan, label.trim())?);
            continue;
        }
        let part = ["steps", "step", "tasks", "task"]
            .iter()
            .find_map(|word| part.strip_prefix(word))
            .unwrap_or(part);
        let wanted = match part.split_once('-') {
            _ if part == "all" => first.number..=last.number,
            Some((from, "")) => number(from)?..=last.number,
            Some((from, to)) => number(from)?..=number(to)?,
            None => number(part)?..=number(part)?,
        };
        if wanted.is_empty() {
            return Err(unclear());
        }
        chosen.extend(
            plan.steps.iter().map(|step| step.number).filter(|number| wanted.contains(number)),
        );
    }
    Ok(chosen.into_iter().collect())
}

fn phase(plan: &Plan, label: &str) -> Result<Vec<usize>, String> {
    let is_labelled = |step: &&Step| {
        let written = step.phase.as_ref().and_then(|phase| phase.split_whitespace().nth(1));
        written.is_some_and(|written| {
            written.trim_end_matches([':', '.', ',']).eq_ignore_ascii_case(label)
        })
    };
    let steps: Vec<usize> = plan.steps.iter().filter(is_labelled).map(|step| step.number).collect();
    if steps.is_empty() {
        return Err(format!("The plan has no phase {label}. Choose steps by number, such as 1-3."));
    }
    Ok(steps)
}

/// The edits that remove a step and renumber those that counted on from it.
pub fn drop_step(text: &str, plan: &Plan, number: usize) -> Vec<Edit> {
    let Some(dropped) = plan.step(number) else { return Vec::new() };
    let mut range = lines::whole(text, &dropped.range);
    let is_spaced = lines::of(&text[..range.start]).last().is_some_and(|line| line.text.is_empty());
    let blank =
        lines::of(&text[range.end..]).next().filter(|line| is_spaced && line.text.is_empty());
    range.end += blank.map_or(0, |blank| blank.next);
    let mut edits = vec![Edit { range, new: String::new() }];

    let written = |step: &Step| text[step.digits.clone()?].parse::<usize>().ok();
    let mut previous = written(dropped);
    for step in plan.steps.iter().filter(|step| step.number > number) {
        let (Some(before), Some(own), Some(digits)) = (previous, written(step), &step.digits)
        else {
            break;
        };
        if own <= before {
            break;
        }
        edits.push(Edit { range: digits.clone(), new: (own - 1).to_string() });
        previous = Some(own);
    }
    edits
}
