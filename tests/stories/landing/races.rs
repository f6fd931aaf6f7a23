//! The user, or another program, gets in between: nothing typed is lost, and nothing lands in part.

use plan_ls_tests::*;

use super::user::{self, User, escaped, eventually, files, script};

const FILES: &str = "//- a.md\none\ntwo\n//- b.md\none\ntwo\n//- old.md\nold\n";
const REQUEST: &str = "`a.md`, `b.md`, `new.md`, `old.md`: Change two, add one and delete one";

fn calls() -> Turn {
    edit("a.md", "two", "2")
        .and(edit("b.md", "two", "2"))
        .and(write("new.md", "new\n"))
        .and(delete("old.md"))
}

/// Starts the change, and holds the model once its edits are staged.
fn staged(story: &Story, start: impl FnOnce()) -> Gate {
    let gate = Gate::new();
    story.model.will([calls(), say("Done.").paused(&gate)]);
    start();
    gate.reached();
    gate
}

#[test]
fn typing_during_the_build_is_kept_and_so_is_typing_before_an_undo() {
    for client in EDITORS {
        let story = Story::new(FILES);
        let editor = story.open(client);
        let gate = staged(&story, || drop(editor.start("plan.do", [REQUEST])));
        editor.replace("a.md", "one", "zero\none!");
        editor.window().change_on_disk("b.md", "formatted\none\ntwo\n");
        editor.status();
        gate.release();
        editor.settle().is("execute", "idle");
        assert_eq!(editor.text("a.md"), "zero\none!\n2\n");
        assert_eq!(editor.text("b.md"), "formatted\none\n2\n");

        editor.append("a.md", "three\n");
        editor.undo();
        assert_eq!(editor.text("a.md"), "zero\none!\ntwo\nthree\n");
    }
}

#[test]
fn typing_on_a_changed_line_stops_the_whole_set_and_is_shown() {
    for client in EDITORS {
        let story = Story::new(FILES);
        let (editor, original) = (story.open(client), files(&story));
        let gate = staged(&story, || drop(editor.start("plan.do", [REQUEST])));
        editor.replace("b.md", "two", "mine");
        editor.status();
        gate.release();
        assert_eq!(editor.settle().held_paths(), ["b.md"]);
        assert_has!(editor.text(&editor.diff()), "mine");
        assert_eq!(
            (editor.text("a.md"), editor.text("b.md")),
            ("one\ntwo\n".into(), "one\nmine\n".into())
        );
        assert_eq!(files(&story), original);
    }
}

/// Neovim checks only its first entry, and no version 0, so there every file meets another fate.
#[test]
fn typing_while_the_edit_is_on_its_way_is_kept() {
    for client in EDITORS {
        for (name, edited_before) in
            [("a.md", false), ("a.md", true), ("b.md", false), ("b.md", true)]
        {
            let story = Story::new(FILES);
            script(&story, [calls()]);
            let editor = story.open(client.clone());
            for name in ["b.md", "a.md"] {
                editor.open(name);
                if edited_before {
                    editor.replace(name, "one", "one");
                }
            }
            editor.before_edit_of(name, move |window| window.replace(name, "one", "typed\none"));
            editor.run("plan.do", [REQUEST]).is("execute", "idle");
            editor.save_all();
            for file in ["a.md", "b.md"] {
                assert_eq!(
                    story.read(file),
                    if file == name { "typed\none\n2\n" } else { "one\n2\n" }
                );
            }
            assert_eq!((story.read("new.md"), story.exists("old.md")), ("new\n".into(), false));
        }
    }
}

#[test]
fn a_set_that_the_editor_applies_in_part_is_rolled_back() {
    for client in EDITORS {
        for name in ["b.md", "new.md", "old.md"] {
            let story = Story::new(FILES);
            script(&story, [calls()]);
            let (editor, original) = (story.open(client.clone()), files(&story));
            editor.window().protect(name);
            assert_has!(editor.run("plan.do", [REQUEST]).failure(), "Nothing was changed");
            assert_eq!(files(&story), original);
            assert_eq!([editor.text("a.md"), editor.text("b.md")], ["one\ntwo\n"; 2]);
        }
    }
}

#[test]
fn no_code_is_lost_by_quitting_without_saving() {
    for client in EDITORS {
        let story = Story::new(FILES);
        script(&story, [calls()]);
        let (editor, original) = (story.open(client.clone()), files(&story));
        editor.ask(REQUEST);
        assert_has!(editor.messages(), "unsaved");
        editor.quit();
        assert_eq!((story.read("new.md"), story.exists("old.md")), (String::new(), false));

        let editor = story.open(client);
        assert_eq!(editor.run("plan.undo", ()).error, None);
        editor.save_all();
        assert_eq!(files(&story), original);
    }
}

#[test]
fn undo_spares_a_created_file_that_was_typed_in() {
    for client in EDITORS {
        let story = Story::new(FILES);
        script(&story, [calls()]);
        let editor = story.open(client);
        editor.ask(REQUEST);
        editor.append("new.md", "mine\n");
        editor.run("plan.undo", ["others"]).is("execute", "idle");
        editor.wait_for_message("Not undone: new.md");
        assert_eq!(editor.text("new.md"), "new\nmine\n");
    }
}

/// Helix keeps a deleted file's buffer, and saves neither an unchanged one nor one older than its file.
fn a_deleted_file_that_is_still_open_comes_back(story: &Story, user: &dyn User) {
    let original = files(story);
    script(story, [delete("old.md")]);
    user.open_file("old.md");
    user.ask("`old.md`: Delete it");
    assert!(!story.exists("old.md"));
    user.undo();
    user.save_everything(&[]);
    eventually(story, original);
}

/// Helix tells us nothing of plain text, so each edit rests on our memory of the one before.
fn unreported_edits_build_on_each_other(story: &Story, user: &dyn User) {
    story.write("notes.txt", "one\ntwo\n");
    script(story, [edit("notes.txt", "one", "zero\none")]);
    user.ask("`notes.txt`: Change it");
    script(story, [edit("notes.txt", "one\ntwo", "one\n2")]);
    user.ask("`notes.txt`: Change it again");
    user.undo();
    user.save_everything(&[]);
    let mut expected = files(story);
    expected.extend(escaped([("notes.txt", &b"zero\none\ntwo\n"[..])]));
    eventually(story, expected);
}

#[test]
fn helix_copes_with_buffers_that_it_keeps_or_does_not_report() {
    let story = Story::new(FILES);
    let editor = story.open(HELIX);
    a_deleted_file_that_is_still_open_comes_back(&story, &editor);
    unreported_edits_build_on_each_other(&story, &editor);
    assert_has!(editor.messages(), "Unconfirmed");
}

#[test]
fn unreported_typing_in_helix_is_never_edited_over() {
    let story = Story::new("//- notes.txt\none\n");
    script(&story, [edit("notes.txt", "one", "1")]);
    let editor = story.open(HELIX);
    editor.ask("`notes.txt`: Change it");
    editor.replace("notes.txt", "1", "mine 1");
    assert_has!(editor.run("plan.undo", ()).failure(), "cannot see");
    assert_eq!(editor.text("notes.txt"), "mine 1\n");

    editor.close("notes.txt");
    editor.undo();
    assert_eq!(editor.text("notes.txt"), "one\n");
}

#[test]
#[ignore = "needs hx and tmux"]
fn real_helix_copes_with_buffers_that_it_keeps_or_does_not_report() {
    let story = Story::new(FILES);
    let helix = user::helix(&story);
    a_deleted_file_that_is_still_open_comes_back(&story, &helix);
    unreported_edits_build_on_each_other(&story, &helix);

    helix.open_file("notes.txt");
    helix.type_text("imine ");
    helix.escape();
    user::command_in(&helix, "plan.undo");
    assert_has!(user::settle_in(&helix).failure(), "cannot see");
}

fn landed_with_typing_in(name: &str) -> Snapshot {
    let text = |file| (file, if file == name { &b"typed\none\n2\n"[..] } else { b"one\n2\n" });
    escaped([text("a.md"), text("b.md"), ("new.md", b"new\n")])
}

#[test]
#[ignore = "needs nvim"]
fn real_neovim_keeps_typing_that_it_has_not_reported_yet() {
    const TYPE_FIRST: &str = "local name, apply = ..., vim.lsp.handlers['workspace/applyEdit']
        vim.lsp.handlers['workspace/applyEdit'] = function(err, params, context)
            if name and vim.json.encode(params):find(name, 1, true) then
                vim.api.nvim_buf_set_lines(vim.fn.bufnr(name), 0, 0, true, { 'typed' })
                name = nil
            end
            return apply(err, params, context)
        end";
    for (name, edited_before) in [("a.md", false), ("a.md", true), ("b.md", false), ("b.md", true)]
    {
        let story = Story::new(FILES);
        script(&story, [calls()]);
        let neovim = user::neovim(&story);
        for name in ["b.md", "a.md"] {
            neovim.open_file(name);
            if edited_before {
                neovim.ex("1substitute/one/one/");
            }
        }
        neovim.call(TYPE_FIRST, name.into());
        neovim.ask(REQUEST);
        neovim.save_everything(&[]);
        eventually(&story, landed_with_typing_in(name));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs hx and tmux"]
fn real_helix_keeps_typing_that_has_not_reached_the_server_yet() {
    // The server's input passes through a `cat` that the story can stop.
    const LANGUAGES: &str = r#"
        language = [{ name = "markdown", language-servers = ["plan-ls"] }]
        [language-server.plan-ls]
        command = "sh"
        args = ["-c", "sh -c 'echo $$ > ~/cat.pid; exec cat' | plan-ls --stdio"]"#;
    let story = Story::new(FILES);
    story.write(story.home.join(".config/helix/languages.toml"), LANGUAGES);
    let helix = real::Helix::start(&story, "a.md");
    helix.open_file("b.md");
    let signal = |name: &str| {
        let kill = format!("kill -{name} $(cat ~/cat.pid)");
        Running::start(story.command("sh").args(["-c", &kill])).finish().exits(0);
    };
    let gate = staged(&story, || drop(user::command_in(&helix, &format!("plan.do \"{REQUEST}\""))));
    signal("STOP");
    helix.open_file("b.md");
    helix.type_text("ityped\r");
    helix.escape();
    gate.release();
    helix.wait_for_log("outdated workspace edit");
    signal("CONT");
    user::settle_in(&helix).is("execute", "idle");
    helix.save_everything(&[]);
    eventually(&story, landed_with_typing_in("b.md"));
}

#[test]
fn a_client_that_reports_nothing_leaves_edits_unconfirmed() {
    for client in [HELIX, NEOVIM, VS_CODE] {
        let story = Story::new(FILES);
        script(&story, [calls()]);
        let editor = story.open(client.silent());
        editor.open("a.md");
        editor.ask(REQUEST);
        assert_has!(editor.messages(), "Unconfirmed");
        editor.save_all();
        let landed = [("a.md", &b"one\n2\n"[..]), ("b.md", b"one\n2\n"), ("new.md", b"new\n")];
        assert_eq!(files(&story), escaped(landed));
    }
}

#[test]
fn edits_build_on_those_that_an_open_document_never_reported() {
    let story = Story::new(FILES);
    let editor = story.open(VS_CODE.silent());
    editor.open("a.md");

    for (old, new) in [("one", "zero\n1"), ("two", "2")] {
        script(&story, [edit("a.md", old, new)]);
        editor.ask("`a.md`: Change it");
    }
    assert_eq!(editor.text("a.md"), "zero\n1\n2\n");
    editor.run("plan.undo", ());
    assert_eq!(editor.text("a.md"), "zero\n1\ntwo\n");

    editor.run("plan.enter", ());
    editor.open(&editor.plan());
    for plan in ["# One\n", "# Two\n"] {
        story.model.will([write_plan(plan), say("Done.")]);
        editor.run("plan.send", ["Plan"]).is("plan", "idle");
        assert_eq!(editor.plan_text(), plan);
    }
}

#[test]
fn more_edits_than_an_editor_should_get_at_once_still_land_exactly() {
    let story = Story::new("");
    let text = |word: &str| (0..1300).map(|n| format!("{n} é {word}\nkept\n")).collect::<String>();
    story.write("long.md", text("old"));
    script(&story, [edit("long.md", "old", "newer").with("replace_all", true)]);
    let editor = story.open(NEOVIM);
    editor.ask("`long.md`: Change it");
    assert_eq!(editor.text("long.md"), text("newer"));
}
