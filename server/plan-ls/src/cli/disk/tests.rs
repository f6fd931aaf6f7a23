use std::collections::BTreeMap;
use std::path::PathBuf;

use tempfile::TempDir;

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

    fn busy() -> (Self, Vec<Change>) {
        let files =
            [("a", "A"), ("b", "B"), ("old/c", "\u{feff}C"), ("e", "\u{feff}E"), ("tool", "T")];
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
    let original = scene.tree();
    scene.apply(&net).unwrap();
    let files =
        [("a", "B"), ("b", "A2"), ("e", "\u{feff}E2"), ("tool/main", "T"), ("new/deep/d", "D")];
    assert_eq!(scene.tree(), Scene::new(&files).tree());
    scene.apply(&text::invert(&net)).unwrap();
    assert_eq!(scene.tree(), original);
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
fn recovery_restores_a_file_cut_short_and_spares_one_edited_since() {
    let scene = Scene::new(&[("a", "old a"), ("b", "old b")]);
    let net = ["a", "b"].map(|n| scene.change((n, &format!("old {n}")), (n, "new text")));
    let journal = Journal::new(check(&net, &mut Deleted::default()).unwrap());
    store(&scene.journal.path().join("parking.json"), &journal).unwrap();
    fs::write(scene.root.join("a"), "new t").unwrap();
    fs::write(scene.root.join("b"), "new text, and mine").unwrap();
    let report = recover(scene.journal.path()).unwrap().unwrap();
    assert!(report.contains("rolled back") && report.contains("b was left alone"), "{report}");
    assert_eq!(scene.tree(), Scene::new(&[("a", "old a"), ("b", "new text, and mine")]).tree());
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
    let deletion = [scene.change(("bin/run", "2"), NONE)];
    scene.apply(&deletion).unwrap();
    scene.apply(&text::invert(&deletion)).unwrap();
    assert_eq!(mode("bin/run"), 0o750);
}
