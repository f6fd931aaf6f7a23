//! The first look: BM25 over every source file.
//!
//! Scores are summed term by term, so they are the same to the last bit with and without an index.

use std::collections::HashSet;
use std::time::Duration;

use super::count::{Counted, Counts, count};
use super::place;
use super::query::Query;
use crate::View;
use crate::index::{MAX_COUNT, Posting, Snapshot};
use crate::scan::scan;
use crate::walk::FileRef;

// BM25's k1 and b.
const SATURATION: f32 = 1.5;
const LENGTH_EFFECT: f32 = 0.6;
/// A file that is about a stressed word says it again and again, so those saturate later.
const STRESSED_SATURATION: f32 = 6.0;
/// Below 1, since a task's rarest words are often its reporter's own names.
const RARITY_POWER: f32 = 0.8;
/// How many terms' postings are in memory at once.
const TERMS_AT_ONCE: usize = 12;

#[derive(Clone)]
pub(super) struct Candidate {
    pub spot: FileRef,
    pub prior: f32,
    pub is_test: bool,
    /// BM25 of its text.
    pub words: f32,
    /// The same for the stressed words.
    pub stressed_words: f32,
    /// The weight of the stressed words that it holds.
    pub stressed_share: f32,
    /// The weight of the terms in its path.
    pub path_words: f32,
    /// The same for the stressed words.
    pub stressed_path: f32,
    pub mentioned: f32,
}

pub(super) struct Survey {
    /// The files that hold a term, in the walk's order.
    pub candidates: Vec<Candidate>,
    /// For each term, its weight in the query times its rarity in the workspace.
    pub weights: Vec<f32>,
    /// How many files were counted.
    pub total: usize,
}

/// Of a term that `count` of `total` texts hold.
pub(super) fn rarity(count: f32, total: f32) -> f32 {
    ((total + 1.0) / (count + 0.5)).ln()
}

/// From 0 towards 1, and halfway at `half`.
pub(super) fn saturated(value: f32, half: f32) -> f32 {
    value / (value + half)
}

/// BM25's share of a term's weight for a text that holds it `count` times. `length` is relative to
/// the average.
pub(super) fn bm25(count: u32, length: f32) -> f32 {
    saturated(count as f32, SATURATION * damping(length))
}

fn damping(length: f32) -> f32 {
    1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length
}

pub(super) fn survey(view: &View, query: &Query<'_>, budget: Option<Duration>) -> Survey {
    loop {
        let snapshot = view.workspace.index.snapshot();
        if let Some(mut survey) = score(count(view, &snapshot, query, budget), &snapshot, query) {
            note_mentions(view, query, &mut survey.candidates);
            return survey;
        }
        view.workspace.index.discard_damaged(&snapshot);
    }
}

/// `None` if the index turns out to be damaged.
fn score(counted: Vec<Counted>, snapshot: &Snapshot, query: &Query<'_>) -> Option<Survey> {
    let total = counted.len() as f32;
    let average = counted.iter().map(|file| u64::from(file.length)).sum::<u64>() as f32 / total;
    // From the snapshot's numbers to ours, and for each term, the files that were read.
    let (mut ours, mut read) =
        (vec![u32::MAX; snapshot.len()], vec![Vec::new(); query.weights.len()]);
    let mut lengths = Vec::with_capacity(counted.len());
    let candidate = |(Counted { spot, prior, length, counts }, file)| {
        match counts {
            Counts::Indexed(number) => ours[number] = file,
            Counts::Read(postings) => {
                postings.iter().for_each(|it| read[it.file as usize].push(Posting { file, ..*it }));
            }
        }
        lengths.push(length as f32 / average);
        Candidate {
            spot,
            prior,
            is_test: prior == place::TEST_PRIOR,
            words: 0.0,
            stressed_words: 0.0,
            stressed_share: 0.0,
            path_words: 0.0,
            stressed_path: 0.0,
            mentioned: 0.0,
        }
    };
    let mut candidates: Vec<_> = counted.into_iter().zip(0..).map(candidate).collect();

    let mut weights = Vec::new();
    let mut terms = query.keys().into_iter().zip(read).peekable();
    while terms.peek().is_some() {
        let worker = || {
            let (mut places, ours) = (vec![u32::MAX; lengths.len()], &ours);
            move |(keys, read): (Vec<u64>, Vec<Posting>), found: &mut Vec<_>| {
                found.push(holders(snapshot, ours, &keys, read, &mut places));
            }
        };
        for holders in scan(terms.by_ref().take(TERMS_AT_ONCE), || false, worker) {
            let (holders, term) = (holders?, weights.len());
            let weigh = |holds: fn(&&Posting) -> bool| {
                let count = holders.iter().filter(holds).count() as f32;
                query.weights[term] * rarity(count, total).powf(RARITY_POWER)
            };
            let (weight, path_weight) = (weigh(|it| it.count > 0), weigh(|it| it.in_path));
            weights.push(weight);
            for Posting { file, count, in_path } in holders {
                let (candidate, length) = (&mut candidates[file as usize], lengths[file as usize]);
                let (count, stressed) = (count.min(MAX_COUNT), weight * query.stress[term]);
                candidate.words += weight * bm25(count, length);
                candidate.stressed_words +=
                    stressed * saturated(count as f32, STRESSED_SATURATION * damping(length));
                candidate.stressed_share += if count > 0 { stressed } else { 0.0 };
                if in_path {
                    candidate.path_words += path_weight;
                    candidate.stressed_path += path_weight * query.stress[term];
                }
            }
        }
    }
    candidates.retain(|file| file.words > 0.0 || file.path_words > 0.0);
    Some(Survey { candidates, weights, total: lengths.len() })
}

/// One posting for each file that has any form of a term. `places` is scratch, and left as found.
fn holders(
    snapshot: &Snapshot,
    ours: &[u32],
    keys: &[u64],
    read: Vec<Posting>,
    places: &mut [u32],
) -> Option<Vec<Posting>> {
    let mut holders: Vec<Posting> = Vec::new();
    let mut add = |posting: Posting| {
        let Some(place) = places.get_mut(posting.file as usize) else { return };
        match holders.get_mut(*place as usize) {
            Some(known) => {
                known.count += posting.count;
                known.in_path |= posting.in_path;
            }
            None => {
                *place = holders.len() as u32;
                holders.push(posting);
            }
        }
    };
    read.into_iter().for_each(&mut add);
    let renumbered =
        |it: Posting| Posting { file: *ours.get(it.file as usize).unwrap_or(&u32::MAX), ..it };
    let sound = keys.iter().try_for_each(|&key| snapshot.postings(key, |it| add(renumbered(it))));
    holders.iter().for_each(|it| places[it.file as usize] = u32::MAX);
    sound.map(|()| holders)
}

fn note_mentions(view: &View, query: &Query<'_>, candidates: &mut [Candidate]) {
    let parts: HashSet<&str> = query.paths.iter().flatten().copied().collect();
    for file in candidates.iter_mut().filter(|file| !parts.is_empty() && file.path_words > 0.0) {
        // A mention has the file's own name in it, or for one that stands for its folder, the folder's.
        let own = file.spot.name().rsplit('.').nth(1).unwrap_or(file.spot.name());
        if parts.contains(own) || place::FOLDER_FILES.contains(&own) {
            file.mentioned = place::mentioned(&view.name(&file.spot.path()), &query.paths);
            // A test or a page that the task names is no longer so unlikely.
            file.prior += (1.0 - file.prior) * file.mentioned * 0.4;
        }
    }
}
