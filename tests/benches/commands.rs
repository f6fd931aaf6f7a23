//! Every other command, until its work is over: with a plan of 10 steps that is alone in the
//! history, and with one of 1,000 steps among 200 others. Each step changes a file.

use crate::table::Table;
use crate::tree;
use plan_ls_tests::*;
use std::time::{Duration, Instant};

pub fn run(table: &mut Table) {
    for ((name, small), (_, large)) in times(10, 0).into_iter().zip(times(1000, 200)) {
        table.time(&format!("{name}, small"), small, None);
        table.time("  large", large, None);
    }
}

fn times(steps: usize, others: usize) -> Vec<(String, Duration)> {
    let story = Story::new("");
    (0..steps).for_each(|number| story.write(tree::name(number), tree::source(number, 3)));
    let step = |number| format!("{}. `{}`: raise `EDITION`.\n", number + 1, tree::name(number));
    let plan =
        format!("# Raise the edition\n\n## Steps\n\n{}", (0..steps).map(step).collect::<String>());
    story.write("plan.md", &plan);
    story.model.otherwise(|_| say("Done."));
    let build = || {
        let edits = (0..steps).map(|number| edit(&tree::name(number), "u32 = 1", "u32 = 2"));
        vec![edits.fold(Turn::default(), Turn::and)]
    };
    let write = |more: &str| vec![write_plan(&format!("{plan}{more}"))];

    let mut times = Vec::new();
    let editor = story.open(VS_CODE.option("ownPrompts", true));
    (0..others).for_each(|_| drop(editor.run("plan.enter", [tree::TASK])));
    for (command, arguments, turns) in [
        ("plan.enter", json!([tree::TASK]), write("")),
        ("plan.send", json!(["Say more"]), write("\nMore.\n")),
        ("plan.status", json!([]), vec![]),
        ("plan.show", json!([]), vec![]),
        ("plan.diff", json!([]), vec![]),
        ("plan.restore", json!([]), vec![]),
        ("plan.step", json!([steps]), vec![]),
        ("plan.history", json!([]), vec![]),
        ("plan.export", json!(["copy.md"]), vec![]),
        ("plan.fork", json!([]), vec![]),
        ("plan.clear", json!([]), vec![]),
        ("plan.resume", json!(["plan.md"]), vec![]),
        ("plan.preview", json!([]), build()),
        ("plan.exit", json!(["pair"]), vec![]),
        ("plan.accept", json!([]), vec![]),
        ("plan.undo", json!([]), vec![]),
        ("plan.mode", json!(["execute"]), vec![]),
    ] {
        story.model.will(turns);
        let started = Instant::now();
        assert_eq!(editor.run(command, arguments).error, None, "{command}");
        times.push((format!("`{command}`"), started.elapsed()));
    }
    editor.quit();
    for (words, turns) in [
        (&["plan", tree::TASK][..], write("")),
        (&["send", "Say more"], write("\nMore.\n")),
        (&["show"], vec![]),
        (&["history"], vec![]),
        (&["search", tree::TASK], vec![]),
        (&["apply", "--yes"], build()),
        (&["undo"], vec![]),
    ] {
        story.model.will(turns);
        let started = Instant::now();
        story.run(words).exits(0);
        times.push((format!("`plan-ls {}`", words[0]), started.elapsed()));
    }
    times
}
