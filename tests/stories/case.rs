//! Names that differ only in case, on whichever kind of disk the stories run.

use plan_ls_tests::*;

const PROJECT: &str = "//- src/Button.tsx\nexport const size = 1;\n";

fn ignores_case(story: &Story) -> bool {
    story.exists("SRC/BUTTON.TSX")
}

/// The names in `src`, as the disk spells them.
fn names(story: &Story) -> Vec<String> {
    story.snapshot().keys().filter_map(|name| Some(name.strip_prefix("src/")?.to_owned())).collect()
}

fn rename_and_edit(story: &Story) {
    story.model.will([
        move_file("src/Button.tsx", "src/button.tsx"),
        edit("src/button.tsx", "1", "2"),
        say("Done."),
    ]);
}

const REQUEST: &str = "`src/Button.tsx`, `src/button.tsx`: move the first to the second";

#[test]
fn a_rename_that_only_changes_case_lands_in_an_editor_and_can_be_undone() {
    for (client, is_open) in EDITORS.into_iter().flat_map(|it| [(it.clone(), true), (it, false)]) {
        let story = Story::new(PROJECT);
        let before = story.snapshot();
        rename_and_edit(&story);
        let editor = story.open(client);
        if is_open {
            editor.open("src/Button.tsx");
        }

        if editor.run("plan.do", [REQUEST]).phase == "review" {
            editor.run("plan.accept", ()).is("execute", "idle");
        }
        editor.save_all();
        assert_eq!(names(&story), ["button.tsx"]);
        assert_has!(story.read("src/button.tsx"), "size = 2");

        editor.run("plan.undo", ()).is("execute", "idle");
        editor.save_all();
        assert_eq!(story.snapshot(), before);
    }
}

#[test]
fn a_rename_that_only_changes_case_lands_from_the_terminal_and_can_be_undone() {
    let story = Story::new(PROJECT);
    let before = story.snapshot();
    rename_and_edit(&story);

    story.spawn(&["do", REQUEST]).input("y\n").finish().exits(0);
    assert_eq!(names(&story), ["button.tsx"]);
    assert_has!(story.read("src/button.tsx"), "size = 2");

    story.run(&["undo"]).exits(0);
    assert_eq!(story.snapshot(), before);
}

#[test]
fn the_model_is_never_told_to_delete_the_file_that_it_moves() {
    let story = Story::new(PROJECT);
    story.model.will([
        move_file("src/Button.tsx", "./src/Button.tsx"),
        move_file("src/Button.tsx", "SRC/Button.tsx"),
        say("Done."),
    ]);

    story.open(VS_CODE).run("plan.do", [REQUEST]);

    assert_has!(story.model.results()[0], "the same file");
    assert!(!story.model.heard("Delete it first"));
}

#[test]
fn a_name_in_another_case_reads_the_unsaved_buffer_where_it_is_the_same_file() {
    let story = Story::new(PROJECT);
    story.model.will([read("SRC/button.tsx"), say("Done.")]);
    let editor = story.open(VS_CODE);
    editor.open("src/Button.tsx");
    editor.replace("src/Button.tsx", "1", "77");

    editor.run("plan.enter", ["Look around"]);

    let result = &story.model.results()[0];
    assert_eq!(result.contains("size = 77"), ignores_case(&story), "{result}");
}
