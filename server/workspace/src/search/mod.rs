//! `search`: the files that a task is most likely about, and the definitions in them.
//!
//! One pass over the source (`survey`) picks a few dozen files, and a closer look at those
//! (`study`) gives each file and passage its chance (`weigh`). No signal knows a project.

mod count;
mod emphasis;
mod leads;
mod passage;
mod place;
mod query;
mod quote;
mod rank;
mod study;
mod survey;
mod terms;
mod weigh;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use self::count::MAX_BYTES;
pub use self::leads::{Lead, Leads};
pub(crate) use self::place::{prior, stem};
use self::query::Query;
pub use self::quote::Quote;
use self::rank::{Ranked, rank};
pub(crate) use self::terms::each_key;
use crate::View;

const BEST_LINES: usize = 3;

#[derive(Debug, Clone)]
pub struct Hit {
    pub path: PathBuf,
    /// The chance, up to 1, that the task changes it rather than another of those looked at.
    pub score: f32,
    /// The best lines, from 1, best first.
    pub lines: Vec<usize>,
}

impl View {
    /// The best files of the open folders, best first. With a budget, ranks what it reached,
    /// which is never less than the first thousand files.
    pub fn search(&self, query: &str, limit: usize, budget: Option<Duration>) -> Vec<Hit> {
        let hit = |Ranked { path, chance, study, .. }| {
            let lines = study.passages.iter().take(BEST_LINES).map(|it| it.best_line).collect();
            Hit { path, score: chance, lines }
        };
        rank(self, &Query::new(query), limit, budget)
            .files
            .into_iter()
            .take(limit)
            .map(hit)
            .collect()
    }
}
