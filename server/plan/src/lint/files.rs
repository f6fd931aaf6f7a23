//! Checks the files that steps touch against the workspace and against what research read.

use std::collections::HashSet;

use text::Edit;

use super::{Finding, Severity};
use crate::facts::relative;
use crate::{Facts, Intent, Mention, Plan, Reading, Step, locate};

/// About a sentence: a step's first path is what it is about if it comes this early.
const OPENING_BYTES: usize = 160;

pub fn check(
    plan: &Plan,
    facts: &dyn Facts,
    is_pending: &dyn Fn(usize) -> bool,
    findings: &mut Vec<Finding>,
) {
    let touched =
        || plan.mentions.iter().filter(|mention| mention.is_touched_path() && !mention.is_glob());
    // What the plan itself brings into being, under every spelling that ends a path.
    let mut created: HashSet<&str> = HashSet::new();
    let mut new_folders: HashSet<&str> = HashSet::new();
    for mention in touched().filter(|mention| mention.intent == Intent::Create) {
        created.extend(tails(&mention.name));
        created.extend(mention.name.match_indices('/').map(|(at, _)| &mention.name[..at]));
        new_folders.extend(mention.name.strip_suffix('/'));
    }
    let mut seen: HashSet<&str> = HashSet::new();
    let mut reported: HashSet<&str> = HashSet::new();
    for mention in touched() {
        let Some(step) = mention.step else { continue };
        let written = mention.name.trim_end_matches('/');
        // Only a file's first mention meets the workspace as it is now.
        let is_first =
            !seen.contains(written) && !tails(written).any(|tail| reported.contains(tail));
        seen.extend(tails(written));
        if !is_first || !is_pending(step) {
            continue;
        }
        let Some(name) = relative(written, facts) else { continue };
        if mention.intent == Intent::Create {
            if facts.exists(&name) && !mention.tentative && name.contains('.') {
                findings.push(exists(plan, mention, step));
            }
        } else if let Some(found) = locate(&name, facts) {
            findings.extend(unread(mention, &found, facts));
        } else if !created.contains(written)
            && !written.match_indices('/').any(|(at, _)| new_folders.contains(&written[..at]))
            && !mention.tentative
            && facts.ending_in(&name).is_empty()
            && let Some(finding) = missing(plan, mention, step, &name, facts)
        {
            reported.extend((!written.contains('/')).then_some(written));
            findings.push(finding);
        }
    }
}

/// `a/b/c`, `b/c` and `c`.
fn tails(name: &str) -> impl Iterator<Item = &str> {
    let name = name.trim_end_matches('/');
    [name].into_iter().chain(name.match_indices('/').map(move |(at, _)| &name[at + 1..]))
}

fn missing(
    plan: &Plan,
    mention: &Mention,
    step: usize,
    name: &str,
    facts: &dyn Facts,
) -> Option<Finding> {
    // A path in passing may be one that the program writes, or one of another project.
    let opens = |step: &Step| {
        step.files.first() == Some(&mention.name)
            && mention.range.start - step.range.start < OPENING_BYTES
    };
    let is_subject = mention.direct || plan.step(step).is_some_and(opens);
    if !is_subject && !name.contains('/') {
        return None;
    }
    let nearest = facts.nearest(name);
    let is_typo =
        nearest.as_ref().is_some_and(|nearest| strsim::damerau_levenshtein(nearest, name) <= 2);
    if (mention.maybe_new || !is_subject) && !is_typo {
        return None;
    }
    let verb = match mention.intent {
        Intent::Delete => "deletes",
        Intent::Move => "moves",
        _ => "changes",
    };
    let advice = match &nearest {
        Some(nearest) => format!("Did you mean {nearest}?"),
        None => "Correct the path, or say that the step creates it.".to_owned(),
    };
    let message = format!("Step {step} {verb} {}, which does not exist. {advice}", mention.name);
    let finding = Finding::new(Severity::Warning, "missing-file", mention.range.clone(), message);
    Some(match nearest {
        Some(new) => {
            finding.fix(format!("Change to {new}"), Edit { range: mention.range.clone(), new })
        }
        None => finding,
    })
}

fn exists(plan: &Plan, mention: &Mention, step: usize) -> Finding {
    let message = format!(
        "Step {step} creates {}, which already exists. Say that the step changes it, or choose another name.",
        mention.name
    );
    let finding = Finding::new(Severity::Warning, "file-exists", mention.range.clone(), message);
    let before = plan.text()[..mention.range.start].trim_end_matches(['`', '*', ':', ' ']);
    let verbs = [("Create", "Change"), ("create", "change")];
    match verbs.into_iter().find(|(verb, _)| before.ends_with(verb)) {
        Some((verb, new)) => {
            let edit = Edit { range: before.len() - verb.len()..before.len(), new: new.into() };
            finding.fix("Change the existing file instead", edit)
        }
        None => finding,
    }
}

fn unread(mention: &Mention, name: &str, facts: &dyn Facts) -> Option<Finding> {
    // A folder is not read, and a file need not be in order to be moved or deleted.
    let is_file = tails(name)
        .last()
        .is_some_and(|last| last.contains('.') || last.starts_with(char::is_uppercase));
    let is_edited = mention.intent == Intent::Change && is_file && !mention.name.ends_with('/');
    let (severity, code, message) = match facts.reading(name) {
        Reading::Never if is_edited => (
            Severity::Warning,
            "unread-file",
            format!("Research never read {name}, so this step is a guess."),
        ),
        Reading::Changed => (
            Severity::Warning,
            "changed-file",
            format!("{name} has changed since research read it. Check that this step still fits."),
        ),
        _ => return None,
    };
    Some(Finding::new(severity, code, mention.range.clone(), message))
}
