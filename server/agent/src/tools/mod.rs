//! The tools that the model sees. Their schemas are in `prompts/tools.json`.

pub(crate) mod research;
pub(crate) mod staging;

use std::sync::LazyLock;

use model::{Call, Tool};
use serde::de::DeserializeOwned;

use crate::turn::{Role, Turn};

/// What a call gives the model. An error is one that the model can mend.
pub(crate) type Outcome = Result<String, String>;

const LOOKING: &[&str] = &["read_file", "grep", "glob", "search", "symbols", "git"];
const PLANNING: &[&str] = &["explore", "ask_user", "plan_write", "exit_plan_mode"];
const BUILDING: &[&str] =
    &["explore", "ask_user", "edit_file", "write_file", "move_file", "delete_file", "report_step"];

static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../prompts/tools.json")).expect("tools.json lists tools")
});

/// The tools that a role is offered.
fn offered<'a>(turn: &Turn<'a>, role: Role) -> impl Iterator<Item = &'a Tool> + use<'a> {
    let own = match role {
        Role::Planner => PLANNING,
        Role::Builder => BUILDING,
        Role::Explorer => &[],
    };
    let outside = turn
        .outside
        .tools()
        .iter()
        .filter(move |outside| outside.harmless || role == Role::Builder);
    let listed = move |tool: &&Tool| LOOKING.contains(&&*tool.name) || own.contains(&&*tool.name);
    ALL.iter().filter(listed).chain(outside.map(|outside| &outside.tool))
}

pub(crate) fn list(turn: &Turn<'_>, role: Role) -> Vec<Tool> {
    offered(turn, role).cloned().collect()
}

pub(crate) fn names<'a>(turn: &Turn<'a>, role: Role) -> impl Iterator<Item = &'a str> + use<'a> {
    offered(turn, role).map(|tool| &*tool.name)
}

pub(crate) fn only_looks(turn: &Turn<'_>, role: Role, name: &str) -> bool {
    LOOKING.contains(&name)
        || name == "explore" && role != Role::Explorer
        || turn.outside.tools().iter().any(|outside| outside.harmless && outside.tool.name == name)
}

pub(crate) fn unknown(turn: &Turn<'_>, role: Role, call: &Call) -> String {
    format!(
        "Unknown tool `{}`. The tools are: {}.",
        call.name,
        names(turn, role).collect::<Vec<_>>().join(", ")
    )
}

/// For a role that only reads, any tool that is not known to be harmless counts as a write.
pub(crate) fn blocked(turn: &Turn<'_>, role: Role, call: &Call) -> String {
    crate::trail(turn.user, &format!("Refused {}: blocked by plan mode", call.name), None);
    format!("blocked by plan mode: you can only read. {}", unknown(turn, role, call))
}

/// The error is one that the model can mend.
pub fn arguments<T: DeserializeOwned>(call: &Call) -> Result<T, String> {
    let json = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    serde_json::from_str(json).map_err(|error| {
        format!(
            "Invalid arguments for {}: {error}. Send one JSON object that fits the tool's schema.",
            call.name
        )
    })
}

/// Runs work that reads files on a thread that may block.
pub(crate) async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and drops this task next.
        Err(_) => std::future::pending().await,
    }
}
