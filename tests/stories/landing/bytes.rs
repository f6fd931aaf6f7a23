//! One table of changes. Each must give the right bytes once saved, and the original ones once undone.

use plan_ls_tests::*;

use super::user::{self, Terminal, User, escaped, eventually, files, script};

type Files = &'static [(&'static str, &'static str)];

struct Case {
    before: Files,
    calls: Vec<Turn>,
    after: Files,
}

fn cases() -> Vec<Case> {
    let case = |before, calls: &[Turn], after| Case { before, calls: calls.to_vec(), after };
    vec![
        case(
            &[("crlf.py", "a\r\nb\r\nc\r\n"), ("all.py", "x\r\ny\r\n\r\nx\r\ny\r\n")],
            &[
                edit("crlf.py", "a\nb", "a\nnew\nb"),
                edit("all.py", "x\ny", "x\nz\ny").with("replace_all", true),
            ],
            &[
                ("crlf.py", "a\r\nnew\r\nb\r\nc\r\n"),
                ("all.py", "x\r\nz\r\ny\r\n\r\nx\r\nz\r\ny\r\n"),
            ],
        ),
        case(
            &[("Makefile", "all:\n\tcc a\n")],
            &[edit("Makefile", "all:\n    cc a\n", "all:\n    cc a\n    cc $$ $& $1 ${x}\n")],
            &[("Makefile", "all:\n\tcc a\n\tcc $$ $& $1 ${x}\n")],
        ),
        case(
            &[("first.md", "\u{feff}one\n"), ("whole.md", "\u{feff}one\r\n")],
            &[
                edit("first.md", "one", "zero\none"),
                read("whole.md").and(write("whole.md", "\u{feff}two\nthree\n")),
            ],
            &[("first.md", "\u{feff}zero\none\n"), ("whole.md", "\u{feff}two\r\nthree\r\n")],
        ),
        case(
            &[("wide.md", "μ a\n😀 b\n\u{c} c\n\u{2028} d\n")],
            &[read("wide.md").and(write("wide.md", "μ A\n😀 B😁\n\u{c} C\n\u{2028} D\n"))],
            &[("wide.md", "μ A\n😀 B😁\n\u{c} C\n\u{2028} D\n")],
        ),
        case(
            &[
                ("emptied.md", "a\nb\n"),
                ("filled.md", ""),
                ("open.md", "a\nb"),
                ("cut.md", "a\nb\nc\n"),
            ],
            &[
                read("emptied.md").and(write("emptied.md", "")),
                write("filled.md", "a\n\n"),
                edit("open.md", "b", "b\nc"),
                edit("cut.md", "b\nc\n", ""),
            ],
            &[
                ("emptied.md", ""),
                ("filled.md", "a\n\n"),
                ("open.md", "a\nb\nc"),
                ("cut.md", "a\n"),
            ],
        ),
        case(
            &[("a b/[id].md", "1\n"), ("é.md", "1\n"), ("c%3A#.md", "1\n")],
            &[edit("a b\\[id].md", "1", "2"), edit("./é.md", "1", "2"), edit("c%3A#.md", "1", "2")],
            &[("a b/[id].md", "2\n"), ("é.md", "2\n"), ("c%3A#.md", "2\n")],
        ),
        case(
            &[("all.md", "1\n2\n")],
            &[
                write("new/deep/one.md", "1\n"),
                write("two.txt", "2\n"),
                write("none.md", ""),
                delete("all.md"),
            ],
            &[("new/deep/one.md", "1\n"), ("two.txt", "2\n"), ("none.md", "")],
        ),
        case(
            &[("a.md", "1\n2\n"), ("b.txt", "1\n2\n"), ("c.md", "c\n")],
            &[
                move_file("a.md", "new/a.md"),
                edit("new/a.md", "2", "two"),
                move_file("b.txt", "other/b.txt"),
                edit("other/b.txt", "2", "two"),
                move_file("c.md", "c.txt"),
            ],
            &[("new/a.md", "1\ntwo\n"), ("other/b.txt", "1\ntwo\n"), ("c.txt", "c\n")],
        ),
        case(
            &[("a.md", "a\n"), ("b.md", "b\n")],
            &[
                move_file("a.md", "t.md"),
                move_file("b.md", "a.md"),
                move_file("t.md", "b.md"),
                edit("b.md", "a", "a2"),
            ],
            &[("a.md", "b\n"), ("b.md", "a2\n")],
        ),
        case(
            &[("a.md", "a\n"), ("b.md", "b\n"), ("c.md", "c\n")],
            &[
                delete("c.md"),
                move_file("b.md", "c.md"),
                move_file("a.md", "b.md"),
                write("a.md", "new\n"),
            ],
            &[("a.md", "new\n"), ("b.md", "a\n"), ("c.md", "b\n")],
        ),
    ]
}

/// Plays every case twice: with its files closed, and with them open.
fn play(start: impl for<'a> Fn(&'a Story) -> Box<dyn User + 'a>) {
    for (case, open) in cases().iter().flat_map(|case| [(case, false), (case, true)]) {
        eprintln!("case {:?}, open: {open}", case.before[0].0);
        let story = Story::new("");
        case.before.iter().for_each(|(name, text)| story.write(name, text));
        script(&story, case.calls.clone());
        let user = start(&story);
        case.before.iter().filter(|_| open).for_each(|(name, _)| user.open_file(name));
        let expect = |from: Files, to: Files| {
            let names = from.iter().map(|(name, _)| *name);
            user.save_everything(&names.filter(|name| !story.exists(name)).collect::<Vec<_>>());
            eventually(&story, escaped(to.iter().map(|(name, text)| (*name, text.as_bytes()))));
        };
        user.ask("Make the change");
        expect(case.before, case.after);
        user.undo();
        expect(case.after, case.before);
    }
}

#[test]
fn changes_land_exactly_in_simulated_helix() {
    play(|story| Box::new(story.open(HELIX)));
}

#[test]
fn changes_land_exactly_in_simulated_neovim() {
    play(|story| Box::new(story.open(NEOVIM)));
}

#[test]
fn changes_land_exactly_in_simulated_vs_code() {
    play(|story| Box::new(story.open(VS_CODE)));
}

#[test]
fn changes_land_exactly_when_columns_count_characters() {
    play(|story| Box::new(story.open(NEOVIM_PLUGIN.encoding(Encoding::Utf32))));
}

#[test]
fn changes_land_exactly_from_the_terminal() {
    play(|story| Box::new(Terminal(story)));
}

#[test]
#[ignore = "needs nvim"]
fn changes_land_exactly_in_real_neovim() {
    play(|story| Box::new(user::neovim(story)));
}

#[test]
#[ignore = "needs hx and tmux"]
fn changes_land_exactly_in_real_helix() {
    play(|story| Box::new(user::helix(story)));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_script_stays_executable() {
    use std::os::unix::fs::PermissionsExt;
    for client in EDITORS.map(Some).into_iter().chain([None]) {
        let story = Story::new("//- run.sh\necho a\n");
        std::fs::set_permissions(story.path("run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
        story.link("alias.sh", "run.sh");
        script(&story, [edit("alias.sh", "echo a", "echo b")]);
        let user = user::start(&story, client);
        user.open_file("alias.sh");
        user.ask("`alias.sh`: Change it");
        user.save_everything(&[]);
        assert_eq!(story.read("run.sh"), "echo b\n");
        assert!(story.path("alias.sh").is_symlink());
        assert_eq!(story.path("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    }
}

#[test]
fn a_file_that_is_not_text_is_moved_untouched() {
    for client in EDITORS.map(Some).into_iter().chain([None]) {
        let story = Story::new("");
        story.write("logo.png", b"\x89PNG\0\xff");
        script(&story, [move_file("logo.png", "art/logo.png")]);
        user::start(&story, client).ask("`logo.png` -> `art/logo.png`: Move it");
        assert_eq!(files(&story), escaped([("art/logo.png", &b"\x89PNG\0\xff"[..])]));
    }
}
