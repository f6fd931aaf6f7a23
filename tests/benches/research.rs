//! A script of 28 calls on each given tree, beside ripgrep: on first use, and once indexed.
//! The patterns are chosen for the Linux kernel. Needs `rg` on the PATH, and Linux for memory.

use crate::table::{Table, median};
use crate::{process, tree};
use plan_ls_tests::*;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

const RUNS: usize = 3;
/// Each with whether to ignore case.
const PATTERNS: [(&str, bool); 10] = [
    ("tcp_rcv_established", false),
    ("ext4_da_write_begin", false),
    ("oom_kill_process", false),
    ("EXPORT_SYMBOL_GPL", false),
    ("spin_lock_irqsave", false),
    (r"SYSCALL_DEFINE[0-9]\(open", false),
    (r"struct \w+_operations ext4_\w+", false),
    (r"k[mz]alloc\(.*GFP_ATOMIC", false),
    ("use-after-free", true),
    ("copy on write", true),
];
const GLOBS: [&str; 3] = ["**/*.rs", "**/*sched*.h", "**/Kconfig"];
const READS: usize = 15;
const QUERIES: [&str; 3] = [
    "oom killer picks the wrong process under cgroup memory pressure",
    "tcp retransmit timer fires after the socket is closed",
    "ext4 delayed allocation write returns ENOSPC although the disk has free blocks",
];

pub fn run(table: &mut Table) {
    tree::given().iter().for_each(|folder| on(table, folder));
}

fn on(table: &mut Table, folder: &Path) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let story = tree::story_in(folder);
    let files = ripgrep(&story, &["--files"]).1;
    let mut files: Vec<_> =
        files.lines().map(|it| (story.path(it).metadata().unwrap().len(), it)).collect();
    let source_bytes: u64 = files.iter().map(|file| file.0).sum();
    files.retain(|file| file.0 < 1 << 20);
    files.sort();
    let reads: Vec<_> = files.iter().rev().take(READS).map(|file| file.1).collect();
    let peer = || {
        let case = |ignore| if ignore { "-i" } else { "-s" };
        PATTERNS
            .iter()
            .map(|(pattern, ignore)| ripgrep(&story, &["-n", case(*ignore), pattern]).0)
            .sum::<Duration>()
    };
    // Also brings the tree into the page cache.
    let mut peers = vec![peer()];

    let mut peak: f64 = 0.0;
    let first = [(); RUNS].map(|()| {
        let story = tree::story_in(folder);
        peers.push(peer());
        let (started, editor) = (Instant::now(), story.open(VS_CODE));
        let script = Script::run(&story, &editor, &reads);
        peak = peak.max(process::peak_megabytes(&editor));
        (story.model.request(0).arrived - started, script)
    });
    let peer = median(peers.drain(1..));
    let ratio = |time: Duration| time.div_duration_f64(peer);
    table.time(&format!("{name}: ripgrep, ten searches"), peer, None);
    table.time(
        "  start to first model request, no index",
        median(first.iter().map(|it| it.0)),
        Some(150.0),
    );
    let first = first.map(|it| it.1);
    table.row(
        "  ten searches on first use, against ripgrep",
        ratio(median(first.iter().map(|it| it.searches))),
        Some(0.6),
        "×",
    );
    table.time("  the whole script on first use", median(first.iter().map(|it| it.whole)), None);

    // The server starts by itself. The command only waits for it, and finds nothing left to do.
    story.model.otherwise(|_| say("Done."));
    let (started, editor) = (Instant::now(), story.open(VS_CODE));
    editor.run("plan.enter", [tree::TASK]);
    std::thread::sleep(Duration::from_secs(2));
    assert!(story.command(binary()).arg("index").output().unwrap().status.success());
    table.row("  indexing in the background", started.elapsed().as_secs_f64(), Some(60.0), "s");
    table.row("    processor time", process::processor_time(&editor).as_secs_f64(), None, "s");
    table.row(
        "    size, against the source",
        bytes(&story.state.join("index")) as f64 / source_bytes as f64,
        Some(0.2),
        "×",
    );

    let indexed = [(); RUNS].map(|()| Script::run(&story, &editor, &reads));
    table.row(
        "  ten searches once indexed, against ripgrep",
        ratio(median(indexed.iter().map(|it| it.searches))),
        Some(0.05),
        "×",
    );
    table.time("  the whole script once indexed", median(indexed.iter().map(|it| it.whole)), None);
    let searches = timed(&story, &editor, QUERIES.repeat(RUNS).into_iter().map(search).collect());
    table.time("  `search` once indexed", median(searches), Some(100.0));
    let terminal = QUERIES.map(|query| {
        let started = Instant::now();
        story.run(&["search", query]).exits(0);
        started.elapsed()
    });
    table.time("  the same on the command line, which checks every file", median(terminal), None);
    table.row(
        "  peak memory, indexing included",
        peak.max(process::peak_megabytes(&editor)),
        Some(85.0),
        "MB",
    );
}

struct Script {
    searches: Duration,
    whole: Duration,
}

impl Script {
    fn run(story: &Story, editor: &Editor, reads: &[&str]) -> Self {
        let greps =
            PATTERNS.iter().map(|(pattern, ignore)| grep(pattern).with("ignore_case", *ignore));
        let calls = greps
            .chain(GLOBS.map(glob))
            .chain(reads.iter().map(|name| read(name).with("limit", 200)));
        let times = timed(story, editor, calls.collect());
        Self { searches: times[..PATTERNS.len()].iter().sum(), whole: times.iter().sum() }
    }
}

/// One call to a turn: the time from each request to the next.
fn timed(story: &Story, editor: &Editor, calls: Vec<Turn>) -> Vec<Duration> {
    let (first, count) = (story.model.asked(), calls.len());
    story.model.will(calls.into_iter().chain([say("Done.")]));
    editor.start("plan.enter", [tree::TASK]);
    let arrivals: Vec<_> =
        (first..=first + count).map(|it| story.model.request(it).arrived).collect();
    editor.settle().is("plan", "idle");
    arrivals.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn ripgrep(story: &Story, arguments: &[&str]) -> (Duration, String) {
    let started = Instant::now();
    let output = story.command("rg").args(arguments).stdin(Stdio::null()).output();
    let output = output.expect("ripgrep (`rg`) on the PATH");
    (started.elapsed(), String::from_utf8_lossy(&output.stdout).into_owned())
}

fn bytes(path: &Path) -> u64 {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().map_or(0, |it| it.len()),
    }
}
