//! `git`: history, through the commands that only read.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::tool::{Access, Context, Effect, Runnable, Running, Tool};

/// Read git: status, branch, log, show, blame, diff. For example `diff main...HEAD` or `show v1:src/a.rs`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Git {
    command: String,
}

impl Tool for Git {
    const NAME: &str = "git";
    const ACCESS: Access = Access::Read;
}

impl Runnable for Git {
    fn title(&self) -> Option<String> {
        Some(format!("Reading git {}", self.command.trim_start_matches("git ")))
    }

    fn run(self: Arc<Self>, context: Context<'_>) -> Running<'_> {
        context.with_files(move |view| {
            let words =
                shlex::split(&self.command).ok_or("The command has a quote that is not closed.")?;
            if words.iter().any(|word| ["|", "&&", ";", ">"].contains(&word.as_str())) {
                return Err("There is no shell. Give one git command to each call.".into());
            }
            Ok(Effect::Text(view.git(words.strip_prefix(&["git".to_owned()]).unwrap_or(&words))?))
        })
    }
}
