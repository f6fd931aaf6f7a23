//! Undo records and journals as version 0.1.0 stored them.

use std::path::PathBuf;

use plan_ls_tests::*;

use super::user::{escaped, files, script};

/// The workspace's state folder.
fn store(story: &Story) -> PathBuf {
    script(story, []);
    story.run(&["do", "--yes", "Do nothing"]);
    story.state.join("workspaces").read_dir().unwrap().next().unwrap().unwrap().path()
}

#[cfg(unix)]
#[test]
fn a_record_is_undone_with_the_mode_and_mark_of_the_file_that_it_deleted() {
    use std::os::unix::fs::PermissionsExt;

    use super::user::{Terminal, User};
    let story = Story::new("//- a.md\n1\n");
    let (store, name) = (store(&story), "01700000000000000000.json");
    let file = |name: &str, text: &str| json!({"path": story.path(name), "text": text});
    let changes = json!([
        {"before": file("a.md", "one\n"), "after": file("a.md", "1\n"), "step": 1},
        {"before": file("run.sh", "a"), "after": null, "step": null},
    ]);
    let record =
        json!({"format": 1, "name": name, "plan": "0badf00d", "steps": [7], "changes": changes});
    story.write(store.join("undo").join(name), record.to_string());
    let traits =
        json!({"fingerprint": 0xaf63_dc4c_8601_ec8c_u64, "marked": true, "mode": 0o100_755});
    let deleted = json!({story.path("run.sh").to_str().unwrap(): traits});
    story.write(store.join("journal/deleted.json"), deleted.to_string());

    Terminal(&story).undo();

    assert_eq!([story.read("a.md"), story.read("run.sh")], ["one\n", "\u{feff}a"]);
    assert_eq!(story.path("run.sh").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    story.run(&["undo"]).exits(1);
}

#[test]
fn a_journal_is_recovered_from_each_of_its_stages() {
    type Files = &'static [(&'static str, &'static str)];
    const OLD: Files = &[("gone", "G"), ("from", "M"), ("a", "old"), ("b", "old")];
    const NEW: Files = &[("sub/to", "M"), ("a", "new"), ("b", "new"), ("made", "new")];
    let stages: [(&str, Files, Files); 4] = [
        ("parking", &[(".0", "G"), (".1", "M"), ("a", "ne"), ("b", "old")], OLD),
        (
            "parking",
            &[(".0", "G"), ("from", "M"), ("a", "old"), ("b", "")],
            &[("gone", "G"), ("from", "M"), ("a", "old"), ("b", "")],
        ),
        ("placing", &[(".0", "G"), ("sub/to", "M"), ("a", "new"), ("b", "new"), ("made", "")], OLD),
        (
            "landed",
            &[(".0", "G"), ("sub/to", "M"), ("a", "new"), ("b", "new"), ("made", "new")],
            NEW,
        ),
    ];
    for (stage, found, expected) in stages {
        let story = Story::new("");
        let store = store(&story);
        let path = |name: &str| (!name.is_empty()).then(|| story.path(name));
        let entry = |[from, to, parked, old, new]: [&str; 5]| {
            let [from, to, parked] = [from, to, parked].map(path);
            json!({"from": from, "to": to, "parked": parked, "old": old, "new": new, "mode": null})
        };
        let entries = [
            ["gone", "", ".0", "G", ""],
            ["from", "sub/to", ".1", "M", "M"],
            ["a", "a", "", "old", "new"],
            ["b", "b", "", "old", "new"],
            ["", "made", "", "", "new"],
        ];
        let journal = json!({"entries": entries.map(entry), "new_folders": [path("sub")]});
        story.write(store.join(format!("journal/{stage}.json")), journal.to_string());
        found.iter().for_each(|(name, text)| story.write(name, text));

        assert_has!(story.run(&["history"]).exits(0).stderr, "An interrupted apply");

        let expected = escaped(expected.iter().map(|(name, text)| (*name, text.as_bytes())));
        assert_eq!(files(&story), expected, "in {stage}");
        assert_lacks!(story.run(&["history"]).exits(0).stderr, "interrupted");
    }
}
