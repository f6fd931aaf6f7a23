//! Works through a walk on every core, and gives the results in the walk's order.

use std::sync::LazyLock;
use std::thread;

use parking_lot::Mutex;

use crate::walk::{Batch, Walk};

/// Asking reads files on Linux, so it is done once.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
/// One more thread starts for each so many files, so a small tree does not pay for a large machine.
const FILES_PER_THREAD: usize = 24;

/// Each thread makes its own `worker` and hands it batches, until the walk ends or there is
/// `enough`. A batch that was begun is finished, so the results are those of a prefix of the walk.
pub(crate) fn scan<T: Send, W: FnMut(&Batch<'_>, &mut Vec<T>)>(
    walk: Walk<'_>,
    enough: impl Fn() -> bool + Sync,
    worker: impl Fn() -> W + Sync,
) -> Vec<T> {
    let walk = Mutex::new(walk.enumerate());
    let done = Mutex::new(Vec::new());
    let run = |on_batch: &mut dyn FnMut(usize)| {
        let mut work = worker();
        while !enough() {
            let Some((number, batch)) = walk.lock().next() else { break };
            on_batch(batch.files.len());
            let mut results = Vec::new();
            work(&batch, &mut results);
            if !results.is_empty() {
                done.lock().push((number, results));
            }
        }
    };
    thread::scope(|scope| {
        let (mut files, mut threads) = (0, 1);
        run(&mut |count| {
            files += count;
            if files >= threads * FILES_PER_THREAD && threads < *CORES {
                threads += 1;
                // Where no thread can be had, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, || run(&mut |_| ()));
            }
        });
    });
    let mut done = done.into_inner();
    done.sort_unstable_by_key(|(number, _)| *number);
    done.into_iter().flat_map(|(_, results)| results).collect()
}
