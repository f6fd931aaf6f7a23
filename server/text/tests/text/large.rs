//! Texts that are large enough to be compared in regions, and stored as edits.

use plan_ls_text::{Change, ChangeSet, apply, diff, unified_hunks};

use crate::edit;

fn numbered() -> String {
    (1..=40_000).map(|n| format!("línea {n}\n")).collect()
}

#[test]
fn far_changes_stay_apart_and_keep_their_line_numbers() {
    let old = numbered();
    let new = old.replace("línea 2\n", "").replace("línea 20000\n", "a\nb\nc\n") + "end";

    assert_eq!(apply(&old, &diff(&old, &new)), new);
    let hunks = unified_hunks(&old, &new);
    let headers: Vec<_> = hunks.iter().map(|(_, hunk)| hunk.lines().next().unwrap()).collect();
    assert_eq!(headers, ["@@ -1,5 +1,4 @@", "@@ -19997,7 +19996,9 @@", "@@ -39998,3 +39999,4 @@"]);
}

#[test]
fn a_repeating_text_gets_no_changes_but_its_own() {
    let old = format!("first\n{}last\n", "same\n".repeat(100_000));
    let new = old.replace("first\n", "1\n2\n").replace("last\n", "3\n");
    assert_eq!(diff(&old, &new).len(), 2);
}

#[test]
fn an_added_function_is_shown_whole() {
    let (old, new) = ("fn a() {\n}\n", "use b;\nfn a() {\n}\n\nfn c() {\n}\n");
    let hunk = "@@ -1,2 +1,6 @@\n+use b;\n fn a() {\n }\n+\n+fn c() {\n+}\n";
    assert_eq!(unified_hunks(old, new), [((1, 6), hunk.to_owned())]);
}

#[test]
fn a_large_file_is_stored_once_however_many_steps_change_it() {
    let (mut set, mut text) = (ChangeSet::default(), numbered());
    for step in 1..=5 {
        let new = text.replace(&format!("línea {step}\n"), "x\n") + "more\n";
        let shown = set.fingerprint();
        set.push(Change { step: Some(step), ..edit("a", &text, &new) });
        assert_ne!(set.fingerprint(), shown);
        text = new;
    }

    let stored = serde_json::to_string(&set).unwrap();

    assert!(stored.len() < 2 * text.len(), "{}", stored.len());
    let whole = serde_json::to_string(set.changes()).unwrap();
    for json in [&stored, &whole] {
        assert!(serde_json::from_str::<ChangeSet>(json).unwrap() == set);
    }
    let damaged = stored.replacen("\"edits\":[[0,", "\"edits\":[[2,", 1);
    assert!(serde_json::from_str::<ChangeSet>(&damaged).is_err());
}
