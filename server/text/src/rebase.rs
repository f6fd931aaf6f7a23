//! Carries net changes over whatever happened to their files since they were staged or applied.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::change::{Change, File, NOT_TEXT, Overlap};
use crate::endings::alike;
use crate::merge::{merge, merge_over};
use crate::path::differ_in_case;

/// Gives a file's text as it is now: `None` for a missing one, and [`NOT_TEXT`] for one that has none.
type Current<'a> = &'a dyn Fn(&Path) -> Option<Arc<str>>;

/// Net changes from the files as they are now. Parts that are already in place drop out, so this
/// serves undo too, even after an editor moved and deleted files at once and then quit without
/// saving their text.
pub fn rebase(net: &[Change], current: Current) -> Result<Vec<Change>, Vec<Overlap>> {
    Files::new(net, current, false).sort_out().whole()
}

/// Like [`rebase`], but where edits overlap, these changes win. Each `before` holds what is lost.
pub fn overrule(net: &[Change], current: Current) -> Result<Vec<Change>, Vec<Overlap>> {
    Files::new(net, current, true).sort_out().whole()
}

/// Like [`rebase`], but an overlap holds back only the changes that depend on it.
pub fn sort_out(net: &[Change], current: Current) -> Sorted {
    Files::new(net, current, false).sort_out()
}

#[derive(Default)]
pub struct Sorted {
    /// Rebased, and able to land without the others.
    pub clean: Vec<Change>,
    /// As they were given: those that overlap, and those that share a path with one.
    pub clashing: Vec<Change>,
    pub overlaps: Vec<Overlap>,
}

impl Sorted {
    fn whole(self) -> Result<Vec<Change>, Vec<Overlap>> {
        if self.overlaps.is_empty() { Ok(self.clean) } else { Err(self.overlaps) }
    }
}

struct Files<'a> {
    net: &'a [Change],
    texts: HashMap<&'a Path, Option<Arc<str>>>,
    /// The change that vacates each path, and the one that occupies it.
    leaving: HashMap<&'a Path, usize>,
    coming: HashMap<&'a Path, usize>,
    overrules: bool,
}

impl<'a> Files<'a> {
    fn new(net: &'a [Change], current: Current, overrules: bool) -> Self {
        let mut texts = HashMap::new();
        for path in net.iter().flat_map(Change::paths) {
            texts.entry(path).or_insert_with(|| current(path));
        }
        for (from, to) in net.iter().filter_map(|change| change.vacates().zip(change.occupies())) {
            // A disk that ignores case shows a file under its new name before it has moved.
            if differ_in_case(from, to) && texts[from] == texts[to] {
                texts.insert(to, None);
            }
        }
        // Only a file that a change takes for one without text may stand as empty.
        let sides = net.iter().flat_map(|change| change.before.iter().chain(&change.after));
        for file in sides.filter(|file| file.text.is_empty()) {
            let text = texts.get_mut(file.path.as_path()).and_then(Option::as_mut);
            if let Some(text) = text.filter(|text| ***text == *NOT_TEXT) {
                *text = "".into();
            }
        }
        let index = |path_of: fn(&Change) -> Option<&Path>| {
            net.iter().enumerate().filter_map(|(i, change)| Some((path_of(change)?, i))).collect()
        };
        let (leaving, coming) = (index(Change::vacates), index(Change::occupies));
        Self { net, texts, leaving, coming, overrules }
    }

    fn sort_out(&self) -> Sorted {
        let chains = self.chains();
        let carry = |(change, (_, moved)): (&Change, &(usize, bool))| self.carry(change, *moved);
        let carried: Vec<_> = self.net.iter().zip(&chains).map(carry).collect();
        let stuck = carried.iter().zip(&chains).filter(|(carried, _)| carried.is_err());
        let stuck: HashSet<usize> = stuck.map(|(_, (chain, _))| *chain).collect();

        let mut sorted = Sorted::default();
        for ((change, carried), (chain, _)) in self.net.iter().zip(carried).zip(chains) {
            match carried {
                carried if stuck.contains(&chain) => {
                    sorted.clashing.push(change.clone());
                    sorted.overlaps.extend(carried.err());
                }
                Ok((before, after)) if before != after => {
                    sorted.clean.push(Change { before, after, step: change.step });
                }
                _ => {}
            }
        }
        sorted
    }

    fn now(&self, path: &Path) -> Option<File> {
        Some(File { path: path.to_owned(), text: self.texts.get(path)?.clone()? })
    }

    /// For each change, its chain and whether its file has left its old path. Changes that hand
    /// paths on to each other are one chain, since a path that stays occupied says nothing by itself.
    fn chains(&self) -> Vec<(usize, bool)> {
        let mut moved = vec![None; self.net.len()];
        for start in 0..self.net.len() {
            let mut chain = Vec::new();
            let mut next = vec![start];
            while let Some(index) = next.pop() {
                if moved[index].is_none() {
                    moved[index] = Some((start, false));
                    chain.push(index);
                    next.extend(self.net[index].vacates().and_then(|path| self.coming.get(path)));
                    next.extend(self.net[index].occupies().and_then(|path| self.leaving.get(path)));
                }
            }
            let done = self.is_done(chain.iter().map(|index| &self.net[*index]));
            for index in chain {
                moved[index] = Some((start, done));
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
        let may_lose =
            |now: &File| alike(&now.text, "") || self.overrules && *now.text != *NOT_TEXT;
        match (&change.before, &change.after) {
            (None, None) => Ok((None, None)),
            (None, Some(after)) => match in_the_way {
                Some(now) if alike(&now.text, &after.text) => Ok((None, None)),
                Some(now) if !may_lose(&now) || after.text.is_empty() => {
                    Err(overlap(&after.path, "a file with other text was created there meanwhile"))
                }
                empty => Ok((empty, Some(after.clone()))),
            },
            (Some(before), None) => match self.now(&before.path).filter(|_| !moved) {
                Some(now) if !alike(&now.text, &before.text) && !may_lose(&now) => Err(overlap(
                    &before.path,
                    "it was edited meanwhile, and deleting it would lose that text",
                )),
                now => Ok((now, None)),
            },
            (Some(before), Some(after)) => {
                if in_the_way.is_some() && !moved {
                    return Err(overlap(&after.path, "a file was created there meanwhile"));
                }
                let now = match self.now(if moved { &after.path } else { &before.path }) {
                    Some(now) => now,
                    None if self.overrules && !after.text.is_empty() => {
                        return Ok((None, Some(after.clone())));
                    }
                    None => return Err(overlap(&before.path, "it was deleted or moved meanwhile")),
                };
                let text = match merge(&before.text, &now.text, &after.text) {
                    Ok(text) => text,
                    Err(_) if self.overrules && may_lose(&now) => {
                        merge_over(&before.text, &now.text, &after.text)
                    }
                    Err(clash) => {
                        return Err(overlap(&now.path, &clash.describe("changed meanwhile")));
                    }
                };
                Ok((Some(now), Some(File { path: after.path.clone(), text })))
            }
        }
    }
}
