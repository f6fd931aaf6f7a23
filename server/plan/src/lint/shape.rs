//! Checks what a plan says on its own: its sections, its length, its steps and its risks.

use std::ops::Range;

use text::Edit;

use super::{Finding, Severity};
use crate::document::starting_in;
use crate::progress::{SECTIONS, add_section, entries};
use crate::{Plan, Step, Target, Topic, lines, read};

const MOST_WORDS: usize = 800;

pub fn check(plan: &Plan, is_pending: &dyn Fn(usize) -> bool, findings: &mut Vec<Finding>) {
    let text = plan.text();
    let start = plan.sections.first().map_or(0..text.len(), |first| first.heading.clone());
    let top = lines::first(text, &lines::trim(text, start));
    if plan.is_exec_plan {
        exec_plan(plan, &top, findings);
    } else {
        // Until there is something to do, there is nothing to risk or verify.
        if !plan.steps.is_empty() || !plan.files().is_empty() {
            sections(plan, &top, findings);
        }
        if plan.words > MOST_WORDS {
            let message = format!(
                "The plan has {} words; over {MOST_WORDS} it is hard to review. Shorten it, or split it into phases.",
                plan.words
            );
            findings.push(Finding::new(Severity::Hint, "too-long", top, message));
        }
    }
    for step in plan.steps.iter().filter(|step| is_pending(step.number) && lacks_file(plan, step)) {
        let message = format!(
            "Step {} names no file. Name the files it changes: a change to any file that the plan does not name waits in review.",
            step.number
        );
        findings.push(Finding::new(
            Severity::Warning,
            "step-without-file",
            lines::first(text, &step.range),
            message,
        ));
    }
    for risk in plan.risks.iter().filter(|risk| !is_mitigated(&text[(*risk).clone()])) {
        let stop = if text[..risk.end].ends_with(['.', '!', '?']) { "" } else { "." };
        let edit = Edit { range: risk.end..risk.end, new: format!("{stop} Mitigation: ") };
        let message = "This risk has no mitigation. Say what prevents it, or why it is acceptable.";
        findings.push(
            Finding::new(Severity::Warning, "risk-without-mitigation", risk.clone(), message)
                .fix("Add a mitigation", edit),
        );
    }
}

fn sections(plan: &Plan, top: &Range<usize>, findings: &mut Vec<Finding>) {
    let end = plan.text().len();
    let verification = plan.section(Topic::Verification);
    if plan.section(Topic::Risks).is_none() {
        let at = verification
            .filter(|section| section.level <= 2)
            .map_or(end, |section| section.range.start);
        let message =
            "The plan has no Risks section. Say what could go wrong, and what prevents it.";
        let finding = Finding::new(Severity::Warning, "missing-risks", top.clone(), message);
        findings.push(finding.fix("Add a Risks section", add_section(plan, at, "Risks", "- \n")));
    }
    if verification.is_none() && !plan.steps.iter().any(|step| verifies(plan, step)) {
        let message = "The plan has no Verification section. Give the commands to run and the results to expect.";
        let finding = Finding::new(Severity::Warning, "missing-verification", top.clone(), message);
        findings.push(
            finding
                .fix("Add a Verification section", add_section(plan, end, "Verification", "- \n")),
        );
    }
}

fn exec_plan(plan: &Plan, top: &Range<usize>, findings: &mut Vec<Finding>) {
    let has_staged_work = plan.steps.first().is_some_and(|step| is_under(plan, Topic::Work, step));
    for (index, (topic, title)) in SECTIONS.iter().enumerate() {
        if plan.section(*topic).is_none() && !(*topic == Topic::Steps && has_staged_work) {
            let next = SECTIONS[index..].iter().find_map(|(topic, _)| plan.section(*topic));
            let at = next.map_or(plan.text().len(), |next| next.range.start);
            let message = format!(
                "This ExecPlan has no \"{title}\" section. Add it, so that a stranger can carry on from the file alone."
            );
            let finding = Finding::new(Severity::Warning, "missing-section", top.clone(), message);
            findings.push(
                finding
                    .fix(format!("Add \"{title}\""), add_section(plan, at, title, "None yet.\n")),
            );
        }
    }
    if let Some(progress) = plan.section(Topic::Progress).filter(|_| entries(plan).next().is_none())
    {
        let message = "Progress has no checkboxes. List the work as \"- [ ] …\", so that it shows what is left.";
        findings.push(Finding::new(
            Severity::Hint,
            "progress-without-checkboxes",
            progress.heading.clone(),
            message,
        ));
    }
}

fn is_under(plan: &Plan, topic: Topic, step: &Step) -> bool {
    plan.section(topic).is_some_and(|section| section.range.contains(&step.range.start))
}

/// Some plans verify in a step of its own, or give the expected result within each step.
fn verifies(plan: &Plan, step: &Step) -> bool {
    let title = step.title.to_lowercase();
    title.starts_with("verify")
        || title.contains("verification") && step.files.is_empty()
        || plan.text()[step.range.clone()]
            .lines()
            .any(|line| line.trim_start_matches([' ', '*']).starts_with("Expected"))
}

/// Running the tests or a command needs no file, and Progress only sums up.
fn lacks_file(plan: &Plan, step: &Step) -> bool {
    let names_path =
        plan.mentions_in(&step.range).iter().any(|mention| mention.target == Target::Path)
            || !starting_in(&plan.guesses, &step.range, |guess| guess.range.start).is_empty();
    if names_path || is_under(plan, Topic::Progress, step) {
        return false;
    }
    let title = step.title.to_lowercase();
    let opening: Vec<&str> =
        title.split([' ', ':', ',']).filter(|word| !word.is_empty()).take(3).collect();
    let is_edit =
        opening.first().is_some_and(|word| read::is_change_verb(word) && !read::is_chore(word))
            && !title.starts_with("make sure");
    let has_code = !starting_in(&plan.code, &step.range, |line| line.start).is_empty();
    let is_chore =
        opening.iter().any(|word| read::is_chore(word)) || title.starts_with("make sure");
    is_edit || !is_chore && !has_code && title.contains(char::is_alphabetic)
}

/// A second sentence or clause is taken for the mitigation: few people write the word.
fn is_mitigated(risk: &str) -> bool {
    let mut lines = risk.lines().map(str::trim);
    let first = lines::after_bullet(lines.next().unwrap_or_default());
    let has_items = lines.clone().any(|line| lines::after_bullet(line) != line);
    let risk = lines.fold(first.to_owned(), |risk, line| risk + " " + line).to_lowercase();
    // A name for the risk, in bold or as "Risk:", is not a clause of it.
    let named =
        risk.strip_prefix("**").and_then(|rest| rest.split_once("**")).map(|(_, rest)| rest);
    let said = named.filter(|rest| rest.len() > 1).or(risk.strip_prefix("risk:")).unwrap_or(&risk);
    let said = said.trim_matches(|c: char| !c.is_alphanumeric());
    let is_none = matches!(
        said.split([' ', '.', ',']).next(),
        Some("" | "no" | "none" | "n/a" | "low" | "minimal")
    );
    let signs = [
        "mitigat",
        ". ",
        ";",
        ": ",
        "—",
        " - ",
        " – ",
        "->",
        "→",
        " so ",
        ", but ",
        "acceptable",
        "covered by",
        "guarded by",
    ];
    has_items || is_none || signs.iter().any(|sign| said.contains(sign))
}
