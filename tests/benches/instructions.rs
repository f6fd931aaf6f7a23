//! What every request carries before the user's first word.

use crate::table::Table;
use plan_ls_tests::*;

pub fn run(table: &mut Table) {
    let story = Story::new("//- a.rs\n");
    story.model.otherwise(|_| say("Done."));
    let editor = story.open(VS_CODE);
    for (command, job) in [("plan.enter", "planning"), ("plan.do", "building")] {
        editor.run(command, ["What is in a.rs?"]);
        let kilobytes = story.model.last().fixed_bytes() as f64 / 1024.0;
        table.row(&format!("Instructions and tool schemas, {job}"), kilobytes, Some(8.0), "KB");
    }
}
