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
    let mut settled: HashSet<&str> = symbols().filter(is_new).map(Mention::identifier).collect();
    for mention in symbols().filter(|mention| mention.step.is_some_and(is_pending)) {
        let name = mention.identifier();
        if mention.direct
            && !mention.tentative
            && is_distinctive(name)
            && settled.insert(name)
            && !facts.has_symbol(name)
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

impl Mention {
    /// The last part of a symbol such as `Config::load`, which is the word that source code holds.
    pub fn identifier(&self) -> &str {
        self.name.rsplit([':', '.']).next().unwrap_or(&self.name)
    }
}

/// A plain word in backticks may be a value, a command or a package as well as a symbol.
fn is_distinctive(name: &str) -> bool {
    name.len() > 3 && name.contains(|c: char| c == '_' || c.is_uppercase())
}
