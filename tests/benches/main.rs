//! Benchmarks of the real binary against a model that takes no time, printed beside their targets.
//!
//! `cargo xtask bench [NAME…] [TREE…]` runs those whose names hold a NAME, or all. A TREE is only
//! read. docs/performance.md has the options and the method.

mod commands;
mod edits;
mod exit;
mod growth;
mod idle;
mod instructions;
mod keystroke;
mod process;
mod ranking;
mod research;
mod sandbox;
mod soak;
mod start;
mod table;
mod tree;
mod turn;
mod typing;

use std::path::{Path, PathBuf};
use table::Table;

type Benchmark = fn(&mut Table);

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("start", start::run),
    ("turn", turn::run),
    ("research", research::run),
    ("idle", idle::run),
    ("typing", typing::run),
    ("instructions", instructions::run),
    ("edits", edits::run),
    ("exit", exit::run),
    ("keystroke", keystroke::run),
    ("sandbox", sandbox::run),
    ("commands", commands::run),
    ("growth-edits", growth::edits),
    ("growth-steps", growth::steps),
    ("growth-state", growth::state),
    ("growth-memory", growth::memory),
    ("growth-turns", growth::turns),
    ("growth-events", growth::events),
    ("growth-cursor", growth::cursor),
    ("growth-apply", growth::apply),
    ("soak", soak::run),
];

fn main() {
    let (mut names, mut trees, mut histories, mut issues) =
        (Vec::new(), Vec::new(), Vec::new(), None);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut path =
            || existing(&arguments.next().unwrap_or_else(|| panic!("{argument} lacks a path")));
        match &*argument {
            "--issues" => issues = Some((path(), path())),
            "--history" => histories.push(path()),
            // Cargo passes this to every benchmark.
            "--bench" => {}
            tree if Path::new(tree).is_absolute() => trees.push(existing(tree)),
            _ => names.push(argument),
        }
    }
    tree::give(trees);
    let chosen = |name: &str| names.is_empty() || names.iter().any(|part| name.contains(part));
    assert!(
        chosen("ranking") || BENCHMARKS.iter().any(|(name, _)| chosen(name)),
        "no benchmark is named like {names:?}"
    );

    // Built before any clock runs.
    plan_ls_tests::binary();
    let mut table = Table::begin();
    for (_, run) in BENCHMARKS.iter().filter(|(name, _)| chosen(name)) {
        run(&mut table);
    }
    if let Some((tasks, repositories)) = issues.filter(|_| chosen("ranking")) {
        ranking::of_issues(&mut table, &tasks, &repositories);
    }
    if chosen("ranking") && !histories.is_empty() {
        ranking::of_history(&mut table, &histories);
    }
}

fn existing(path: &str) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|error| panic!("cannot use {path}: {error}"))
}
