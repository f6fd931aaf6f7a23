//! Actions on what is under the cursor in our own documents.

use serde_json::json;
use session::{Mode, OpenPlan, Part, Phase};
use tower_lsp::lsp_types::{CodeAction, TextEdit, WorkspaceEdit};

use super::Menu;
use crate::lsp::documents::{Key, offset_of, range_of};
use crate::lsp::editor::label;

impl Menu<'_> {
    pub(super) fn for_plan(&mut self, key: &Key) {
        let Some(buffer) = self.connection.documents.get(key) else { return };
        let text = buffer.text.to_string();
        let cursor =
            offset_of(&buffer.text, self.params.range.start, self.connection.profile.encoding);
        let parsed = plan::parse(&text);
        let can_ask = self.status.mode == Mode::Plan
            && self.status.phase == Phase::Idle
            && !text.trim().is_empty();
        let ask = |menu: &mut Self, title: &str, message: &str| {
            if can_ask {
                menu.add(title, "plan.send", [json!(message)]);
            }
        };

        if let Some(step) =
            parsed.steps.iter().rfind(|step| step.range.start <= cursor && cursor <= step.range.end)
        {
            let number = step.number;
            ask(
                self,
                &format!("Revise step {number}"),
                &format!(
                    "Check step {number} against the code, and revise it to be simpler and more exact."
                ),
            );
            ask(
                self,
                &format!("Explain step {number}"),
                &format!(
                    "Explain step {number}: why it is needed, and what it will do to the code. Leave the plan as it is."
                ),
            );
            ask(
                self,
                &format!("Split step {number}"),
                &format!("Split step {number} into smaller steps that can each be checked."),
            );
            let end = text[..step.range.end].trim_end().len();
            self.add_edit(
                &format!("Add a note to step {number}"),
                &buffer.text,
                vec![text::Edit { range: end..end, new: "\n>> ".to_owned() }],
            );
            self.add_edit(
                &format!("Drop step {number}"),
                &buffer.text,
                plan::drop_step(&text, &parsed, number),
            );
            if self.status.phase == Phase::Idle {
                self.add(
                    &format!("Build only step {number}"),
                    "plan.exit",
                    [json!(null), json!(number.to_string()), self.as_shown()],
                );
                if let Some(phase) = &step.phase {
                    let own = parsed.steps.iter().filter(|step| step.phase.as_ref() == Some(phase));
                    let steps: Vec<_> = own.map(|step| step.number.to_string()).collect();
                    self.add(
                        &format!("Build only {phase}"),
                        "plan.exit",
                        [json!(null), json!(steps.join(",")), self.as_shown()],
                    );
                }
            }
        }
        ask(
            self,
            "What is the riskiest step?",
            "What is the riskiest step, and why? Leave the plan as it is.",
        );
        ask(
            self,
            "Add a rollback",
            "Add a rollback section to the plan: how to back the change out after it has shipped.",
        );
        ask(
            self,
            "Split into phases",
            "Split the plan into phases that can each be built and verified alone.",
        );
        if !parsed.is_exec_plan {
            ask(self, "Make it an ExecPlan", "Rewrite the plan as an ExecPlan.");
        }
    }

    /// Of several questions, the first that is open. An answer ticks its box, and the last sends all.
    pub(super) fn for_questions(&mut self, key: &Key) {
        let questions = self.status.questions.clone();
        let Some(buffer) = self.connection.documents.get(key).filter(|_| questions.len() > 1)
        else {
            return;
        };
        let text = buffer.text.to_string();
        let answers = plan::answers(&text, &questions);
        let mut open = (1..).zip(&questions).zip(answers).filter(|(_, answer)| answer.is_none());
        let Some(((number, asked), _)) = open.next() else { return };
        let is_last = open.next().is_none();
        for option in &asked.options {
            let title = format!("Answer {number} of {}: {option}", questions.len());
            if is_last {
                self.add(&title, "plan.send", [json!(format!("{} {option}", asked.question))]);
            } else if let Some(tick) = plan::tick(&text, asked, option) {
                self.add_edit(&title, &buffer.text, vec![tick]);
            }
        }
    }

    pub(super) fn for_diff(&mut self, plan: &OpenPlan) {
        if self.status.phase != Phase::Review {
            return;
        }
        for part in plan.parts_at(self.params.range.start.line as usize) {
            let (title, part) = match part {
                Part::Step(step) => (format!("step {step}"), json!(step)),
                Part::File(name) => (name.clone(), json!(format!("./{name}"))),
                Part::All => continue,
            };
            self.add(&format!("Accept {title}"), "plan.accept", [part.clone(), self.as_shown()]);
            self.add(&format!("Reject {title}"), "plan.reject", [part]);
        }
    }

    pub(super) fn for_history(&mut self) {
        if let Some(id) =
            self.connection.session.history_id_at(self.params.range.start.line as usize)
        {
            self.add("Resume this plan", "plan.resume", [json!(id)]);
            self.add("Fork this plan", "plan.fork", [json!(id)]);
        }
    }

    fn add_edit(&mut self, title: &str, text: &ropey::Rope, edits: Vec<text::Edit>) {
        let encoding = self.connection.profile.encoding;
        let edits = edits
            .into_iter()
            .map(|edit| TextEdit::new(range_of(text, edit.range, encoding), edit.new));
        let changes = [(self.params.text_document.uri.clone(), edits.collect())].into();
        self.actions.push(CodeAction {
            title: label(&format!("Plan: {title}")),
            edit: Some(WorkspaceEdit::new(changes)),
            ..Default::default()
        });
    }
}
