//! Staging one edit after another in a large file, each with its syntax check.

use crate::table::{Table, median};
use plan_ls_tests::*;
use std::time::Duration;

/// Makes a file of about 830 KB.
const FUNCTIONS: usize = 12_000;

pub fn run(table: &mut Table) {
    let [one, fifty] = [1, 50].map(|edits| median((0..3).map(|_| stage(edits))));
    table.time("50 edits to a Python file of 830 KB", fifty, Some(500.0));
    table.row(
        "  against one edit, which parses it whole",
        fifty.div_duration_f64(one),
        Some(5.0),
        "×",
    );
}

fn stage(edits: usize) -> Duration {
    let story = Story::new("");
    let function = |n| format!("def function_{n}(items):\n    return [x + {n} for x in items]\n\n");
    story.write("big.py", (0..FUNCTIONS).map(function).collect::<String>());
    let change = |n: usize| edit("big.py", &format!("+ {} for", n * 200), &format!("- {n} for"));
    story.model.will([(0..edits).map(change).fold(Turn::default(), Turn::and), say("Done.")]);

    story.open(VS_CODE).run("plan.do", ["`big.py`: subtract"]).is("execute", "idle");

    assert_eq!(story.model.results(), vec!["Staged big.py."; edits]);
    story.model.request(1).arrived - story.model.request(0).arrived
}
