//! Orders the files for a task.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::time::Duration;

use super::place;
use super::query::Query;
use super::study::{Study, study};
use super::survey::{Candidate, Survey, survey};
use crate::scan::scan;
use crate::{View, mask};

const STUDIED_FILES: usize = 24;
/// These are studied however low they rank: they vote for their code, and show how it is tested.
const STUDIED_TESTS: usize = 4;

// What each signal, scaled to about 1 at best, adds to a score. These were fitted to issues and
// commit messages whose fixes are known, in Python, Rust, TypeScript and Go, and then rounded.
const WORDS: f32 = 1.0;
const TITLE_WORDS: f32 = 1.4;
const TITLE_SHARE: f32 = 1.6;
const PATH_WORDS: f32 = 1.5;
const MENTION: f32 = 2.2;
const PASSAGE: f32 = 1.7;
const NAME_WORDS: f32 = 1.8;
const SYMBOLS: f32 = 0.5;
const PHRASES: f32 = 1.8;
const PAIRS: f32 = 0.9;
const TEST_VOTE: f32 = 0.9;
const DEFINITIONS: f32 = 1.1;

pub(super) struct Ranking<'a> {
    /// Best first.
    pub files: Vec<Ranked<'a>>,
    /// How many files were counted.
    pub total: usize,
}

pub(super) struct Ranked<'a> {
    pub path: PathBuf,
    pub name: String,
    pub score: f32,
    pub file: Candidate,
    pub study: Study<'a>,
}

/// Studies at least `limit` files, if so many hold a term.
pub(super) fn rank<'a>(
    view: &View,
    query: &Query<'a>,
    limit: usize,
    budget: Option<Duration>,
) -> Ranking<'a> {
    if query.weights.is_empty() {
        return Ranking { files: Vec::new(), total: 0 };
    }
    let Survey { candidates, weights, total } = survey(view, query, budget);
    let shortlist = shortlist(candidates, limit.max(STUDIED_FILES));
    let worker = || {
        |(score, file): (f32, Candidate), studied: &mut Vec<_>| {
            let path = file.spot.path();
            // This is also where a file that holds a private key drops out.
            if let Some(text) = view.readable(&path) {
                let study = study(&path, &mask(&path, &text), query, &weights);
                let name = view.name(&path);
                studied.push(Ranked { path, name, score, file, study });
            }
        }
    };
    let mut files = scan(shortlist.into_iter(), || false, worker);
    let added = second_scores(&files, query);
    files.iter_mut().zip(added).for_each(|(it, added)| it.score += it.file.prior * added);
    files.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ranking { files, total }
}

/// The best files by the first look, and the best tests, each with its score.
fn shortlist(files: Vec<Candidate>, wanted: usize) -> Vec<(f32, Candidate)> {
    let words = best(files.iter().map(|it| it.words * it.prior));
    let title_words = best(files.iter().map(|it| it.title_words * it.prior));
    let title_share = best(files.iter().map(|it| it.title_share));
    let path_words = best(files.iter().map(|it| it.path_words * it.prior));
    // One named file says much; each of a stack trace's twenty says little.
    let mentions = files.iter().map(|it| it.mentioned).sum::<f32>().max(1.0).sqrt();
    let score = |file: &Candidate| {
        WORDS * file.words / words
            + TITLE_WORDS * file.title_words / title_words
            + TITLE_SHARE * file.title_share / title_share
            + PATH_WORDS * file.path_words / path_words
            + MENTION * file.mentioned / mentions
    };
    let mut order: Vec<_> = files.iter().map(|file| file.prior * score(file)).zip(0..).collect();
    order.sort_unstable_by(|a: &(f32, usize), b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let tests = order.iter().enumerate().filter(|(_, it)| files[it.1].is_test).take(STUDIED_TESTS);
    let tests = tests.filter(|(place, _)| *place >= wanted).map(|(_, it)| it);
    let chosen = order.iter().take(wanted).chain(tests);
    chosen.map(|&(score, number)| (score, files[number].clone())).collect()
}

fn second_scores(files: &[Ranked<'_>], query: &Query<'_>) -> Vec<f32> {
    let passage = best(files.iter().map(|it| it.study.passage() * it.file.prior));
    let name_words = best(files.iter().map(|it| it.study.name_words * it.file.prior));
    let tests: Vec<_> = files.iter().filter(|it| it.file.is_test).collect();
    let test_words = best(tests.iter().map(|it| it.file.words));
    // A symbol, a phrase or a pair is shared out among the files that have it.
    let definers = counts(files.iter().flat_map(|it| &it.study.symbols));
    let holders = counts(files.iter().flat_map(|it| &it.study.phrases));
    let pairers = counts(files.iter().flat_map(|it| &it.study.pairs));
    let added = |Ranked { name, file, study, .. }: &Ranked<'_>| {
        let symbols: f32 = study.symbols.iter().map(|it| query.symbols[it] / definers[it]).sum();
        let phrases: f32 = study.phrases.iter().map(|it| 1.0 / holders[it]).sum();
        let pairs: f32 = study.pairs.iter().map(|it| 1.0 / pairers[it]).sum();
        let own_tests =
            tests.iter().filter(|test| !file.is_test && place::is_test_of(&test.name, name));
        let vote = own_tests.map(|test| test.file.words / test_words).fold(0.0, f32::max);
        PASSAGE * study.passage() / passage
            + NAME_WORDS * study.name_words / name_words
            + SYMBOLS * saturated(symbols, 1.0)
            + PHRASES * saturated(phrases, 3.0)
            + PAIRS * saturated(pairs, 1.0)
            + TEST_VOTE * vote * vote
            + DEFINITIONS * saturated(study.definitions as f32, 10.0)
    };
    files.iter().map(added).collect()
}

/// From 0 towards 1, and halfway at `half`.
pub(super) fn saturated(value: f32, half: f32) -> f32 {
    value / (value + half)
}

/// Never zero, so that it can be divided by.
pub(super) fn best(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::EPSILON, f32::max)
}

pub(super) fn counts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, f32> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1.0);
    counts
}
