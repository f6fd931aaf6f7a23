//! A change never lands on unsaved work, in a folder that is gone, or in the wrong one.

use plan_ls_tests::real::Neovim;
use plan_ls_tests::*;

use super::user::{User, script};

#[test]
fn typing_in_a_file_that_is_not_utf_8_holds_its_deletion_too() {
    for (typed, phase) in [("mine\n", "review"), ("", "idle")] {
        let story = Story::new("");
        story.write("old.md", b"caf\xe9\n");
        script(&story, [delete("old.md")]);
        let editor = story.open(NEOVIM);
        editor.append("old.md", typed);

        editor.run("plan.do", ["`old.md`: delete it"]).is("execute", phase);

        assert_eq!(story.exists("old.md"), phase == "review");
    }
}

#[test]
fn deleting_a_file_with_unsaved_typing_waits_in_review() {
    for client in EDITORS {
        let story = Story::new("//- old.md\nold\n");
        script(&story, [delete("old.md")]);
        let editor = story.open(client);
        editor.append("old.md", "mine\n");

        let status = editor.run("plan.do", ["`old.md`: delete it"]).is("execute", "review");
        assert_eq!((status.held_paths(), story.exists("old.md")), (vec!["old.md"], true));
        assert_has!(editor.messages(), "not saved");

        editor.run("plan.accept", ()).is("execute", "idle");
        assert_has!(editor.messages(), "Deleted old.md.");
        assert_lacks!(editor.messages(), "Changed");
        editor.undo();
        assert_eq!(editor.text("old.md"), "old\nmine\n");
    }
}

#[test]
fn typing_just_as_a_file_is_deleted_stops_the_deletion() {
    let story = Story::new("//- old.md\nold\n");
    script(&story, [delete("old.md")]);
    let editor = story.open(HELIX);
    editor.open("old.md");
    editor.before_edit_of("old.md", |window| window.append("old.md", "mine\n"));

    editor.run("plan.do", ["`old.md`: delete it"]).is("execute", "review");

    assert_eq!((editor.text("old.md"), story.exists("old.md")), ("old\nmine\n".into(), true));
}

#[test]
#[ignore = "needs nvim"]
fn typing_just_as_a_file_is_deleted_stops_the_deletion_in_the_neovim_plugin() {
    const TYPE_FIRST: &str = "local edits = require('plan-ls.edits')
        local apply = edits.apply
        edits.apply = function(workspace, edit)
            if vim.json.encode(edit):find([[\"kind\":\"delete\"]]) then
                vim.api.nvim_buf_set_lines(vim.fn.bufnr('old.md'), 0, 0, true, { 'mine' })
            end
            return apply(workspace, edit)
        end";
    let story = Story::new("//- old.md\nold\n");
    script(&story, [delete("old.md")]);
    let neovim = Neovim::start(&story, &crate::neovim::init(""), "old.md");
    neovim.lua(TYPE_FIRST);

    neovim.ex("Plan do `old.md`: delete it");
    neovim.wait_for("(require('plan-ls').status() or {}).phase == 'review'");

    assert_eq!((neovim.text("old.md"), story.exists("old.md")), ("mine\nold\n".into(), true));
}

#[cfg(unix)]
#[test]
fn a_workspace_that_was_renamed_during_the_build_is_not_made_again() {
    const REQUEST: &str = "`src/new.md`: add it";
    for client in EDITORS.map(Some).into_iter().chain([None]) {
        let (story, gate) = (Story::new("//- a.md\none\n"), Gate::new());
        story.model.will([write("src/new.md", "new\n"), say("Done.").paused(&gate)]);
        let rename = || {
            gate.reached();
            std::fs::rename(&story.root, story.path("../renamed")).unwrap();
            gate.release();
        };
        let refusal = if let Some(client) = client {
            let editor = story.open(client);
            editor.start("plan.do", [REQUEST]);
            rename();
            editor.settle().failure()
        } else {
            let running = story.spawn(&["do", "--yes", REQUEST]);
            rename();
            running.finish().exits(1).stderr
        };
        assert_has!(refusal, "does not exist");
        assert!(!story.root.exists() && !story.exists("../renamed/src"));
    }
}

#[test]
fn a_name_may_start_with_that_of_a_root() {
    const PLAN: &str =
        "# Both\n\n## Steps\n\n1. `back/demo.py`, `back/new/`, `front/app.md`: change them.\n";
    for client in EDITORS {
        let story = Story::new("//- front/app.md\nold\n//- back/demo.py\nold\n");
        let editor = story.open(client.folders(&["front", "back"]));
        story.model.will([write_plan(PLAN), say("Ready.")]);
        editor.run("plan.enter", ["Change both"]);
        let calls = [
            write("back/demo.py", "new\n"),
            write("back/new/more.py", "more\n"),
            edit("front/app.md", "old", "new"),
        ];
        script(&story, calls);

        editor.run("plan.exit", ()).is("execute", "idle");
        editor.save_all();

        let texts = ["back/demo.py", "back/new/more.py", "front/app.md"].map(|it| story.read(it));
        assert_eq!(texts, ["new\n", "more\n", "new\n"]);
        assert!(!story.exists("front/back") && !story.exists("front/front"));
    }
}

#[test]
fn a_folder_of_the_first_root_keeps_its_name() {
    let story = Story::new("//- front/back/own.py\nold\n//- back/demo.py\nold\n");
    let editor = story.open(VS_CODE.folders(&["front", "back"]));
    script(&story, [edit("back/own.py", "old", "1"), edit("back/demo.py", "old", "2")]);
    editor.ask("`back/own.py`, `back/demo.py`: change them");
    assert_eq!([editor.text("front/back/own.py"), editor.text("back/demo.py")], ["1\n", "2\n"]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bwrap"]
fn a_full_disk_leaves_the_file_that_shrinks_and_the_one_that_grows_as_they_were() {
    const SCRIPT: &str = r#"cp ../seed/* .; cat /dev/zero > filler 2> /dev/null
        "$0" do --yes '`a.txt`, `b.txt`: change them'; echo "exit $?"
        cmp a.txt ../seed/a.txt && cmp b.txt ../seed/b.txt && ls -A"#;
    let story = Story::new("");
    story.write("../seed/a.txt", "long\n".repeat(4000));
    story.write("../seed/b.txt", "short\n");
    script(&story, [write("a.txt", "short\n"), write("b.txt", &"longer\n".repeat(9000))]);
    let mut bwrap = story.command("bwrap");
    bwrap.args(["--dev-bind", "/", "/", "--size", "65536", "--tmpfs"]).arg(&story.root);
    bwrap.arg("--chdir").arg(&story.root).args(["sh", "-c", SCRIPT]).arg(binary());

    let outcome = Running::start(&mut bwrap).finish().exits(0);

    assert_has!(outcome.stderr, "No space left on device (os error 28). Nothing was changed.");
    assert!(outcome.stdout.ends_with("exit 1\na.txt\nb.txt\nfiller\n"), "{}", outcome.stdout);
}
