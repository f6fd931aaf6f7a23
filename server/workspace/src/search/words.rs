//! Text as words: identifiers, and the parts of `snake_case` and `camelCase` ones.

use crate::language::is_word_byte;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Other,
    Underscore,
    Lower,
    Upper,
}

static CLASSES: std::sync::LazyLock<[Class; 256]> = std::sync::LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as u8 {
        b'_' => Class::Underscore,
        b'A'..=b'Z' => Class::Upper,
        byte if is_word_byte(byte) => Class::Lower,
        _ => Class::Other,
    })
});

/// Calls `found` with the offset and bytes of each part, and then of the whole identifier if it
/// has several parts.
pub(super) fn each_word(text: &[u8], mut found: impl FnMut(usize, &[u8])) {
    let classes = &*CLASSES;
    let class = |at: usize| text.get(at).map_or(Class::Other, |&byte| classes[usize::from(byte)]);
    let mut at = 0;
    while at < text.len() {
        if matches!(class(at), Class::Other | Class::Underscore) {
            at += 1;
            continue;
        }
        let (start, mut end, mut parts) = (at, at, 0);
        while class(at) != Class::Other {
            let part = at;
            at += 1;
            // The last capital of `HTTPServer` starts the next part.
            while class(part) == Class::Upper
                && class(at) == Class::Upper
                && class(at + 1) != Class::Lower
            {
                at += 1;
            }
            while class(at) == Class::Lower {
                at += 1;
            }
            found(part, &text[part..at]);
            (end, parts) = (at, parts + 1);
            while class(at) == Class::Underscore {
                at += 1;
            }
        }
        if parts > 1 {
            found(start, &text[start..end]);
        }
    }
}

/// A word's identity, the same for `read_file`, `readFile` and `READFILE`: its FNV-1a hash.
pub(super) fn key(word: &[u8]) -> u64 {
    word.iter().filter(|&&byte| byte != b'_').fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3)
    })
}

/// The usual forms of an English word. The query is expanded, so that files need no stemming.
pub(super) fn forms(word: &str) -> Vec<String> {
    if word.len() < 4 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return vec![word.to_owned(), format!("{word}s")];
    }
    let stem = ["ies", "ing", "ion", "ed", "es", "er", "s", "e", "y"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3))
        .filter(|_| !word.ends_with("ss"))
        .unwrap_or(word);
    let endings = ["", "e", "s", "es", "ed", "ing", "er", "ers", "ion", "ions", "y", "ies"];
    endings.iter().map(|ending| format!("{stem}{ending}")).collect()
}
