//! The crate's tests, in one binary.

mod basics;
mod changes;
mod large;
mod matching;
mod properties;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use plan_ls_text::{Change, File, Overlap, rebase};

type Tree = BTreeMap<PathBuf, Arc<str>>;

fn tree(files: &[(&str, &str)]) -> Tree {
    files.iter().map(|(path, text)| (path.into(), (*text).into())).collect()
}

fn file(path: &str, text: &str) -> Option<File> {
    Some(File { path: path.into(), text: text.into() })
}

fn edit(path: &str, before: &str, after: &str) -> Change {
    Change { before: file(path, before), after: file(path, after), step: None }
}

/// The tree after net changes, each of which must find its file as it expects.
fn landed(tree: &Tree, net: &[Change]) -> Tree {
    let mut tree = tree.clone();
    for before in net.iter().flat_map(|change| &change.before) {
        assert_eq!(tree.remove(&before.path).as_ref(), Some(&before.text), "{net:#?}");
    }
    for after in net.iter().flat_map(|change| &change.after) {
        assert_eq!(tree.insert(after.path.clone(), after.text.clone()), None, "{net:#?}");
    }
    tree
}

fn rebased(tree: &Tree, net: &[Change]) -> Result<Tree, Vec<Overlap>> {
    Ok(landed(tree, &rebase(net, &|path: &Path| tree.get(path).cloned())?))
}
