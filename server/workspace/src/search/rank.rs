//! Orders the files for a task.

use std::path::PathBuf;
use std::time::Duration;

use super::query::Query;
use super::study::{Study, study};
use super::survey::{Candidate, Survey, survey};
use super::weigh::{best, mentions, weigh};
use crate::scan::scan;
use crate::{View, mask};

const STUDIED_FILES: usize = 24;
/// These are studied however low they rank: they show how the code is tested.
const STUDIED_TESTS: usize = 4;
/// A generated file is changed through what generates it.
const GENERATED_PRIOR: f32 = 0.4;
const HEADER_LINES: usize = 5;

// What each signal adds to the score that decides which files are studied. Fitted as in `weigh`.
const WORDS: f32 = 1.2;
const STRESSED_WORDS: f32 = 1.7;
const STRESSED_SHARE: f32 = 0.7;
const PATH_WORDS: f32 = 2.0;
const MENTION: f32 = 1.6;

pub(super) struct Ranking<'a> {
    /// Best first.
    pub files: Vec<Ranked<'a>>,
    /// How many files were counted.
    pub total: usize,
}

pub(super) struct Ranked<'a> {
    pub path: PathBuf,
    pub name: String,
    /// That the task changes it and no other.
    pub chance: f32,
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
        |mut file: Candidate, studied: &mut Vec<_>| {
            let path = file.spot.path();
            // This is also where a file that holds a private key drops out.
            if let Some(text) = view.readable(&path) {
                if is_generated(&text) {
                    file.prior *= GENERATED_PRIOR;
                }
                let study = study(&path, &mask(&path, &text), query, &weights);
                let name = view.name(&path);
                studied.push(Ranked { path, name, chance: 0.0, file, study });
            }
        }
    };
    let mut files = scan(shortlist.into_iter(), || false, worker);
    weigh(&mut files, query);
    files.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    Ranking { files, total }
}

/// By the marks that Go's tools, protoc and many others write.
fn is_generated(text: &str) -> bool {
    let mut header = text.lines().take(HEADER_LINES);
    header.any(|line| line.contains("DO NOT EDIT") || line.contains("@generated"))
}

/// The best files by the first look, and the best tests.
fn shortlist(files: Vec<Candidate>, wanted: usize) -> Vec<Candidate> {
    let words = best(files.iter().map(|it| it.words * it.prior));
    let stressed_words = best(files.iter().map(|it| it.stressed_words * it.prior));
    let stressed_share = best(files.iter().map(|it| it.stressed_share));
    let path_words = best(files.iter().map(|it| it.path_words * it.prior));
    let mentions = mentions(files.iter());
    let score = |file: &Candidate| {
        WORDS * file.words / words
            + STRESSED_WORDS * file.stressed_words / stressed_words
            + STRESSED_SHARE * file.stressed_share / stressed_share
            + PATH_WORDS * file.path_words / path_words
            + MENTION * file.mentioned / mentions
    };
    let mut order: Vec<_> = files.iter().map(|file| file.prior * score(file)).zip(0..).collect();
    order.sort_unstable_by(|a: &(f32, usize), b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let tests = order.iter().enumerate().filter(|(_, it)| files[it.1].is_test).take(STUDIED_TESTS);
    let tests = tests.filter(|(place, _)| *place >= wanted).map(|(_, it)| it);
    let chosen = order.iter().take(wanted).chain(tests);
    chosen.map(|&(_, number)| files[number].clone()).collect()
}
