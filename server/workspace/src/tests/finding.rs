//! grep, glob and symbols.

use super::*;

#[test]
fn ignore_files_count_without_a_repository_and_hidden_files_are_searched() {
    let fixture = Fixture::new(
        "=== .gitignore\n*.log\n/out/\ndist\n=== a.log\nword\n=== b.log (open)\nword\n=== .github/ci\nword
=== out/dist/a\nword\n=== src/.gitignore\n!keep.log\n=== src/keep.log\nword\n=== src/b.log\nword
=== src/out/a\nword\n",
    );
    let view = fixture.view();
    assert_eq!(
        grep(&view, "word"),
        ".github/ci\n1|word\nsrc/keep.log\n1|word\nsrc/out/a\n1|word\n"
    );
    let within =
        |path: &str| view.grep(&Grep { path: Some(path.into()), ..pattern("word") }).unwrap().text;
    assert_eq!(within("src"), "src/keep.log\n1|word\nsrc/out/a\n1|word\n");
    assert_eq!(within("out"), "out/dist/a\n1|word\n");
    assert_eq!(within("a.log"), "a.log\n1|word\n");
}

#[test]
fn a_repository_inside_another_has_its_own_rules() {
    let fixture = Fixture::new(
        "=== .gitignore\n*.log\n=== a.log\n=== sub/.git/info/exclude\nb.log\n=== sub/a.log\n=== sub/b.log\n",
    );
    assert_eq!(fixture.view().glob("*.log", 0).unwrap(), "sub/a.log\n");
}

#[test]
fn results_are_never_stale() {
    let fixture = Fixture::new("=== .gitignore\nb\n=== a\nold\n=== b\nnew\n=== c\nnew\n");
    let view = fixture.view();
    assert_eq!(grep(&view, "new"), "c\n1|new\n");
    fixture.write("a", "new\n");
    fixture.write(".gitignore", "c\n");
    assert_eq!(grep(&view, "new"), "a\n1|new\nb\n1|new\n");
}

#[test]
fn a_file_that_vanishes_during_a_walk_is_passed_over() {
    let fixture = Fixture::new("=== a\n=== b/c\n=== d/e\n");
    let view = fixture.view();
    let mut paths = crate::walk::Walk::of_folders(&view).paths();
    assert_eq!(paths.next(), Some(fixture.path("a")));
    fs::remove_dir_all(fixture.path("b")).unwrap();
    assert_eq!(paths.collect::<Vec<_>>(), [fixture.path("d/e")]);
}

#[test]
fn anchors_know_of_crlf_and_the_mark() {
    let fixture = Fixture::new("=== a\n\u{feff}One\r\ntwo\r\n=== b (open)\none\r\n");
    let view = fixture.view();
    let any_case = Grep { ignore_case: true, ..pattern("^one$") };
    assert_eq!(view.grep(&any_case).unwrap().text, "a\n1|One\nb\n1|one\n");
    assert_eq!(grep(&view, "^one$"), "b\n1|one\n");
    assert_has(&grep(&view, "^$"), "No matches");
    assert_eq!(grep(&view, r"two\r"), "a\n2|two\n");
}

#[test]
fn bad_patterns_say_how_to_fix_them() {
    let fixture = Fixture::new("=== src/a\n");
    let view = fixture.view();
    for regex in ["open(", "(?<=a)b", r"a\nb", r"(\w{1000}){1000}"] {
        assert_has(&view.grep(&pattern(regex)).unwrap_err().to_string(), "backslash");
    }
    assert_has(&view.glob("*.{rs", 0).unwrap_err().to_string(), "not a valid glob");
    assert!(
        view.grep(&Grep { path: Some("lib".into()), ..pattern("a") }).unwrap_err().is_missing()
    );
    assert!(view.grep(&Grep { offset: usize::MAX, ..pattern("a") }).is_err());
}

#[test]
fn pages_of_a_large_tree_join_up_in_order() {
    let fixture = Fixture::new("");
    let name = |n: usize| format!("{:02}/{n:04}{}", n / 50, "x".repeat(60));
    (0..600).for_each(|n| fixture.write(&name(n), format!("hit {n}\nhit {n}\n")));
    let view = fixture.view();
    let follow = |page: &dyn Fn(usize) -> String| {
        let (mut all, mut offset) = (String::new(), 0);
        loop {
            let text = page(offset);
            assert!(text.len() <= 30_000);
            let Some((results, note)) = text.split_once("[Cut") else {
                assert!(offset > 0);
                return all + &text;
            };
            all += results;
            offset = note.split(['=', '.']).find_map(|it| it.parse().ok()).unwrap();
        }
    };
    let names: String = (0..600).map(|n| name(n) + "\n").collect();
    assert_eq!(follow(&|offset| view.glob("*", offset).unwrap()), names);
    let found = follow(&|offset| view.grep(&Grep { offset, ..pattern("hit") }).unwrap().text);
    let expected = (0..600).flat_map(|n| [format!("1|hit {n}"), format!("2|hit {n}")]);
    assert!(found.lines().filter(|line| line.contains('|')).eq(expected));
}

#[test]
fn globs_are_read_as_models_write_them() {
    let fixture =
        Fixture::new("=== a.rs\nx\n=== src/b.rs\nx\n=== src/[id]/c.ts\nx\n=== src/i/d.tsx\nx\n");
    let view = fixture.view();
    let absolute = crate::paths::slashed(&fixture.path("src/*.rs"));
    for (glob, expected) in [
        ("*.rs", "a.rs src/b.rs"),
        ("./*.rs", "a.rs"),
        ("src/*.rs", "src/b.rs"),
        ("src\\*.rs", "src/b.rs"),
        (&absolute, "src/b.rs"),
        ("**/*.{ts,tsx}", "src/[id]/c.ts src/i/d.tsx"),
        ("src/[id]/*.ts", "src/[id]/c.ts"),
        ("src/\\[id\\]/*.ts", "src/[id]/c.ts"),
        ("src/[a-c].rs", "src/b.rs"),
        ("src/i", "src/i/d.tsx"),
        ("src/i/", "src/i/d.tsx"),
    ] {
        let names = |text: String| text.replace("1|x\n", "").trim().replace('\n', " ");
        assert_eq!(names(view.glob(glob, 0).unwrap()), expected, "glob {glob}");
        let grep = Grep { glob: Some(glob.into()), ..pattern("x") };
        assert_eq!(names(view.grep(&grep).unwrap().text), expected, "grep {glob}");
    }
    let others = Grep { path: Some("src".into()), glob: Some("!*.ts*".into()), ..pattern("x") };
    assert_eq!(view.grep(&others).unwrap().text, "src/b.rs\n1|x\n");
}

#[test]
fn a_symbol_is_found_at_its_definition_before_its_uses() {
    let fixture = Fixture::new(
        "=== a.rs\nimpl Store {}\nfn reopen() { open(); flush() }\n=== b.rs\nstruct Store;\nfn open() {}
=== c.rs\nfn open() {}\n",
    );
    let view = fixture.view();
    let at = |name, line| Some((fixture.path(name), line));
    assert_eq!(view.find_symbol("Store", &[]), at("b.rs", 1));
    assert_eq!(view.find_symbol("Store::open()", &[fixture.path("a.rs")]), at("b.rs", 2));
    assert_eq!(view.find_symbol("open", &[fixture.path("c.rs")]), at("c.rs", 1));
    assert_eq!(view.find_symbol("flush", &[]), at("a.rs", 2));
    assert_eq!(view.find_symbol("flus", &[]), None);
}

#[test]
fn a_walk_can_go_level_by_level() {
    let fixture = Fixture::new("=== a/b/c\n=== a/d\n=== e/f\n=== g\n");
    let view = fixture.view();
    let paths = crate::walk::Walk::of_folders(&view).shallow_first().paths();
    assert_eq!(
        paths.map(|path| view.name(&path)).collect::<Vec<_>>(),
        ["g", "a/d", "e/f", "a/b/c"]
    );
}

#[test]
fn a_cancel_stops_a_walk_and_no_search_passes_for_complete() {
    let fixture = Fixture::new("=== a/one.py\nneedle = 1\n=== b/two.py\nneedle = 2\n");
    let cancel = tokio_util::sync::CancellationToken::new();
    let view = fixture.view().with_cancel(cancel.clone());
    assert_has(&grep(&view, "needle"), "b/two.py");
    let mut walk = crate::walk::Walk::of_folders(&view);
    assert!(walk.next().is_some());

    cancel.cancel();

    assert!(walk.next().is_none());
    for found in [
        view.grep(&pattern("needle")).map(|it| it.text),
        view.glob("*", 0),
        view.symbols("needle", "", 0).map(|it| it.text),
    ] {
        assert!(matches!(found, Err(crate::Error::Cancelled)));
    }
    assert!(view.search("needle", 5, None).is_empty());
    assert_eq!(view.files().len(), 2, "the list that other views share stays whole");
}
