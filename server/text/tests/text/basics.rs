use std::path::Path;

use plan_ls_text::{
    Change, Edit, Encoding, Position, diff, fingerprint, normalize, patch, printable, unified,
};
use ropey::Rope;

use crate::{edit, file};

/// Any crate in the build that turns on ropey's default features breaks this, and every position.
#[test]
fn ropes_break_lines_only_where_the_protocol_does() {
    assert_eq!(Rope::from("a\u{b}b\u{c}c\u{85}d\u{2028}e\u{2029}f").len_lines(), 1);
    assert_eq!(Rope::from("a\nb\r\nc\rd").len_lines(), 4);
}

#[test]
fn columns_are_counted_in_each_encoding() {
    let text = Rope::from("x\r\nμ😀y\r\n");
    for (encoding, character) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
        assert_eq!(encoding.position(&text, 9), Position { line: 1, character });
        assert_eq!(encoding.offset(&text, Position { line: 1, character }), 9);
        assert_eq!(encoding.offset(&text, Position { line: 0, character: 99 }), 1);
        assert_eq!(encoding.offset(&text, Position { line: u32::MAX, character: 0 }), 12);
    }
    assert_eq!(Encoding::Utf16.offset(&text, Position { line: 1, character: 2 }), 5);
}

#[test]
fn edits_touch_only_what_differs() {
    let edits = diff("let a = 1;\nlet b = 2;\nend\n", "let a = 10;\nlet c = 2;\nend\n");
    let expected = [(9..9, "0"), (15..16, "c")].map(|(range, new)| Edit { range, new: new.into() });
    assert_eq!(edits, expected);
}

#[test]
fn fingerprints_match_the_published_fnv_vectors() {
    assert_eq!(fingerprint("foobar"), 0x8594_4171_f739_67e8);
}

#[test]
fn paths_lose_their_dots() {
    for (path, normal) in [("/a/./b/../c", "/a/c"), ("/../a", "/a"), ("a/../../b", "../b")] {
        assert_eq!(normalize(Path::new(path)), Path::new(normal));
    }
}

#[test]
fn control_characters_are_spelled_out() {
    assert_eq!(printable("é\t\u{1b}[2J\u{202e}\r\n"), "é\t\\u{1b}[2J\\u{202e}\\r\n");
}

#[test]
fn a_patch_names_each_kind_of_change() {
    let net = [
        Change { before: None, after: file("new", "n"), step: None },
        Change { before: file("old", "o\n"), after: None, step: None },
        Change { before: file("a", ""), after: file("b\nc", ""), step: None },
        edit("e", "1\n2\n3\n4\n5\n", "1\n2\n3\n4\nfive\n"),
    ];
    let expected = r#"diff --git a/new b/new
new file mode 100644
--- /dev/null
+++ b/new
@@ -0,0 +1 @@
+n
\ No newline at end of file
diff --git a/old b/old
deleted file mode 100644
--- a/old
+++ /dev/null
@@ -1 +0,0 @@
-o
diff --git a/a "b/b\012c"
rename from a
rename to "b\012c"
diff --git a/e b/e
--- a/e
+++ b/e
@@ -2,4 +2,4 @@
 2
 3
 4
-5
+five
"#;
    assert_eq!(patch(&net, &|path| path.display().to_string()), expected);
    assert_eq!(unified("same\n", "same\n"), "");
}
