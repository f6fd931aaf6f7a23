//! A task's text as weighted terms.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::words::{each_word, forms, key};

/// A pasted log can be any length; what a task is about is said before this.
const MAX_BYTES: usize = 32 << 10;
const STOP_WORDS: &str = "a about after also am an and any are as at be because been before being \
    but by can could did do does doesn don for from had has have here how i if in into is it its \
    just like me more my no not of on only or other our out please should so some such than thanks \
    that the their them then there these they this to up us was we were what when where which while \
    who why will with would you your";

pub(super) struct Query<'a> {
    pub text: &'a str,
    /// How much each term matters to the task.
    pub weights: Vec<f32>,
    terms: HashMap<u64, usize, BuildHasherDefault<Unhashed>>,
}

impl<'a> Query<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = text[..text.floor_char_boundary(MAX_BYTES)].trim();
        let title = text.find('\n').unwrap_or(text.len());
        let stops: Vec<_> = STOP_WORDS.split(' ').map(|word| key(word.as_bytes())).collect();
        let mut query = Self { text, weights: Vec::new(), terms: HashMap::default() };
        each_word(text.as_bytes(), |at, word| {
            if word.len() < 2 || stops.contains(&key(word)) {
                return;
            }
            let term = query.term(word).unwrap_or_else(|| query.add(word));
            query.weights[term] += if at < title { 3.0 } else { 1.0 };
        });
        for weight in &mut query.weights {
            *weight = *weight * 5.0 / (*weight + 4.0);
        }
        query
    }

    fn add(&mut self, word: &[u8]) -> usize {
        let term = self.weights.len();
        self.weights.push(0.0);
        self.terms.insert(key(word), term);
        for form in forms(&String::from_utf8_lossy(word).to_ascii_lowercase()) {
            self.terms.entry(key(form.as_bytes())).or_insert(term);
        }
        term
    }

    pub(super) fn term(&self, word: &[u8]) -> Option<usize> {
        self.terms.get(&key(word)).copied()
    }
}

/// The keys are hashes already.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }
}
