//! Finds symbols that a step takes for granted and the workspace does not have.

use std::collections::HashSet;

use super::{Finding, Severity};
use crate::{Facts, Intent, Mention, Plan, Target};

pub fn check(
    plan: &Plan,
    facts: &dyn Facts,
    is_pending: &dyn Fn(usize) -> bool,
    findings: &mut Vec<Finding>,
) {
    let symbols = || plan.mentions.iter().filter(|mention| mention.target == Target::Symbol);
    let is_new = |mention: &&Mention| mention.intent == Intent::Create || mention.maybe_new;
    // What the plan introduces, in words or in its code, need not exist yet.
    let code = plan.code.iter().map(|line| &plan.text()[line.clone()]);
    let in_code = code.flat_map(text::words);
    let mut settled: HashSet<&str> =
        symbols().filter(is_new).map(Mention::identifier).chain(in_code).collect();
    for mention in symbols().filter(|mention| mention.step.is_some_and(is_pending)) {
        let name = mention.identifier();
        let is_assumed = mention.direct
            && mention.intent.touches()
            && !mention.tentative
            && !is_foreign(&mention.name, facts);
        if is_assumed && settled.insert(name) && !facts.has_symbol(name) {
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
