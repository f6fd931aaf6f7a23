//! How processor time, memory and the state folder grow with the size of the work.

use crate::process::{peak_megabytes, processor_time};
use crate::table::Table;
use crate::tree;
use plan_ls_tests::*;
use std::path::Path;
use std::time::{Duration, Instant};

const MEGABYTE: f64 = (1 << 20) as f64;
const LIMITLESS: &str = "budget.turns = 1_000_000\nbudget.tokens = 1_000_000_000_000";
/// Packages in a lock file of 5 MB.
const PACKAGES: usize = 42_000;

pub fn edits(table: &mut Table) {
    for (count, lines, what) in [(50, 32_000, "828 KB"), (200, 5000, "5,000 lines")] {
        let measure = |count: usize| {
            let story = planned(&[("a.py".to_owned(), python(lines))]);
            let change = |n| edit("a.py", &format!("value * {n} +"), &format!("value * {n} -"));
            story.model.will((0..count).map(|n| change(n * 6)).chain([say("Done.")]));
            work(&resumed(&story), "plan.preview", json!([]))
        };
        let many = measure(count);
        table.time(&format!("{count} edits to a Python file of {what}"), many, None);
        table.row(
            "  against one edit",
            many.div_duration_f64(measure(1)),
            Some(count as f64 / 4.0),
            "×",
        );
    }
}

pub fn steps(table: &mut Table) {
    let measure = |steps: usize| {
        let story = Story::new("");
        let source = |n| format!("fn symbol_{n}() {{}}\n{}", tree::source(n, 3));
        (0..steps).for_each(|n| story.write(tree::name(n), source(n)));
        let step = |n| format!("{}. `{}`: Change `symbol_{n}`.\n", n + 1, tree::name(n));
        let plan = format!("# Change\n\n## Steps\n\n{}", (0..steps).map(step).collect::<String>());
        story.model.will([write_plan(&plan)]);
        story.model.otherwise(|_| say("Done."));
        work(&open(&story), "plan.enter", json!([tree::TASK]))
    };
    let thousand = measure(1000);
    table.time("A plan of 1,000 steps that each name a symbol", thousand, None);
    table.growth("  against 100", measure(100), thousand);
}

pub fn state(table: &mut Table) {
    let lock = lock_file(PACKAGES);
    let bump = |n: usize| edit("deps.lock", &format!("\"1.{n}.0\""), &format!("\"2.{n}.0\""));
    let size = |story: &Story| bytes_in(&story.state) as f64 / lock.len() as f64;

    let story = planned(&[("deps.lock".to_owned(), lock.clone())]);
    for n in 0..20 {
        story.model.will([bump(n), say("Done.")]);
        story.run(&["do", "--yes", "`deps.lock`: Raise a version"]).exits(0);
    }
    table.row(
        "State after 20 changes to a 5 MB file, against its size",
        size(&story),
        Some(2.0),
        "×",
    );

    let story = planned(&[("deps.lock".to_owned(), lock.clone())]);
    let step = |n| format!("{}. `deps.lock`: Raise version {n}.\n", n + 1);
    story.write("plan.md", (0..20).map(step).collect::<String>());
    story.model.will((0..20).map(|n| bump(n).step(n + 1)).chain([say("Done.")]));
    work(&resumed(&story), "plan.preview", json!([]));
    table.row("  with a draft of 20 steps that each change it", size(&story), Some(2.0), "×");
}

pub fn memory(table: &mut Table) {
    let text = python(500_000);
    let story = planned(&[("a.py".to_owned(), text.clone())]);
    let edits = ["value * 1 +", "value * 124000 +"].map(|old| edit("a.py", old, "2 +"));
    story.model.will([read("a.py")].into_iter().chain(edits).chain([say("Done.")]));
    let editor = resumed(&story);
    let (idle, size) = (peak_megabytes(&editor), text.len() as f64 / MEGABYTE);
    for (command, what) in [
        ("plan.preview", "Memory to read, edit and preview 500,000 lines, against their size"),
        ("plan.exit", "  and to apply them"),
    ] {
        work(&editor, command, json!([]));
        table.row(what, (peak_megabytes(&editor) - idle) / size, Some(10.0), "×");
    }
    assert!(editor.text("a.py").contains("total = 2 + 1"));
}

pub fn turns(table: &mut Table) {
    let measure = |turns: usize| {
        let story = Story::new("");
        story.configure(LIMITLESS);
        (0..turns).for_each(|n| story.write(tree::name(n), tree::source(n, 2)));
        story.model.will((0..turns).map(|n| read(&tree::name(n))).chain([say("Done.")]));
        let time = work(&open(&story), "plan.enter", json!([tree::TASK]));
        (time, (0..=turns).map(|n| story.model.request(n).raw.len()).sum::<usize>() as f64)
    };
    let ((few, few_bytes), (many, many_bytes)) = (measure(50), measure(500));
    table.time("500 turns", many, None);
    let requests = (many_bytes / few_bytes).round();
    table.row(
        "  against 50; the target is the requests' size",
        many.div_duration_f64(few),
        Some(requests),
        "×",
    );
}

pub fn events(table: &mut Table) {
    let measure = |calls: usize| {
        let story = Story::new("//- a.rs\n");
        story.configure(LIMITLESS);
        let globs = |turn| (0..50).map(move |n| glob(&format!("*{turn}_{n}")));
        story.model.will((0..calls / 50).map(|turn| globs(turn).fold(Turn::default(), Turn::and)));
        story.model.otherwise(|_| say("Done."));
        let editor = open(&story);
        work(&editor, "plan.enter", json!([tree::TASK]));
        assert_eq!(story.model.turns_left(), 0);
        editor.conversation();
        (0..10).map(|n| work(&editor, "plan.send", json!([format!("Why {n}?")]))).sum::<Duration>()
            / 10
    };
    let many = measure(5000);
    table.time("A message in a conversation of 5,000 events", many, None);
    table.growth("  against 500", measure(500), many);
}

pub fn cursor(table: &mut Table) {
    let measure = |files: Vec<(String, String)>| {
        let story = planned(&files);
        story.model.will([raise_editions(&files), say("Done.")]);
        let editor = resumed(&story);
        work(&editor, "plan.preview", json!([]));
        let at = json!({"line": 0, "character": 0});
        let range = json!({"start": at, "end": at});
        let moves = 200;
        let ask = || (0..moves).for_each(|_| drop(editor.actions_in("plan.md", &range, &[])));
        // The draft is still being stored during the first.
        ask();
        let before = processor_time(&editor);
        ask();
        (processor_time(&editor) - before) / moves
    };
    let large = measure(sources(1, 18_500));
    table.time("Code actions beside a draft of one 5 MB file", large, None);
    table.row(
        "  against one of 8 KB",
        large.div_duration_f64(measure(sources(1, 30))),
        Some(2.0),
        "×",
    );
    let many = measure(sources(300, 30));
    table.time("Code actions beside a draft of 300 files", many, None);
    table.growth("  against 30", measure(sources(30, 30)), many);
}

/// By the clock, since it mostly waits for the disk.
pub fn apply(table: &mut Table) {
    let measure = |count| {
        let files = sources(count, 30);
        let story = planned(&files);
        story.model.will([raise_editions(&files), say("Done.")]);
        let started = Instant::now();
        story.run(&["do", "--yes", "`src/`: Raise the edition"]).exits(0);
        started.elapsed()
    };
    let many = measure(300);
    table.time("`plan-ls do` that changes 300 files", many, None);
    table.growth("  against 30", measure(30), many);
}

/// These files, and a plan with a step for each.
fn planned(files: &[(String, String)]) -> Story {
    let story = Story::new("");
    story.configure(LIMITLESS);
    files.iter().for_each(|(name, text)| story.write(name, text));
    let steps = files.iter().zip(1..).map(|((name, _), n)| format!("{n}. `{name}`: Change it.\n"));
    story.write("plan.md", steps.collect::<String>());
    story
}

fn open(story: &Story) -> Editor<'_> {
    story.open(VS_CODE.option("ownPrompts", true))
}

fn resumed(story: &Story) -> Editor<'_> {
    let editor = open(story);
    editor.run("plan.resume", ["plan.md"]);
    editor
}

/// The server's processor time for a command. It waits to be told, since asking would add to that.
fn work(editor: &Editor, command: &str, arguments: Value) -> Duration {
    let before = processor_time(editor);
    editor.window().forget();
    editor.start(command, arguments);
    // Longer than a story may wait, for a build that is not optimised.
    let started = Instant::now();
    while editor.window().last("plan/status").is_none_or(|status| status["phase"] == "working") {
        assert!(started.elapsed() < Duration::from_secs(300), "{command} does not end");
        std::thread::sleep(Duration::from_millis(10));
    }
    let status = editor.settle();
    assert_eq!((&*status.phase, &status.error), ("idle", &None), "{command}");
    processor_time(editor) - before
}

fn sources(count: usize, functions: usize) -> Vec<(String, String)> {
    (0..count).map(|n| (tree::name(n), tree::source(n, functions))).collect()
}

fn raise_editions(files: &[(String, String)]) -> Turn {
    let edits = files.iter().map(|(name, _)| edit(name, "u32 = 1", "u32 = 2"));
    edits.fold(Turn::default(), Turn::and)
}

fn python(lines: usize) -> String {
    let function = |n| {
        format!(
            "def scale_the_measure_{n}(value, offset):\n    total = value * {n} + 1\n    return round(total - offset)\n\n"
        )
    };
    (0..lines / 4).map(function).collect()
}

fn lock_file(packages: usize) -> String {
    let package = |n| {
        format!(
            "[[package]]\nname = \"package-{n}\"\nversion = \"1.{n}.0\"\nchecksum = \"{n:056}\"\n\n"
        )
    };
    (0..packages).map(package).collect()
}

fn bytes_in(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
