//! Finds symbols that a step takes for granted and the workspace does not have.

use std::collections::HashSet;

use super::{Finding, Severity};
use crate::{Facts, Plan, Target};

/// Only an order such as "change `run`" says that a symbol exists. A plan in another language gets
/// no such warning.
const PRESUMING: [&str; 9] =
    ["call", "change", "delete", "edit", "extend", "fix", "remove", "rename", "update"];
/// How many of the plan's files are searched after a step's own, and before the whole workspace.
const LIKELY_FILES: usize = 20;

pub fn check(
    plan: &Plan,
    facts: &dyn Facts,
    is_pending: &dyn Fn(usize) -> bool,
    findings: &mut Vec<Finding>,
) {
    // What the plan introduces, in its code or in an earlier step, need not exist yet.
    let code = plan.code.iter().map(|line| &plan.text()[line.clone()]);
    let mut settled: HashSet<&str> = code.flat_map(text::words).collect();
    let planned = plan.files();
    let likely = |step| {
        let own = plan.step(step).into_iter().flat_map(|step| &step.files);
        own.chain(planned.iter().take(LIKELY_FILES)).map(String::as_str).collect::<Vec<_>>()
    };
    for mention in plan.mentions.iter().filter(|mention| mention.target == Target::Symbol) {
        let (Some(step), name) = (mention.step, mention.identifier()) else { continue };
        let before = plan.text()[..mention.range.start].trim_end_matches(['`', '*', ' ']);
        let verb = before.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        if settled.insert(name)
            && is_pending(step)
            && PRESUMING.iter().any(|known| verb.eq_ignore_ascii_case(known))
            && !is_foreign(&mention.name, facts)
            && !facts.has_symbol(name, &likely(step))
        {
            let message = format!(
                "{name} is nowhere to be found in the workspace. Correct the name, or say that the step adds it."
            );
            findings.push(Finding::new(
                Severity::Warning,
                "unknown-symbol",
                mention.range.clone(),
                message,
            ));
        }
    }
}

/// Whether a qualified name starts in a library, as `std::mem::take` and `os.makedirs` do: its first
/// part is neither a type nor a module of the workspace.
fn is_foreign(symbol: &str, facts: &dyn Facts) -> bool {
    let Some((root, _)) = symbol.split_once([':', '.']) else { return false };
    let is_module = ["rs", "py", "ts", "js", "go"]
        .iter()
        .any(|extension| !facts.ending_in(&format!("{root}.{extension}")).is_empty());
    root.starts_with(char::is_lowercase) && !matches!(root, "crate" | "self" | "this") && !is_module
}
