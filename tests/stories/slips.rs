//! A model's slip wrecks no file and no plan, and one whose meaning is plain costs no turn.

use crate::sample::*;
use plan_ls_tests::*;

fn functions(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|n| format!("def f{n}():\n    return {n}\n\n")).collect()
}

/// A project with this one file, and a window on it.
fn with_file(name: &str, text: &str) -> Story {
    let story = Story::new(PROJECT);
    story.write(name, text);
    story
}

/// Asks for a change to the files, and gives the status and the result of each call.
#[track_caller]
pub fn changing(
    story: &Story,
    editor: &Editor,
    files: &str,
    turns: impl IntoIterator<Item = Turn>,
) -> (Status, Vec<String>) {
    let earlier = story.model.results().len();
    story.model.will(turns);
    let status = editor.run("plan.do", [format!("`{files}`: change it")]);
    assert_eq!(story.model.turns_left(), 0);
    (status, story.model.results().split_off(earlier))
}

fn why_held(status: &Status) -> String {
    status.staged["files"][0]["held"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn a_file_that_was_seen_in_part_cannot_be_rewritten() {
    let text = functions(0..1400);
    let story = with_file("big.py", &text);
    let editor = story.open(VS_CODE);
    let rewrite = || write("big.py", &functions(0..7));

    let turns = [read("big.py").with("limit", 20), rewrite(), rewrite(), done()];
    let (status, results) = changing(&story, &editor, "big.py", turns);

    status.is("execute", "idle");
    assert_has!(results[1], "have not seen all of big.py");
    assert_has!(results[2], "have not seen all of big.py");
    assert_no_edits(&editor);
}

#[test]
fn a_file_that_was_seen_page_by_page_can_be() {
    let text = functions(0..1400);
    let story = with_file("big.py", &text);
    let editor = story.open(VS_CODE);
    let page = |first: usize| read("big.py").with("offset", first).with("limit", 1500);
    let new = text.replace("return", "yield");

    let turns = [page(1).and(page(1501)).and(page(3001)), write("big.py", &new), done()];
    changing(&story, &editor, "big.py", turns).0.is("execute", "idle");

    assert_eq!(editor.text("big.py"), new);
}

#[test]
fn a_rewrite_that_drops_most_of_a_file_waits_in_review_which_says_what_goes() {
    let short = functions(0..1) + "# f1 through f11 unchanged\n";
    let in_part = functions(0..7) + "# übrige Funktionen wie gehabt\n";
    for (content, tries) in [("", 1), (&*short, 1), (&*short, 2), (&*in_part, 1)] {
        let story = with_file("a.py", &functions(0..12));
        let editor = story.open(VS_CODE);
        let turns = vec![write("a.py", content); tries].into_iter().chain([done()]);

        let (status, results) = changing(&story, &editor, "a.py", turns);

        assert_has!(results[0], "edit_file");
        assert_has!(why_held(&status), "of 24 lines, with f");
        assert_has!(why_held(&status), "f11");
        assert_no_edits(&editor);
        editor.run("plan.accept", ()).is("execute", "idle");
        assert_eq!(editor.text("a.py").trim(), content.trim());
    }
}

#[test]
fn a_model_that_is_told_of_a_loss_can_still_edit_the_whole_file() {
    let story = with_file("a.py", &functions(0..12));
    let editor = story.open(VS_CODE);
    let turns = [write("a.py", &functions(0..1)), edit("a.py", "return 11", "return 12"), done()];

    changing(&story, &editor, "a.py", turns).0.is("execute", "idle");

    assert_eq!(editor.text("a.py"), functions(0..12).replace("return 11", "return 12"));
}

#[test]
fn honest_rewrites_take_no_extra_turn() {
    let anew = functions(0..10).replace("def f", "def g").replace("return", "yield");
    let split = write("a.py", &functions(0..2)).and(write("b.py", &functions(2..12)));
    let quoted = edit("a.py", &functions(1..12), "");
    for turn in [write("a.py", &anew), split, quoted] {
        let story = with_file("a.py", &functions(0..12));
        let editor = story.open(VS_CODE);

        changing(&story, &editor, "a.py`, `b.py", [turn.and(finish())]).0.is("execute", "idle");

        assert_ne!(editor.text("a.py"), functions(0..12));
    }
}

#[test]
fn what_a_tool_added_and_escaped_line_breaks_are_refused_and_held_if_they_come_again() {
    let text = "def a():\n    return 1\n\ndef b():\n    return 2\n";
    let notice = "[Lines 1-5 of 9. For more, use offset=6.]";
    let slips = [
        (write("a.txt", "1|def a():\n2|    return 3\n3|\n4|def b():\n5|    return 2\n"), "number"),
        (edit("a.txt", "    return 2", "5|    return 3"), "number"),
        (write("a.txt", &format!("{text}{notice}\n")), "notice"),
        (edit("a.txt", "return 2", &format!("return 3\n{notice}")), "notice"),
        (write("a.txt", &text.replace('\n', "\\n")), "line breaks"),
    ];
    let story = with_file("a.txt", text);
    let editor = story.open(VS_CODE);
    for (slip, what) in slips {
        let (status, results) = changing(&story, &editor, "a.txt", [slip.clone(), done()]);
        status.is("execute", "idle");
        assert!(results.last().unwrap().starts_with("Refused"), "{results:?}");
        assert_has!(results.last().unwrap(), what);

        let (status, _) = changing(&story, &editor, "a.txt", [slip.clone(), slip, done()]);
        assert_has!(why_held(&status), what);
        editor.run("plan.reject", ());
    }
    assert_no_edits(&editor);
}

#[test]
fn broken_yaml_a_broken_notebook_and_a_recipe_without_its_tab_are_held() {
    for (name, text, old, new) in [
        ("ci.yml", "jobs:\n  a:\n    run: x\n    if: y\n", "if: y", "if: [y"),
        ("a.ipynb", "{\"cells\": [\"a\"]}\n", "\"a\"", "\"say \"a\"\""),
        ("Makefile", "all:\n\tcc a.c\n", "cc a.c\n", "cc a.c\n    strip a.out\n"),
    ] {
        let story = with_file(name, text);
        let editor = story.open(VS_CODE);

        let turns = [edit(name, old, new).and(finish()), finish()];
        let (status, results) = changing(&story, &editor, name, turns);

        assert_has!(results[0], "syntax error");
        assert_has!(why_held(&status), "syntax error");
        assert_no_edits(&editor);
    }
}

#[test]
fn a_plan_on_one_line_is_sent_back() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story.model.will([write_plan(&PLAN.replace('\n', "\\n")), done()]);

    editor.run("plan.send", ["Again"]).is("plan", "idle");

    assert_has!(story.model.last().results()[0], "line breaks");
    assert_eq!(editor.plan_text(), PLAN);
}

#[test]
fn a_revision_that_drops_most_steps_is_sent_back_once() {
    let story = Story::new(PROJECT);
    let more = "3. `src/count.rs`: count one more.\n4. `src/main.rs`: print it.\n";
    let plan = PLAN.replace(SECOND_STEP, &format!("{SECOND_STEP}{more}"));
    let editor = planned_as(&story, VS_CODE, &plan);
    let partial = "# Greet\n\n## Steps\n\n(Steps 1-3 unchanged.)\n\n4. `src/main.rs`: log it.\n";

    story.model.will([write_plan(partial).and(offer_exit()), say("Sorry.")]);
    editor.run("plan.send", ["Log it"]).is("plan", "idle");
    assert_has!(story.model.last().results()[0], "has 4 steps, and this would leave 1");
    assert_eq!(editor.plan_text(), plan);

    story.model.will([write_plan(partial), write_plan(partial), done()]);
    editor.run("plan.send", ["Keep only the last step"]).is("plan", "idle");
    assert_eq!(editor.plan_text(), partial);
}

#[test]
fn accents_and_quotes_are_forgiven_and_the_files_own_are_kept() {
    let story = with_file("cafe\u{301}/menu.md", "Cre\u{300}me is “good”.\nIt’s hot.\n");
    let editor = story.open(VS_CODE);
    let edits = edit("café/menu.md", "Crème is \"good\"", "Crème is \"fine\"").and(edit(
        "café/menu.md",
        "It's hot",
        "It's cold",
    ));

    changing(&story, &editor, "café/menu.md", [edits.and(finish())]).0.is("execute", "idle");

    assert_eq!(editor.text("cafe\u{301}/menu.md"), "Cre\u{300}me is “fine”.\nIt’s cold.\n");
}

#[test]
fn other_names_and_quoted_values_are_forgiven() {
    let story = with_file("a.py", &functions(0..3));
    let editor = story.open(VS_CODE);
    let arguments = json!({"file_path": "a.py", "old_string": "return", "new_string": "yield", "replace_all": "true"});
    let moved = json!({"from": "a.py", "to": "b.py", "symbols": "[\"f1\", \"f2\"]"});
    let calls = read("a.py").with("limit", "2").and(call("edit_file", arguments));

    let turn = calls.and(call("move_code", moved)).and(finish());
    changing(&story, &editor, "a.py`, `b.py", [turn]).0.is("execute", "idle");

    assert_eq!(editor.text("b.py").trim(), functions(1..3).replace("return", "yield").trim());
}

#[test]
#[cfg(unix)]
fn a_hook_judges_the_arguments_as_they_are_understood() {
    let story = Story::new(PROJECT);
    let guard = json!(["sh", "-c", r#"! grep -q '"path":"README.md"'"#]);
    story.configure(&format!("[[hooks]]\nwhen = 'before'\ncommand = {guard}"));

    let call = call("read_file", json!({"file_path": "README.md"}));

    assert_has!(crate::research::results(&story, &story.open(HELIX), call)[0], "Denied");
}

#[test]
fn the_model_is_told_at_once_of_an_edit_outside_the_stated_files() {
    let story = Story::new(PROJECT);
    let editor = planned(&story, VS_CODE);
    story
        .model
        .will([first_step().and(stray_edit()), edit("src/count.rs", "42", "41").and(finish())]);

    editor.run("plan.exit", ()).is("execute", "idle");

    let results = story.model.last().results();
    assert_eq!(results[0], "Staged src/greet.rs.");
    assert_has!(results[1], "Outside the stated files: src/count.rs");
    assert_eq!(built(&editor), [true, false]);
}

#[test]
fn a_model_that_cycles_is_stopped_within_20_turns() {
    let reads = vec![read("README.md"), read("src/main.rs"), read("src/count.rs")];
    for cycle in [reads, vec![read("README.md"), first_step()]] {
        let story = Story::new(PROJECT);
        let mut turns = cycle.into_iter().cycle();
        story.model.otherwise(move |_| turns.next().unwrap());

        assert_has!(story.open(HELIX).run("plan.enter", [TASK]).failure(), "stopped");

        assert!(story.model.asked() <= 20, "{} requests", story.model.asked());
        assert!(story.model.heard("going in circles"));
    }
}
