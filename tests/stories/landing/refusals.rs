//! What cannot land exactly does not land at all, and whoever can fix it is told how.

use plan_ls_tests::*;

use super::user::{User, files, script};

#[test]
fn doubtful_calls_go_back_to_the_model() {
    for client in EDITORS {
        let story = Story::new("//- a.rs\nfn a() {\n}\nfn b() {\n}\n");
        story.model.will([
            edit("a.rs", "}", "} // end"),
            write("a.rs", "fn a() {\n}\n// … rest unchanged\n"),
            write("a.rs", "fn a() {\n}\n").cut_off(),
            edit("a.rs", "fn b", "fn c"),
            say("Done."),
        ]);
        let editor = story.open(client);
        editor.ask("`a.rs`: Rename b");
        assert_has!(story.model.results()[0], "lines 2, 4");
        assert_has!(story.model.results()[1], "rest unchanged");
        assert_eq!(editor.text("a.rs"), "fn a() {\n}\nfn c() {\n}\n");
    }
}

#[test]
fn a_closed_file_that_is_not_utf8_is_left_as_it_is() {
    for client in EDITORS {
        let story = Story::new("");
        story.write("latin.md", b"caf\xe9 one\n");
        script(&story, [edit("latin.md", "one", "1"), write("latin.md", "1\n")]);
        let (editor, original) = (story.open(client), files(&story));
        editor.run("plan.do", ["`latin.md`: Change it"]);
        editor.save_all();
        assert_eq!(files(&story), original);
        assert_has!(story.model.results()[0].to_lowercase(), "open it");
    }
}

#[test]
fn a_file_that_was_not_named_holds_the_whole_set() {
    for client in EDITORS {
        let story = Story::new("//- a.md\none\n//- b.md\none\n");
        script(&story, [edit("a.md", "one", "1"), edit("b.md", "one", "1")]);
        let editor = story.open(client);
        assert_eq!(
            editor.run("plan.do", ["`a.md`: Change it"]).is("execute", "review").held_paths(),
            ["b.md"]
        );
        assert_eq!([editor.text("a.md"), editor.text("b.md")], ["one\n"; 2]);
    }
}

#[test]
fn editors_that_miscount_a_stray_carriage_return_are_not_asked_to_edit_past_it() {
    for client in [HELIX, NEOVIM] {
        let story = Story::new("//- a.md\none\rtwo\nthree\n");
        script(&story, [edit("a.md", "three", "3")]);
        let editor = story.open(client);
        assert_has!(editor.run("plan.do", ["`a.md`: Change it"]).failure(), "carriage return");
        assert_eq!(editor.text("a.md"), "one\rtwo\nthree\n");
    }
}

#[test]
fn a_client_without_file_operations_gets_edits_and_is_refused_the_rest() {
    let story = Story::new("//- a.md\none\n");
    let editor = story.open(VS_CODE.advertising(json!({"workspace": {"applyEdit": true}})));
    script(&story, [edit("a.md", "one", "two")]);
    editor.ask("`a.md`: Change it");
    script(&story, [edit("a.md", "two", "three"), write("b.md", "new\n")]);
    assert_has!(
        editor.run("plan.do", ["`a.md`, `b.md`: Change one and add one"]).failure(),
        "cannot create files"
    );
    assert_eq!((editor.text("a.md"), story.exists("b.md")), ("two\n".into(), false));
}
