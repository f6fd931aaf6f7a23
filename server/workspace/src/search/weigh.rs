//! The chance that a task changes each of the studied files, and each passage in them.
//!
//! Each signal is scaled to about 1 at best, and adds its weight times that to the log-odds. The
//! weights were fitted to issues and commit messages whose fixes are known, and then rounded.

use std::collections::HashMap;
use std::hash::Hash;

use super::place;
use super::query::Query;
use super::rank::Ranked;
use super::study::Signals;
use super::survey::{Candidate, saturated};

/// The files' chances add up to 1, so each is small where many look alike.
pub(super) fn weigh(files: &mut [Ranked<'_>], query: &Query<'_>) {
    let odds: Vec<_> = file_odds(files, query).into_iter().zip(passage_odds(files)).collect();
    // A fix may also lie in a part of the file that holds no term.
    let whole = |(file, passages): &(f32, Vec<f32>)| file * (1.0 + passages.iter().sum::<f32>());
    let total: f32 = odds.iter().map(whole).sum();
    for (file, odds) in files.iter_mut().zip(&odds) {
        file.chance = whole(odds) / total;
        for (passage, own) in file.study.passages.iter_mut().zip(&odds.1) {
            passage.chance = odds.0 * own / total;
        }
    }
}

fn file_odds(files: &[Ranked<'_>], query: &Query<'_>) -> Vec<f32> {
    let scale = |signal: fn(&Ranked<'_>) -> f32| {
        let best = best(files.iter().map(|it| signal(it) * it.file.prior));
        move |it: &Ranked<'_>| signal(it) * it.file.prior / best
    };
    let words = scale(|it| it.file.words);
    let stressed_words = scale(|it| it.file.stressed_words);
    let stressed_share = scale(|it| it.file.stressed_share);
    let path_words = scale(|it| it.file.path_words);
    let stressed_path = scale(|it| it.file.stressed_path);
    // A name and a body that both match say more than a name here and a body there.
    let passage =
        scale(|it| best(it.study.passages.iter().map(|it| it.words + 0.8 * it.name_words)));
    let mentions = mentions(files.iter().map(|it| &it.file));
    // A symbol or a pair is shared out among the files that have it.
    let definers = counts(files.iter().flat_map(|it| &it.study.symbols));
    let pairers = counts(files.iter().flat_map(|it| &it.study.pairs));
    let votes = votes(files);
    let odds = |it: &Ranked<'_>| {
        let symbols = it.study.symbols.iter().map(|it| query.symbols[it] / definers[it]).sum();
        let pairs = it.study.pairs.iter().map(|it| 1.0 / pairers[it]).sum();
        let vote = votes.get(place::module(&it.name)).filter(|_| !it.file.is_test);
        odds([
            (1.7, it.file.prior.ln()),
            (0.7, words(it)),
            (1.2, stressed_words(it)),
            (1.9, stressed_share(it)),
            (1.3, path_words(it)),
            (0.7, stressed_path(it)),
            (2.5, it.file.mentioned / mentions),
            (2.6, passage(it)),
            (0.8, saturated(symbols, 1.0)),
            (1.3, saturated(pairs, 1.0)),
            (0.7, vote.map_or(0.0, |vote| vote * vote)),
            // Its passages' odds are summed, which alone would favour a long file too much.
            (-0.3, (it.study.passages.len() as f32).ln_1p()),
            (3.0, f32::from(it.file.is_test && query.is_about_tests)),
        ])
    };
    files.iter().map(odds).collect()
}

/// For each module, how well its own tests match.
fn votes<'a>(files: &'a [Ranked<'_>]) -> HashMap<&'a str, f32> {
    let tests = files.iter().filter(|it| it.file.is_test);
    let best = best(tests.clone().map(|it| it.file.words));
    let mut votes = HashMap::new();
    for test in tests {
        let vote: &mut f32 = votes.entry(place::tested_module(&test.name)).or_default();
        *vote = vote.max(test.file.words / best);
    }
    votes
}

fn passage_odds(files: &[Ranked<'_>]) -> Vec<Vec<f32>> {
    let all = || files.iter().flat_map(|file| file.study.passages.iter().map(move |it| (file, it)));
    let scale = |signal: fn(&Signals) -> f32| {
        let best = best(all().map(|(file, it)| signal(it) * file.file.prior));
        move |file: &Ranked<'_>, it: &Signals| signal(it) * file.file.prior / best
    };
    let code_words = scale(|it| it.code_words);
    let prose_words = scale(|it| it.prose_words);
    let namesakes = counts(all().map(|(_, it)| &it.name));
    let holders = counts(all().flat_map(|(_, it)| &it.phrases));
    let odds = |file: &Ranked<'_>, it: &Signals| {
        let phrases = it.phrases.iter().map(|it| 1.0 / holders[it]).sum();
        odds([
            (3.3, it.words / file.study.passages[0].words),
            (0.9, code_words(file, it)),
            (1.0, prose_words(file, it)),
            // A string that the task quotes is a message, which does not just talk about the code.
            (-3.1, it.prose_share * (1.0 - saturated(phrases, 1.0))),
            (0.6, it.name_share),
            (0.7, it.symbol / namesakes[&it.name].sqrt()),
            (1.1, it.symbol.min(1.0) * it.owner_symbol.min(1.0)),
            (2.1, saturated(phrases, 3.0)),
            // Faults lie where decisions are made.
            (0.5, it.branches.ln_1p()),
            (0.2, (it.bytes as f32 / 500.0 + 0.1).ln()),
            (1.5, f32::from(it.is_owner_in_title)),
            // Imports and constants change along with much else.
            (0.6, f32::from(it.name.is_empty())),
        ])
    };
    let of_file = |file: &Ranked<'_>| file.study.passages.iter().map(|it| odds(file, it)).collect();
    files.iter().map(of_file).collect()
}

/// Each signal comes after its weight.
fn odds<const N: usize>(signals: [(f32, f32); N]) -> f32 {
    signals.iter().map(|(weight, signal)| weight * signal).sum::<f32>().exp()
}

/// What a mention is divided by. One named file says much; each of a stack trace's twenty says little.
pub(super) fn mentions<'a>(files: impl Iterator<Item = &'a Candidate>) -> f32 {
    files.map(|it| it.mentioned).sum::<f32>().max(1.0).sqrt()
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
