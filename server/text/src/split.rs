//! Takes part of a change set: the changes of one step or file, without those staged around them.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::change::{Change, ChangeSet, File, Overlap};
use crate::merge::merge;

impl ChangeSet {
    /// The picked changes, which apply to the original files, and the rest, which apply after them.
    pub fn split(&self, pick: impl Fn(&Change) -> bool) -> Result<(Self, Self), Overlap> {
        let (histories, owners) = self.histories();
        let (picked, rest): (Vec<_>, Vec<_>) =
            self.changes().iter().zip(owners).partition(|(change, _)| pick(change));
        let mut files = Files::at_start(&histories);
        let first = files.replay(picked)?;

        let mut remaining = vec![0; histories.len()];
        for (_, file) in &rest {
            remaining[*file] += 1;
        }
        let mut second = Self::default();
        for (change, file) in rest {
            remaining[file] -= 1;
            // However the parts are ordered, together they must give what was staged.
            let after = match remaining[file] {
                0 => histories[file].after.clone(),
                _ if files.now[file].is_none() && change.before.is_some() => continue,
                _ => files.carry(change, file)?,
            };
            second.push(files.set(file, after, change.step)?);
        }
        Ok((first, second))
    }

    /// What is left when these changes are dropped, as if they had never been staged.
    pub fn without(&self, drop: impl Fn(&Change) -> bool) -> Result<Self, Overlap> {
        let (histories, owners) = self.histories();
        let kept = self.changes().iter().zip(owners).filter(|(change, _)| !drop(change));
        Files::at_start(&histories).replay(kept)
    }
}

/// The state of each file of a change set while some of its changes are played again.
struct Files {
    now: Vec<Option<File>>,
    taken: HashSet<PathBuf>,
}

impl Files {
    fn at_start(histories: &[Change]) -> Self {
        let now: Vec<_> = histories.iter().map(|history| history.before.clone()).collect();
        Self { taken: now.iter().flatten().map(|file| file.path.clone()).collect(), now }
    }

    fn replay<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a Change, usize)>,
    ) -> Result<ChangeSet, Overlap> {
        let mut set = ChangeSet::default();
        for (change, file) in changes {
            let after = self.carry(change, file)?;
            set.push(self.set(file, after, change.step)?);
        }
        Ok(set)
    }

    /// What a change makes of its file as that is now.
    fn carry(&self, change: &Change, file: usize) -> Result<Option<File>, Overlap> {
        let (Some(before), Some(after)) = (&change.before, &change.after) else {
            return Ok(change.after.clone());
        };
        let overlap = |what: &str| Overlap { path: after.path.clone(), what: what.into() };
        let now = self.now[file].as_ref().ok_or_else(|| overlap("another change creates it"))?;
        let text = merge(&before.text, &now.text, &after.text)
            .map_err(|clash| overlap(&clash.describe("also edited by another change")))?;
        Ok(Some(File { path: change.occupies().unwrap_or(&now.path).to_owned(), text }))
    }

    fn set(
        &mut self,
        file: usize,
        after: Option<File>,
        step: Option<usize>,
    ) -> Result<Change, Overlap> {
        let before = std::mem::replace(&mut self.now[file], after.clone());
        let change = Change { before, after, step };
        if let Some(path) = change.vacates() {
            self.taken.remove(path);
        }
        match change.occupies() {
            Some(path) if !self.taken.insert(path.to_owned()) => Err(Overlap {
                path: path.to_owned(),
                what: "another change has to move or delete the file there first".into(),
            }),
            _ => Ok(change),
        }
    }
}
