//! A process and its descendants, as Linux's `/proc` shows them. Elsewhere the family is empty.
//!
//! Control groups would be exact, but an ordinary user cannot count on having one to write to.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use config::Limits;

use crate::{Ending, Limit};

pub(crate) struct Family {
    /// Whether each process seen so far belongs, so that strangers are read only once.
    belongs: HashMap<u32, bool>,
    machine_mb: u64,
}

impl Family {
    /// To be called before the command starts: whatever runs already is a stranger.
    pub fn unborn() -> Self {
        let memory = fs::read_to_string("/proc/meminfo").unwrap_or_default();
        let belongs = alive().into_iter().map(|id| (id, false)).collect();
        Self { belongs, machine_mb: field(&memory, "MemTotal:") >> 10 }
    }

    pub fn of(mut self, root: u32) -> Self {
        self.belongs.insert(root, true);
        self
    }

    /// The limit that the family is over now, if any.
    pub fn excess(&mut self, limits: &Limits) -> Option<Ending> {
        let alive = alive();
        self.belongs.retain(|id, _| alive.contains(id));
        let (mut threads, mut kilobytes) = (0, 0);
        for id in alive {
            let Some(status) = self.includes(id).then(|| status(id)).flatten() else { continue };
            threads += field(&status, "Threads:");
            kilobytes += field(&status, "RssAnon:") + field(&status, "RssShmem:");
            if threads > limits.processes {
                return Some(Ending::Stopped(Limit::Processes(limits.processes)));
            }
        }
        // On a small machine, the editor would be starved before the setting is reached.
        let most = limits.memory_mb.min(self.machine_mb / 4 * 3);
        (kilobytes >> 10 > most).then_some(Ending::Stopped(Limit::Memory { mb: most }))
    }

    fn includes(&mut self, id: u32) -> bool {
        if let Some(&known) = self.belongs.get(&id) {
            return known;
        }
        self.belongs.insert(id, false);
        let parent = status(id).map_or(0, |status| field(&status, "PPid:") as u32);
        let belongs = parent != 0 && self.includes(parent);
        self.belongs.insert(id, belongs);
        belongs
    }
}

#[cfg(unix)]
pub(crate) fn children(parent: u32) -> impl Iterator<Item = u32> {
    let is_child =
        move |id: &u32| status(*id).is_some_and(|it| field(&it, "PPid:") == u64::from(parent));
    alive().into_iter().filter(is_child)
}

/// How many processes and threads the whole machine has.
#[cfg(unix)]
pub(crate) fn machine_threads() -> Option<u64> {
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    load.split_once('/')?.1.split(' ').next()?.parse().ok()
}

fn alive() -> BTreeSet<u32> {
    let listed = fs::read_dir("/proc").into_iter().flatten().flatten();
    listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}

fn status(id: u32) -> Option<String> {
    // A process chooses its own name, which need not be UTF-8.
    Some(String::from_utf8_lossy(&fs::read(format!("/proc/{id}/status")).ok()?).into_owned())
}

fn field(status: &str, name: &str) -> u64 {
    let value = status.lines().find_map(|line| line.strip_prefix(name));
    value.and_then(|value| value.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}
