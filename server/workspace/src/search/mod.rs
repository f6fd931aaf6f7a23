//! `search`: the files that a task is most likely about.

mod query;
mod words;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use self::query::Query;
use self::words::each_word;
use crate::disk::Reader;
use crate::scan::scan;
use crate::walk::{Batch, Walk};
use crate::{View, language};

/// Larger files are generated or data.
const MAX_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub struct Hit {
    pub path: PathBuf,
    pub score: f32,
    /// The best lines, from 1.
    pub lines: Vec<usize>,
}

impl View {
    /// Best first. With a budget, ranks what it reached in that time.
    pub fn search(&self, query: &str, limit: usize, budget: Option<Duration>) -> Vec<Hit> {
        let started = Instant::now();
        let query = &Query::new(query);
        let worker = || {
            let mut reader = Reader::default();
            move |batch: &Batch<'_>, counted: &mut Vec<(PathBuf, f32, Vec<f32>)>| {
                for file in batch.files.iter().filter(|it| language::content(&it.path).is_some()) {
                    let (mut length, mut counts) = (0.0, vec![0.0; query.weights.len()]);
                    let mut count = |text: &[u8]| {
                        each_word(text, |_, word| {
                            length += 1.0;
                            query.term(word).into_iter().for_each(|term| counts[term] += 1.0);
                        })
                    };
                    count(self.name(&file.path).as_bytes());
                    if batch.read(file, (&mut reader, MAX_BYTES), count).is_ok() {
                        counted.push((file.path.clone(), length, counts));
                    }
                }
            }
        };
        let spent = || budget.is_some_and(|budget| started.elapsed() > budget);
        let counted = scan(Walk::of_folders(self), spent, worker);
        let files = counted.len() as f32;
        let average = counted.iter().map(|it| it.1).sum::<f32>() / files;
        let weights: Vec<_> = query
            .weights
            .iter()
            .enumerate()
            .map(|(term, weight)| {
                let holders = counted.iter().filter(|it| it.2[term] > 0.0).count() as f32;
                weight * (1.0 + (files - holders + 0.5) / (holders + 0.5)).ln()
            })
            .collect();
        let mut hits: Vec<_> = counted
            .into_iter()
            .map(|(path, length, counts)| {
                let damping = 1.2 * (0.25 + 0.75 * length / average);
                let score: f32 =
                    counts.iter().zip(&weights).map(|(n, weight)| weight * n / (n + damping)).sum();
                let named = query.text.contains(&self.name(&path));
                let prior = if language::family(&path).is_some() { 1.0 } else { 0.4 };
                Hit {
                    path,
                    score: score * prior * if named { 2.0 } else { 1.0 },
                    lines: Vec::new(),
                }
            })
            .filter(|hit| hit.score > 0.0)
            .collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let with_lines = |hit: Hit| {
            let text = self.readable(&hit.path)?;
            let mut lines: Vec<_> = text
                .lines()
                .zip(1..)
                .map(|(line, number)| {
                    let mut score = 0.0;
                    each_word(line.as_bytes(), |_, word| {
                        score += query.term(word).map_or(0.0, |term| weights[term])
                    });
                    (score, number)
                })
                .filter(|it| it.0 > 0.0)
                .collect();
            lines.sort_by(|a, b| b.0.total_cmp(&a.0));
            Some(Hit { lines: lines.iter().take(3).map(|it| it.1).collect(), ..hit })
        };
        hits.into_iter().filter_map(with_lines).take(limit).collect()
    }
}
