use std::collections::BTreeMap;

use tempfile::TempDir;

use super::step::Step;
use super::*;

struct Scene {
    root: PathBuf,
    journal: TempDir,
    _workspace: TempDir,
}

impl Scene {
    fn new(files: &[(&str, &str)]) -> Self {
        let workspace = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(workspace.path()).unwrap();
        for (name, text) in files {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        Self { root, journal: tempfile::tempdir().unwrap(), _workspace: workspace }
    }

    /// An empty name stands for no file.
    fn change(&self, before: (&str, &str), after: (&str, &str)) -> Change {
        let side = |(name, text): (&str, &str)| {
            (!name.is_empty()).then(|| text::File { path: self.root.join(name), text: text.into() })
        };
        Change { before: side(before), after: side(after), step: None }
    }

    fn apply(&self, net: &[Change]) -> Result<Landed, ApplyError> {
        apply(net, self.journal.path())
    }

    /// Every file with its text, and every folder with a slash.
    fn tree(&self) -> BTreeMap<PathBuf, String> {
        let (mut tree, mut folders) = (BTreeMap::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let text = fs::read_to_string(&path).unwrap_or_else(|_| "/".into());
                tree.insert(path.strip_prefix(&self.root).unwrap().to_owned(), text);
                folders.extend(path.is_dir().then_some(path));
            }
        }
        tree
    }

    fn files(&self) -> BTreeMap<PathBuf, String> {
        self.tree().into_iter().filter(|(_, text)| text != "/").collect()
    }

    /// As a kill leaves things: `begun` steps were begun, and `made` of them made.
    fn interrupt(&self, steps: Vec<Step>, begun: usize, made: usize) {
        steps.iter().take(made).for_each(|step| step.make().unwrap());
        let journal = Journal::begin(&self.journal.path().join(JOURNAL), steps).unwrap();
        journal.set_begun(begun).unwrap();
    }

    fn recover(&self) -> String {
        recover(self.journal.path()).unwrap().unwrap()
    }

    fn busy() -> (Self, Vec<Change>) {
        let files = [("a", "A"), ("b", "B"), ("old/c", "C"), ("e", "\u{feff}E"), ("tool", "T")];
        let scene = Self::new(&files);
        let net = vec![
            scene.change(("a", "A"), ("b", "A2")),
            scene.change(("b", ""), ("a", "")),
            scene.change(("old/c", "C"), NONE),
            scene.change(("e", "E"), ("e", "E2")),
            scene.change(("tool", "T"), ("tool/main", "T")),
            scene.change(NONE, ("new/deep/d", "D")),
        ];
        (scene, net)
    }
}

const NONE: (&str, &str) = ("", "");

#[test]
fn every_kind_of_change_lands_and_is_undone_to_the_byte() {
    let (scene, net) = Scene::busy();
    let original = scene.files();
    scene.apply(&net).unwrap();
    let files =
        [("a", "B"), ("b", "A2"), ("e", "\u{feff}E2"), ("tool/main", "T"), ("new/deep/d", "D")];
    assert_eq!(scene.files(), Scene::new(&files).files());
    scene.apply(&text::invert(&net)).unwrap();
    assert_eq!(scene.files(), original);
    assert_eq!(recover(scene.journal.path()).unwrap(), None);
}

#[test]
fn one_stale_file_stops_all() {
    let (scene, mut net) = Scene::busy();
    let original = scene.tree();
    net[3] = scene.change(("e", "older"), ("e", "E2"));
    assert_eq!(scene.apply(&net), Err(ApplyError::Stale));
    assert_eq!(scene.apply(&[scene.change(NONE, ("e", "new"))]), Err(ApplyError::Stale));
    assert_eq!(scene.tree(), original);
}

#[test]
fn a_failure_at_the_last_file_rolls_back_the_others() {
    let (scene, mut net) = Scene::busy();
    let original = scene.tree();
    net.push(scene.change(NONE, ("e/under-a-file", "")));
    assert!(matches!(scene.apply(&net), Err(ApplyError::Failed(_))));
    assert_eq!(scene.tree(), original);
}

#[test]
fn a_kill_before_or_after_any_step_leaves_all_or_nothing() {
    let (landed, net) = Scene::busy();
    let count = order::steps(&net).unwrap().len();
    landed.apply(&net).unwrap();
    for (begun, made) in (0..=count).flat_map(|made| [(made, made), (made + 1, made)]) {
        let (scene, net) = Scene::busy();
        let original = scene.tree();
        scene.interrupt(order::steps(&net).unwrap(), begun, made);
        scene.recover();
        assert_eq!(scene.tree(), if made == count { landed.tree() } else { original }, "{begun}");
    }
}

#[test]
fn only_the_file_under_way_can_count_as_half_written() {
    let (long, short) = ("old and long", "new");
    for (old, new, found, is_ours) in [
        (long, short, "new and long", true),
        (short, long, "new\0\0\0\0\0\0\0\0\0", true),
        (short, long, "old an\0\0\0\0\0\0", true),
        (long, short, "old", false),
        (long, short, "", false),
        (short, long, "old and", false),
        (long, short, "new and mine", false),
    ] {
        let scene = Scene::new(&[("a", old), ("b", old), ("c", old), ("d", old)]);
        let net = ["a", "b", "c", "d"].map(|name| scene.change((name, old), (name, new)));
        scene.interrupt(order::steps(&net).unwrap(), 2, 1);
        ["a", "b", "c"].iter().for_each(|name| fs::write(scene.root.join(name), found).unwrap());
        assert!(scene.recover().contains("a was left alone"));
        let b = if is_ours { old } else { found };
        let expected = Scene::new(&[("a", found), ("b", b), ("c", found), ("d", old)]);
        assert_eq!(scene.tree(), expected.tree());
    }
}

#[test]
fn a_file_that_changes_after_the_check_is_not_written_over() {
    for after in [("b", "2"), NONE] {
        let scene = Scene::new(&[("a", "1"), ("b", "1")]);
        let net = [scene.change(("a", "1"), ("a", "2")), scene.change(("b", "1"), after)];
        let journal = Journal::begin(scene.journal.path(), order::steps(&net).unwrap()).unwrap();
        fs::write(scene.root.join("b"), "mine").unwrap();
        let file = File::options().write(true).open(scene.root.join("b")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        assert!(step::is_stale(&journal.run().unwrap_err()));
        journal.roll_back().unwrap();
        assert_eq!(scene.tree(), Scene::new(&[("a", "1"), ("b", "mine")]).tree());
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_hard_links_survive() {
    use std::os::unix::fs::PermissionsExt;
    let scene = Scene::new(&[("run", "1")]);
    let mode = |name| scene.root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(scene.root.join("run"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(scene.root.join("run"), scene.root.join("twin")).unwrap();
    scene.apply(&[scene.change(("run", "1"), ("bin/run", "2"))]).unwrap();
    assert_eq!((mode("bin/run"), scene.tree()[Path::new("twin")].as_str()), (0o750, "2"));
}
