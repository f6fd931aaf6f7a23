//! How a model's context is shared out, so that a conversation is compacted before it overflows.

/// The most that a conversation's first message holds of code, in bytes.
const OPENING_BYTES: usize = 96 * 1024;
/// A conversation is compacted when it fills this share of the context, in percent.
const FULL: u64 = 85;
/// Results are sized to stay under this share.
const NEARLY_FULL: u64 = 80;
const BYTES_PER_TOKEN: u64 = 3;
const LEAST_RESULT_BYTES: usize = 1000;
/// Below this, a single result of the usual size takes a third of the context.
pub(crate) const SMALL_CONTEXT: u64 = 30_000;

/// A third of the context.
pub(crate) fn opening_bytes(context: Option<u64>) -> usize {
    context.map_or(OPENING_BYTES, |tokens| OPENING_BYTES.min(tokens as usize))
}

pub(crate) fn is_full(used: u64, context: Option<u64>) -> bool {
    context.is_some_and(|size| used >= size.saturating_mul(FULL) / 100)
}

/// What each of so many results may take: its share of what is left or, where little is, of half
/// the opening that follows the compaction, so that the model does get to see it.
pub(crate) fn result_bytes(used: u64, context: Option<u64>, results: usize) -> usize {
    let Some(size) = context else { return usize::MAX };
    let left = (size.saturating_mul(NEARLY_FULL) / 100).saturating_sub(used) * BYTES_PER_TOKEN;
    ((left as usize).max(opening_bytes(context) / 2) / results.max(1)).max(LEAST_RESULT_BYTES)
}

/// Keeps both ends of a text that is over `bytes`.
pub(crate) fn shorten(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        let start = text.floor_char_boundary(bytes / 2);
        let end = text.floor_char_boundary(text.len() - bytes / 2);
        let gap = format!("\n[{} bytes did not fit the context.]\n", end - start);
        text.replace_range(start..end, &gap);
    }
}
