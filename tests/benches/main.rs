//! Benchmarks of the real binary against a model that takes no time, printed beside their targets.
//!
//! `cargo bench -p plan-ls-tests -- [NAME…] [--tree PATH]` runs those whose names hold a NAME, or all.
//! `--tree` researches that folder, which is only read, instead of a generated repository.

mod exit;
mod instructions;
mod keystroke;
mod sandbox;
mod soak;
mod start;
mod table;
mod tree;
mod turn;

use table::Table;

type Benchmark = fn(&mut Table);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("start", start::run),
    ("turn", turn::run),
    ("instructions", instructions::run),
    ("exit", exit::run),
    ("keystroke", keystroke::run),
    ("sandbox", sandbox::run),
    ("soak", soak::run),
];

fn main() {
    let mut names = Vec::new();
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match &*argument {
            "--tree" => tree::choose(&arguments.next().expect("--tree needs a path")),
            // Cargo passes this to every benchmark.
            "--bench" => {}
            _ => names.push(argument),
        }
    }
    let chosen = |name: &str| names.is_empty() || names.iter().any(|part| name.contains(part));
    assert!(
        BENCHMARKS.iter().any(|(name, _)| chosen(name)),
        "no benchmark is named like {names:?}"
    );

    // Built before any clock runs.
    plan_ls_tests::binary();
    let mut table = Table::begin();
    for (_, run) in BENCHMARKS.iter().filter(|(name, _)| chosen(name)) {
        run(&mut table);
    }
}
