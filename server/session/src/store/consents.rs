//! The exact commands that the user has allowed in this workspace. They are kept in the state
//! folder, where no repository can put one, and read afresh, so that every window sees a withdrawal.

use std::collections::BTreeSet;

use super::disk::Keep;
use super::{Store, read_json};

const FILE: &str = "consents.json";

impl Store {
    pub fn consents(&self) -> BTreeSet<String> {
        read_json(&self.folder.join(FILE)).unwrap_or_default()
    }

    /// False if that could not be stored.
    pub fn set_consents(&self, commands: &BTreeSet<String>) -> bool {
        self.write_json(&self.folder.join(FILE), commands, Keep::Durable)
    }
}
