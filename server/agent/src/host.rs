//! What the loop's owner provides because it reaches beyond the workspace. Errors are for the model.

use std::path::PathBuf;

use async_trait::async_trait;
use serde_json::{Map, Value};
use workspace::View;

#[async_trait]
pub trait Host: Send + Sync {
    /// The same throughout a turn. A method below is called only if this offers it.
    fn capabilities(&self) -> &Capabilities;
    /// Runs a command in the sandbox, if it is allowed. `view` holds the staged edits.
    async fn run(&self, command: Command<'_>, view: View) -> Result<Ran, String>;
    async fn fetch(&self, url: &str) -> Result<String, String>;
    fn diagnostics(&self, view: &View, path: Option<&str>) -> Result<String, String>;
    async fn call_mcp(&self, tool: &str, arguments: Map<String, Value>) -> Result<String, String>;
    /// Sees every call first. An error denies it.
    async fn before(&self, tool: &str, arguments: &str) -> Result<(), String>;
    /// Sees every result first. An error withholds it.
    async fn after(
        &self,
        tool: &str,
        arguments: &str,
        result: &Result<String, String>,
    ) -> Result<(), String>;
}

#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    pub has_hooks: bool,
    /// Tells the model which commands it may run; `None` if it may run none.
    pub commands: Option<String>,
    pub diagnostics: bool,
    pub web_domains: Vec<String>,
    pub mcp: Vec<McpTool>,
}

#[derive(Clone, Debug)]
pub struct McpTool {
    pub tool: model::Tool,
    /// Only such tools are offered outside a build, and only they run side by side.
    pub read_only: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    pub line: &'a str,
    pub stdin: Option<&'a str>,
    /// Whether to forget the source files that earlier commands left in the sandbox.
    pub fresh: bool,
    pub network: bool,
}

#[derive(Clone, Debug)]
pub struct Ran {
    pub ending: Ending,
    /// Masked, and cut to a size for a model.
    pub output: String,
    /// The source files that it changed in the sandbox: each one's new text, or `None` if it is gone.
    pub changed: Vec<(PathBuf, Option<String>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    /// Nothing was started: the `git` tool gave the output.
    Answered,
    /// Goes on from "It was stopped".
    Stopped(String),
}
