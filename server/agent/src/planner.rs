//! Planning. A planner holds the plan's page and nothing else, so no call can reach a file.

use std::fmt::Write;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use plan::{Finding, Severity};
use regex::{Regex, regex};

use crate::message::Message;
use crate::slip;
use crate::thread::Thread;

/// The one document that planning can change.
#[async_trait]
pub trait PlanPage: Send + Sync {
    fn text(&self) -> String;
    /// Shows the start of a revision that is still streaming; `None` takes it back.
    fn stream(&self, partial: Option<String>);
    /// Merges a revision into the plan. Gives the findings in `content`, or why it was refused.
    async fn write(&self, content: &str) -> Result<Vec<Finding>, String>;
}

pub(crate) struct Planner<'a> {
    pub page: &'a dyn PlanPage,
    base: &'a str,
    /// The plan as this turn last wrote it.
    pub written: Option<String>,
    pub offered: bool,
    /// Whether this reply left the plan with a fault that the model has not read of yet.
    pub has_new_fault: bool,
    /// The findings that this reply's results report, by fingerprint.
    reported: Vec<u64>,
    asked_a_question: bool,
    /// How much of a streaming `plan_write` the page has shown.
    streamed: AtomicUsize,
    may_drop_steps: bool,
    reminded: bool,
}

impl<'a> Planner<'a> {
    /// A guided model names the steps to drop, so it loses none by a slip.
    pub fn new(page: &'a dyn PlanPage, base: &'a str, message: &Message, is_guided: bool) -> Self {
        Self {
            page,
            base,
            written: None,
            offered: false,
            has_new_fault: false,
            reported: Vec::new(),
            asked_a_question: is_question(&message.words),
            streamed: AtomicUsize::new(0),
            may_drop_steps: is_guided,
            reminded: false,
        }
    }

    /// The text against which the next revision is merged.
    pub fn latest(&self) -> &str {
        self.written.as_deref().unwrap_or(self.base)
    }

    pub fn start_reply(&mut self) {
        self.has_new_fault = false;
        self.reported.clear();
    }

    pub async fn revise(&mut self, thread: &mut Thread, content: String) -> Result<String, String> {
        if content.trim().is_empty() {
            return Err("The plan would be empty. Send the whole plan.".to_owned());
        }
        if slip::is_escaped(&content) {
            return Err(
                "The plan is one line full of `\\n`. Send it with real line breaks.".to_owned()
            );
        }
        if let Some(refusal) = dropped_steps(self.latest(), &content)
            && !std::mem::replace(&mut self.may_drop_steps, true)
        {
            return Err(refusal);
        }
        let findings = self.page.write(&content).await?;

        let mut told = String::new();
        self.has_new_fault = false;
        for finding in findings {
            let key = text::fingerprint(&format!("{} {}", finding.code, finding.message));
            if thread.findings.insert(key) {
                self.reported.push(key);
                let before = content.get(..finding.range.start).unwrap_or_default();
                let line = before.matches('\n').count() + 1;
                let _ = write!(told, "\n- Line {line}: {}", finding.message);
            }
            self.has_new_fault |=
                is_worth_a_turn(&finding, &content) && self.reported.contains(&key);
        }
        (self.written, self.offered) = (Some(content), true);
        Ok(match told.is_empty() {
            true => "The plan is written.".to_owned(),
            false => format!(
                "The plan is written, and a check found this:{told}\nWhere the plan is really wrong, fix it with plan_edit."
            ),
        })
    }

    pub fn stream(&self, call: Option<(&str, &str)>) {
        match call {
            None => {
                self.streamed.store(0, Ordering::Relaxed);
                self.page.stream(None);
            }
            Some(("plan_write", so_far)) => {
                // Only whole lines are shown, so there is news only after a line break.
                let end = so_far.rfind("\\n").map_or(0, |at| at + 2);
                if self.streamed.swap(end, Ordering::Relaxed) != end
                    && let Some(partial) = partial_content(&so_far[..end])
                {
                    self.page.stream(Some(partial));
                }
            }
            Some(_) => {}
        }
    }

    /// What to tell a model that ends its turn with `reply` too early.
    pub fn reminder(&mut self, reply: &str) -> Option<&'static str> {
        let due =
            !self.offered && !self.reminded && describes_a_change(reply, self.asked_a_question);
        self.reminded |= due;
        due.then_some(include_str!("../prompts/reminder.md"))
    }
}

fn is_worth_a_turn(finding: &Finding, plan: &str) -> bool {
    match finding.code {
        // It is only judged by its wording.
        "risk-without-mitigation" => false,
        // Reading a changelog or the like does not change a plan, and the build is given the file.
        "unread-file" => {
            plan.get(finding.range.clone()).is_none_or(|it| workspace::is_code(Path::new(it)))
        }
        _ => finding.severity != Severity::Hint,
    }
}

/// Why a revision looks like only a part of the plan: most steps are gone, or the first ones are
/// and the rest keep their numbers.
fn dropped_steps(before: &str, after: &str) -> Option<String> {
    let (had, steps) = (plan::parse(before).steps.len(), plan::parse(after).steps);
    let first_number = steps.first().and_then(|step| {
        text::words(&after[step.range.clone()]).take(2).find_map(|word| word.parse::<usize>().ok())
    });
    let is_partial = steps.len() * 2 < had || first_number.is_some_and(|number| number > 1);
    (is_partial && steps.len() + 2 <= had).then(|| {
        format!(
            "Not written: the plan has {had} steps, and this would leave {}. What you leave out is deleted. Change a part with plan_edit, or write every step in full. If the steps should go, send it again.",
            steps.len()
        )
    })
}

/// The `content` of arguments that stop inside that string.
fn partial_content(so_far: &str) -> Option<String> {
    let closed: serde_json::Value = serde_json::from_str(&format!("{so_far}\"}}")).ok()?;
    Some(closed.get("content")?.as_str()?.to_owned())
}

const VERBS: &str = "add|chang|creat|delet|drop|edit|extract|fix|implement|introduc|modif|mov|refactor|remov|renam|replac|revis|rewrit|split|switch|updat";

fn is_question(words: &str) -> bool {
    let opening = regex!(
        r"(?i-u)^(what|why|how|where|which|who|when|is|are|does|explain|review|describe|summari[sz]e|tell)\b"
    );
    opening.is_match(words.trim())
}

/// An answer to a question may well talk about changes, so it counts only if it promises one.
fn describes_a_change(reply: &str, asked_a_question: bool) -> bool {
    static PROMISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?i-u)\b(I|we)('ll| will|'ve| have) (\w+ )?({VERBS})|\bhere('s| is) (the|my|a) (\w+ )?plan\b")).expect("it is a constant")
    });
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?i-u)\b({VERBS})(e|y|ed|ied|ing|s|es)?\b"))
            .expect("it is a constant")
    });
    let reply = reply.trim().replace('’', "'");
    let small_task = reply.contains("plan.do");
    PROMISE.is_match(&reply)
        || !(asked_a_question || small_task || reply.ends_with('?')) && CHANGE.is_match(&reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_streaming_plan_is_read_up_to_where_it_stops() {
        assert_eq!(
            partial_content(r##"{"content": "# A \"b\"\n"##).as_deref(),
            Some("# A \"b\"\n")
        );
        assert_eq!(partial_content(r#"{"other": "a\n"#), None);
    }

    #[test]
    fn proposals_are_told_from_answers() {
        assert!(describes_a_change("Change `greet` in src/a.rs to take a name.", false));
        assert!(describes_a_change("I’ve updated step 2.", true));
        assert!(!describes_a_change("It adds two numbers.", true));
        assert!(!describes_a_change("Should I also rename the flag?", false));
        assert!(!describes_a_change("Run exit plan when you are ready.", false));
    }
}
