//! Tools that the loop's owner provides, because they reach beyond the workspace.

use async_trait::async_trait;
use model::{Call, Tool};
use workspace::View;

pub struct OutsideTool {
    pub tool: Tool,
    /// Only such tools are offered to a planner or a sub-agent, and only they run side by side.
    pub harmless: bool,
}

#[async_trait]
pub trait Outside: Send + Sync {
    /// The same list throughout a turn.
    fn tools(&self) -> &[OutsideTool];
    /// Runs one of [`Self::tools`]. `view` holds the staged edits.
    async fn call(&self, call: &Call, view: View) -> Result<String, String>;
    /// The staging calls for the files that the last call changed in its sandbox, given once.
    fn take_edits(&self) -> Vec<Call>;
    /// Sees every call first, the loop's own too. An error denies it.
    async fn before(&self, call: &Call) -> Result<(), String>;
    /// Sees every result first. An error withholds it.
    async fn after(&self, call: &Call, outcome: &Result<String, String>) -> Result<(), String>;
}
