//! Works through a sequence on every core, and gives the results in the sequence's order.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Asking reads files on Linux, so it is done once.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
/// One more thread starts for each so many items, so a small tree does not pay for a large machine.
const ITEMS_PER_THREAD: usize = 3;

/// Longer than the gaps between a typist's keys.
const TYPING: Duration = Duration::from_millis(300);
static LAST_KEY: Mutex<Option<Instant>> = Mutex::new(None);

/// While the user types, scans leave one core to the editor and to the answers that it waits for.
pub fn note_typing() {
    *LAST_KEY.lock() = Some(Instant::now());
}

fn is_typing() -> bool {
    LAST_KEY.lock().is_some_and(|at| at.elapsed() < TYPING)
}

/// Longer than the gap between two searches of one turn.
const LULL: Duration = Duration::from_millis(20);
static LAST_WORK: Mutex<Option<Instant>> = Mutex::new(None);

/// For background work: even at the lowest priority it would slow a scan, or take the free core.
pub(crate) fn wait_for_lull() {
    while is_typing() || LAST_WORK.lock().is_some_and(|at| at.elapsed() < LULL) {
        thread::sleep(LULL);
    }
}

/// Each thread makes its own `worker` and hands it items, until they end or there is `enough`.
/// An item that was begun is finished, so the results are those of a prefix of the sequence.
pub(crate) fn scan<I, T: Send, W: FnMut(I, &mut Vec<T>)>(
    items: impl Iterator<Item = I> + Send,
    enough: impl Fn() -> bool + Sync,
    worker: impl Fn() -> W + Sync,
) -> Vec<T> {
    let items = Mutex::new(items.enumerate());
    let done = Mutex::new(Vec::new());
    let run = |gives_way: bool, on_item: &mut dyn FnMut(usize)| {
        let mut work = worker();
        while !(enough() || gives_way && is_typing()) {
            let Some((number, item)) = items.lock().next() else { break };
            on_item(number);
            *LAST_WORK.lock() = Some(Instant::now());
            let mut results = Vec::new();
            work(item, &mut results);
            if !results.is_empty() {
                done.lock().push((number, results));
            }
        }
    };
    thread::scope(|scope| {
        let mut threads = 1;
        run(false, &mut |number| {
            while number >= threads * ITEMS_PER_THREAD && threads < *CORES {
                threads += 1;
                // Where no thread can be had, the others do its share.
                let (run, is_last) = (&run, threads == *CORES);
                let _ =
                    thread::Builder::new().spawn_scoped(scope, move || run(is_last, &mut |_| ()));
            }
        });
    });
    let mut done = done.into_inner();
    done.sort_unstable_by_key(|(number, _)| *number);
    let mut all = Vec::with_capacity(done.iter().map(|(_, results)| results.len()).sum());
    done.into_iter().for_each(|(_, results)| all.extend(results));
    all
}
