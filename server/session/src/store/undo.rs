//! Both sides of each change set, stored before it is sent.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use text::Change;

use super::disk::{self, Keep};
use super::{FORMAT, Store, names, read_json};

/// Change sets that can be taken back.
const DEPTH: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Applied {
    format: u32,
    name: String,
    pub plan: String,
    /// The fingerprints of the steps that it built.
    pub steps: Vec<u64>,
    pub changes: Vec<Change>,
}

impl Applied {
    pub fn new(plan: String, steps: Vec<u64>, changes: Vec<Change>) -> Self {
        let name = format!("{:020}.json", Timestamp::now().as_nanosecond());
        Self { format: FORMAT, name, plan, steps, changes }
    }
}

pub(crate) struct UndoStack {
    store: Arc<Store>,
    /// This process's sets, which come first: another window's edits may be in its buffers alone.
    /// A set is held here whole only if it could not be stored.
    own: Mutex<Vec<(String, Option<Applied>)>>,
}

impl UndoStack {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, own: Mutex::default() }
    }

    /// False if the set is kept in memory only.
    pub fn push(&self, applied: &Applied) -> bool {
        let stored =
            self.store.write_json(&self.folder().join(&applied.name), applied, Keep::Durable);
        let mut own = self.own.lock();
        own.push((applied.name.clone(), (!stored).then(|| applied.clone())));
        if own.len() > DEPTH {
            own.remove(0);
        }
        for name in names(&self.folder()).iter().rev().skip(DEPTH) {
            let _ = disk::remove(&self.folder().join(name));
        }
        stored
    }

    pub fn is_empty(&self) -> bool {
        self.own.lock().iter().all(|(_, held)| held.is_none()) && names(&self.folder()).is_empty()
    }

    pub fn last(&self) -> Option<Applied> {
        let read = |name: &String| read_json::<Applied>(&self.folder().join(name));
        let own = self
            .own
            .lock()
            .iter()
            .rev()
            .find_map(|(name, held)| held.clone().or_else(|| read(name)));
        own.or_else(|| names(&self.folder()).iter().rev().find_map(read))
    }

    pub fn remove(&self, applied: &Applied) {
        self.own.lock().retain(|(name, _)| *name != applied.name);
        let _ = disk::remove(&self.folder().join(&applied.name));
    }

    fn folder(&self) -> PathBuf {
        self.store.folder.join("undo")
    }
}
