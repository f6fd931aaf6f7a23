//! From a keystroke in the plan to the diagnostics for that very text.

use crate::table::{Table, median};
use crate::tree;
use plan_ls_tests::*;
use std::time::{Duration, Instant};

const STEPS: usize = 10;
const KEYSTROKES: usize = 41;

pub fn run(table: &mut Table) {
    let (words, usual) = measure(STEPS, "Note: ");
    table.time(&format!("Keystroke to diagnostics, plan of {words} words"), usual, Some(5.0));
    let (_, searching) = measure(STEPS, "Change `part_");
    table.time("The same inside a symbol, so that each one starts a search", searching, Some(5.0));
    let (words, tenfold) = measure(10 * STEPS, "Note: ");
    table.time(&format!("Keystroke to diagnostics, plan of {words} words"), tenfold, None);
    table.growth("Growth from the usual plan to ten times its size", usual, tenfold);
}

/// Types after `anchor`, and gives the plan's words and the median wait.
fn measure(steps: usize, anchor: &str) -> (usize, Duration) {
    let story = tree::story();
    let text = plan(steps);
    story.model.otherwise(|_| say("Done."));
    let editor = story.open(VS_CODE);
    editor.run("plan.enter", [tree::TASK]);
    let plan = editor.plan();
    editor.set_text(&plan, &text);

    let keystroke = |_| {
        let started = Instant::now();
        editor.type_after(&plan, anchor, "x");
        let version = editor.window().version(&plan);
        editor.wait_for("fresh diagnostics", |window| {
            (window.last("textDocument/publishDiagnostics")?["version"] == version).then_some(())
        });
        let waited = started.elapsed();
        // A fast typist's pause, in which searches run.
        std::thread::sleep(Duration::from_millis(50));
        waited
    };
    (text.split_whitespace().count(), median((0..KEYSTROKES).map(keystroke)))
}

fn plan(steps: usize) -> String {
    let each = |line: &dyn Fn(usize, String) -> String| {
        (1..=steps).map(|number| line(number, tree::name(number))).collect::<String>()
    };
    let state = each(&|_, file| {
        format!("`EDITION` in `{file}` is read once at the start, and never again.\n")
    });
    let steps = each(&|number, file| {
        format!(
            "{number}. `{file}`, `tests/limit_{number}.rs`: Change `EDITION` so that it follows the timeout, without touching \
             `src/main.rs`. Add `limit_{number}` beside it, and cover it in `tests/limit_{number}.rs` (20 lines).\n"
        )
    });
    let risks = each(&|number, _| {
        format!("- Caller {number} may rely on the old limit. Mitigation: keep the default.\n")
    });
    format!(
        "# Honour the timeout\n\nNote: .\n\n## Current state\n\n{state}\n## Steps\n\n\
         0. `{}`: Change `part_size`.\n{steps}\n## Risks\n\n{risks}\n## Verification\n\n`cargo test` passes.\n",
        tree::name(0)
    )
}
