//! The user's own file: every key there is. The comments on the fields are the schema's help text.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, explain, line_of};
use crate::limits::CommandsTable;
use crate::locations::read_limited;
use crate::outside::{ExploreTable, Hook, McpServer, WebTable};
use crate::values::{InsidePath, SecretPattern};
use crate::{Api, Effort, Mode, ModelName, Secret, Strategy, Variable};

/// The settings of plan-ls.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "plan-ls")]
pub(crate) struct UserFile {
    /// The mode that a server starts in. Default: plan.
    pub default_mode: Option<Mode>,
    /// Folders outside the workspace that the model may read.
    #[serde(default)]
    pub read_roots: Vec<PathBuf>,
    /// Globs for files that no model may read, besides the built-in ones.
    #[serde(default)]
    pub secret_patterns: Vec<SecretPattern>,
    /// Model servers, by the name that goes before the slash in `model`.
    #[serde(default)]
    pub providers: BTreeMap<String, Provider>,
    #[serde(default)]
    pub plan: PlanTable,
    #[serde(default)]
    pub build: BuildTable,
    #[serde(default)]
    pub budget: BudgetTable,
    #[serde(default)]
    pub commands: CommandsTable,
    #[serde(default)]
    pub explore: ExploreTable,
    #[serde(default)]
    pub web: WebTable,
    /// MCP servers, by name.
    #[serde(default)]
    pub mcp: BTreeMap<String, McpServer>,
    /// Programs that see each tool call, and can deny it.
    #[serde(default)]
    pub hooks: Vec<Hook>,
    /// Named sets of settings that go on top of the others.
    #[serde(default)]
    pub profiles: BTreeMap<String, Profile>,
}

/// Settings that apply while a profile is chosen.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct Profile {
    /// The mode that a server starts in.
    pub default_mode: Option<Mode>,
    #[serde(default)]
    pub plan: PlanTable,
    #[serde(default)]
    pub build: BuildTable,
    #[serde(default)]
    pub budget: BudgetTable,
}

/// How plans are made.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct PlanTable {
    /// "provider/model". Default: found from a key variable or a local server.
    pub model: Option<ModelName>,
    /// Default: medium.
    pub effort: Option<Effort>,
    /// Default: guided for a small local model, else tools.
    pub strategy: Option<Strategy>,
    /// Commands that the model may run in the sandbox while planning. Default: none.
    pub allow_commands: Option<Vec<String>>,
    /// The folder of the workspace for plans.
    pub directory: Option<InsidePath>,
    /// The file of the workspace that a plan is exported to.
    pub output_file: Option<InsidePath>,
}

/// How plans are built.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct BuildTable {
    /// "provider/model". Default: the plan's model.
    pub model: Option<ModelName>,
    /// Default: medium, whatever the plan's effort is.
    pub effort: Option<Effort>,
    /// Default: the plan's strategy, if the model is the same.
    pub strategy: Option<Strategy>,
    /// Build and test a draft as soon as a plan is offered. It spends tokens. Default: as `plan.ahead` was last told, else off.
    pub ahead: Option<bool>,
    /// Commands that the model may run in the sandbox while building. Default: none.
    pub allow_commands: Option<Vec<String>>,
}

/// How much one message may cost before the model is stopped.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct BudgetTable {
    /// Requests to the model. Default: 100.
    pub turns: Option<NonZeroU32>,
    /// Tokens in and out over those requests, less the cached ones. Default: 10000000.
    pub tokens: Option<NonZeroU64>,
}

/// A model server. Under a built-in provider's name, only what differs need be given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Provider {
    /// The protocol that it speaks.
    pub api: Option<Api>,
    /// Its address, such as "http://127.0.0.1:8080/v1".
    pub base_url: Option<Secret>,
    /// The region of Bedrock or Vertex.
    pub region: Option<String>,
    /// The Google Cloud project of Vertex.
    pub project: Option<String>,
    /// The environment variable that holds the key.
    pub api_key_env: Option<Variable>,
    /// A shell command that prints the key.
    pub api_key_command: Option<Secret>,
    /// Headers to add to every request.
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// Headers to add, each with the environment variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, Variable>,
    /// A proxy's URL. Default: HTTPS_PROXY, HTTP_PROXY or the system's.
    pub proxy: Option<Secret>,
    /// A PEM file of certificates to trust besides the system's.
    pub ca_file: Option<PathBuf>,
    /// The size of the context. Default: what the server or the catalog says.
    pub context_tokens: Option<NonZeroU64>,
    /// The most tokens in one reply, reasoning included.
    pub max_output_tokens: Option<NonZeroU64>,
    /// How long the server may send nothing. Default: 600, or 1800 for a local server.
    pub silence_seconds: Option<NonZeroU32>,
}

pub(crate) fn read(file: &Path) -> Result<String, Error> {
    match read_limited(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        other => other.map_err(|error| Error::new(file, None, format!("cannot read it: {error}"))),
    }
}

// The TOML library's own rendering quotes the line, which may hold a key.
pub(crate) fn parse(text: &str, file: &Path) -> Result<UserFile, Error> {
    let document = toml::Deserializer::parse(text).map_err(|error| {
        let line = line_of(text, &error);
        let pasted = line.and_then(|line| text.lines().nth(line - 1)?.find(['\u{a0}', '“', '”']));
        let why = match pasted {
            Some(_) => "the line has a no-break space or a curly quote; type it again",
            None => error.message(),
        };
        Error::new(file, line, format!("this is not valid TOML: {why}"))
    })?;
    serde_path_to_error::deserialize(document).map_err(|error| {
        let what = format!("`{}`: {}", error.path(), explain(error.inner().message()));
        Error::new(file, line_of(text, error.inner()), what)
    })
}
