//! Other systems report changes after a delay, so there every walk reads every folder.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cap_std::fs::Dir;

pub(super) struct Watcher;

impl Watcher {
    pub(super) fn new(_limit: usize) -> Self {
        Self
    }

    pub(super) fn watch(&self, _folder: &Dir) -> Option<Arc<AtomicBool>> {
        None
    }

    pub(super) fn catch_up(&self) {}
}
