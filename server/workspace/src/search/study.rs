//! The second look, at one of the best files: what it defines, where the terms gather, and what
//! the task quotes from it.

use std::ops::Range;
use std::path::Path;

use super::count::Tally;
use super::passage::{Passage, passages};
use super::query::Query;
use super::survey::bm25;
use super::terms::{Phrase, each_word};
use crate::blank::blank;
use crate::{language, outline};

const USUAL_PASSAGE_WORDS: f32 = 150.0;

#[derive(Default)]
pub(super) struct Study<'a> {
    /// Those that hold a term, the highest `words` first.
    pub passages: Vec<Signals>,
    /// The task's identifiers that it defines.
    pub symbols: Vec<&'a str>,
    /// The pairs of words from the task's title that it holds.
    pub pairs: Vec<u64>,
}

/// What speaks for one passage.
#[derive(Default)]
pub(super) struct Signals {
    pub lines: Range<usize>,
    pub best_line: usize,
    pub bytes: usize,
    /// Of what it defines; empty between definitions.
    pub name: String,
    /// Whether it lies in a module of tests, as Rust keeps them beside the code.
    pub is_test: bool,
    /// BM25.
    pub words: f32,
    /// The same outside its prose: comments and strings.
    pub code_words: f32,
    /// The same for the stressed words in its prose.
    pub prose_words: f32,
    /// The share of its words that are prose.
    pub prose_share: f32,
    /// The weight of the terms in its name.
    pub name_words: f32,
    /// The share of its name's words that are terms.
    pub name_share: f32,
    /// How surely the task names it.
    pub symbol: f32,
    /// The same for its owner: the class or the like that holds it.
    pub owner_symbol: f32,
    pub is_owner_in_title: bool,
    /// How often it says `if`, `for` and the like.
    pub branches: f32,
    /// The task's phrases that it holds.
    pub phrases: Vec<u64>,
    /// That the task changes it and no other passage. Set by `weigh`.
    pub chance: f32,
}

/// `text` is masked.
pub(super) fn study<'a>(path: &Path, text: &str, query: &Query<'a>, weights: &[f32]) -> Study<'a> {
    let definitions = outline::scan(path, text);
    let code = language::family(path).map(|family| blank(text, family));
    let mut reader = Reader {
        query,
        weights,
        lines: text.lines().collect(),
        code: code.as_deref().unwrap_or(text).split('\n').map(str::as_bytes).collect(),
        all: Tally::new(query),
        in_code: Tally::new(query),
        in_prose: Tally::new(query),
        phrase: Phrase::default(),
        pairs: Vec::new(),
    };
    let all = passages(&reader.lines, &definitions);
    let mut passages: Vec<_> = all.iter().filter_map(|it| reader.signals(it)).collect();
    passages.sort_by(|a, b| b.words.total_cmp(&a.words));
    let symbols = definitions.iter().filter_map(|it| Some(query.symbol(&it.name)?.0));
    Study { passages, symbols: distinct(symbols.collect()), pairs: distinct(reader.pairs) }
}

struct Reader<'a> {
    query: &'a Query<'a>,
    weights: &'a [f32],
    lines: Vec<&'a str>,
    /// The same with comments and strings blanked.
    code: Vec<&'a [u8]>,
    all: Tally,
    in_code: Tally,
    in_prose: Tally,
    phrase: Phrase,
    pairs: Vec<u64>,
}

impl Reader<'_> {
    /// `None` if it holds no term.
    fn signals(&mut self, passage: &Passage<'_>) -> Option<Signals> {
        let Self { query, weights, .. } = *self;
        let mut signals = Signals { lines: passage.lines.clone(), ..Signals::default() };
        let (mut length, mut code_length, mut best) = (0.0, 0.0, 0.0);
        for number in passage.lines.clone() {
            let (line, code, mut score) = (self.lines[number - 1], self.code[number - 1], 0.0);
            each_word(line.as_bytes(), |at, word, is_part| {
                let is_code = code[at] != b' ';
                length += 1.0;
                code_length += f32::from(is_code);
                signals.branches += f32::from(is_code && is_branch(word));
                let quoted = is_part.then(|| self.phrase.ending_in(word));
                signals.phrases.extend(quoted.filter(|&quoted| query.has_phrase(quoted)));
                if let Some(term) = query.term_of(word, is_part) {
                    self.all.add(term);
                    if is_code { &mut self.in_code } else { &mut self.in_prose }.add(term);
                    score += weights[term];
                    self.pairs.extend(Some(self.phrase.pair()).filter(|&it| query.has_pair(it)));
                }
            });
            signals.bytes += line.len() + 1;
            if score > best {
                (best, signals.best_line) = (score, number);
            }
        }
        // Of all terms, and of the stressed ones.
        let score = |tally: &mut Tally, length: f32| {
            tally.take().fold((0.0, 0.0), |(all, stressed), (term, count)| {
                let score = weights[term as usize] * bm25(count, length / USUAL_PASSAGE_WORDS);
                (all + score, stressed + score * query.stress[term as usize])
            })
        };
        signals.words = score(&mut self.all, length).0;
        signals.code_words = score(&mut self.in_code, code_length).0;
        signals.prose_words = score(&mut self.in_prose, length - code_length).1;
        if best == 0.0 {
            return None;
        }

        let name = |depth: usize| passage.within.get(depth).map_or("", |it| &it.name);
        let symbol = |depth| query.symbol(name(depth)).map_or(0.0, |it| it.1);
        let name_length = self.all.add_text(query, name(0).as_bytes()).max(1) as f32;
        for (term, count) in self.all.take() {
            signals.name_words += weights[term as usize];
            signals.name_share += count as f32 / name_length;
        }
        Some(Signals {
            name: name(0).to_owned(),
            is_test: passage.within.iter().any(|it| it.name == "tests"),
            prose_share: 1.0 - code_length / length,
            symbol: symbol(0),
            owner_symbol: symbol(1),
            is_owner_in_title: query.title_words.contains(name(1)),
            phrases: distinct(signals.phrases),
            ..signals
        })
    }
}

fn is_branch(word: &[u8]) -> bool {
    matches!(word, b"if" | b"elif" | b"else" | b"for" | b"while" | b"match" | b"case")
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
