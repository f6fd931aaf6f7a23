//! One file of the index, about files of similar size. It is written once and never changed.
//!
//! In order: a header, the files, their signatures, and the starts and contents of the word
//! buckets. Signatures are stored by row, so that one read tells of one gram in every file.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::grams::{self, Need};
use super::pages::{Pages, damaged};
use super::postings::{self, MAX_FILES, Posting};
use super::stamp::Stamp;

const HEADER_BYTES: usize = 12;
const FILE_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct File {
    pub stamp: Stamp,
    /// Its length in words; zero if it is not ranked.
    pub words: u32,
    pub prior: f32,
}

pub(crate) struct Segment {
    pub path: PathBuf,
    pub files: Vec<File>,
    rows: usize,
    bucket_bits: u32,
    pages: Pages,
    damaged: AtomicBool,
}

/// The header and the files.
pub(crate) fn head(files: &[File], rows: usize, bucket_bits: u32) -> Vec<u8> {
    let fields =
        |it: &File| [it.stamp.0 as u32, (it.stamp.0 >> 32) as u32, it.words, it.prior.to_bits()];
    let header = [files.len() as u32, rows as u32, bucket_bits];
    header.into_iter().chain(files.iter().flat_map(fields)).flat_map(u32::to_le_bytes).collect()
}

fn numbers<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

impl Segment {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let pages = Pages::open(path)?;
        let [count, rows, bucket_bits] = numbers(&pages.read(0, HEADER_BYTES)?);
        if count as usize > MAX_FILES || bucket_bits > 24 {
            return Err(damaged());
        }
        let file = |bytes: &[u8]| {
            let [low, high, words, prior] = numbers(bytes);
            File {
                stamp: Stamp(u64::from(high) << 32 | u64::from(low)),
                words,
                prior: f32::from_bits(prior),
            }
        };
        let files = pages.read(HEADER_BYTES, count as usize * FILE_BYTES)?;
        let files = files.chunks(FILE_BYTES).map(file).collect();
        Ok(Self {
            path: path.to_owned(),
            files,
            rows: rows as usize,
            bucket_bits,
            pages,
            damaged: false.into(),
        })
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.pages.bytes
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    fn checked<T>(&self, read: io::Result<T>) -> Option<T> {
        read.inspect_err(|_| self.damaged.store(true, Relaxed)).ok()
    }

    fn row_bytes(&self) -> usize {
        self.files.len().div_ceil(8)
    }

    fn row_start(&self, row: usize) -> usize {
        HEADER_BYTES + self.files.len() * FILE_BYTES + row * self.row_bytes()
    }

    /// A bit for each file, set if it may have what is needed. All are set if this is damaged.
    pub(crate) fn candidates(&self, need: &Need) -> Vec<u8> {
        let all = vec![u8::MAX; self.row_bytes()];
        self.checked(self.narrow(all.clone(), need, &mut HashMap::new())).unwrap_or(all)
    }

    fn narrow(
        &self,
        mut bits: Vec<u8>,
        need: &Need,
        rows: &mut HashMap<u32, Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        if bits.iter().all(|&byte| byte == 0) {
            return Ok(bits);
        }
        match need {
            Need::Nothing => {}
            Need::Gram(gram) => {
                if !rows.contains_key(gram) {
                    let start = self.row_start(grams::row(*gram, self.rows));
                    rows.insert(*gram, self.pages.read(start, self.row_bytes())?);
                }
                bits.iter_mut().zip(&rows[gram]).for_each(|(bits, row)| *bits &= row);
            }
            Need::All(needs) => {
                bits = needs.iter().try_fold(bits, |bits, need| self.narrow(bits, need, rows))?;
            }
            Need::Any(needs) => {
                let given = std::mem::replace(&mut bits, vec![0; self.row_bytes()]);
                for need in needs {
                    let passed = self.narrow(given.clone(), need, rows)?;
                    bits.iter_mut().zip(passed).for_each(|(bits, passed)| *bits |= passed);
                }
            }
        }
        Ok(bits)
    }

    /// `None` if this is damaged.
    pub(crate) fn postings(&self, key: u64, mut found: impl FnMut(Posting)) -> Option<()> {
        let starts = self.row_start(self.rows);
        let buckets = starts + 4 * ((1 << self.bucket_bits) + 1);
        let mut read = || {
            let bucket = postings::bucket(key, self.bucket_bits);
            let [start, end] = numbers(&self.pages.read(starts + 4 * bucket, 8)?);
            let bytes =
                self.pages.read(buckets + start as usize, end.saturating_sub(start) as usize)?;
            postings::decode(&bytes, self.bucket_bits, key, &mut found).ok_or_else(damaged)
        };
        self.checked(read())
    }
}
