//! What the sandbox costs: on one command, and on a repeated rehearsal of a Rust crate.

use crate::table::{Table, median};
use crate::tree;
use plan_ls_tests::*;
use std::time::Instant;

const COMMANDS: usize = 21;
const REHEARSALS: usize = 9;
const MODULES: usize = 25;

pub fn run(table: &mut Table) {
    if !cfg!(target_os = "linux") {
        return;
    }
    for (backend, is_copy) in [("overlay", false), ("copy", true)] {
        let mut measure = |story: Story, name: &str, target| {
            if is_copy {
                story.set_env("PATH", "/no/bubblewrap/here");
            }
            command(table, &story, &format!("{name}, on the {backend}"), target);
        };
        measure(tree::story(), "250 files", Some(50.0));
        let larger = Story::new("");
        (0..5000).for_each(|number| larger.write(tree::name(number), tree::source(number, 3)));
        measure(larger, "5,000 files", Some(100.0));
        for folder in tree::given() {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            measure(tree::story_in(folder), &name, None);
        }
    }
    rehearsal(table);
}

/// The whole turn is counted, with the search for secrets and the sweep afterwards.
fn command(table: &mut Table, story: &Story, name: &str, target: Option<f64>) {
    story.configure("plan.allow_commands = ['/bin/true']");
    let runs = (0..=COMMANDS).map(|number| plan_ls_tests::run(&format!("/bin/true {number}")));
    story.model.will(runs.chain([say("Done.")]));
    story.open(VS_CODE).run("plan.enter", [tree::TASK]).is("plan", "idle");
    for result in story.model.results() {
        assert_has!(result, "Exit code 0");
    }
    let turn = |index| story.model.request(index + 1).arrived - story.model.request(index).arrived;
    let bare = median((0..COMMANDS).map(|_| {
        let start = Instant::now();
        assert!(story.command("/bin/true").status().unwrap().success());
        start.elapsed()
    }));
    table.time(
        &format!("The sandbox adds to the first command, {name}"),
        turn(0).saturating_sub(bare),
        None,
    );
    let later = median((1..=COMMANDS).map(turn)).saturating_sub(bare);
    table.time("  to each later one", later, target);
}

/// One line changes before each `cargo test`, in turns inside the sandbox and in a copy outside.
fn rehearsal(table: &mut Table) {
    let [inside, outside] = [project(), project()];
    inside.configure("build.allow_commands = ['cargo test']");
    inside.write(
        "PLAN.md",
        "# P\n\n## Steps\n\n1. `src/m0.rs`: Edit it.\n\n## Verification\n\n`cargo test`\n",
    );
    let editor = inside.open(VS_CODE);
    editor.run("plan.resume", ["PLAN.md"]);
    inside.model.will([edit("src/m0.rs", "u32 = 1;", "u32 = 2;"), say("Done.")]);
    outside.write("src/m0.rs", tree::source(0, 30).replace("u32 = 1;", "u32 = 2;"));

    let pair = |round: usize| {
        let number = |round| format!("EDITION: u32 = {round};");
        editor.replace("src/m1.rs", &number(round), &number(round + 1));
        let start = Instant::now();
        assert_eq!(editor.run("plan.verify", ()).verdicts(), ["passed"]);
        let rehearsed = start.elapsed();

        outside.write("src/m1.rs", editor.text("src/m1.rs"));
        let start = Instant::now();
        assert!(outside.command("cargo").arg("test").output().unwrap().status.success());
        (rehearsed, start.elapsed())
    };
    // The first pair builds from nothing.
    let times: Vec<_> = (1..=REHEARSALS + 1).map(pair).collect();
    let rehearsed = median(times[1..].iter().map(|(rehearsed, _)| *rehearsed));
    let plain = median(times[1..].iter().map(|(_, plain)| *plain));
    table.time("An incremental `cargo test` outside the sandbox", plain, None);
    table.row(
        "A repeated rehearsal, against that",
        rehearsed.div_duration_f64(plain),
        Some(1.2),
        "×",
    );
}

fn project() -> Story {
    let story = Story::new("//- .gitignore\ntarget\nCargo.lock\n");
    story.write("Cargo.toml", "[package]\nname = 'sample'\nedition = '2021'\n[workspace]\n");
    let modules: String = (0..MODULES).map(|number| format!("pub mod m{number};\n")).collect();
    story.write("src/lib.rs", format!("#![allow(dead_code)]\n{modules}#[test]\nfn links() {{}}\n"));
    (0..MODULES)
        .for_each(|number| story.write(format!("src/m{number}.rs"), tree::source(number, 30)));
    for (variable, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
        let usual = std::env::home_dir().unwrap().join(usual);
        story.set_env(variable, std::env::var_os(variable).unwrap_or(usual.into()));
    }
    story
}
