//! From starting the process to the model's first request, ranking of the likely files included.

use crate::table::{Table, median};
use crate::tree;
use plan_ls_tests::*;
use std::time::Instant;

pub fn run(table: &mut Table) {
    let story = tree::story();
    story.model.otherwise(|_| say("Done."));
    let measure = |ask: &dyn Fn()| {
        median((0..11).map(|_| {
            let (next, start) = (story.model.asked(), Instant::now());
            ask();
            story.model.request(next).arrived - start
        }))
    };

    let editor =
        measure(&|| drop(story.open(VS_CODE).run("plan.enter", [tree::TASK]).is("plan", "idle")));
    table.time("Start to first model request, through LSP", editor, Some(30.0));
    let terminal = measure(&|| drop(story.run(&["plan", tree::TASK]).exits(0)));
    table.time("Start to first model request, on the command line", terminal, Some(30.0));
}
