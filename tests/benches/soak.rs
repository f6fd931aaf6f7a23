//! A long day: 10,000 model turns and a million keystrokes in one server. Linux only.

use crate::table::Table;
use crate::{process, tree};
use plan_ls_tests::*;

const ROUNDS: usize = 500;
const TURNS: usize = 20;
const KEYSTROKES: usize = 2000;

pub fn run(table: &mut Table) {
    let story = Story::new("//- notes.md\nNotes.\n");
    (0..TURNS).for_each(|number| story.write(tree::name(number), tree::source(number, 3)));
    story.configure("providers.scripted.context_tokens = 30_000");
    story.model.otherwise(|_| say("Done."));
    let editor = story.open(VS_CODE.option("ownPrompts", true));
    editor.open("notes.md");
    let mut early = [0.0; 3];
    for round in 0..ROUNDS {
        let plan = format!("# Round {round}\n\n## Steps\n\n1. `{}`: Change it.\n", tree::name(0));
        story
            .model
            .will((1..TURNS).map(|number| read(&tree::name(number))).chain([write_plan(&plan)]));
        // Half of the day goes on one plan, and the rest on many.
        let command =
            if round % 10 == 0 && round >= ROUNDS / 2 { "plan.enter" } else { "plan.send" };
        let before = editor.status().plan_uri;
        editor.run(command, [tree::TASK]).is("plan", "idle");
        let plan = editor.plan();
        before.filter(|before| *before != plan).inspect(|before| editor.close(before));
        for name in [&plan, "notes.md"] {
            for _ in 0..KEYSTROKES / 4 {
                let mut window = editor.window();
                window.type_over(name, 0..0, "x");
                window.type_over(name, 0..1, "");
            }
        }
        editor.status();
        editor.window().forget();
        story.model.forget();
        if round == ROUNDS / 10 {
            early = used(&editor);
        }
    }
    let late = used(&editor);
    table.row("Memory after 10,000 turns and a million keystrokes", late[0] / 1024.0, None, "MB");
    for (index, what) in ["memory", "threads", "open files"].iter().enumerate() {
        table.row(
            &format!("  {what}, against a tenth of the way"),
            late[index] / early[index],
            Some(1.5),
            "×",
        );
    }
}

/// Resident kilobytes, threads and open files.
fn used(editor: &Editor) -> [f64; 3] {
    let process = format!("/proc/{}", editor.process_id());
    let field = |name| process::field(editor, "status", name);
    [
        field("VmRSS:"),
        field("Threads:"),
        std::fs::read_dir(format!("{process}/fd")).unwrap().count() as f64,
    ]
}
