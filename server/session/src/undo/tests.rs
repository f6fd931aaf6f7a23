use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use text::{Change, File};

use super::*;

/// Files that exist only in memory, and their history.
struct Scene {
    files: HashMap<PathBuf, Arc<str>>,
    history: History,
    state: TempDir,
}

impl Files for Scene {
    fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.files.get(path).cloned()
    }

    fn name(&self, path: &Path) -> String {
        path.display().to_string()
    }
}

impl Scene {
    fn new(files: &[(&str, &str)]) -> Self {
        let state = tempfile::tempdir().unwrap();
        let files = files.iter().map(|(name, text)| (name.into(), (*text).into())).collect();
        Self { files, history: History::new(state.path()), state }
    }

    fn types(&mut self, name: &str, text: &str) {
        self.files.insert(name.into(), text.into());
    }

    fn land(&mut self, intent: Intent, changes: &[Change]) -> Arc<Record> {
        let (record, stored) = self.history.add(intent, changes);
        stored.unwrap();
        self.files.retain(|path, _| changes.iter().all(|it| it.vacates() != Some(path)));
        self.files.extend(changes.iter().flat_map(|it| it.after.clone()).map(|f| (f.path, f.text)));
        record
    }

    /// Each change is the old name, the new one and the new text.
    fn apply(&mut self, draft: u64, changes: &[(&str, &str, &str)]) -> Arc<Record> {
        let change = |(from, to, text): &(&str, &str, &str)| Change {
            before: self.text(from.as_ref()).map(|text| File { path: from.into(), text }),
            after: (!to.is_empty()).then(|| File { path: to.into(), text: (*text).into() }),
            step: None,
        };
        let changes: Vec<_> = changes.iter().map(change).collect();
        self.land(Intent { draft: Some(draft), steps: vec![draft], ..Intent::default() }, &changes)
    }

    /// Says yes, and gives what was asked.
    fn follow(&mut self, decision: Decision) -> Option<String> {
        let Decision::Ready(reversal) = decision else { panic!("there is nothing to do") };
        self.land(reversal.intent, &reversal.changes);
        reversal.consent.map(|consent| consent.question)
    }

    fn undo(&mut self, request: Request) -> Option<String> {
        self.follow(undo(&self.history, self, request, &|_| false))
    }

    fn redo(&mut self) {
        assert_eq!(self.follow(redo(&self.history, self, ASK)), None);
    }

    #[track_caller]
    fn holds(&self, files: &[(&str, &str)]) {
        assert_eq!(self.files, Self::new(files).files);
    }
}

const ASK: Request = Request { clashes: None, yes: false, whole_draft: false };

#[test]
fn undo_and_redo_walk_back_and_forth() {
    let mut scene = Scene::new(&[("a", "0\n")]);
    scene.apply(1, &[("a", "a", "1\n")]);
    scene.apply(2, &[("a", "b", "2\n")]);
    for _ in 0..2 {
        assert_eq!([scene.undo(ASK), scene.undo(ASK)], [None, None]);
        scene.holds(&[("a", "0\n")]);
        assert!(!scene.history.can_undo());
        assert!(matches!(undo(&scene.history, &scene, ASK, &|_| false), Decision::Nothing));
        scene.redo();
        scene.holds(&[("a", "1\n")]);
        scene.redo();
        scene.holds(&[("b", "2\n")]);
        assert!(matches!(redo(&scene.history, &scene, ASK), Decision::Nothing));
    }
    assert_eq!(scene.history.applied().next().unwrap().intent.steps, [2]);
}

#[test]
fn redo_brings_back_the_typing_that_an_undo_overwrote() {
    let mut scene = Scene::new(&[("a", "0\n-\n0\n")]);
    scene.apply(1, &[("a", "a", "1\n-\n0\n"), ("", "new", "1\n")]);
    let typed = [("a", "mine\n-\nkept\n"), ("new", "1\nmine\n")];
    typed.iter().for_each(|(name, text)| scene.types(name, text));
    assert!(scene.undo(ASK).unwrap().contains("Overwrite"));
    scene.holds(&[("a", "0\n-\nkept\n")]);
    scene.redo();
    scene.holds(&typed);
}

#[test]
fn the_parts_of_one_draft_go_together_and_keep_what_was_typed_between_them() {
    let mut scene = Scene::new(&[("a", "0\n"), ("b", "b\n"), ("c", "0\n")]);
    scene.apply(1, &[("c", "c", "1\n")]);
    scene.apply(2, &[("a", "a", "1\n"), ("", "brief", "x\n")]);
    scene.types("a", "1\nmine\n");
    scene.apply(2, &[("a", "b", "2\nmine\n"), ("b", "a", "b\n"), ("brief", "", "")]);
    assert_eq!(scene.undo(Request { whole_draft: true, ..ASK }), None);
    scene.holds(&[("a", "0\nmine\n"), ("b", "b\n"), ("c", "1\n")]);
    assert_eq!(scene.undo(ASK), None);
    scene.holds(&[("a", "0\nmine\n"), ("b", "b\n"), ("c", "0\n")]);
}

#[test]
fn files_that_hand_a_path_on_are_left_together() {
    let mut scene = Scene::new(&[("a", "a\n"), ("b", "b\n"), ("c", "0\n")]);
    let chain = [("b", "", ""), ("a", "b", "a\n"), ("", "a", "new\n"), ("c", "c", "1\n")];
    scene.apply(1, &chain);
    scene.types("a", "new\nmine\n");
    scene.undo(Request { clashes: Some(Clashes::Skip), ..ASK });
    scene.holds(&[("a", "new\nmine\n"), ("b", "a\n"), ("c", "0\n")]);
}

#[test]
fn a_record_knows_how_much_of_it_is_in_the_files() {
    let mut scene = Scene::new(&[("a", "0\n"), ("b", "0\n")]);
    let record = scene.apply(1, &[("a", "a", "1\n"), ("b", "b", "1\n")]);
    for (name, text, presence) in [
        ("a", "1, and more\n", Presence::Whole),
        ("a", "0\nmine\n", Presence::Part),
        ("b", "0\n", Presence::Gone),
    ] {
        scene.types(name, text);
        assert_eq!(record.presence(&scene), presence);
    }
}

#[test]
fn a_large_text_lasts_as_long_as_a_record_needs_it() {
    let large = |number| format!("{number}\n{}", "line\n".repeat(4000));
    let mut scene = Scene::new(&[("large", &large(0))]);
    let folder = scene.state.path().join("undo/texts");
    scene.apply(0, &[("large", "large", &large(1))]);
    scene.apply(0, &[("large", "large", &large(2))]);
    (0..99).for_each(|number| drop(scene.apply(0, &[("small", "small", &number.to_string())])));

    let reopened = History::new(scene.state.path());
    let oldest = reopened.applied().last().unwrap().changes().unwrap().remove(0);
    assert_eq!([&*oldest.before.unwrap().text, &oldest.after.unwrap().text], [large(1), large(2)]);
    assert_eq!((reopened.applied().count(), crate::store::names(&folder).len()), (100, 1));
    scene.apply(0, &[("small", "small", "last")]);
    assert!(crate::store::names(&folder).is_empty());
}
