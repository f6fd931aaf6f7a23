//! Planning. A planner holds the plan's page and nothing else, so no call can reach a file.

use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use model::Call;

use serde::Deserialize;
use workspace::View;

use crate::calls::trail;
use crate::pattern::pattern;
use crate::tools::{self, Outcome, arguments};
use crate::turn::{Goal, Job, Role, Turn};
use crate::{Event, Message, User};

/// The one document that planning can change.
#[async_trait]
pub trait PlanPage: Send + Sync {
    fn text(&self) -> String;
    /// Shows the start of a revision that is still streaming; `None` takes it back.
    fn draft(&self, partial: Option<String>);
    /// Merges a revision into the plan. Returns its findings, or why it was refused.
    async fn write(&self, content: &str) -> Result<Vec<String>, String>;
    /// Offers the plan to the user when the turn ends.
    fn offer(&self);
}

pub(crate) struct Planner<'a> {
    page: &'a dyn PlanPage,
    asked_a_question: bool,
    /// How much of a streaming `plan_write` the page has shown.
    drafted: AtomicUsize,
    /// The plan as this turn last wrote it.
    pub written: Option<String>,
    criticised: bool,
    reminded: bool,
}

impl<'a> Planner<'a> {
    pub fn new(page: &'a dyn PlanPage, message: &Message) -> Self {
        Self {
            page,
            asked_a_question: is_question(&message.words),
            drafted: AtomicUsize::new(0),
            written: None,
            criticised: false,
            reminded: false,
        }
    }

    async fn write(&mut self, call: &Call) -> Outcome {
        #[derive(Deserialize)]
        struct PlanWrite {
            content: String,
        }

        let PlanWrite { content } = arguments(call)?;
        if content.trim().is_empty() {
            return Err("`content` is empty. Send the whole plan.".to_owned());
        }
        let findings = self.page.write(&content).await?;
        self.written = Some(content);
        if findings.is_empty() || std::mem::replace(&mut self.criticised, true) {
            return Ok("The plan is written.".to_owned());
        }
        Ok(format!(
            "The plan is written, and a check found this:\n- {}\nLook into these before you end your turn. Write the plan again only if it is really wrong.",
            findings.join("\n- ")
        ))
    }
}

#[async_trait]
impl Job for Planner<'_> {
    fn role(&self) -> Role {
        Role::Planner
    }

    fn goal(&self) -> Goal<'_> {
        Goal::Plan(self.page.text())
    }

    fn view(&self, user: &dyn User) -> View {
        user.view()
    }

    async fn call(&mut self, turn: &mut Turn<'_>, call: &Call) -> Outcome {
        match &*call.name {
            "plan_write" => {
                turn.user.tell(Event::Activity("Writing the plan"));
                let outcome = self.write(call).await;
                self.glimpse(None);
                trail(turn.user, "Writing the plan", outcome.as_ref().err());
                outcome
            }
            "exit_plan_mode" if self.page.text().trim().is_empty() => {
                Err("There is no plan to offer. Write it with plan_write first.".to_owned())
            }
            "exit_plan_mode" => {
                self.page.offer();
                self.reminded = true;
                Ok("The plan will be offered when you end your turn, with a reply of one line. You are still in plan mode.".to_owned())
            }
            _ => Err(tools::blocked(turn, Role::Planner, call)),
        }
    }

    fn glimpse(&self, call: Option<(&str, &str)>) {
        match call {
            None => {
                self.drafted.store(0, Ordering::Relaxed);
                self.page.draft(None);
            }
            Some(("plan_write", so_far)) => {
                // Only whole lines are shown, so there is news only after a line break.
                let end = so_far.rfind("\\n").map_or(0, |at| at + 2);
                if self.drafted.swap(end, Ordering::Relaxed) != end
                    && let Some(partial) = partial_content(&so_far[..end])
                {
                    self.page.draft(Some(partial));
                }
            }
            Some(_) => {}
        }
    }

    fn is_handed_in(&self) -> bool {
        self.written.is_some()
    }

    fn reminder(&mut self, reply: &str) -> Option<&'static str> {
        let due = self.written.is_none()
            && !self.reminded
            && describes_a_change(reply, self.asked_a_question);
        self.reminded |= due;
        due.then_some(include_str!("../prompts/reminder.md"))
    }
}

/// The `content` of arguments that stop inside that string.
fn partial_content(so_far: &str) -> Option<String> {
    let closed: serde_json::Value = serde_json::from_str(&format!("{so_far}\"}}")).ok()?;
    Some(closed.get("content")?.as_str()?.to_owned())
}

const VERBS: &str = "add|chang|creat|delet|drop|edit|extract|fix|implement|introduc|modif|mov|refactor|remov|renam|replac|revis|rewrit|split|switch|updat";

fn is_question(words: &str) -> bool {
    let opening = pattern!(
        r"(?i-u)^(what|why|how|where|which|who|when|is|are|does|explain|review|describe|summari[sz]e|tell)\b"
    );
    opening.is_match(words.trim())
}

/// An answer to a question may well talk about changes, so it counts only if it promises one.
fn describes_a_change(reply: &str, asked_a_question: bool) -> bool {
    let promise = pattern!(&format!(
        r"(?i-u)\b(I|we)('ll| will|'ve| have) (\w+ )?({VERBS})|\bhere('s| is) (the|my|a) (\w+ )?plan\b"
    ));
    let change = pattern!(&format!(r"(?i-u)\b({VERBS})(e|y|ed|ied|ing|s|es)?\b"));
    let reply = reply.trim().replace('’', "'");
    let small_task = reply.contains("plan.do");
    promise.is_match(&reply)
        || !(asked_a_question || small_task || reply.ends_with('?')) && change.is_match(&reply)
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
