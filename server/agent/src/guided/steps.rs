//! A step as the model fills it in, and as the plan spells it.

use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};
use workspace::View;

use super::ask::{list, object, string};
use super::sources::{self, Sources};

const MOST_STEPS: usize = 5;

#[derive(Clone, Deserialize)]
pub(super) struct Step {
    file: Option<String>,
    new_file: Option<String>,
    pub change: String,
}

impl Step {
    pub fn edit(file: &str, change: &str) -> Self {
        let (file, change) = (Some(file.to_owned()), change.to_owned());
        Self { file, new_file: None, change }
    }

    /// The forms of a step, each starting with the fields in `head`: for a listed file, and for a new one.
    pub fn schemas(sources: &Sources, head: &[(&str, Value)]) -> Vec<Value> {
        let listed: Vec<_> = sources.missing.iter().chain(&sources.files).collect();
        let listed = (!listed.is_empty()).then(|| ("file", json!({"enum": listed})));
        // When the request names its new files, the model need not invent any.
        let invented = sources.missing.is_empty().then(|| ("new_file", string(80)));
        let form = |file| object(head.iter().cloned().chain([file, ("change", string(300))]));
        listed.into_iter().chain(invented).map(form).collect()
    }

    pub fn list_schema(sources: &Sources, least: usize) -> Value {
        list(json!({"anyOf": Self::schemas(sources, &[])}), least, MOST_STEPS)
    }

    pub fn name(&self) -> &str {
        self.file.as_deref().or(self.new_file.as_deref()).unwrap_or_default()
    }

    /// Not every server holds a model to the schema, and none checks a new file's name.
    pub fn is_sound(&self, sources: &Sources, view: &View) -> bool {
        let name = self.name();
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
        let is_new = self.new_file.is_some() && is_plain && view.resolve_for_change(name).is_ok();
        let is_listed = sources.files.iter().chain(&sources.missing).any(|listed| listed == name);
        (is_listed || is_new && sources::kind(view, name).is_none())
            && !self.change.trim().is_empty()
    }

    pub fn on_one_line(self) -> Self {
        Self { change: line(&self.change), ..self }
    }

    /// One step for each file, since a small model repeats itself.
    pub fn merged(steps: Vec<Step>) -> Vec<Step> {
        let mut merged: Vec<Step> = Vec::new();
        for step in steps.into_iter().map(Step::on_one_line) {
            match merged.iter_mut().find(|earlier| earlier.name() == step.name()) {
                Some(earlier) if earlier.change.contains(&step.change) => {}
                Some(earlier) => earlier.change = format!("{} {}", earlier.change, step.change),
                None => merged.push(step),
            }
        }
        merged
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`: {}", self.name(), self.change)
    }
}

/// The model's words on one line, so that they cannot add a step, a note or a section.
pub(super) fn line(words: &str) -> String {
    text::one_line(words.trim_start_matches(['#', '>', ' ', '\n']))
}
