//! The second look, at one of the best files: what it defines, where the terms gather, and what
//! the task quotes from it.

use std::path::Path;

use super::count::Tally;
use super::query::Query;
use super::survey::bm25;
use super::terms::{Phrase, each_word};
use crate::outline;

/// A passage starts at each definition, and after this many lines without one.
const PASSAGE_LINES: usize = 60;
const USUAL_PASSAGE_WORDS: f32 = 150.0;
const BEST_LINES: usize = 3;

#[derive(Default)]
pub(super) struct Study<'a> {
    /// BM25 of its best passage.
    pub passage: f32,
    /// The weight of the terms in the best name that it defines.
    pub name_words: f32,
    /// The task's identifiers that it defines.
    pub symbols: Vec<&'a str>,
    /// The task's phrases that it holds.
    pub phrases: Vec<u64>,
    /// The pairs of words from the task's first line that it holds.
    pub pairs: Vec<u64>,
    /// The best line of each of its best passages.
    pub lines: Vec<usize>,
}

pub(super) fn study<'a>(path: &Path, text: &str, query: &Query<'a>, weights: &[f32]) -> Study<'a> {
    let mut study = Study::default();
    let mut tally = Tally::new(query);
    let definitions = outline::scan(path, text);
    for definition in &definitions {
        tally.add_text(query, definition.name.as_bytes());
        let held = tally.take().map(|(term, _)| weights[term as usize]).sum();
        study.name_words = study.name_words.max(held);
        study.symbols.extend(query.symbols.get_key_value(definition.name.as_str()).map(|it| it.0));
    }

    let mut starts = definitions.iter().map(|definition| definition.line).peekable();
    let mut lines = text.lines().zip(1..).peekable();
    let mut phrase = Phrase::default();
    let mut passages = Vec::new();
    while let Some(&(_, first)) = lines.peek() {
        starts.next_if_eq(&first);
        let end = starts.peek().map_or(usize::MAX, |&next| next).min(first + PASSAGE_LINES);
        let (mut length, mut best) = (0.0, (0.0, first));
        while let Some((line, number)) = lines.next_if(|&(_, number)| number < end) {
            let mut score = 0.0;
            each_word(line.as_bytes(), |_, word, is_part| {
                length += 1.0;
                let quoted = is_part.then(|| phrase.ending_in(word));
                if let Some(term) = query.term_of(word, is_part) {
                    tally.add(term);
                    score += weights[term];
                    study.pairs.extend(Some(phrase.pair()).filter(|&pair| query.has_pair(pair)));
                }
                study.phrases.extend(quoted.filter(|&quoted| query.has_phrase(quoted)));
            });
            if score > best.0 {
                best = (score, number);
            }
        }
        let score = bm25(tally.take(), weights, length / USUAL_PASSAGE_WORDS);
        if score > 0.0 {
            passages.push((score, best.1));
        }
    }
    passages.sort_by(|a, b| b.0.total_cmp(&a.0));
    study.passage = passages.first().map_or(0.0, |best| best.0);
    study.lines = passages.iter().take(BEST_LINES).map(|passage| passage.1).collect();
    study.symbols.sort_unstable();
    study.symbols.dedup();
    study.phrases.sort_unstable();
    study.phrases.dedup();
    study.pairs.sort_unstable();
    study.pairs.dedup();
    study
}
