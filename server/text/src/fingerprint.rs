//! A short stand-in for a text, to tell later whether it has changed.

/// 64-bit FNV-1a. Fingerprints are stored, so the function must never change.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
