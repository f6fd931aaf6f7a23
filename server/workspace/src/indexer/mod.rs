//! Brings the index up to date with the disk. No search waits for this, or depends on it.

mod builder;

use std::io;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::builder::SegmentBuilder;
use crate::index::Snapshot;
use crate::index::postings::MAX_FILES;
use crate::index::stamp::{self, Stamp};
use crate::index::store::Store;
use crate::walk::{FileRef, Walk};
use crate::{Buffers, Error, View, disk, scan};

/// Upkeep follows a search, so a server that is left alone does none.
const EVERY: Duration = Duration::from_secs(10);
const AFTER_FAILURE: Duration = Duration::from_secs(600);
/// How long a change that the system does not report, such as a new mount, can go unseen.
const AFRESH_EVERY: Duration = Duration::from_secs(300);
/// Each holds a segment in memory.
const THREADS: usize = 2;
const SEGMENT_SOURCE_BYTES: u64 = 32 << 20;
const BACKLOG_BYTES: u64 = 4 << 20;
/// Files beyond these are scanned.
const MAX_INDEXED_FILES: usize = 500_000;
const SMALL_SEGMENT_BYTES: u64 = 256 << 10;
const MAX_SMALL_SEGMENTS: usize = 32;

#[derive(Default)]
struct Schedule {
    running: bool,
    not_before: Option<Instant>,
    read_afresh: Option<Instant>,
}

#[derive(Debug, Clone, Copy)]
pub struct Indexed {
    pub files: usize,
    /// On disk.
    pub bytes: u64,
}

impl View {
    /// Starts upkeep in the background, if the tree is large and it is time.
    pub(crate) fn schedule_index_update(&self) {
        let index = &self.workspace.index;
        let shared = self.workspace.cache::<Mutex<Schedule>>();
        let mut schedule = shared.lock();
        let is_due = !schedule.running && schedule.not_before.is_none_or(|it| Instant::now() >= it);
        if !(is_due && index.is_wanted() && index.limits.in_background) {
            return;
        }
        let afresh = schedule.read_afresh.get_or_insert_with(Instant::now).elapsed() > AFRESH_EVERY;
        if afresh {
            schedule.read_afresh = None;
        }
        let (view, shared) = (self.workspace.view(Buffers::default()), shared.clone());
        let upkeep = move || {
            // On Linux this holds for the one thread, and for those that it starts.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::setpriority_process(None, 19);
            let done = view.update(false, afresh);
            let pause = done
                .inspect_err(|error| tracing::warn!("no index: {error}"))
                .map_or(AFTER_FAILURE, |()| EVERY);
            let mut schedule = shared.lock();
            (schedule.running, schedule.not_before) = (false, Some(Instant::now() + pause));
        };
        schedule.running = thread::Builder::new().name("index".into()).spawn(upkeep).is_ok();
    }

    /// Indexes now, and waits. `None` for a tree that is small enough to need no index.
    pub fn index(&self) -> Result<Option<Indexed>, Error> {
        let index = &self.workspace.index;
        let schedule = self.workspace.cache::<Mutex<Schedule>>();
        let was_running = std::mem::replace(&mut schedule.lock().running, true);
        let done = self.workspace.view(Buffers::default()).update(true, false);
        schedule.lock().running &= was_running;
        done.map_err(|error| Error::Index(error.to_string()))?;
        let snapshot = index.snapshot();
        let bytes = snapshot.segments.iter().map(|segment| segment.bytes()).sum();
        Ok(index.is_wanted().then_some(Indexed { files: snapshot.len(), bytes }))
    }

    fn update(&self, wait: bool, afresh: bool) -> io::Result<()> {
        let index = &self.workspace.index;
        let Some(store) = &index.store else { return Ok(()) };
        // This also readies the listings and their stamps for the next search.
        let mut files = Vec::new();
        for batch in Walk::of_repositories(self).afresh(afresh) {
            self.give_way();
            let stamps = batch.files().iter().map(|file| batch.stamp(file)).enumerate();
            files.extend(stamps.filter_map(|(number, stamp)| Some((batch.spot(number), stamp?))));
            if files.len() >= MAX_INDEXED_FILES {
                break;
            }
        }
        self.workspace.listings.forget_changed();
        if !index.is_wanted() {
            return Ok(());
        }
        let lock = store.lock(wait)?;
        let snapshot = index.reload();
        if lock.is_none() {
            return Ok(());
        }
        store.remove_unused();

        let (stale, is_kept) = stale_segments(&snapshot, &files);
        files
            .retain(|(_, stamp)| !snapshot.number_of(*stamp).is_some_and(|number| is_kept[number]));
        let sized =
            |(spot, _): (FileRef, Stamp)| Some((spot.path().symlink_metadata().ok()?.len(), spot));
        let mut files: Vec<_> = files.into_iter().filter_map(sized).collect();
        files.retain(|(bytes, _)| *bytes < disk::MAX_FILE_BYTES as u64);
        let bytes: u64 = files.iter().map(|(bytes, _)| bytes).sum();
        if files.len() >= index.limits.backlog || bytes >= BACKLOG_BYTES || !stale.is_empty() {
            files.sort_by_key(|(bytes, _)| *bytes);
            let groups = Mutex::new(groups(&files));
            let work = || {
                let mut next = std::iter::from_fn(|| groups.lock().next());
                next.try_for_each(|group| self.write_segments(store, group))
            };
            thread::scope(|scope| {
                let others: Vec<_> = (1..THREADS).map(|_| scope.spawn(work)).collect();
                let joined = |it: thread::ScopedJoinHandle<_>| {
                    it.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
                };
                work().and(others.into_iter().try_for_each(joined))
            })?;
            stale.iter().for_each(|segment| store.remove(segment));
            index.reload();
        }
        Ok(())
    }

    fn give_way(&self) {
        if self.workspace.index.limits.in_background {
            scan::wait_for_lull();
        }
    }

    fn write_segments(&self, store: &Store, group: &[(u64, FileRef)]) -> io::Result<()> {
        let index = &self.workspace.index;
        let size = group[group.len() / 2].0;
        let mut segment = SegmentBuilder::new(size);
        let mut areas = Vec::new();
        for (_, spot) in group {
            self.give_way();
            let path = spot.path();
            let Ok(file) = self.open_listed(&path, &mut areas) else { continue };
            // The stamp is from before the reading, so a write meanwhile leaves it behind.
            let metadata =
                file.metadata().ok().filter(|it| stamp::is_settled(it, index.limits.settling));
            if let Some(stamp) = metadata.and_then(|it| Stamp::of(spot.folder(), spot.name(), &it))
            {
                // A file that cannot be read stays out, and each search says so.
                let _ = segment.add((&path, &self.name(&path)), stamp, file);
            }
            if segment.is_full() {
                std::mem::replace(&mut segment, SegmentBuilder::new(size)).write(store)?;
            }
        }
        segment.write(store)?;
        index.reload();
        Ok(())
    }

    /// Opens a file that a walk has given, by the handle of the folder that the walk started in.
    fn open_listed(
        &self,
        path: &std::path::Path,
        opened: &mut Vec<(PathBuf, cap_std::fs::Dir)>,
    ) -> io::Result<cap_std::fs::File> {
        let policy = self.policy();
        let start =
            policy.folders.iter().chain(&policy.repositories).find(|it| path.starts_with(it));
        let start = start.ok_or(io::ErrorKind::NotFound)?;
        let known = opened.iter().position(|(folder, _)| folder == start).unwrap_or(opened.len());
        if known == opened.len() {
            opened.push((
                start.clone(),
                cap_std::fs::Dir::open_ambient_dir(start, cap_std::ambient_authority())?,
            ));
        }
        disk::open(&opened[known].1, path.strip_prefix(start).unwrap_or(path))
    }
}

/// The segments to write anew, being mostly out of date or too many small ones; and for each of
/// the snapshot's files, whether its segment stays.
fn stale_segments(snapshot: &Snapshot, files: &[(FileRef, Stamp)]) -> (Vec<PathBuf>, Vec<bool>) {
    let mut flags = vec![false; snapshot.len()];
    files
        .iter()
        .filter_map(|(_, stamp)| snapshot.number_of(*stamp))
        .for_each(|it| flags[it] = true);
    let small = snapshot.segments.iter().filter(|it| it.bytes() < SMALL_SEGMENT_BYTES).count();
    let (mut stale, mut rest) = (Vec::new(), &mut flags[..]);
    for segment in &snapshot.segments {
        let own = rest.split_off_mut(..segment.files.len()).unwrap_or_default();
        let is_stale = own.iter().filter(|is_current| **is_current).count() * 2 < own.len();
        if is_stale || (small > MAX_SMALL_SEGMENTS && segment.bytes() < SMALL_SEGMENT_BYTES) {
            stale.push(segment.path.clone());
            own.fill(false);
        }
    }
    (stale, flags)
}

/// Cuts files that are sorted by size into runs of similar size, each about one segment's worth.
fn groups(mut files: &[(u64, FileRef)]) -> impl Iterator<Item = &[(u64, FileRef)]> {
    std::iter::from_fn(move || {
        let (largest, mut total) = (2 * files.first()?.0 + 1024, 0);
        let fits = |(bytes, _): &&(u64, FileRef)| {
            total += bytes;
            *bytes <= largest && total <= SEGMENT_SOURCE_BYTES
        };
        let count = files.iter().take(MAX_FILES).take_while(fits).count();
        files.split_off(..count.max(1))
    })
}
