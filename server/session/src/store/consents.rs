//! The exact commands that the user has allowed in this workspace. They are kept in the state
//! folder, where no repository can put one, and read afresh, so that every window sees a withdrawal.

use std::collections::BTreeSet;

use super::disk::Keep;
use super::{Store, read_json};
use crate::Code;
use crate::refusal::Result;

const FILE: &str = "consents.json";

impl Store {
    pub fn consents(&self) -> BTreeSet<String> {
        read_json(&self.folder.join(FILE)).unwrap_or_default()
    }

    /// False if that could not be stored.
    pub fn set_consents(&self, commands: &BTreeSet<String>) -> bool {
        self.write_json(&self.folder.join(FILE), commands, Keep::Durable)
    }

    /// Withdraws one consent, or all, and says so.
    pub fn revoke(&self, command: Option<&str>) -> Result<String> {
        let is_meant = |line: &String| command.is_none_or(|command| command.trim() == line);
        let (gone, kept): (BTreeSet<_>, _) = self.consents().into_iter().partition(is_meant);
        let quoted = |lines: &BTreeSet<String>| {
            lines.iter().map(|line| format!("`{line}`")).collect::<Vec<_>>().join(", ")
        };
        match (gone.is_empty(), kept.is_empty()) {
            (true, true) => Ok("No consent is remembered for this workspace.".to_owned()),
            (true, false) => Err(Code::BadArgument.because(format!(
                "There is no consent for that. There is for: {}.",
                quoted(&kept)
            ))),
            _ if self.set_consents(&kept) => {
                Ok(format!("Withdrew the consent for {}.", quoted(&gone)))
            }
            _ => Err(Code::NotStored
                .because("The consent stands, because the state folder cannot be written.")),
        }
    }
}
