use plan_ls_text::{Change, ChangeSet, invert};

use crate::{edit, file, landed, rebased, tree};

fn staged(changes: impl IntoIterator<Item = Change>) -> ChangeSet {
    let mut set = ChangeSet::default();
    changes.into_iter().for_each(|change| set.push(change));
    set
}

fn create(path: &str, text: &str) -> Change {
    Change { before: None, after: file(path, text), step: None }
}

fn delete(path: &str, text: &str) -> Change {
    Change { before: file(path, text), after: None, step: None }
}

fn moved(from: &str, to: &str, text: &str) -> Change {
    Change { before: file(from, text), after: file(to, text), step: None }
}

fn step(step: usize, change: Change) -> Change {
    Change { step: Some(step), ..change }
}

/// What the file holds after an edit from `base` to `target` is carried over `current`.
fn carried(base: &str, current: &str, target: &str) -> Result<String, String> {
    let result = rebased(&tree(&[("f", current)]), &[edit("f", base, target)]);
    result.map(|tree| tree.values().map(|text| &**text).collect()).map_err(|o| o[0].what.clone())
}

#[test]
fn changes_of_one_file_and_step_fold() {
    let set = staged([moved("a", "b", "1"), moved("b", "c", "1"), edit("c", "1", "2")]);
    assert_eq!(
        set.changes(),
        [Change { before: file("a", "1"), after: file("c", "2"), step: None }]
    );
    assert_eq!(staged([delete("a", "1"), create("a", "2")]).changes(), [edit("a", "1", "2")]);
    assert!(staged([create("a", "1"), edit("a", "1", "2"), delete("a", "2")]).is_empty());
    let steps = staged([step(1, delete("a", "1")), step(2, create("a", "2"))]);
    assert_eq!((steps.changes().len(), steps.net()), (2, vec![step(1, edit("a", "1", "2"))]));
}

#[test]
fn a_swap_nets_to_two_moves() {
    let set = staged([moved("a", "t", "A"), moved("b", "a", "B"), moved("t", "b", "A")]);
    assert_eq!(set.net(), [moved("a", "b", "A"), moved("b", "a", "B")]);
}

#[test]
fn a_later_step_can_go_first() {
    let set = staged([
        step(1, moved("a", "b", "1\n2\n")),
        step(1, edit("b", "1\n2\n", "one\n2\n")),
        step(2, edit("b", "one\n2\n", "one\ntwo\n")),
    ]);
    let (picked, rest) = set.split(|change| change.step == Some(2)).unwrap();
    assert_eq!(picked.net(), [step(2, edit("a", "1\n2\n", "1\ntwo\n"))]);
    assert_eq!(landed(&tree(&[("a", "1\ntwo\n")]), &rest.net()), tree(&[("b", "one\ntwo\n")]));
}

#[test]
fn a_step_that_needs_a_dropped_one_is_an_overlap() {
    let without_first = |first, second| {
        staged([step(1, first), step(2, second)]).without(|c| c.step == Some(1)).unwrap_err().what
    };
    assert!(without_first(create("a", "1"), edit("a", "1", "2")).contains("creates it"));
    assert!(without_first(edit("a", "0", "1"), edit("a", "1", "2")).starts_with("line 1"));
    assert!(without_first(moved("a", "b", "1"), create("a", "2")).contains("move or delete"));
}

#[test]
fn typing_on_a_neighbouring_line_is_kept() {
    assert_eq!(carried("a\nb\nc\n", "A\nb\nC\n", "a\nB\nc\n").unwrap(), "A\nB\nC\n");
    assert_eq!(carried("a\nb\n", "a\nx\nb\ny\n", "a\nB\n").unwrap(), "a\nx\nB\ny\n");
    assert_eq!(carried("a\n", "a\ntyped\n", "a\nours\n").unwrap(), "a\ntyped\nours\n");
    assert_eq!(carried("a\nb\n", "a\nx\nb\n", "A\nB\n").unwrap(), "A\nx\nB\n");
}

#[test]
fn typing_on_the_same_line_is_shown() {
    let overlap = carried("a\nb\n", "new\n\na\nb!\n", "a\nB\n").unwrap_err();
    assert_eq!(overlap, "line 4 changed meanwhile:\n4: b!");
    assert!(carried("a\nb\nc\n", "a\nb!\nc\n", "a\nc\n").is_err());
    assert!(carried("a\nb\nc\n", "a\nc\n", "a\nB\nc\n").is_err());
}

#[test]
fn an_editors_habits_are_not_edits() {
    assert_eq!(carried("a\nb", "a\nb\n", "a\nB").unwrap(), "a\nB\n");
    assert_eq!(carried("", "\n", "text\n").unwrap(), "text\n");
    assert_eq!(carried("a\nb", "A\nb", "a\nb\n").unwrap(), "A\nb\n");
    assert_eq!(carried("a\nb\n", "a\r\nb\r\n", "a\nB\nc\n").unwrap(), "a\r\nB\r\nc\r\n");
}

#[test]
fn an_edit_already_made_is_not_made_twice() {
    assert_eq!(carried("a\nb\n", "a\nx\nb\ntyped\n", "a\nx\nb\n").unwrap(), "a\nx\nb\ntyped\n");
    assert_eq!(carried("a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n").unwrap(), "A\nb\nC\n");
}

#[test]
fn a_split_file_comes_back_after_quitting_without_saving() {
    let net = [delete("all", "1\n2\n"), create("one", "1\n"), create("two", "2\n")];
    let left = tree(&[("one", ""), ("two", "\n")]);
    assert_eq!(rebased(&left, &invert(&net)).unwrap(), tree(&[("all", "1\n2\n")]));
    assert_eq!(rebased(&left, &net).unwrap(), tree(&[("one", "1\n"), ("two", "2\n")]));
}

#[test]
fn nothing_that_the_user_wrote_is_deleted_or_overwritten() {
    assert!(rebased(&tree(&[("a", "1\ntyped\n")]), &invert(&[create("a", "1\n")])).is_err());
    assert!(rebased(&tree(&[("a", "mine")]), &[create("a", "1")]).is_err());
    assert!(rebased(&tree(&[("a", "1"), ("b", "mine")]), &[moved("a", "b", "1")]).is_err());
    assert_eq!(rebased(&tree(&[("a", "1!")]), &[moved("a", "b", "1")]), Ok(tree(&[("b", "1!")])));
}
