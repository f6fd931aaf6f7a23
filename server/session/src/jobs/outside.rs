//! The tools that reach beyond the workspace, as far as the user's config allows.

use std::path::PathBuf;

use agent::OutsideTool;
use async_trait::async_trait;
use config::Config;
use host::{Hooks, McpTool};
use model::{Call, Tool};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use workspace::View;

use super::run_tool::Runner;
use super::worker::Worker;
use crate::machine::Stop;
use crate::{Consent, Event, Level};

pub(super) struct Outside<'a> {
    worker: &'a Worker,
    pub config: Config,
    tools: Vec<OutsideTool>,
    mcp: Vec<McpTool>,
    runner: Runner,
    workspace: Vec<PathBuf>,
    pub findings: Mutex<Vec<(Option<usize>, String)>>,
}

impl<'a> Outside<'a> {
    pub async fn open(
        worker: &'a Worker,
        config: Config,
        role: config::Role,
        view: &View,
    ) -> Result<Self, Stop> {
        let context = &worker.context;
        let (mut mcp, problems) =
            worker.unless_cancelled(context.mcp.tools(&config, &view.tops())).await?;
        problems.iter().for_each(|problem| worker.announce(Level::Warning, problem));
        // A preview builds, but in plan mode.
        mcp.retain(|tool| {
            tool.read_only
                || matches!(role, config::Role::Build) && !worker.state.modes.is_planning()
        });

        let own = |name: &str, description: String, parameters| OutsideTool {
            tool: Tool { name: name.to_owned(), description, parameters },
            harmless: true,
        };
        let mut tools = Vec::new();
        if context.surroundings.lock().is_some() {
            let parameters =
                json!({ "type": "object", "properties": { "path": { "type": "string" } } });
            tools.push(own(
                "diagnostics",
                "The errors and warnings that the user's editor shows, without staged edits."
                    .into(),
                parameters,
            ));
        }
        let (runner, run) = Runner::open(worker, &config, role).await.unzip();
        tools.extend(run);
        if !config.web_domains.is_empty() {
            let properties = json!({ "url": { "type": "string" }, "offset": { "type": "integer", "description": "Bytes to skip" } });
            let description =
                format!("Fetch a page as text, from: {}.", config.web_domains.join(", "));
            tools.push(own(
                "web_fetch",
                description,
                json!({ "type": "object", "properties": properties, "required": ["url"] }),
            ));
        }
        tools.extend(mcp.iter().map(|tool| OutsideTool {
            harmless: tool.read_only,
            ..own(&tool.name, tool.description.clone(), tool.parameters.clone())
        }));
        Ok(Self {
            worker,
            config,
            tools,
            mcp,
            runner: runner.unwrap_or_default(),
            workspace: view.tops(),
            findings: Mutex::default(),
        })
    }
}

#[async_trait]
impl agent::Outside for Outside<'_> {
    fn tools(&self) -> &[OutsideTool] {
        &self.tools
    }

    async fn call(&self, call: &Call, view: View) -> Result<String, String> {
        #[derive(Deserialize)]
        struct Diagnostics {
            path: Option<String>,
        }
        #[derive(Deserialize)]
        struct Fetch {
            url: String,
            offset: Option<usize>,
        }

        #[derive(Deserialize)]
        struct Run {
            command: String,
            keep: Option<bool>,
        }
        #[derive(Deserialize)]
        struct Finding {
            step: Option<usize>,
            finding: String,
        }
        match &*call.name {
            "diagnostics" => {
                let Diagnostics { path } = agent::arguments(call)?;
                let listing = async {
                    self.worker
                        .context
                        .surroundings
                        .lock()
                        .clone()
                        .unwrap_or_default()
                        .diagnostics(&view, path.as_deref())
                };
                Ok(page(
                    &self.watched("Reading the editor's diagnostics", listing).await?,
                    0,
                    |_| "Give a path.".into(),
                ))
            }
            "run" => {
                let Run { command, keep } = agent::arguments(call)?;
                let ran = self.runner.run(
                    self.worker,
                    &self.config,
                    command.trim(),
                    keep == Some(true),
                    view,
                );
                self.watched(&format!("Running {command}"), ran).await
            }
            "report_finding" => {
                let Finding { step, finding } = agent::arguments(call)?;
                self.findings.lock().push((step, finding));
                Ok("Marked.".to_owned())
            }
            "web_fetch" => {
                let Fetch { url, offset } = agent::arguments(call)?;
                let text = self
                    .watched(
                        &format!("Fetching {url}"),
                        host::fetch(&url, &self.config.web_domains),
                    )
                    .await?;
                Ok(page(&text, offset.unwrap_or(0), |next| {
                    format!("Fetch it with offset {next} for more.")
                }))
            }
            name => {
                let tool =
                    self.mcp.iter().find(|tool| tool.name == name).ok_or("That tool is gone.")?;
                let arguments: serde_json::Map<_, _> = agent::arguments(call)?;
                let details =
                    arguments.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                let question = format!(
                    "Let the model call {name}? It may change things that undo cannot take back."
                );
                if !tool.read_only && !self.worker.consent(Consent { question, details }).await {
                    return Err("The user did not allow this call. Go on without it.".to_owned());
                }
                let outcome = self
                    .watched(&format!("Calling {name} {}", call.arguments), tool.call(arguments))
                    .await;
                let bounded = |text: String| page(&text, 0, |_| "Ask for less.".into());
                outcome.map(bounded).map_err(bounded)
            }
        }
    }

    fn take_edits(&self) -> Vec<Call> {
        self.runner.take_edits()
    }

    async fn before(&self, call: &Call) -> Result<(), String> {
        self.hooks().before(&call.name, &call.arguments).await
    }

    async fn after(&self, call: &Call, outcome: &Result<String, String>) -> Result<(), String> {
        self.hooks().after(&call.name, &call.arguments, outcome).await
    }
}

impl Outside<'_> {
    /// Adds the tool with which a second opinion marks the plan.
    pub fn take_findings(&mut self) {
        let properties = json!({
            "step": { "type": "integer", "description": "Left out for the plan as a whole" },
            "finding": { "type": "string", "description": "A sentence or two, with `path:line`" },
        });
        let tool = Tool {
            name: "report_finding".to_owned(),
            description: "Mark a fault in the plan.".to_owned(),
            parameters: json!({ "type": "object", "properties": properties, "required": ["finding"] }),
        };
        self.tools.push(OutsideTool { tool, harmless: true });
    }

    fn hooks(&self) -> Hooks<'_> {
        Hooks {
            config: &self.config,
            workspace: &self.workspace,
            mode: self.worker.state.modes.now(),
        }
    }

    /// Shows a call in the progress line, and then in the trail.
    async fn watched(
        &self,
        what: &str,
        work: impl Future<Output = Result<String, String>>,
    ) -> Result<String, String> {
        self.worker.activity(what);
        let outcome = work.await;
        let error = outcome.as_ref().err().and_then(|error| error.lines().next());
        self.worker.record(Event::Call {
            text: error.map_or(what.to_owned(), |error| format!("{what}: {error}")),
        });
        outcome
    }
}

/// As much of a result as the model is given at once. `more` says how to get the rest.
fn page(text: &str, offset: usize, more: impl Fn(usize) -> String) -> String {
    const PAGE: usize = 30_000;
    // First, so that no cut splits a token.
    let text = workspace::mask_output(text);
    let start = text.floor_char_boundary(offset);
    match text.floor_char_boundary(start + PAGE) {
        end if end == text.len() => text[start..].to_owned(),
        end => {
            format!("{}\n[Cut at byte {end} of {}. {}]", &text[start..end], text.len(), more(end))
        }
    }
}
