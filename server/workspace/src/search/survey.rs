//! The first look: BM25 over every source file, counting only the query's terms.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::place;
use super::query::Query;
use super::words::each_word;
use crate::disk::Reader;
use crate::scan::scan;
use crate::walk::{Batch, Walk};
use crate::{View, secret};

/// Larger files are generated, or data.
const MAX_BYTES: usize = 1 << 20;
/// Read whatever the budget, so that a small tree ranks the same on a busy machine.
const SURE_FILES: usize = 300;
// BM25's k1 and b.
const SATURATION: f32 = 1.5;
const LENGTH_EFFECT: f32 = 0.6;

pub(super) struct Candidate {
    pub path: PathBuf,
    pub prior: f32,
    /// BM25 of its text.
    pub words: f32,
    /// The weight of the task's first line that it holds.
    pub title_words: f32,
    /// The weight of the terms in its path.
    pub path_words: f32,
    pub mentioned: f32,
}

pub(super) struct Survey {
    /// The files that hold a term, in the walk's order.
    pub candidates: Vec<Candidate>,
    /// For each term, its weight in the query times its rarity in the workspace.
    pub weights: Vec<f32>,
}

/// How often each term came up, cheap to empty when the query is long and the text short.
pub(super) struct Tally {
    counts: Vec<u32>,
    seen: Vec<usize>,
}

impl Tally {
    pub(super) fn new(query: &Query<'_>) -> Self {
        Self { counts: vec![0; query.weights.len()], seen: Vec::new() }
    }

    pub(super) fn add(&mut self, term: usize) {
        if self.counts[term] == 0 {
            self.seen.push(term);
        }
        self.counts[term] += 1;
    }

    /// Counts the terms in `text`, and gives its length in words.
    pub(super) fn add_text(&mut self, query: &Query<'_>, text: &[u8]) -> u32 {
        let mut length = 0;
        each_word(text, |_, word, is_part| {
            length += 1;
            if let Some(term) = query.term_of(word, is_part) {
                self.add(term);
            }
        });
        length
    }

    /// Each term with its count; leaves the tally empty.
    pub(super) fn take(&mut self) -> impl Iterator<Item = (u32, u32)> {
        self.seen.drain(..).map(|term| (term as u32, std::mem::take(&mut self.counts[term])))
    }
}

/// `length` is relative to the average.
pub(super) fn bm25(counts: impl Iterator<Item = (u32, u32)>, weights: &[f32], length: f32) -> f32 {
    let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length);
    counts.map(|(term, n)| weights[term as usize] * n as f32 / (n as f32 + damping)).sum()
}

/// The weight of the terms that came up, however often.
pub(super) fn total(counts: impl Iterator<Item = (u32, u32)>, weights: &[f32]) -> f32 {
    counts.map(|(term, _)| weights[term as usize]).sum()
}

struct Counted {
    path: PathBuf,
    prior: f32,
    mentioned: f32,
    length: u32,
    in_text: Vec<(u32, u32)>,
    in_path: Vec<(u32, u32)>,
}

pub(super) fn survey(view: &View, query: &Query<'_>, budget: Option<Duration>) -> Survey {
    let (started, reached) = (Instant::now(), &AtomicUsize::new(0));
    let has_spent = move |share: f32| {
        let is_late =
            |budget: Duration| started.elapsed().as_secs_f32() >= budget.as_secs_f32() * share;
        reached.load(Relaxed) >= SURE_FILES && budget.is_some_and(is_late)
    };
    let worker = || {
        let (mut reader, mut tally) = (Reader::default(), Tally::new(query));
        move |batch: Batch<'_>, counted: &mut Vec<Counted>| {
            // When time runs short, only files whose paths hold a term are read.
            let hurried = has_spent(0.3);
            reached.fetch_add(batch.files.len(), Relaxed);
            for file in &batch.files {
                let name = view.name(&file.path);
                let Some(prior) = place::prior(&name) else { continue };
                let stem = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
                tally.add_text(query, stem.as_bytes());
                let in_path: Vec<_> = tally.take().collect();
                if hurried && in_path.is_empty() {
                    continue;
                }
                let count = |text: &[u8]| tally.add_text(query, &secret::searchable(text));
                if let Ok(length @ 1..) = batch.read(file, (&mut reader, MAX_BYTES), count) {
                    let mentioned = if in_path.is_empty() {
                        0.0
                    } else {
                        place::mentioned(&name, &query.paths)
                    };
                    let (path, in_text) = (file.path.clone(), tally.take().collect());
                    counted.push(Counted { path, prior, mentioned, length, in_text, in_path });
                }
            }
        }
    };
    // The rest of the budget is for the second look.
    let counted = scan(Walk::of_folders(view).shallow_first(), || has_spent(0.8), worker);

    let files = counted.len() as f32;
    let average = counted.iter().map(|file| file.length as f32).sum::<f32>() / files;
    let weigh = |terms: fn(&Counted) -> &[(u32, u32)]| -> Vec<f32> {
        let mut holders = vec![0.0_f32; query.weights.len()];
        counted.iter().flat_map(terms).for_each(|&(term, _)| holders[term as usize] += 1.0);
        let rarity = |holders: f32| ((files + 1.0) / (holders + 0.5)).ln();
        holders.into_iter().zip(&query.weights).map(|(n, weight)| weight * rarity(n)).collect()
    };
    let (weights, path_weights) = (weigh(|file| &file.in_text), weigh(|file| &file.in_path));
    let candidates = counted
        .into_iter()
        .filter(|file| !(file.in_text.is_empty() && file.in_path.is_empty()))
        .map(|file| Candidate {
            title_words: total(
                file.in_text.iter().copied().filter(|it| it.0 < query.title_terms),
                &weights,
            ),
            words: bm25(file.in_text.into_iter(), &weights, file.length as f32 / average),
            path_words: total(file.in_path.into_iter(), &path_weights),
            path: file.path,
            // A test or a page that the task names is no longer so unlikely.
            prior: file.prior + (1.0 - file.prior) * file.mentioned * 0.4,
            mentioned: file.mentioned,
        })
        .collect();
    Survey { candidates, weights }
}
