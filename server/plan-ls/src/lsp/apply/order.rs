//! Orders net changes into rounds of simple actions that no editor can turn into a loss: nothing
//! is created or moved where a file is, and deletions come last.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use text::Change;

use crate::files;
use crate::lsp::documents::Key;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Edit { key: Key, from: Arc<str>, to: Arc<str> },
    Create { path: PathBuf, text: Arc<str> },
    Move { from: PathBuf, to: PathBuf },
    Delete { path: PathBuf, text: Arc<str> },
}

impl Action {
    /// The document acted on; for a move, under its old name.
    pub fn key(&self) -> Key {
        match self {
            Self::Edit { key, .. } => key.clone(),
            Self::Create { path, .. }
            | Self::Move { from: path, .. }
            | Self::Delete { path, .. } => Key::File(path.clone()),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        let target =
            if let Self::Move { to, .. } = self { Some(Key::File(to.clone())) } else { None };
        [self.key()].into_iter().chain(target)
    }

    pub fn name(&self) -> String {
        match self.key() {
            Key::File(path) => path.display().to_string(),
            Key::Virtual(name) => name,
        }
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Edit { key, from, to } => Self::Edit { key, from: to, to: from },
            Self::Create { path, text } => Self::Delete { path, text },
            Self::Move { from, to } => Self::Move { from: to, to: from },
            Self::Delete { path, text } => Self::Create { path, text },
        }
    }
}

/// No path appears twice in a round, so each action can be confirmed by itself. Most change sets
/// are one round. Unless the editor `stops_at_failure`, deletions wait for a round of their own.
pub fn rounds(net: &[Change], stops_at_failure: bool) -> Vec<Vec<Action>> {
    let mut rounds: Vec<Vec<Action>> = Vec::new();
    let mut free_from: HashMap<Key, usize> = HashMap::new();
    let mut deletions = None;
    for action in sequence(net) {
        let mut round =
            action.keys().filter_map(|key| free_from.get(&key).copied()).max().unwrap_or(0);
        if let Action::Delete { .. } = action {
            let last = rounds.len().saturating_sub(usize::from(stops_at_failure));
            round = round.max(*deletions.get_or_insert(last));
        }
        free_from.extend(action.keys().map(|key| (key, round + 1)));
        rounds.resize_with(rounds.len().max(round + 1), Vec::new);
        rounds[round].push(action);
    }
    rounds
}

fn sequence(net: &[Change]) -> Vec<Action> {
    let wanted: HashSet<&Path> = net.iter().filter_map(Change::occupies).collect();
    let (mut actions, mut later, mut deletions) = (Vec::new(), Vec::new(), Vec::new());
    for change in net {
        // A file is edited before it moves, while its version is still known.
        if let (Some(before), Some(after)) = (&change.before, &change.after)
            && before.text != after.text
        {
            let key = Key::File(before.path.clone());
            actions.push(Action::Edit { key, from: before.text.clone(), to: after.text.clone() });
        }
        let mut source = change.vacates().map(Path::to_owned);
        // A file whose path another one needs steps aside first, which undoes chains and swaps.
        let in_the_way = |path: &Path| wanted.contains(path) || files::moves_onto_itself(change);
        if let Some(from) = source.take_if(|path| in_the_way(path)) {
            let to = aside(&from);
            source = Some(to.clone());
            actions.push(Action::Move { from, to });
        }
        match (source, &change.before, change.after.clone()) {
            (Some(from), _, Some(after)) => later.push(Action::Move { from, to: after.path }),
            (Some(path), Some(before), None) => {
                deletions.push(Action::Delete { path, text: before.text.clone() });
            }
            (_, None, Some(after)) => {
                later.push(Action::Create { path: after.path, text: after.text })
            }
            _ => {}
        }
    }
    [actions, later, deletions].concat()
}

/// A free name beside a file. It keeps the extension, so the editor keeps reporting on the buffer.
pub fn aside(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().display();
    let mut names = (1..).map(|number| path.with_file_name(format!("plan-ls-{number}.{name}")));
    names.find(|path| !files::exists(path)).expect("the numbers do not end")
}
