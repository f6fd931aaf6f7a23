//! What one command may use before it is stopped.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub seconds: u64,
    pub output_mb: u64,
    pub processes: u64,
    pub memory_mb: u64,
    pub disk_mb: u64,
}

impl Default for Limits {
    fn default() -> Self {
        CommandsTable::default().into()
    }
}

/// What one command may use before it is stopped.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct CommandsTable {
    /// Default: 900.
    seconds: Option<NonZeroU32>,
    /// Default: 16.
    output_mb: Option<NonZeroU32>,
    /// Processes and threads at one time. Default: 4096.
    processes: Option<NonZeroU32>,
    /// Default: 16384.
    memory_mb: Option<NonZeroU32>,
    /// What the sandbox keeps for one workspace, or what a command on the real files adds. Default: 32768.
    disk_mb: Option<NonZeroU32>,
}

impl From<CommandsTable> for Limits {
    fn from(table: CommandsTable) -> Self {
        let or = |set: Option<NonZeroU32>, usual| set.map_or(usual, |set| set.get().into());
        Self {
            seconds: or(table.seconds, 900),
            output_mb: or(table.output_mb, 16),
            processes: or(table.processes, 4096),
            memory_mb: or(table.memory_mb, 16 << 10),
            disk_mb: or(table.disk_mb, 32 << 10),
        }
    }
}
