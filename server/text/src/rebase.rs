//! Carries net changes over whatever happened to their files since they were staged or applied.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::change::{Change, File, Overlap};
use crate::endings::alike;
use crate::merge::merge;

/// Net changes from the files as `current` gives them (`None` for a missing one). Parts that are
/// already in place drop out, so this serves undo too, even after an editor moved and deleted
/// files at once and then quit without saving their text.
pub fn rebase(
    net: &[Change],
    current: &dyn Fn(&Path) -> Option<Arc<str>>,
) -> Result<Vec<Change>, Vec<Overlap>> {
    let mut texts = HashMap::new();
    for path in net.iter().flat_map(Change::paths) {
        texts.entry(path).or_insert_with(|| current(path));
    }
    let index = |path_of: fn(&Change) -> Option<&Path>| {
        net.iter().enumerate().filter_map(|(i, change)| Some((path_of(change)?, i))).collect()
    };
    let files =
        Files { net, texts, leaving: index(Change::vacates), coming: index(Change::occupies) };

    let (mut rebased, mut overlaps) = (Vec::new(), Vec::new());
    for (change, moved) in net.iter().zip(files.already_moved()) {
        match files.carry(change, moved) {
            Ok((before, after)) if before == after => {}
            Ok((before, after)) => rebased.push(Change { before, after, step: change.step }),
            Err(overlap) => overlaps.push(overlap),
        }
    }
    if overlaps.is_empty() { Ok(rebased) } else { Err(overlaps) }
}

struct Files<'a> {
    net: &'a [Change],
    texts: HashMap<&'a Path, Option<Arc<str>>>,
    /// The change that vacates each path, and the one that occupies it.
    leaving: HashMap<&'a Path, usize>,
    coming: HashMap<&'a Path, usize>,
}

impl Files<'_> {
    fn now(&self, path: &Path) -> Option<File> {
        Some(File { path: path.to_owned(), text: self.texts.get(path)?.clone()? })
    }

    /// For each change, whether its file has left its old path. Changes that hand paths on to each
    /// other are judged together, since a path that stays occupied says nothing by itself.
    fn already_moved(&self) -> Vec<bool> {
        let mut moved = vec![None; self.net.len()];
        for start in 0..self.net.len() {
            let mut chain = Vec::new();
            let mut next = vec![start];
            while let Some(index) = next.pop() {
                if moved[index].is_none() {
                    moved[index] = Some(false);
                    chain.push(index);
                    next.extend(self.net[index].vacates().and_then(|path| self.coming.get(path)));
                    next.extend(self.net[index].occupies().and_then(|path| self.leaving.get(path)));
                }
            }
            let done = self.is_done(chain.iter().map(|index| &self.net[*index]));
            for index in chain {
                moved[index] = Some(done);
            }
        }
        moved.into_iter().flatten().collect()
    }

    fn is_done<'c>(&self, mut chain: impl Iterator<Item = &'c Change> + Clone) -> bool {
        let emptied =
            chain.clone().filter_map(Change::vacates).find(|p| !self.coming.contains_key(p));
        let filled =
            chain.clone().filter_map(Change::occupies).find(|p| !self.leaving.contains_key(p));
        if emptied.is_some() || filled.is_some() {
            return emptied.is_none_or(|path| self.now(path).is_none())
                && filled.is_none_or(|path| self.now(path).is_some());
        }
        // A swap leaves the same paths occupied, so only the texts can tell.
        let holds =
            |path: &Path, text: &str| self.now(path).is_some_and(|now| alike(&now.text, text));
        let waiting =
            |change: &Change| change.before.as_ref().is_none_or(|f| holds(&f.path, &f.text));
        let arrived = |change: &Change| {
            let unedited = change.before.as_ref().map_or("", |file| &file.text);
            change
                .after
                .as_ref()
                .is_none_or(|f| holds(&f.path, &f.text) || holds(&f.path, unedited))
        };
        !chain.clone().all(waiting) && chain.all(arrived)
    }

    /// The two sides of a change as things stand.
    fn carry(&self, change: &Change, moved: bool) -> Result<(Option<File>, Option<File>), Overlap> {
        let overlap =
            |path: &Path, what: &str| Overlap { path: path.to_owned(), what: what.into() };
        let in_the_way = (change.occupies())
            .filter(|path| moved || !self.leaving.contains_key(path))
            .and_then(|path| self.now(path));
        match (&change.before, &change.after) {
            (None, None) => Ok((None, None)),
            (None, Some(after)) => match in_the_way {
                Some(now) if alike(&now.text, &after.text) => Ok((None, None)),
                Some(now) if !alike(&now.text, "") => {
                    Err(overlap(&after.path, "a file with other text was created there meanwhile"))
                }
                empty => Ok((empty, Some(after.clone()))),
            },
            (Some(before), None) => match self.now(&before.path).filter(|_| !moved) {
                Some(now) if !alike(&now.text, &before.text) && !alike(&now.text, "") => {
                    Err(overlap(
                        &before.path,
                        "it was edited meanwhile, and deleting it would lose that text",
                    ))
                }
                now => Ok((now, None)),
            },
            (Some(before), Some(after)) => {
                if in_the_way.is_some() && !moved {
                    return Err(overlap(&after.path, "a file was created there meanwhile"));
                }
                let now = self
                    .now(if moved { &after.path } else { &before.path })
                    .ok_or_else(|| overlap(&before.path, "it was deleted or moved meanwhile"))?;
                let text = merge(&before.text, &now.text, &after.text)
                    .map_err(|clash| overlap(&now.path, &clash.describe("changed meanwhile")))?;
                Ok((Some(now), Some(File { path: after.path.clone(), text })))
            }
        }
    }
}
