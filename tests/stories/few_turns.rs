//! Tools and results that save a request, or the retyping of text.

use crate::research::results;
use crate::sample::*;
use crate::slips::changing;
use plan_ls_tests::*;

const SHAPES: &str = "\
import math


# Round things.
@cache(
    size=3,
)
def area(r):
    return math.pi * r * r


class Box:
    def area(self):
        return self.side**2


def last():
    return area(1)
";

fn shapes() -> Story {
    let story = Story::new(PROJECT);
    story.write("shapes.py", SHAPES);
    story
}

fn replace(pattern: &str, new: &str, glob: &str) -> Turn {
    call("replace", json!({"pattern": pattern, "new": new, "glob": glob}))
}

fn move_code(to: &str) -> Turn {
    call("move_code", json!({"from": "shapes.py", "to": to}))
}

#[test]
fn a_task_with_a_note_takes_four_requests() {
    let story = Story::new(PROJECT);
    story.model.will([
        read("src/greet.rs").and(read("README.md")),
        write_plan(PLAN).and(offer_exit().with("reply", "Two lines.")),
        edit_plan("to Welcome", "to Welcome back").and(offer_exit()),
        first_step().and(second_step()).and(finish()),
    ]);
    let editor = story.open(VS_CODE);

    let status = editor.run("plan.enter", [TASK]).is("plan", "idle");
    assert_eq!((status.offer, status.reply.as_deref()), (true, Some("Two lines.")));
    editor.wait_for_text(&editor.conversation(), "Two lines.");

    assert!(editor.run("plan.send", ["Say back too"]).is("plan", "idle").offer);
    assert_eq!(editor.plan_text(), PLAN.replace("to Welcome", "to Welcome back"));
    assert_lacks!(story.model.last().text(), "cancelled");

    editor.run("plan.exit", ()).is("execute", "idle");
    assert_eq!((built(&editor), story.model.asked()), ([true, true], 4));
}

#[test]
fn a_new_finding_keeps_the_turn_open_once_and_names_its_line() {
    let story = Story::new(PROJECT);
    let plan = PLAN.replace("Change the word", "Change `salutation`");
    let reads = read("src/greet.rs").and(read("README.md"));
    story.model.will([reads.and(write_plan(&plan)).and(offer_exit()), offer_exit()]);
    let editor = story.open(VS_CODE);

    assert!(editor.run("plan.enter", [TASK]).is("plan", "idle").offer);
    let results = story.model.last().results();
    assert_has!(results[2], "- Line 13: salutation");
    assert_has!(results[3], "not over");

    story.model.will([edit_plan("warmly", "kindly").and(offer_exit())]);
    assert!(editor.run("plan.send", ["Kindly"]).is("plan", "idle").offer);
}

#[test]
fn a_risk_that_seems_to_lack_its_mitigation_costs_no_turn() {
    let story = Story::new(PROJECT);
    let plan = PLAN.replace("## Risks\n", "## Risks\n- The docs are stale until the release\n");
    let reads = read("src/greet.rs").and(read("README.md"));
    story.model.will([reads.and(write_plan(&plan)).and(offer_exit()), done()]);
    let editor = story.open(VS_CODE);

    assert!(editor.run("plan.enter", [TASK]).is("plan", "idle").offer);
    assert_eq!(story.model.asked(), 1);
    editor.run("plan.send", ["Thanks"]);
    assert!(story.model.heard("This risk has no mitigation"));
}

#[test]
fn an_unread_file_costs_a_turn_only_if_it_is_code() {
    for (name, requests) in [("NEWS.txt", 1), ("src/zz.rs", 2)] {
        let story = Story::new(PROJECT);
        story.write(name, "// Qq\n");
        let plan = PLAN.replace(SECOND_STEP, &format!("2. `{name}`: Add a line.\n"));
        let offer = read("src/greet.rs").and(write_plan(&plan)).and(offer_exit());
        story.model.will([offer, offer_exit()]);

        assert!(story.open(VS_CODE).run("plan.enter", [TASK]).is("plan", "idle").offer);
        assert_eq!(story.model.asked(), requests, "{name}");
    }
}

#[test]
fn a_failed_call_keeps_the_turn_open_wherever_finish_stands() {
    let miss = || edit("README.md", "It says hullo.", "It says welcome.");
    for turn in [miss().and(finish()), finish().and(miss())] {
        let story = Story::new(PROJECT);
        let editor = planned(&story, VS_CODE);
        story.model.will([first_step().and(turn), second_step().and(finish())]);

        editor.run("plan.exit", ()).is("execute", "idle");

        assert_has!(story.model.last().latest(), "It says hello.");
        assert_eq!(built(&editor), [true, true]);
    }
}

#[test]
fn a_plan_edit_merges_with_typing_and_a_miss_shows_the_closest_lines() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    let gate = Gate::new();
    let edits = edit_plan("Greet warmly", "Greet kindly").and(edit_plan("kindly", "very kindly"));
    story.model.will([
        edit_plan("Swap the words where they stand.", "x"),
        edits.and(offer_exit()).paused(&gate),
    ]);

    editor.start("plan.send", ["Be kinder"]);
    gate.reached();
    editor.replace(&editor.plan(), "release notes", "changelog");
    gate.release();
    editor.settle().is("plan", "idle");

    assert_has!(story.model.last().results()[0], "Swap the word where it stands.");
    let expected = PLAN.replace("warmly", "very kindly").replace("release notes", "changelog");
    assert_eq!(editor.plan_text(), expected);
}

#[test]
fn grep_shows_context_and_with_few_hits_their_definitions() {
    let story = shapes();
    story.write("many.py", "def f():\n    hit()\n    other()\n".repeat(30));
    let calls = grep(r"math\.pi|side")
        .and(grep(r"^import|^class|def area\(self").with("context", 1))
        .and(grep("side").with("context", 0))
        .and(grep("hit"));

    let found = results(&story, &story.open(HELIX), calls);

    let definitions = "8|def area(r):\n9|    return math.pi * r * r\n--\n13|    def area(self):\n14|        return self.side**2\n";
    assert_eq!(found[0], format!("shapes.py\n{definitions}"));
    let context = "1|import math\n2|\n--\n11|\n12|class Box:\n13|    def area(self):\n14|        return self.side**2\n";
    assert_eq!(found[1], format!("shapes.py\n{context}"));
    assert_eq!(found[2], "shapes.py\n14|        return self.side**2\n");
    assert_lacks!(found[3], "other");
}

#[test]
fn read_file_gives_one_definition() {
    let story = shapes();
    let symbol = |name: &str| read("shapes.py").with("symbol", name);

    let found = results(
        &story,
        &story.open(HELIX),
        symbol("area").and(symbol("Box.area")).and(symbol("lost")),
    );

    assert!(found[0].starts_with("4|# Round things.\n5|@cache(\n"), "{}", found[0]);
    assert_lacks!(found[0], "Box");
    assert_lacks!(found[0], "For more");
    assert_has!(found[0], "also defined at lines 13-14");
    assert!(found[1].starts_with("13|    def area(self):\n14|"), "{}", found[1]);
    assert_has!(found[2], "It defines: last");
}

#[test]
fn a_definition_that_is_cut_says_where_it_goes_on() {
    let story = shapes();
    story.write("long.py", format!("def long():\n{}", "    print('a line')\n".repeat(3000)));

    let found = results(&story, &story.open(HELIX), read("long.py").with("symbol", "long"));

    assert_has!(found[0], "of 3001. For more, use offset=");
}

#[test]
fn replace_changes_every_match_and_reports_counts_and_samples() {
    let story = shapes();
    story.write("lib/use.py", "a = area(2)\r\nb = areas\r\n");
    story.write("notes.md", "area(3)\n");
    let editor = story.open(VS_CODE);

    let turns = [replace(r"\barea\((\w+)\)", "size_$1_of($1, '$x')", "*.py"), done()];
    let (status, results) = changing(&story, &editor, "**/*.py", turns);

    assert_has!(results[0], "4 places in 2 files");
    assert_has!(results[0], "lib/use.py (1): 1|a = size_2_of(2, '$x')");
    assert_eq!(status.staged_paths().len(), 2);
    editor.run("plan.accept", ()).is("execute", "idle");
    assert_eq!(editor.text("lib/use.py"), "a = size_2_of(2, '$x')\r\nb = areas\r\n");
    assert_eq!(editor.text("notes.md"), "area(3)\n");
}

#[test]
fn replace_is_whole_or_not_at_all_and_keeps_to_bounds_and_masks() {
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let story = Story::new(PROJECT);
    story.write("a.py", format!("TOKEN = '{token}'\n"));
    story.write("b.py", "print(TOKEN)\n");
    story.write("c.txt", b"TOKEN caf\xe9\n");
    story.write(".env", "TOKEN=swordfish\n");
    let editor = story.open(VS_CODE);
    let turns = [
        replace("TOKEN", "KEY", "**"),
        replace("a1B2", "x", "*.py"),
        replace("TOKEN", "KEY", "*.py"),
        done(),
    ];

    let (status, results) = changing(&story, &editor, "a.py", turns);

    assert_has!(results[0], "Nothing was replaced. `c.txt`");
    assert_has!(results[1], "changes nothing");
    assert_has!(results[2], "Outside the stated files: b.py");
    assert_eq!(status.held_paths(), ["b.py"]);
    assert!(!story.model.heard("a1B2c3a1B2c3") && !story.model.heard("swordfish"));
    editor.run("plan.accept", ()).is("execute", "idle");
    assert_eq!(editor.text("a.py"), format!("KEY = '{token}'\n"));
}

#[test]
fn move_code_takes_definitions_with_their_comments_or_lines() {
    let story = shapes();
    story.write("old.py", "import os\n");
    let editor = story.open(VS_CODE);
    let by_name = move_code("new.py").with("symbols", json!(["last", "area"]));
    let turn = by_name.and(move_code("old.py").with("lines", "4-6")).and(finish());

    changing(&story, &editor, "*.py", [turn]).0.is("execute", "idle");

    let (round, rest) =
        SHAPES.strip_prefix("import math\n\n\n").unwrap().split_once("class").unwrap();
    let (class, last) = rest.split_once("\n\n\n").unwrap();
    assert_eq!(editor.text("new.py"), format!("{round}{last}"));
    assert_eq!(editor.text("old.py"), format!("import os\n\n\nclass{class}\n"));
    assert_eq!(editor.text("shapes.py"), "import math\n");
}

#[test]
fn move_code_moves_no_secret_and_nothing_by_halves() {
    let story = shapes();
    let secret = format!("{SHAPES}\n\ndef key():\n    return 'ghp_{}'\n", "a1B2c3".repeat(6));
    story.write("shapes.py", secret);
    let editor = story.open(VS_CODE);
    let calls = move_code("new.py")
        .with("symbols", json!(["key"]))
        .and(move_code("new.py").with("symbols", json!(["last", "lost"])))
        .and(move_code("new.py").with("lines", json!([3, 99])))
        .and(move_code(".env").with("lines", "1-2"));

    let (_, results) = changing(&story, &editor, "*.py", [calls, done()]);

    for (result, why) in results.iter().zip(["secret", "does not define", "within 1-22", "refused"])
    {
        assert_has!(result, why);
    }
    assert_no_edits(&editor);
}

#[test]
#[ignore = "needs bwrap"]
fn a_script_on_stdin_edits_in_bulk_and_the_model_is_told_what_changed() {
    let story = shapes();
    story.configure("build.allow_commands = ['sh']");
    let editor = story.open(VS_CODE);
    let script = |text: &str| run("sh").with("stdin", text).with("keep", true);

    let turns = [script("sed -i 's/area/size/' shapes.py; echo 'x = 1' > made.py"), done()];
    let (status, results) = changing(&story, &editor, "*.py", turns);
    status.is("execute", "idle");
    assert_has!(results[0], "made.py (new), shapes.py (+3 -3)");
    assert_eq!(editor.text("shapes.py"), SHAPES.replace("area", "size"));

    let (status, _) =
        changing(&story, &editor, "*.py", [script(": > shapes.py").and(finish()), finish()]);
    assert_eq!(status.held_paths(), ["shapes.py"]);
}

/// Build output stays between commands, so a second run fails.
fn with_a_check_that_passes_once(story: &Story) -> Editor<'_> {
    story.write(".gitignore", "target/\n");
    story.write("check.sh", "mkdir target && touch target/ran");
    story.configure("build.allow_commands = ['sh check.sh']");
    let start = PLAN.split("## Verification").next().unwrap();
    planned_as(story, VS_CODE, &format!("{start}## Verification\n\n```verify\nsh check.sh\n```\n"))
}

#[test]
#[ignore = "needs bwrap"]
fn a_check_that_has_just_passed_on_the_same_files_is_not_run_again() {
    let check = || run("sh check.sh");
    for (turn, verdict) in [
        (first_step().and(second_step()).and(check()), "passed"),
        (first_step().and(check()).and(second_step()), "failed"),
    ] {
        let story = Story::new(PROJECT);
        let editor = with_a_check_that_passes_once(&story);
        story.model.will([turn.and(finish())]);
        story.model.otherwise(|_| done());

        assert_eq!(editor.run("plan.exit", ()).verdicts(), [verdict]);
    }
}

#[test]
#[ignore = "needs bwrap"]
fn exit_repeats_a_previews_checks_only_if_something_has_changed() {
    let changes: [fn(&Story, &Editor); 3] = [
        |_, _| {},
        |story, _| story.write("src/count.rs", "// saved elsewhere\n"),
        |_, editor| editor.append("src/main.rs", "// unsaved\n"),
    ];
    for (change, verdict) in changes.into_iter().zip(["passed", "failed", "failed"]) {
        let story = Story::new(PROJECT);
        let editor = with_a_check_that_passes_once(&story);
        story.model.will(build());
        assert_eq!(editor.run("plan.preview", ()).verdicts(), ["passed"]);

        change(&story, &editor);

        assert_eq!(editor.run("plan.exit", ()).verdicts(), [verdict]);
    }
}

#[test]
#[ignore = "needs bwrap"]
fn instructions_and_schemas_fit_in_8_kb_with_every_tool() {
    let story = Story::new(PROJECT);
    story.configure("plan.allow_commands = ['cargo test', 'ls']\nbuild.allow_commands = ['cargo test', 'cargo fmt']\nweb.allow_domains = ['docs.rs']");
    let editor = planned(&story, VS_CODE);
    story.model.will(build());
    editor.run("plan.exit", ());

    for request in story.model.requests() {
        assert!(request.tools().contains(&"run") && request.tools().contains(&"web_fetch"));
        assert!(request.fixed_bytes() <= 8192, "{} bytes", request.fixed_bytes());
    }
}
