//! `replace`: one regular expression across many files, whole or not at all.

use std::fmt::Write;
use std::sync::Arc;

use regex::{Captures, Regex, RegexBuilder, regex};
use schemars::JsonSchema;
use serde::Deserialize;
use text::{Change, count};
use workspace::{View, edit_masked, mask};

use super::files::{rewrite, unmasked};
use super::tool::{Access, Context, Effect, Refusal, Runnable, Running, Tool};
use crate::builder::{Origin, Proposal};

const LISTED_FILES: usize = 40;
const SAMPLE_BYTES: usize = 120;

/// Replace every match of a regex in the files that match `glob`, across lines too. Use it for renames.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Replace {
    pattern: String,
    /// $1 is the first group
    new: String,
    glob: String,
    step: Option<usize>,
}

impl Tool for Replace {
    const NAME: &str = "replace";
    const ACCESS: Access = Access::Stage;
}

impl Runnable for Replace {
    fn title(&self) -> Option<String> {
        Some(format!("Replacing {} in {}", self.pattern, self.glob))
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| self.propose(view))
    }
}

impl Replace {
    fn propose(&self, view: &View) -> Result<Effect, Refusal> {
        let regex = RegexBuilder::new(&self.pattern).multi_line(true).build();
        let regex = regex.map_err(|error| format!("`pattern` is not a Rust regex: {error}"))?;
        if regex.is_match("") {
            return Err("`pattern` matches empty text, and so everywhere. Narrow it.".into());
        }
        let (mut changes, mut listing, mut total) = (Vec::new(), String::new(), 0);
        for path in
            view.files_with(&self.glob, |text| regex.is_match(&text.replace("\r\n", "\n")))?
        {
            let (name, mut places) = (view.name(&path), 0);
            let change = rewrite(view, &name, |path, old| {
                let replaced = edit_masked(path, old, [&self.new], |text, [new]| {
                    let each = |found: &Captures<'_>| {
                        places += 1;
                        expand(new, &regex, found)
                    };
                    Ok(regex.replace_all(&text.replace("\r\n", "\n"), each).into_owned())
                })?;
                unmasked(view, path, old, replaced)
            });
            let change = change.map_err(|Refusal(why)| format!("Nothing was replaced. {why}"))?;
            if change.before != change.after {
                if changes.len() < LISTED_FILES {
                    let _ = write!(listing, "\n{name} ({places}): {}", sample(&change));
                }
                total += places;
                changes.push(change);
            }
        }
        if changes.is_empty() {
            return Err(format!(
                "That changes nothing in {}. Try the pattern with grep.",
                self.glob
            )
            .into());
        }
        let (places, files) = (count(total, "place"), count(changes.len(), "file"));
        let summary = format!("Replaced {places} in {files}. The first in each is now:{listing}");
        Ok(Effect::Stage(Proposal { changes, origin: Origin::Pattern, step: self.step, summary }))
    }
}

/// `$1`, `${1}`, `\1` and `${name}` stand for groups that the pattern has. Any other `$` is code.
fn expand(new: &str, regex: &Regex, found: &Captures<'_>) -> String {
    let group = |reference: &Captures<'_>| {
        let name = reference.iter().flatten().last().map_or("", |name| name.as_str());
        let named = || regex.capture_names().position(|it| it == Some(name));
        match name.parse().ok().or_else(named).filter(|index| *index < found.len()) {
            Some(index) => found.get(index).map_or("", |group| group.as_str()).to_owned(),
            None => reference[0].to_owned(),
        }
    };
    regex!(r"\$\{(\w+)\}|\$([0-9]|[A-Za-z_]\w*)|\\([1-9])").replace_all(new, group).into_owned()
}

/// The first line that changed, with its number.
fn sample(change: &Change) -> String {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return String::new() };
    let same = before.text.lines().zip(after.text.lines()).take_while(|(a, b)| a == b).count();
    let masked = mask(&after.path, &after.text);
    let line = masked.lines().nth(same).unwrap_or_default().trim();
    format!("{}|{}", same + 1, &line[..line.floor_char_boundary(SAMPLE_BYTES)])
}
