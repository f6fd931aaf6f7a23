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
/// has several parts. The last argument tells whether it is a part.
pub(super) fn each_word(text: &[u8], mut found: impl FnMut(usize, &[u8], bool)) {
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
            found(part, &text[part..at], true);
            (end, parts) = (at, parts + 1);
            while class(at) == Class::Underscore {
                at += 1;
            }
        }
        if parts > 1 {
            found(start, &text[start..end], false);
        }
    }
}

/// A word's identity, the same for `read_file`, `readFile` and `READFILE`: its FNV-1a hash.
pub(super) fn key(word: &[u8]) -> u64 {
    word.iter().filter(|&&byte| byte != b'_').fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3)
    })
}

/// Calls `found` with the key of each word.
pub(crate) fn each_key(text: &[u8], mut found: impl FnMut(u64)) {
    each_word(text, |_, word, _| found(key(word)));
}

/// The usual forms of an English word. The query is expanded, so that files need no stemming.
pub(super) fn forms(word: &str) -> Vec<String> {
    if word.len() < 4 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return vec![word.to_owned(), format!("{word}s")];
    }
    let families: [&[&str]; 2] = [
        &["ies", "ied", "ying", "ication", "ie", "y"],
        &["ations", "ation", "ions", "ion", "ings", "ing", "ers", "er", "ed", "es", "s", "e", ""],
    ];
    // Not `str` for `string`, nor `use` for `user`.
    let is_stem =
        |stem: &&str| stem.len() >= 4 || word.len() - stem.len() == 1 && !word.ends_with("er");
    let mut forms = Vec::new();
    for endings in families {
        // Each way to cut it: `flickers` is `flicker` with an `s`, and `parsers` is `pars` with `ers`.
        let stems = endings.iter().filter(|ending| !(**ending == "s" && word.ends_with("ss")));
        for stem in stems.filter_map(|ending| word.strip_suffix(ending)).filter(is_stem) {
            let (rest, last) = stem.split_at(stem.len() - 1);
            // `skip` and `skipped`.
            let twin = if rest.ends_with(last) { rest.to_owned() } else { format!("{stem}{last}") };
            forms.extend(endings.iter().map(|ending| format!("{stem}{ending}")));
            if "bgmnprt".contains(last) {
                forms.extend(["", "s", "ed", "er", "ing"].map(|ending| format!("{twin}{ending}")));
            }
        }
    }
    forms
}

/// The identity of the last four words, which finds a pasted message or line of code again
/// whatever stands between its words.
#[derive(Default)]
pub(super) struct Phrase([u64; 4]);

impl Phrase {
    /// The identity of the last two words.
    pub(super) fn pair(&self) -> u64 {
        self.0[2].rotate_left(13) ^ self.0[3]
    }

    pub(super) fn ending_in(&mut self, word: &[u8]) -> u64 {
        let [_, first, second, third] = self.0;
        self.0 = [first, second, third, key(word)];
        self.0.iter().fold(0, |hash: u64, word| hash.rotate_left(13) ^ word)
    }
}
