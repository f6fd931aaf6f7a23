//! `search`: the files that a task is most likely about.
//!
//! One pass over the source (`survey`) picks a few dozen files, and a closer look at those
//! (`study`) orders them. No signal knows a project or a language.

mod count;
mod place;
mod query;
mod study;
mod survey;
mod terms;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use self::count::MAX_BYTES;
pub(crate) use self::place::{prior, stem};
use self::query::Query;
use self::study::{Study, study};
use self::survey::{Candidate, Survey, survey};
pub(crate) use self::terms::each_key;
use crate::scan::scan;
use crate::{View, mask};

const STUDIED_FILES: usize = 24;

// What each signal, scaled to about 1 at best, adds to a score. These were fitted to issues and
// commit messages whose fixes are known, in Python, Rust, TypeScript and Go, and then rounded.
const WORDS: f32 = 2.0;
const TITLE_WORDS: f32 = 1.5;
const PATH_WORDS: f32 = 2.5;
const MENTION: f32 = 2.0;
const PASSAGE: f32 = 2.0;
const NAME_WORDS: f32 = 2.0;
const SYMBOLS: f32 = 0.8;
const PHRASES: f32 = 1.2;
const PAIRS: f32 = 1.0;

#[derive(Debug, Clone)]
pub struct Hit {
    pub path: PathBuf,
    /// Comparable only within one search.
    pub score: f32,
    /// The best lines, from 1, best first.
    pub lines: Vec<usize>,
}

impl View {
    /// The best files of the open folders, best first. With a budget, ranks what it reached,
    /// which is never less than the first few hundred files.
    pub fn search(&self, query: &str, limit: usize, budget: Option<Duration>) -> Vec<Hit> {
        let query = Query::new(query);
        if query.weights.is_empty() {
            return Vec::new();
        }
        let Survey { candidates, weights } = survey(self, &query, budget);
        let mut shortlist = first_scores(&candidates);
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let wanted = limit.max(STUDIED_FILES);
        if shortlist.len() > wanted {
            shortlist.select_nth_unstable_by(wanted, order);
            shortlist.truncate(wanted);
        }
        shortlist.sort_by(order);

        let studied = scan(
            shortlist.into_iter(),
            || false,
            || {
                |(score, number): (f32, usize), studied: &mut Vec<_>| {
                    let file = &candidates[number];
                    let path = file.spot.path();
                    // This is also where a file that holds a private key drops out.
                    if let Some(text) = self.readable(&path) {
                        let study = study(&path, &mask(&path, &text), &query, &weights);
                        studied.push(Studied { score, file, study });
                    }
                }
            },
        );
        let mut hits = final_scores(&studied, &query);
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.truncate(limit);
        hits
    }
}

struct Studied<'a> {
    score: f32,
    file: &'a Candidate,
    study: Study<'a>,
}

/// Each with its place among the files.
fn first_scores(files: &[Candidate]) -> Vec<(f32, usize)> {
    let words = best(files.iter().map(|it| it.words * it.prior));
    let title_words = best(files.iter().map(|it| it.title_words));
    let path_words = best(files.iter().map(|it| it.path_words * it.prior));
    // One named file says much; each of a stack trace's twenty says little.
    let mentions = files.iter().map(|it| it.mentioned).sum::<f32>().max(1.0).sqrt();
    let score = |file: &Candidate| {
        WORDS * file.words / words
            + TITLE_WORDS * file.title_words / title_words
            + PATH_WORDS * file.path_words / path_words
            + MENTION * file.mentioned / mentions
    };
    files.iter().map(|file| file.prior * score(file)).zip(0..).collect()
}

fn final_scores(files: &[Studied<'_>], query: &Query<'_>) -> Vec<Hit> {
    let passage = best(files.iter().map(|it| it.study.passage * it.file.prior));
    let name_words = best(files.iter().map(|it| it.study.name_words * it.file.prior));
    // A symbol, a phrase or a pair is shared out among the files that have it.
    let definers = counts(files.iter().flat_map(|it| &it.study.symbols));
    let holders = counts(files.iter().flat_map(|it| &it.study.phrases));
    let pairers = counts(files.iter().flat_map(|it| &it.study.pairs));
    let hit = |Studied { score, file, study }: &Studied<'_>| {
        let symbols: f32 = study.symbols.iter().map(|it| query.symbols[it] / definers[it]).sum();
        let phrases: f32 = study.phrases.iter().map(|it| 1.0 / holders[it]).sum();
        let pairs: f32 = study.pairs.iter().map(|it| 1.0 / pairers[it]).sum();
        let added = PASSAGE * study.passage / passage
            + NAME_WORDS * study.name_words / name_words
            + SYMBOLS * symbols / (symbols + 1.0)
            + PHRASES * phrases / (phrases + 3.0)
            + PAIRS * pairs / (pairs + 1.0);
        Hit {
            path: file.spot.path(),
            score: score + file.prior * added,
            lines: study.lines.clone(),
        }
    };
    files.iter().map(hit).collect()
}

/// Never zero, so that it can be divided by.
fn best(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::EPSILON, f32::max)
}

fn counts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, f32> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1.0);
    counts
}
