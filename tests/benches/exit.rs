//! From `plan.exit` after a preview until the edits have landed. The simulated editor's time is included.

use crate::table::{Table, median};
use crate::tree;
use plan_ls_tests::*;
use std::time::{Duration, Instant};

/// Functions in a file of about 8 KB, and in one of about 1 MB.
const USUAL: usize = 30;
const MEGABYTE: usize = 3700;

pub fn run(table: &mut Table) {
    let measure = |runs, files, functions| median((0..runs).map(|_| exit(files, functions)));
    table.time("Exit after a preview, 10 files", measure(9, 10, USUAL), Some(20.0));

    let (hundred, thousand) = (measure(3, 100, USUAL), measure(3, 1000, USUAL));
    table.time("Exit after a preview, 1,000 files", thousand, None);
    table.growth("  against 100 files", hundred, thousand);

    let (one, ten) = (measure(3, 1, MEGABYTE), measure(3, 1, 10 * MEGABYTE));
    table.time("Exit after a preview, one file of 10 MB", ten, None);
    table.growth("  against 1 MB", one, ten);
}

fn exit(files: usize, functions: usize) -> Duration {
    let story = Story::new("//- plan.md\n1. `src/`: Raise the edition.\n");
    (0..files).for_each(|number| story.write(tree::name(number), tree::source(number, functions)));
    let edits =
        (0..files).map(|number| edit(&tree::name(number), "EDITION: u32 = 1", "EDITION: u32 = 2"));
    story.model.will([edits.fold(Turn::default(), Turn::and), say("Done.")]);
    let editor = story.open(VS_CODE.option("ownPrompts", true));
    editor.run("plan.resume", ["plan.md"]);
    editor.run("plan.preview", ()).is("plan", "idle");

    let start = Instant::now();
    editor.start("plan.exit", ());
    editor.wait_for("the edits to land", |window| {
        window
            .last("plan/status")
            .filter(|status| status["mode"] == "execute" && status["phase"] != "working")
            .map(drop)
    });
    let time = start.elapsed();

    editor.status().is("execute", "idle");
    assert!(
        (0..files)
            .all(|number| editor.text(&tree::name(number)).starts_with("const EDITION: u32 = 2;"))
    );
    time
}
