//! A task's text as the things that it gives away: words, symbols, phrases and paths.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::emphasis::{Layout, Uses, covers};
use super::terms::{Phrase, each_word, forms, key};
use crate::keyed::Keyed;
use crate::language::{self, is_word_byte};

/// A pasted log can be any length; what a task is about is said before this.
const MAX_BYTES: usize = 32 << 10;
/// They tell that something is to change, and not what.
const CHANGE_WORDS: &str = "actual add allow already always another avoid bad behavior behaviour \
    better break broken bug cannot cause change chore confusing correct correctly crash current \
    currently different even example expect fail feat feature fix following get give happen however \
    implement improve inconsistent incorrect incorrectly instead issue longer make missing need new \
    now possible prevent problem properly refactor regression reproduce same see seem since still \
    support think try unexpected use using via want way without work wrong";
const STOP_WORDS: &str = "a about after also am an and any are as at be because been before being \
    but by can could did do does doesn don for from had has have here how i if in into is it its \
    just like me more my no not of on only or other our out please should so some such than thanks \
    that the their them then there these they this to up us was we were what when where which while \
    who why will with would you your";

pub(super) struct Query<'a> {
    text: &'a str,
    pub title_words: HashSet<&'a str>,
    /// How much each term matters to the task.
    pub weights: Vec<f32>,
    /// For each term, what its weight is multiplied by if only the stressed words count: those of
    /// the title and those in backquotes.
    pub stress: Vec<f32>,
    /// Whether the title speaks of them.
    pub is_about_tests: bool,
    terms: Keyed<usize>,
    /// For each first letter, a bit for each length that a term has: most words need no hashing.
    lengths: [u64; 32],
    phrases: Keyed<()>,
    /// Terms that follow each other in the title.
    pairs: Vec<u64>,
    /// How surely each identifier is meant as one, and not as an English word.
    pub symbols: HashMap<&'a str, f32>,
    /// `src/a.rs` and `pkg.mod.name` alike, split into their parts.
    pub paths: Vec<Vec<&'a str>>,
}

impl<'a> Query<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = text[..text.floor_char_boundary(MAX_BYTES)].trim();
        let layout = Layout::of(text);
        let mut query = Self {
            text,
            title_words: text::words(&text[..layout.title]).collect(),
            weights: Vec::new(),
            stress: Vec::new(),
            is_about_tests: false,
            terms: Keyed::default(),
            lengths: [0; 32],
            phrases: Keyed::default(),
            pairs: Vec::new(),
            symbols: symbols(text, &layout),
            paths: paths(text),
        };
        let mut uses = query.read(layout);
        for term in CHANGE_WORDS.split(' ').filter_map(|word| query.term(word.as_bytes())) {
            uses[term].is_vague = true;
        }
        (query.weights, query.stress) = uses.iter().map(|it| (it.weight(), it.stress())).unzip();
        query
    }

    /// Takes in the terms, phrases and pairs.
    fn read(&mut self, mut layout: Layout) -> Vec<Uses> {
        let text = self.text.as_bytes();
        let stops: Vec<_> = STOP_WORDS.split(' ').map(|word| key(word.as_bytes())).collect();
        let mut uses: Vec<Uses> = Vec::new();
        let (mut phrase, mut last_term) = (Phrase::default(), None::<Range<usize>>);
        each_word(text, |at, word, is_part| {
            let (end, is_term) = (at + word.len(), word.len() > 1 && !stops.contains(&key(word)));
            let (in_title, emphasis) = (at < layout.title, layout.read(at..end, is_part));
            let mut joined = None;
            if is_part {
                self.phrases.insert(phrase.ending_in(word), ());
                if let Some(last) = last_term.take().filter(|_| is_term) {
                    self.pairs.extend(in_title.then(|| phrase.pair()));
                    // Code writes `type hints` and `--dry-run` as one word.
                    let between = &text[last.end..at];
                    let is_one = between == b"-" || in_title && between == b" ";
                    joined = is_one.then(|| [&text[last], b"_", word].concat());
                }
                last_term = is_term.then_some(at..end);
            }
            self.is_about_tests |=
                in_title && matches!(&*word.to_ascii_lowercase(), b"test" | b"tests");
            let is_alone = is_part
                && !text[..at].last().into_iter().chain(text.get(end)).any(|it| is_word_byte(*it));
            let joined = joined.as_deref().map(|word| (word, false));
            for (word, is_alone) in joined.into_iter().chain(is_term.then_some((word, is_alone))) {
                let term = self.term(word).unwrap_or_else(|| {
                    self.add(word, uses.len());
                    uses.push(Uses::default());
                    uses.len() - 1
                });
                uses[term].add(emphasis);
                uses[term].is_alone |= is_alone;
                uses[term].is_called |= text.get(end) == Some(&b'(');
                uses[term].is_vague |= word.len() <= 2;
            }
        });
        uses
    }

    fn add(&mut self, word: &[u8], term: usize) {
        for form in forms(&String::from_utf8_lossy(word).to_ascii_lowercase()) {
            self.terms.entry(key(form.as_bytes())).or_insert(term);
            let (letter, length) = slot(form.replace('_', "").as_bytes());
            self.lengths[letter] |= length;
        }
    }

    fn term(&self, word: &[u8]) -> Option<usize> {
        self.terms.get(&key(word)).copied()
    }

    /// The term that a word from `each_word` is a form of.
    #[inline]
    pub(super) fn term_of(&self, word: &[u8], is_part: bool) -> Option<usize> {
        let (letter, length) = slot(word);
        if is_part && self.lengths[letter] & length == 0 { None } else { self.term(word) }
    }

    /// For each term, the keys of its forms.
    pub(super) fn keys(&self) -> Vec<Vec<u64>> {
        let mut keys = vec![Vec::new(); self.weights.len()];
        self.terms.iter().for_each(|(&key, &term)| keys[term].push(key));
        keys
    }

    /// The identifier that means this name, which may be written without its leading underscores,
    /// and how surely it is one.
    pub(super) fn symbol(&self, name: &str) -> Option<(&'a str, f32)> {
        let found = |name| self.symbols.get_key_value(name);
        found(name)
            .or_else(|| found(name.trim_start_matches('_')))
            .map(|(name, sure)| (*name, *sure))
    }

    /// The words that are surely identifiers, sorted. The parts of a file's name are not.
    pub(super) fn names(&self) -> Vec<String> {
        let files = self.file_names().map(|(name, _)| Path::new(name));
        let files: Vec<_> = files.filter(|name| language::content(name).is_some()).collect();
        let is_in_file_name = |word: &str| {
            files
                .iter()
                .any(|name| name.to_string_lossy().split(['/', '.', '-']).any(|it| it == word))
        };
        let sure = self.symbols.iter().filter(|(word, sure)| **sure >= 1.0 && word.len() > 2);
        // Capitals and digits alone are more often a placeholder or a number, as in `--jobs COUNT`.
        let sure = sure
            .map(|(word, _)| *word)
            .filter(|word| !word.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit()));
        let mut names: Vec<_> =
            sure.filter(|word| !is_in_file_name(word)).map(str::to_owned).collect();
        names.sort_unstable();
        names
    }

    /// The words that end like a file's name, each with the line in `a.rs:12`.
    pub(super) fn file_names(&self) -> impl Iterator<Item = (&'a str, Option<usize>)> {
        let words = self.text.split(|c: char| c.is_whitespace() || "`'\"(),;<>".contains(c));
        words.filter_map(|word| {
            let word = word.trim_start_matches('@').trim_end_matches(['.', '?', '!']);
            let (name, place) = word.split_once(':').unwrap_or((word, ""));
            let line = place.split([':', '-']).next().and_then(|line| line.parse().ok());
            Path::new(name).extension().map(|_| (name, line))
        })
    }

    pub(super) fn has_pair(&self, pair: u64) -> bool {
        self.pairs.contains(&pair)
    }

    pub(super) fn has_phrase(&self, phrase: u64) -> bool {
        self.phrases.contains_key(&phrase)
    }
}

/// Both cases of a letter share their low five bits.
fn slot(word: &[u8]) -> (usize, u64) {
    (usize::from(word.first().unwrap_or(&0) & 31), 1 << word.len().min(63))
}

fn symbols<'a>(text: &'a str, layout: &Layout) -> HashMap<&'a str, f32> {
    // With a space in it, a quotation is as a rule a message or a command.
    let mut quoted = layout.quoted.clone();
    quoted.retain(|span| !text[span.clone()].contains(' '));
    let mut symbols = HashMap::new();
    let mut at = 0;
    for word in text.split(|c: char| c.is_ascii() && !is_word_byte(c as u8)) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_code = word.contains('_')
            || word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase())
            || covers(&quoted, at)
            || before.ends_with(['.', ':'])
            || after.starts_with('(');
        let sure = if is_code { 1.0 } else { 0.1 };
        if word.len() > 1 {
            let weight: &mut f32 = symbols.entry(word).or_default();
            *weight = weight.max(if at < layout.title { 2.0 * sure } else { sure });
        }
        at += word.len() + 1;
    }
    symbols
}

fn paths(text: &str) -> Vec<Vec<&str>> {
    const SEPARATORS: [char; 4] = ['/', '\\', '.', ':'];
    let in_path =
        |c: char| c.is_alphanumeric() || matches!(c, '_' | '-') || SEPARATORS.contains(&c);
    let parts = text
        .split(|c| !in_path(c))
        .map(|word| word.split(SEPARATORS).filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let mut paths: Vec<_> = parts.filter(|parts| parts.len() > 1).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}
