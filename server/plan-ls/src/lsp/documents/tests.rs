use serde_json::{from_value, json};

use super::*;

fn open(documents: &Documents, uri: &str, text: &str) -> Option<Key> {
    let item = json!({"uri": uri, "languageId": "", "version": 1, "text": text});
    documents.open(from_value(json!({"textDocument": item})).unwrap())
}

fn change(documents: &Documents, uri: &str, [a, b, c, d]: [u32; 4], text: &str) -> String {
    let range = json!({"start": {"line": a, "character": b}, "end": {"line": c, "character": d}});
    let changes = json!([{"range": range, "text": text}]);
    let params = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": changes});
    let key = documents.change(from_value(params).unwrap()).unwrap();
    documents.get(&key).unwrap().text.to_string()
}

#[test]
fn changes_count_in_the_agreed_encoding_and_are_clamped() {
    for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
        let documents = Documents::new(encoding);
        open(&documents, "plan:/a", "μ😀x\r\ny");
        assert_eq!(change(&documents, "plan:/a", [0, column, 0, 99], "z"), "μ😀z\r\ny");
        assert_eq!(change(&documents, "plan:/a", [7, 7, 9, 0], "!"), "μ😀z\r\ny!");
        assert_eq!(change(&documents, "plan:/a", [1, 1, 0, 0], "?"), "μ😀z\r\ny?!");
    }
}

#[test]
fn a_byte_order_mark_is_counted_and_hidden() {
    let documents = Documents::new(Encoding::Utf16);
    open(&documents, "plan:/a", "\u{feff}ab");
    assert_eq!(change(&documents, "plan:/a", [0, 1, 0, 2], "x"), "xb");
}

#[test]
fn spellings_of_a_uri_are_one_document() {
    let documents = Documents::new(Encoding::Utf16);
    let key = open(&documents, "file:///c%3A/a%20b/%5Bid%5D/%C3%A9.ts", "a").unwrap();
    assert_eq!(change(&documents, "file:///c:/a b/[id]/./é.ts", [0, 1, 0, 1], "b"), "ab");
    assert_eq!(documents.uri(&key).as_str(), "file:///c%3A/a%20b/%5Bid%5D/%C3%A9.ts");
    assert_eq!(open(&documents, "git:/c:/a.ts", ""), None);

    let plan = Key::Virtual("/100% é?.plan.md".into());
    assert_eq!(Key::of(&documents.uri(&plan)), Some(plan));
    assert_eq!(open(&documents, "plan:///x.md", ""), open(&documents, "plan:/x.md", ""));
    assert_eq!(documents.buffers().len(), 1);
}

#[cfg(unix)]
#[test]
fn links_are_resolved_for_us_and_kept_for_the_editor() {
    let (real, names) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (real, link) = (real.path().canonicalize().unwrap(), names.path().join("link"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let uri = |folder: &Path| Url::from_file_path(folder.join("new/a.rs")).unwrap();
    let documents = Documents::new(Encoding::Utf8);
    documents.set_folders(&[Url::from_file_path(&link).unwrap()]);
    let key = Key::File(real.join("new/a.rs"));
    assert_eq!(documents.uri(&key), uri(&link));

    // Two names are two buffers in the editor, and a change to one must not land in the other.
    assert_eq!(open(&documents, uri(&link).as_str(), "one"), Some(key.clone()));
    assert_eq!(open(&documents, uri(&real).as_str(), "two"), Some(key.clone()));
    assert_eq!(change(&documents, uri(&real).as_str(), [0, 0, 0, 0], "!"), "!two");
    documents.close(&uri(&real));
    assert_eq!(documents.get(&key).unwrap().text, "one");
}
