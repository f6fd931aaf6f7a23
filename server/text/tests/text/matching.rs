use plan_ls_text::{Miss, Places, conform, placeholder, replace};

#[track_caller]
fn check(text: &str, old: &str, new: &str, expected: &str) {
    assert_eq!(replace(text, old, new, Places::One).as_deref(), Ok(expected));
}

#[test]
fn new_text_is_written_as_it_is() {
    check("a = X;\n", "X", "$$ $& $1 ${x} \\1", "a = $$ $& $1 ${x} \\1;\n");
    check("one\n", "\u{feff}one", "\u{feff}two", "two\n");
}

#[test]
fn the_file_keeps_its_line_endings() {
    check("a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n");
    check("a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n");
    check("a\r\nb\r\n", "\nb", "\nc", "a\r\nc\r\n");
    check("a\nb\n", "a\r\nb\r\n", "c\r\nd\r\n", "c\nd\n");
    check("a\r\nb\nc\nd\n", "a\nb\nc\n", "a\nb\nx\n", "a\r\nb\nx\nd\n");
    let all = replace("a\r\nb\r\na\r\nb\r\n", "a\nb", "c\nd", Places::All);
    assert_eq!(all.as_deref(), Ok("c\r\nd\r\nc\r\nd\r\n"));
}

#[test]
fn trailing_space_is_forgiven_and_stays_on_untouched_lines() {
    check("a  \nb \nc\n", "a\nb\nc", "a\nB\nc", "a  \nB\nc\n");
    check("a\nb\n", "a \nb ", "a \nc", "a\nc\n");
    assert!(matches!(replace("xy\n", "x ", "z", Places::One), Err(Miss::Absent { .. })));
}

#[test]
fn a_missing_final_newline_is_forgiven_and_stays_missing() {
    check("a\nb", "b\n", "c\nd\n", "a\nc\nd");
    check("a\r\nb", "b\n", "", "a");
}

#[test]
fn spaces_become_the_tabs_that_the_file_uses() {
    check("all:\n\tcc a\n", "all:\n    cc a", "all:\n    cc a\n    cc b", "all:\n\tcc a\n\tcc b\n");
    let go = "func f() {\n\tif a {\n\t\tb()\n\t}\n}\n";
    let nested = "func f() {\n\tif a {\n\t\tfor {\n\t\t\tb()\n\t\t}\n\t}\n}\n";
    check(go, "        b()", "        for {\n            b()\n        }", nested);
    check(go, "  if a {\n    b()\n", "  if a {\n    for {\n      b()\n    }\n", nested);
    check(go, "if a {\n    b()\n}", "if a {\n    for {\n        b()\n    }\n}", nested);
    check(go, "if a {\n        b()", "if a {\n        for {\n            b()\n        }", nested);
    let all = replace("\tx\n\t\tx\n", "    x\n", "    y\n    z\n", Places::All);
    assert_eq!(all.as_deref(), Ok("\ty\n\tz\n\t\ty\n\t\tz\n"));
}

#[test]
fn a_block_quoted_at_another_depth_lands_at_the_files() {
    let python = "class A:\n    def f(self):\n        return 1\n";
    let expected = "class A:\n    def f(self):\n        if x:\n            return 2\n\n    y = 3\n";
    for unit in ["    ", "  ", "\t"] {
        let old = "def f(self):\n>return 1\n".replace('>', unit);
        let new = "def f(self):\n>if x:\n>>return 2\n\ny = 3\n".replace('>', unit);
        check(python, &old, &new, expected);
    }
}

#[test]
fn several_matches_are_listed_and_none_is_chosen() {
    let lines = |text, old| match replace(text, old, "x", Places::One) {
        Err(Miss::Ambiguous { lines, .. }) => lines,
        other => panic!("{other:?}"),
    };
    assert_eq!(lines("{\n}\n{\n}\n", "}"), [2, 4]);
    assert_eq!(lines("}\n}\n}\n", "}\n}"), [1, 2]);
    assert_eq!(lines("\ta\n\t\ta\n", "  a"), [1, 2]);
    let many = replace(&"}\n".repeat(500), "}", "", Places::One).unwrap_err().to_string();
    assert!(many.contains("500 places, at lines 1, 2, 3") && many.len() < 300, "{many}");
}

#[test]
fn a_miss_shows_the_closest_lines() {
    let text = "use a;\n\nfn total(items: &[u32]) -> u32 {\n    items.iter().sum()\n}\n";
    for old in ["fn total(items: &[u32]) -> u32 {\n    0\n}", "fn total(items: &[u64]) -> u64"] {
        let message = replace(text, old, "", Places::One).unwrap_err().to_string();
        assert!(message.contains("\n3: fn total(items: &[u32])"), "{message}");
    }
    assert_eq!(replace(text, "", "x", Places::One), Err(Miss::Empty));
    assert_eq!(
        replace(text, "QQQ", "", Places::One),
        Err(Miss::Absent { closest: None, done: false })
    );
}

#[test]
fn a_rewrite_keeps_the_files_habits() {
    assert_eq!(conform("a\r\nb", "\u{feff}x\ny\n"), "x\r\ny");
    assert_eq!(conform("a\n", "x\r\ny"), "x\ny\n");
    assert_eq!(conform("a\r\nb\nc\n", "a\nx\nc\n"), "a\r\nx\nc\n");
    assert_eq!(conform("a\n", ""), "");
    assert_eq!(conform("", "x\r\n"), "x\r\n");
}

#[test]
fn placeholders_are_caught() {
    for line in [
        "// … rest unchanged",
        "// ... existing code ...",
        "# ... rest of the file ...",
        "/* ... other methods ... */",
        "{/* ... existing form fields ... */}",
        "<!-- rest of the page unchanged -->",
        "// rest of the code remains the same",
        "// (rest of file omitted)",
        "// Existing code here",
        "// Keep existing implementation",
        "# existing imports...",
        "// ... parse_args unchanged",
        "// ... same as before",
        "// everything else stays the same",
        "-- helpers omitted for brevity",
        "fn a() { /* ... existing code ... */ }",
        "...  # rest of the function unchanged",
        "... rest of the file ...",
        "[rest of file unchanged]",
    ] {
        assert_eq!(placeholder("", &format!("a\n  {line}\nb")), Some(line));
    }
    assert_eq!(
        placeholder("use a;\nfn a() {}\nfn b() {}\nfn c() {}\n", "use a;\n// ..."),
        Some("// ...")
    );
}

#[test]
fn real_code_is_not_taken_for_a_placeholder() {
    for line in [
        "...",
        "def f(self) -> int: ...",
        "...rest",
        "...existing,",
        "const { a, ...rest } = existing;",
        "[...existing, ...other]",
        "(...rest)",
        "// ...",
        "// unchanged",
        "# Other imports",
        "// Leave the existing entry unchanged.",
        "// The rest of the buffer is unchanged",
        "// existing users keep the same password",
        "// Remove existing entries...",
        "// ...and remove the rest",
        "// ... otherwise the existing value wins",
        "assert!(is_placeholder(\"// ... rest unchanged\"));",
        "The rest of the file is unchanged.",
    ] {
        assert_eq!(placeholder("fn a() {}\n", line), None);
    }
    assert_eq!(placeholder("  // ... existing code ...\n", "// ... existing code ..."), None);
}

#[test]
fn accents_and_quotes_match_in_any_spelling_and_the_files_own_is_kept() {
    let cases = [
        ("cafe\u{301} noir\n", "café noir", "café crème", "cafe\u{301} cre\u{300}me\n"),
        ("café noir\n", "cafe\u{301} noir", "cafe\u{301} vert", "café vert\n"),
        ("“a” and “b”, it’s\n", "\"a\" and \"b\"", "\"x\" or \"y\"", "“x” or “y”, it’s\n"),
        ("f(\"a\") // ’\ng('b')\n", "g(‘b’)", "g(‘b’, ‘c’)", "f(\"a\") // ’\ng('b', 'c')\n"),
        ("\tsay(“a”)\r\n", "  say(\"a\")\n", "  say(\"b\")\n", "\tsay(“b”)\r\n"),
    ];
    for (text, old, new, expected) in cases {
        assert_eq!(replace(text, old, new, Places::One).as_deref(), Ok(expected));
    }
    assert!(matches!(
        replace("“a”\n“a”\n", "\"a\"", "b", Places::One),
        Err(Miss::Ambiguous { .. })
    ));
    assert_eq!(replace("“a”\n\"a\"\n", "\"a\"", "b", Places::One).unwrap(), "“a”\nb\n");
}

#[test]
fn a_line_picks_one_of_several_places_only_if_it_is_exact() {
    let on = |line| replace("a\r\nb\r\n  a\r\na a\r\n", "a", "c", Places::OnLine(line));
    assert_eq!(on(1).unwrap(), "c\r\nb\r\n  a\r\na a\r\n");
    assert_eq!(on(3).unwrap(), "a\r\nb\r\n  c\r\na a\r\n");
    for line in [0, 2, 4, 9] {
        assert!(matches!(on(line), Err(Miss::Ambiguous { count: 4, .. })), "{line}");
    }
    assert_eq!(replace("a\nb\n", "b", "c", Places::OnLine(1)).unwrap(), "a\nc\n");
}
