//! The tools that the model sees. Their schemas are in `prompts/tools.json`.

pub(crate) mod research;
pub(crate) mod staging;

use std::sync::LazyLock;

use model::{Call, Tool};
use serde::de::DeserializeOwned;

/// What a call gives the model. An error is one that the model can mend.
pub(crate) type Outcome = Result<String, String>;

pub(crate) const SHARED: &[&str] = &["read_file", "grep", "glob", "search", "ask_user"];
pub(crate) const PLANNING: &[&str] = &["plan_write", "exit_plan_mode"];
pub(crate) const BUILDING: &[&str] =
    &["edit_file", "write_file", "move_file", "delete_file", "report_step"];

static ALL: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../prompts/tools.json")).expect("tools.json lists tools")
});

/// The shared tools and a job's own.
pub(crate) fn list(own: &[&str]) -> Vec<Tool> {
    let listed = |tool: &&Tool| SHARED.contains(&&*tool.name) || own.contains(&&*tool.name);
    ALL.iter().filter(listed).cloned().collect()
}

pub(crate) fn unknown(call: &Call, own: &[&str]) -> String {
    format!("Unknown tool `{}`. The tools are: {}.", call.name, [SHARED, own].concat().join(", "))
}

pub(crate) fn arguments<T: DeserializeOwned>(call: &Call) -> Result<T, String> {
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
