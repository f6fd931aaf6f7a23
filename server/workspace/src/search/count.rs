//! Counts a query's terms in every source file: by reading it, unless the index knows it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::place;
use super::query::Query;
use super::terms::each_word;
use crate::disk::Reader;
use crate::index::{Posting, Snapshot};
use crate::scan::scan;
use crate::walk::{Batch, FileRef, Walk};
use crate::{View, secret};

/// Larger files are generated, or data.
pub(crate) const MAX_BYTES: usize = 1 << 20;
/// Read whatever the budget, so that a small tree ranks the same on a busy machine.
const SURE_FILES: usize = 1000;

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

pub(super) struct Counted {
    pub spot: FileRef,
    pub prior: f32,
    /// In words.
    pub length: u32,
    pub counts: Counts,
}

pub(super) enum Counts {
    /// Under this number.
    Indexed(usize),
    /// Each posting has a term's number in place of a file's.
    Read(Box<[Posting]>),
}

/// The files that can be ranked, in the walk's order.
pub(super) fn count(
    view: &View,
    snapshot: &Snapshot,
    query: &Query<'_>,
    budget: Option<Duration>,
) -> Vec<Counted> {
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
            reached.fetch_add(batch.files().len(), Relaxed);
            counted.reserve(batch.files().len());
            for (place, file) in batch.files().iter().enumerate() {
                let mut add = |prior, length, counts| {
                    counted.extend((length > 0).then(|| Counted {
                        spot: batch.spot(place),
                        prior,
                        length,
                        counts,
                    }));
                };
                if let Some(number) = snapshot.number(&batch, file) {
                    let known = snapshot.file(number);
                    add(known.prior, known.words, Counts::Indexed(number));
                    continue;
                }
                let path = batch.path(file);
                let name = view.name(&path);
                let Some(prior) = place::prior(&name) else { continue };
                tally.add_text(query, place::stem(&name));
                let in_path =
                    tally.take().map(|(file, _)| Posting { file, count: 0, in_path: true });
                let mut postings: Vec<_> = in_path.collect();
                if hurried && postings.is_empty() {
                    continue;
                }
                let count = |text: &[u8]| tally.add_text(query, &secret::searchable(&path, text));
                if let Ok(length) = batch.read(file, (&mut reader, MAX_BYTES), count) {
                    postings.extend(tally.take().map(|(file, count)| Posting {
                        file,
                        count,
                        in_path: false,
                    }));
                    add(prior, length, Counts::Read(postings.into()));
                }
            }
        }
    };
    // The rest of the budget is for the second look.
    scan(Walk::of_folders(view).shallow_first(), || has_spent(0.8), worker)
}
