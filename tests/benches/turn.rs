//! Our overhead per turn: the time from one request to the next, with one small read between them.

use crate::table::{Table, median};
use crate::tree;
use plan_ls_tests::*;

const TURNS: usize = 28;

pub fn run(table: &mut Table) {
    let story = tree::story();
    let files = (0..TURNS).map(tree::name).collect::<Vec<_>>();
    let measure = |ask: &dyn Fn()| {
        // The mean within a run, so that work which only some turns do is counted.
        median((0..5).map(|_| {
            let first = story.model.asked();
            story
                .model
                .will(files.iter().map(|name| read(name).with("limit", 200)).chain([say("Done.")]));
            ask();
            (story.model.request(first + TURNS).arrived - story.model.request(first).arrived)
                / TURNS as u32
        }))
    };

    let editor =
        measure(&|| drop(story.open(VS_CODE).run("plan.enter", [tree::TASK]).is("plan", "idle")));
    table.time("Overhead per turn that reads 200 lines, through LSP", editor, Some(3.0));
    let terminal = measure(&|| drop(story.run(&["plan", tree::TASK]).exits(0)));
    table.time("Overhead per turn that reads 200 lines, on the command line", terminal, Some(3.0));
}
