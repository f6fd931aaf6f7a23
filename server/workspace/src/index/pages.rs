//! A file in pages that each end in a checksum, so that damage is seen by the read that meets it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

const PAGE: usize = 1024;
const PAYLOAD: usize = PAGE - 4;

pub(super) fn damaged() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

/// A page of another file, or from elsewhere in this one, does not pass.
fn checksum(seed: u32, number: usize, payload: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed ^ number as u32);
    hasher.update(payload);
    hasher.finalize().to_le_bytes()
}

fn seed(path: &Path) -> u32 {
    crc32fast::hash(path.file_stem().unwrap_or_default().as_encoded_bytes())
}

/// Writes `parts` one after another, for a file that will be found at `path`.
pub(super) fn write(out: &mut impl Write, path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    let total: usize = parts.iter().map(|part| part.len()).sum();
    let padding = vec![0; total.next_multiple_of(PAYLOAD) - total];
    let (seed, mut page, mut number) = (seed(path), Vec::with_capacity(PAGE), 0);
    for mut part in parts.iter().copied().chain([&padding[..]]) {
        while !part.is_empty() {
            let (taken, rest) = part.split_at(part.len().min(PAYLOAD - page.len()));
            page.extend_from_slice(taken);
            part = rest;
            if page.len() == PAYLOAD {
                page.extend(checksum(seed, number, &page));
                out.write_all(&page)?;
                page.clear();
                number += 1;
            }
        }
    }
    out.flush()
}

pub(super) struct Pages {
    file: File,
    seed: u32,
    pub bytes: u64,
}

impl Pages {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { bytes: file.metadata()?.len(), seed: seed(path), file })
    }

    /// `start` counts the bytes that were written, without the checksums.
    pub(super) fn read(&self, start: usize, length: usize) -> io::Result<Vec<u8>> {
        let (first, end) = (start / PAYLOAD, (start + length).div_ceil(PAYLOAD));
        if (end * PAGE) as u64 > self.bytes {
            return Err(damaged());
        }
        let mut bytes = vec![0; (end - first) * PAGE];
        read_at(&self.file, &mut bytes, (first * PAGE) as u64)?;
        for page in 0..end - first {
            let (payload, sum) = bytes[page * PAGE..][..PAGE].split_at(PAYLOAD);
            if sum != checksum(self.seed, first + page, payload) {
                return Err(damaged());
            }
            bytes.copy_within(page * PAGE..page * PAGE + PAYLOAD, page * PAYLOAD);
        }
        bytes.drain(..start % PAYLOAD);
        bytes.truncate(length);
        Ok(bytes)
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], at: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, at)
}

/// A short read leaves zeros, which fail their checksum.
#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], at: u64) -> io::Result<()> {
    std::os::windows::fs::FileExt::seek_read(file, bytes, at).map(drop)
}
