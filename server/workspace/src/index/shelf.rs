//! The segments at one moment, with their files numbered straight through.

use std::sync::Arc;

use super::grams::Need;
use super::postings::Posting;
use super::segment::{File, Segment};
use super::stamp::Stamp;
use crate::search::Keyed;
use crate::walk::{Batch, Entry};

#[derive(Default)]
pub(crate) struct Shelf {
    pub(super) segments: Vec<Arc<Segment>>,
    files: Vec<File>,
    numbers: Keyed<u32>,
}

impl Shelf {
    pub(super) fn new(segments: Vec<Arc<Segment>>) -> Self {
        let files: Vec<_> = segments.iter().flat_map(|it| it.files.iter().copied()).collect();
        let mut numbers = Keyed::with_capacity_and_hasher(files.len(), Default::default());
        numbers.extend(files.iter().map(|file| file.stamp.0).zip(0..));
        Self { segments, files, numbers }
    }

    pub(crate) fn len(&self) -> usize {
        self.files.len()
    }

    pub(super) fn number_of(&self, stamp: Stamp) -> Option<usize> {
        self.numbers.get(&stamp.0).map(|&number| number as usize)
    }

    /// The number of a file, if the index knows it as it is now.
    pub(crate) fn number(&self, batch: &Batch<'_>, file: &Entry) -> Option<usize> {
        (!self.files.is_empty()).then(|| self.number_of(batch.stamp(file)?))?
    }

    pub(crate) fn file(&self, number: usize) -> File {
        self.files[number]
    }

    /// Where a word is. `None` if a segment turns out to be damaged.
    pub(crate) fn postings(&self, key: u64, mut found: impl FnMut(Posting)) -> Option<()> {
        let mut first = 0;
        for segment in &self.segments {
            if segment.files.iter().any(|file| file.words > 0) {
                segment.postings(key, |it| found(Posting { file: first + it.file, ..it }))?;
            }
            first += segment.files.len() as u32;
        }
        Some(())
    }
}

/// Tells the files that need not be read for one pattern.
pub(crate) struct Sieve {
    shelf: Arc<Shelf>,
    may_match: Vec<bool>,
}

impl Sieve {
    pub(super) fn new(shelf: Arc<Shelf>, need: &Need) -> Self {
        let mut may_match = Vec::with_capacity(shelf.len());
        for segment in &shelf.segments {
            let bits = segment.candidates(need);
            may_match.extend((0..segment.files.len()).map(|it| bits[it / 8] >> (it % 8) & 1 == 1));
        }
        Self { shelf, may_match }
    }

    pub(crate) fn passes(&self, batch: &Batch<'_>, file: &Entry) -> bool {
        self.shelf.number(batch, file).is_none_or(|number| self.may_match[number])
    }
}
