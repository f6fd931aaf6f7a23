//! The model's `run` tool.

use agent::OutsideTool;
use config::{Config, Role};
use host::{Ending, Job, Ran, Rehearsed};
use model::{Call, Tool};
use parking_lot::Mutex;
use serde_json::json;
use workspace::View;

use super::permits::Permits;
use super::worker::Worker;
use crate::Level;

const OUTPUT_ROOM: usize = 24_000;
const NAMED_FILES: usize = 20;

#[derive(Default)]
pub(super) struct Runner {
    permits: Permits,
    building: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    has_run: bool,
    /// The calls that would stage what the last command changed.
    edits: Vec<Call>,
}

impl Runner {
    /// `None` if no command is allowed, or there is no sandbox.
    pub async fn open(
        worker: &Worker,
        config: &Config,
        role: Role,
    ) -> Option<(Runner, OutsideTool)> {
        let building = matches!(role, Role::Build);
        let permits = match building {
            true => Permits::for_checks(
                config,
                &worker.context.store,
                &worker.pages.parsed().commands(),
            ),
            false => Permits::for_planning(config),
        };
        if permits.is_empty() {
            return None;
        }
        if let Err(why) = worker.context.sandbox().await {
            let message = format!("The model cannot run commands, as there is no sandbox: {why}.");
            worker.context.tell_once(Level::Warning, &message);
            return None;
        }
        let mut properties = json!({ "command": { "type": "string" } });
        let mut on = "a throwaway copy of the workspace";
        if building {
            on = "a copy of the workspace with your staged edits";
            let description = "Stage all the source files that it changes";
            properties["keep"] = json!({ "type": "boolean", "description": description });
        }
        let tool = Tool {
            name: "run".to_owned(),
            description: format!(
                "Run a command on {on}, with no shell or network. {}",
                permits.describe()
            ),
            parameters: json!({ "type": "object", "properties": properties, "required": ["command"] }),
        };
        // A builder's runs stage edits, so they keep their order.
        Some((
            Runner { permits, building, state: Mutex::default() },
            OutsideTool { tool, harmless: !building },
        ))
    }

    pub fn take_edits(&self) -> Vec<Call> {
        std::mem::take(&mut self.state.lock().edits)
    }

    pub async fn run(
        &self,
        worker: &Worker,
        config: &Config,
        line: &str,
        keep: bool,
        view: View,
    ) -> Result<String, String> {
        let words = self.permits.words(line)?;
        if let Ok([git, rest @ ..]) = host::split(line).as_deref()
            && git == "git"
        {
            let rest = rest.to_vec();
            let answer = tokio::task::spawn_blocking(move || view.git(&rest)).await;
            return answer.map_err(|error| error.to_string())?.map_err(|error| error.to_string());
        }
        // A generator that finds its files there already might not write them again.
        let fresh = !std::mem::replace(&mut self.state.lock().has_run, true) || keep;
        let job = Job::new(words, view.clone(), config, fresh);
        let Rehearsed { ran, changed, .. } = worker
            .context
            .sandbox()
            .await?
            .run(job, &mut |_| {})
            .await
            .map_err(|why| format!("The sandbox could not run it: {why}"))?;
        let Ran { ending, output } = ran;
        let output = shown(&output, OUTPUT_ROOM);
        let mut text = match ending {
            Ending::Exit(code) => format!("Exit code {code}.\n{output}"),
            Ending::Stopped(why) => return Err(format!("It was stopped {why}.\n{output}")),
        };

        let building = self.building;
        // A formatter's work on what the model has edited is part of that edit.
        let (taken, left): (Vec<_>, Vec<_>) = changed
            .into_iter()
            .partition(|(path, text)| building && (keep || text.is_some() && view.is_staged(path)));
        if !left.is_empty() {
            let names: Vec<_> =
                left.iter().take(NAMED_FILES).map(|(path, _)| view.name(path)).collect();
            let how = if building { " To stage that, run it again with `keep`." } else { "" };
            let files = crate::wording::count(left.len(), "file");
            text += &format!("\n\nIt changed {files} in the copy only: {}.{how}", names.join(", "));
        }
        let edit = |(path, text): (std::path::PathBuf, Option<String>)| Call {
            id: String::new(),
            name: if text.is_some() { "write_file" } else { "delete_file" }.to_owned(),
            arguments: json!({ "path": view.name(&path), "content": text }).to_string(),
        };
        self.state.lock().edits = taken.into_iter().map(edit).collect();
        Ok(text)
    }
}

/// Output as a model may see it. It is masked first, since a cut could split a token.
pub(super) fn shown(output: &str, room: usize) -> String {
    if workspace::holds_private_key(output.as_bytes()) {
        return "[The output is withheld, because it holds a private key.]".to_owned();
    }
    host::digest(&workspace::mask_output(output), room)
}
