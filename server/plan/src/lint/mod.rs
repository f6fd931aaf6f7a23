//! What is wrong with a plan. A false alarm costs more than a miss, so each check keeps quiet
//! unless the plan's own words leave little doubt.

mod files;
mod shape;
mod stating;
mod symbols;

use std::collections::HashSet;
use std::ops::Range;

use text::Edit;

use crate::{Conflict, Facts, Plan, Step, lines};

#[derive(Clone, Debug)]
pub struct Finding {
    pub range: Range<usize>,
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Hint,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
}

impl Finding {
    fn new(
        severity: Severity,
        code: &'static str,
        range: Range<usize>,
        message: impl Into<String>,
    ) -> Finding {
        Finding { range, severity, code, message: message.into(), fixes: Vec::new() }
    }

    fn fix(mut self, title: impl Into<String>, edit: Edit) -> Finding {
        self.fixes.push(Fix { title: title.into(), edits: vec![edit] });
        self
    }
}

/// The findings in the order of the text. Steps that are ticked or among `built` are not checked
/// against the workspace, which they have changed.
pub fn lint(plan: &Plan, facts: &dyn Facts, built: &[usize]) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        plan.conflicts.iter().map(|found| conflict(plan, found)).collect();
    let finished = plan.is_finished();
    let built: HashSet<usize> = built.iter().copied().collect();
    let is_pending = |number: usize| {
        !finished && !built.contains(&number) && plan.step(number).is_some_and(|step| !step.done)
    };
    files::check(plan, facts, &is_pending, &mut findings);
    symbols::check(plan, facts, &is_pending, &mut findings);
    // A ticked plan from elsewhere may still be built, by naming its steps.
    let is_ours = |step: &Step| !step.done && built.contains(&step.number);
    if plan.steps.is_empty() || !plan.steps.iter().all(is_ours) {
        stating::check(plan, facts, &is_pending, &mut findings);
    }
    shape::check(plan, &mut findings);
    findings.sort_by_key(|finding| finding.range.start);
    findings
}

fn conflict(plan: &Plan, conflict: &Conflict) -> Finding {
    let text = plan.text();
    let (user, model) = (&text[conflict.user.clone()], &text[conflict.model.clone()]);
    let keep = |new: String| Edit { range: conflict.range.clone(), new };
    let message = "You and the model changed this passage in different ways. Keep one version, or edit it and delete the three marker lines.";
    Finding::new(Severity::Error, "conflict", lines::trim(text, conflict.range.clone()), message)
        .fix("Keep your version", keep(user.into()))
        .fix("Keep the model's version", keep(model.into()))
        .fix("Keep both versions", keep([user, model].concat()))
}

impl Plan {
    /// Where a finding about the whole plan is shown.
    fn top(&self) -> Range<usize> {
        let start = self.sections.first().map_or(0..self.text().len(), |it| it.heading.clone());
        lines::first(self.text(), &lines::trim(self.text(), start))
    }

    /// An ExecPlan that says so in its status line is a record of work, no longer a plan for it.
    fn is_finished(&self) -> bool {
        let opening =
            self.section(crate::Topic::Progress).map_or(0, |progress| progress.range.start);
        self.text()[..opening].lines().any(|line| {
            let line = line.to_lowercase().replace('*', "");
            let status = line.strip_prefix("status:").map(|status| status.trim());
            status.is_some_and(|status| {
                ["done", "complete", "implemented"].iter().any(|word| status.starts_with(word))
            })
        })
    }
}
