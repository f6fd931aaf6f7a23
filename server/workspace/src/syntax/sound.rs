//! The last text that had no error. An edit to it is judged by the top-level items around the edit,
//! since even a parse that reuses a tree goes through every item of the file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use tree_sitter::Tree;

use super::grammar::Grammar;

pub(super) struct Sound {
    path: PathBuf,
    text: String,
    /// Where those top-level items start that also start a line.
    items: Vec<usize>,
}

impl Sound {
    pub fn of(path: &Path, text: &str, tree: &Tree) -> Self {
        Self { path: path.to_owned(), text: text.to_owned(), items: items(tree, 0) }
    }

    /// Takes in a new text if the part that has changed has no error either. If not, only a parse of
    /// the whole can tell.
    pub fn follows(&mut self, grammar: &Grammar, path: &Path, text: &str) -> bool {
        if self.path != path {
            return false;
        }
        let (around, old) = self.around(text::changed_lines(&self.text, text).0);
        let moved = |at: usize| at + text.len() - self.text.len();
        let part = Some(&text[old.start..moved(old.end)]).filter(|it| it.len() <= text.len() / 2);
        let tree = part.and_then(|part| grammar.parse(part));
        let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) else { return false };
        self.items[around.end..].iter_mut().for_each(|at| *at = moved(*at));
        self.items.splice(around, items(&tree, old.start));
        text.clone_into(&mut self.text);
        true
    }

    /// The items that hold these bytes, and their bytes. With one more on each side, which the
    /// changed lines may have joined.
    fn around(&self, changed: Range<usize>) -> (Range<usize>, Range<usize>) {
        let first = self.items.partition_point(|at| *at <= changed.start).saturating_sub(2);
        let end = self.items.len().min(self.items.partition_point(|at| *at < changed.end) + 1);
        let start = if first == 0 { 0 } else { self.items[first] };
        (first..end, start..self.items.get(end).copied().unwrap_or(self.text.len()))
    }
}

fn items(tree: &Tree, offset: usize) -> Vec<usize> {
    let mut cursor = tree.walk();
    let items = tree.root_node().children(&mut cursor);
    // A comment may stand in the midst of what goes on after it.
    let items = items.filter(|it| it.start_position().column == 0 && !it.is_extra());
    items.map(|it| offset + it.start_byte()).collect()
}
