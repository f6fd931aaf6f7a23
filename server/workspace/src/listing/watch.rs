//! Which folders have changed, by inotify.
//!
//! The kernel queues an event before the call that caused it returns. Emptying the queue at the
//! start of a walk therefore misses nothing, with no thread and no delay. `notify` hands events
//! over on a thread of its own, and so cannot say that all have arrived.

use std::collections::HashMap;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// Those on which every change passes through this kernel: ext, XFS, Btrfs, tmpfs, F2FS, ZFS,
/// bcachefs and overlayfs. Network, FUSE and virtual machines' shared ones are not among them.
const LOCAL: [u32; 8] = [
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0x0102_1994,
    0xf2f5_2010,
    0x2fc1_2fc1,
    0xca45_1a4e,
    0x794c_7630,
];
/// A watch ends with its first event, so that a build cannot flood the queue.
const CHANGES: WatchFlags = WatchFlags::ALL_EVENTS
    .difference(WatchFlags::ACCESS.union(WatchFlags::OPEN).union(WatchFlags::CLOSE_NOWRITE))
    .union(WatchFlags::ONESHOT);

pub(super) struct Watcher(Mutex<State>);

struct State {
    /// Made with the first watch.
    queue: Option<OwnedFd>,
    limit: usize,
    flags: HashMap<i32, Arc<AtomicBool>>,
}

impl Watcher {
    pub(super) fn new(limit: usize) -> Self {
        Self(Mutex::new(State { queue: None, limit, flags: HashMap::new() }))
    }

    /// A flag that [`Self::catch_up`] raises once the folder or a file in it has changed.
    pub(super) fn watch(&self, folder: &Dir) -> Option<Arc<AtomicBool>> {
        if !LOCAL.contains(&(rustix::fs::fstatfs(folder).ok()?.f_type as u32)) {
            return None;
        }
        let state = &mut *self.0.lock();
        if state.queue.is_none() {
            // The user's editor and build tools draw on the same allowance.
            let allowed = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
            state.limit = state.limit.min(allowed.trim().parse::<usize>().ok()? / 4);
            state.queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        }
        let queue = state.queue.as_ref()?;
        // By handle, so that the watch is on the very folder that is read.
        let path = format!("/proc/self/fd/{}", folder.as_raw_fd());
        let watch = inotify::add_watch(queue, path, CHANGES).ok()?;
        if state.flags.len() >= state.limit && !state.flags.contains_key(&watch) {
            let _ = inotify::remove_watch(queue, watch);
            return None;
        }
        Some(Arc::clone(state.flags.entry(watch).or_default()))
    }

    pub(super) fn catch_up(&self) {
        let state = &mut *self.0.lock();
        let Some(queue) = &state.queue else { return };
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut events = inotify::Reader::new(queue, &mut buffer);
        loop {
            match events.next() {
                Err(Errno::AGAIN) => return,
                Ok(event) if !event.events().contains(ReadFlags::QUEUE_OVERFLOW) => {
                    if let Some(changed) = state.flags.remove(&event.wd()) {
                        changed.store(true, SeqCst);
                    }
                }
                _ => break,
            }
        }
        // Events were lost, so anything may have changed.
        state.flags.drain().for_each(|(_, changed)| changed.store(true, SeqCst));
        state.queue = None;
    }
}
