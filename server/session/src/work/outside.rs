//! The tools that reach beyond the workspace, as far as the user's config allows.

use std::path::PathBuf;

use agent::{Event, Outside, OutsideTool, User};
use async_trait::async_trait;
use config::{Config, Mode};
use host::{Hooks, McpTool};
use model::{Call, Tool};
use serde::Deserialize;
use serde_json::json;
use workspace::View;

use super::run_tool::Runner;
use super::{Run, Stop, Talk};
use crate::{Consent, Level};

/// What a turn may reach.
pub(super) struct Reach {
    tools: Vec<OutsideTool>,
    mcp: Vec<McpTool>,
    pub runner: Runner,
    workspace: Vec<PathBuf>,
}

impl Run {
    pub(super) async fn reach(
        &self,
        config: &Config,
        role: config::Role,
        view: &View,
    ) -> Result<Reach, Stop> {
        let session = &self.session;
        let (mut mcp, problems) =
            self.unless_cancelled(session.mcp.tools(config, &view.tops())).await?;
        problems.iter().for_each(|problem| self.announce(Level::Warning, problem));
        // A preview builds, but in plan mode.
        mcp.retain(|tool| tool.read_only || session.mode() != Mode::Plan);

        let own = |name: &str, description: String, parameters| OutsideTool {
            tool: Tool { name: name.to_owned(), description, parameters },
            harmless: true,
        };
        let mut tools = Vec::new();
        if session.state.lock().surroundings.is_some() {
            let parameters =
                json!({ "type": "object", "properties": { "path": { "type": "string" } } });
            tools.push(own(
                "diagnostics",
                "The errors and warnings that the user's editor shows, without staged edits."
                    .into(),
                parameters,
            ));
        }
        let (runner, run) = self.runner(config, role).await.unzip();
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
        Ok(Reach { tools, mcp, runner: runner.unwrap_or_default(), workspace: view.tops() })
    }
}

#[async_trait]
impl Outside for Talk {
    fn tools(&self) -> &[OutsideTool] {
        &self.reach.tools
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

        match &*call.name {
            "diagnostics" => {
                let Diagnostics { path } = agent::arguments(call)?;
                let listing = async { self.run.session.diagnostics(&view, path.as_deref()) };
                Ok(page(
                    &self.watched("Reading the editor's diagnostics", listing).await?,
                    0,
                    |_| "Give a path.".into(),
                ))
            }
            "run" => self.run_command(call, view).await,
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
                let tool = self
                    .reach
                    .mcp
                    .iter()
                    .find(|tool| tool.name == name)
                    .ok_or("That tool is gone.")?;
                let arguments: serde_json::Map<_, _> = agent::arguments(call)?;
                let details =
                    arguments.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                let question = format!(
                    "Let the model call {name}? It may change things that undo cannot take back."
                );
                if !tool.read_only && !self.run.consent(Consent { question, details }).await {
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
        self.reach.runner.take_edits()
    }

    async fn before(&self, call: &Call) -> Result<(), String> {
        self.hooks().before(&call.name, &call.arguments).await
    }

    async fn after(&self, call: &Call, outcome: &Result<String, String>) -> Result<(), String> {
        self.hooks().after(&call.name, &call.arguments, outcome).await
    }
}

impl Talk {
    fn hooks(&self) -> Hooks<'_> {
        Hooks {
            config: &self.config,
            workspace: &self.reach.workspace,
            mode: self.run.session.mode(),
        }
    }

    /// Shows a call in the progress line, and then in the trail.
    async fn watched(
        &self,
        what: &str,
        work: impl Future<Output = Result<String, String>>,
    ) -> Result<String, String> {
        self.tell(Event::Activity(what));
        let outcome = work.await;
        agent::trail(self, what, outcome.as_ref().err());
        outcome
    }
}

/// As much of a result as the model is given at once. `more` says how to get the rest.
fn page(text: &str, offset: usize, more: impl Fn(usize) -> String) -> String {
    const PAGE: usize = 30_000;
    // First, so that no cut splits a token.
    let text = workspace::mask(text);
    let start = text.floor_char_boundary(offset);
    match text.floor_char_boundary(start + PAGE) {
        end if end == text.len() => text[start..].to_owned(),
        end => {
            format!("{}\n[Cut at byte {end} of {}. {}]", &text[start..end], text.len(), more(end))
        }
    }
}
