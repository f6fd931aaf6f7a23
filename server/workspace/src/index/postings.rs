//! For each word, the files of a segment that hold it. Words are kept only as hashes.
//!
//! The sorted words are cut into buckets by their first bits. In a bucket, each word is its
//! distance from the last, the size of its postings, and those, all as numbers of varying length.

/// More of one word adds nothing to a score that rounding would not.
pub(crate) const MAX_COUNT: u32 = 511;
pub(crate) const MAX_FILES: usize = 1 << 12;
const WORD_BITS: u32 = 42;
const POSTINGS_PER_BUCKET: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Posting {
    pub file: u32,
    /// In the text.
    pub count: u32,
    pub in_path: bool,
}

fn word(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - WORD_BITS)
}

/// Packed so that sorting orders by word and then by file.
pub(crate) fn pack(key: u64, Posting { file, count, in_path }: Posting) -> u64 {
    word(key) << 22 | u64::from(file << 10 | u32::from(in_path) << 9 | count.min(MAX_COUNT))
}

pub(crate) fn bucket(key: u64, bucket_bits: u32) -> usize {
    (word(key) >> (WORD_BITS - bucket_bits)) as usize
}

/// Writes the buckets. Gives the number of bucket bits, and where each starts and the last ends.
pub(crate) fn encode(packed: &mut [u64], bytes: &mut Vec<u8>) -> (u32, Vec<u32>) {
    packed.sort_unstable();
    let bits = (packed.len() / POSTINGS_PER_BUCKET).max(1).ilog2();
    let (mut starts, mut list, mut last_word) = (Vec::new(), Vec::new(), 0);
    for postings in packed.chunk_by(|a, b| a >> 22 == b >> 22) {
        let word = postings[0] >> 22;
        let bucket = word >> (WORD_BITS - bits);
        if starts.len() as u64 <= bucket {
            starts.resize(bucket as usize + 1, bytes.len() as u32);
            last_word = bucket << (WORD_BITS - bits);
        }
        list.clear();
        let mut last_file = 0;
        for posting in postings {
            let (file, in_path, count) = (posting >> 10 & 0xfff, posting >> 9 & 1, posting & 0x1ff);
            put(&mut list, (file - last_file) << 3 | in_path << 2 | count.min(3));
            if count >= 3 {
                put(&mut list, count);
            }
            last_file = file;
        }
        put(bytes, word - last_word);
        put(bytes, list.len() as u64);
        bytes.extend_from_slice(&list);
        last_word = word;
    }
    starts.resize((1 << bits) + 1, bytes.len() as u32);
    (bits, starts)
}

/// `None` if the bucket is malformed.
pub(crate) fn decode(
    mut bytes: &[u8],
    bucket_bits: u32,
    key: u64,
    mut found: impl FnMut(Posting),
) -> Option<()> {
    let mut at = (bucket(key, bucket_bits) as u64) << (WORD_BITS - bucket_bits);
    while !bytes.is_empty() && at <= word(key) {
        at += take(&mut bytes)?;
        let size = take(&mut bytes)? as usize;
        let mut list = bytes.split_off(..size)?;
        let mut file = 0;
        while at == word(key) && !list.is_empty() {
            let head = take(&mut list)? as u32;
            let count = if head & 3 == 3 { take(&mut list)? as u32 } else { head & 3 };
            file += head >> 3;
            found(Posting { file, count, in_path: head & 4 != 0 });
        }
    }
    Some(())
}

fn put(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}
