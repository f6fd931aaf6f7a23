//! The parts of the user's file that let research reach outside the workspace.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effort, ModelName, Secret, Variable};

/// The sub-agents that `explore` starts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct ExploreTable {
    /// "provider/model", usually a cheaper one. Default: the model that starts them.
    pub model: Option<ModelName>,
    /// For that model. Default: medium.
    pub effort: Option<Effort>,
}

/// Fetching pages.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct WebTable {
    /// Domains that the model may fetch from, with their subdomains. Default: none.
    #[serde(default)]
    pub allow_domains: Vec<String>,
}

/// An MCP server, with either a command or a URL.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct McpServer {
    /// The program and its arguments. "{workspace}" stands for the workspace's path.
    pub command: Option<Vec<String>>,
    /// Environment variables to set for it.
    #[serde(default)]
    pub env: BTreeMap<String, Secret>,
    /// Environment variables of yours to pass on to it.
    #[serde(default)]
    pub pass_env: Vec<Variable>,
    /// Its address, for streamable HTTP.
    pub url: Option<Secret>,
    /// Headers to add to every request.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// Headers to add, each with the environment variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, Variable>,
    /// Tools that only read, although the server does not mark them so.
    #[serde(default)]
    pub read_only_tools: Vec<String>,
}

/// A program that is given each tool call as JSON, and denies it by failing.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Hook {
    pub when: When,
    /// The program and its arguments.
    pub command: Vec<String>,
    /// The tools that it is for. Default: all.
    pub tools: Option<Vec<String>>,
}

/// Before the call, or after it with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Before,
    After,
}
