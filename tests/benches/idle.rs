//! A server that has had no plan command, with one file open. Linux only.

use crate::table::Table;
use crate::{process, tree};
use plan_ls_tests::*;
use std::time::Duration;

pub fn run(table: &mut Table) {
    let story = tree::largest();
    let editor = story.open(VS_CODE);
    editor.set_text("typed.rs", &tree::source(0, 30));
    editor.actions("typed.rs", "EDITION");
    let before = process::processor_time(&editor);
    std::thread::sleep(Duration::from_secs(5));
    let used = process::processor_time(&editor) - before;
    table.row(
        "Before any plan command: memory",
        process::peak_megabytes(&editor),
        Some(25.0),
        "MB",
    );
    // A scan of the smallest tree reads 2 MB.
    table.row(
        "  read since the start",
        process::field(&editor, "io", "rchar:") / 1e6,
        Some(0.2),
        "MB",
    );
    table.time("  processor time in 5 s", used, Some(10.0));
}
