//! The diff document: a preview, a review, or what a revision changed.

use std::fmt::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use text::{Change, ChangeSet};
use workspace::View;

use super::{Page, Revisions};
use crate::{Part, Staged};

pub(crate) struct DiffPage {
    pub page: Arc<Page>,
    /// The line on which each stretch of the page starts, and what it shows.
    parts: Mutex<Vec<(usize, Vec<Part>)>>,
}

impl DiffPage {
    pub fn new(page: Arc<Page>) -> Self {
        Self { page, parts: Mutex::default() }
    }

    /// The step and the file that a line belongs to.
    pub fn parts_at(&self, line: usize) -> Vec<Part> {
        self.parts
            .lock()
            .iter()
            .rfind(|(start, _)| *start <= line)
            .map(|(_, parts)| parts.clone())
            .unwrap_or_default()
    }

    /// Step by step, in the order that the model worked.
    pub async fn show_staged(
        &self,
        staged: &Staged,
        changes: &ChangeSet,
        plan: &plan::Plan,
        view: &View,
    ) {
        let is_held = staged.files.iter().any(|file| file.held.is_some());
        let mut text = String::from(if staged.preview && is_held {
            "# Preview: nothing has changed yet. After exit plan, this would wait in review.\n"
        } else if staged.preview {
            "# Preview: nothing has changed yet. Exit plan applies this as it stands.\n"
        } else {
            "# Review: nothing has changed yet. Accept or reject all, a step or a file, by code action.\n"
        });
        for file in &staged.files {
            for line in file.held.iter().flat_map(|why| why.lines()) {
                let _ = writeln!(text, "# HELD {}: {}", file.path, line);
            }
        }

        for check in &staged.checks {
            let _ = writeln!(text, "# In the sandbox, {check}.");
            for line in check.output.lines() {
                let _ = writeln!(text, "#   {line}");
            }
        }

        let mut sorted: Vec<&Change> = changes.changes().iter().collect();
        sorted.sort_by_key(|change| change.step.unwrap_or(usize::MAX));
        let mut parts = Vec::new();
        let mut line = text.lines().count();
        for (index, change) in sorted.iter().enumerate() {
            let start = text.len();
            if index == 0 || sorted[index - 1].step != change.step {
                text.push('\n');
                match plan.steps.iter().find(|step| Some(step.number) == change.step) {
                    Some(step) => drop(writeln!(text, "# Step {}: {}", step.number, step.title)),
                    None if index > 0 => text.push_str("# Other changes\n"),
                    None => {}
                }
            }
            text.push_str(&text::patch(std::slice::from_ref(*change), &|path| view.name(path)));
            let file = Part::File(view.name(change.path()));
            parts.push((line, change.step.map(Part::Step).into_iter().chain([file]).collect()));
            line += text[start..].lines().count();
        }
        self.set(&text, parts).await;
    }

    pub async fn show_revision(&self, revisions: &Revisions, number: usize) {
        let mut text = format!(
            "# What revision {number} changed. `plan.restore N` goes back to revision N.\n"
        );
        for each in (1..=revisions.count()).rev() {
            let words = revisions.get(each).map_or(0, |text| text.split_whitespace().count());
            let time = revisions.time(each).map(crate::wording::local_time).unwrap_or_default();
            let _ = writeln!(text, "#   revision {each}, {time}, {words} words");
        }
        let side = |number| revisions.get(number).unwrap_or_default();
        let _ = writeln!(text, "\n--- revision {}\n+++ revision {number}", number - 1);
        text.push_str(&text::unified(&side(number - 1), &side(number)));
        self.set(&text, Vec::new()).await;
    }

    /// Says that the staged set is gone, if the page shows one.
    pub async fn close(&self, why: &str) {
        if !self.parts.lock().is_empty() {
            self.set(&format!("# {why}\n"), Vec::new()).await;
        }
    }

    async fn set(&self, text: &str, parts: Vec<(usize, Vec<Part>)>) {
        *self.parts.lock() = parts;
        self.page.set(&text::printable(&text.replace("\r\n", "\n"))).await;
    }
}
