//! Where to start on a task: the files and names that it gives, and the definitions that it most
//! likely changes, as far as they are worth their bytes.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::place;
use super::query::Query;
use super::rank::{Ranked, rank};
use super::study::Signals;
use super::weigh::counts;
use crate::walk::Walk;
use crate::{Kind, View};

const LIKELY_FILES: usize = 6;
const NAMED_FILES: usize = 6;
/// A task with more names than this quotes code or a log, and does not ask about each.
const NAMES: usize = 4;
/// Up to here, a search of every file takes a few milliseconds.
const SMALL_TREE: usize = 2000;
/// A passage is quoted if its chance of being the one, per kilobyte, is at least this. About here,
/// the turns that it saves pay for its tokens.
const LEAST_WORTH: f32 = 0.02;
const TEST_BYTES: usize = 2200;
/// What its number adds to a line, and what a passage costs besides: a title, and attention.
const LINE_BYTES: usize = 5;
const PASSAGE_BYTES: usize = 300;

#[derive(Debug, Default)]
pub struct Leads {
    /// Those that the task names, then the likeliest, then that of the test.
    pub files: Vec<Lead>,
    /// The task's few identifiers, and the modules that it names. Empty in a large tree, where
    /// finding their uses would keep the user waiting.
    pub names: Vec<String>,
    /// Likewise the plain words that it gives in backquotes and nothing defines: a keyword or a setting,
    /// as a rule, which the code holds as a string.
    pub strings: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Lead {
    pub path: PathBuf,
    pub is_named: bool,
    /// As in `a.rs:12`.
    pub named_line: Option<usize>,
    /// The lines, from 1, of the passages to quote.
    pub passages: Vec<Range<usize>>,
    /// The names and first lines of its next best definitions.
    pub others: Vec<(String, usize)>,
}

struct Guess<'a> {
    file: &'a Ranked<'a>,
    passage: &'a Signals,
    chance: f32,
    is_named: bool,
}

impl View {
    /// The passages other than a test take up to `room` bytes.
    pub fn leads(&self, task: &str, mut room: usize, budget: Option<Duration>) -> Leads {
        let query = Query::new(task);
        let ranking = rank(self, &query, 0, budget);
        let mut leads =
            Leads { files: self.named_files(&query, &ranking.files), ..Leads::default() };
        let names = query.names();
        let has_few_names = names.len() <= NAMES;

        let is_named = |file: &Ranked<'_>| leads.files.iter().any(|lead| lead.path == file.path);
        let defines_name = |file: &Ranked<'_>| {
            has_few_names && file.study.symbols.iter().any(|it| names.iter().any(|name| name == it))
        };
        let likely = ranking.files.iter().enumerate();
        let likely =
            likely.filter(|(place, it)| *place < LIKELY_FILES || is_named(it) || defines_name(it));
        let likely: Vec<_> = likely.map(|(_, file)| file).collect();
        let mut guesses = guesses(&likely, if has_few_names { &names } else { &[] });
        let worth = |it: &Guess<'_>| it.chance / (size(it.passage) as f32).sqrt();
        guesses.sort_by(|a, b| b.is_named.cmp(&a.is_named).then(worth(b).total_cmp(&worth(a))));

        for file in &likely {
            leads.of(file);
        }
        let mut quoted = Vec::new();
        for guess @ Guess { file, passage, chance, is_named } in &guesses {
            let pays = chance * 1000.0 / size(passage) as f32 >= LEAST_WORTH;
            if (pays || *is_named || quoted.is_empty()) && size(passage) <= room {
                room -= size(passage);
                leads.of(file).passages.push(passage.lines.clone());
                quoted.push(guess);
            } else if !passage.name.is_empty() {
                leads.of(file).others.push((passage.name.clone(), passage.lines.start));
            }
        }
        if let Some((file, test)) = best_test(&ranking.files, &quoted) {
            leads.of(file).passages.push(test.lines.clone());
        }

        if has_few_names && ranking.total <= SMALL_TREE {
            let named = leads.files.iter().filter(|lead| lead.is_named);
            let modules =
                named.filter_map(|lead| lead.path.file_stem()?.to_str().map(str::to_owned));
            let is_defined =
                |name: &str| ranking.files.iter().any(|file| file.study.symbols.contains(&name));
            // A field or a setting is no definition, but is spelt as no plain word is.
            let is_compound =
                |name: &str| name.contains('_') || name.chars().skip(1).any(char::is_uppercase);
            let (names, mut strings): (Vec<_>, _) =
                names.into_iter().partition(|name| is_compound(name) || is_defined(name));
            leads.names = names.into_iter().chain(modules).take(NAMES).collect();
            strings.retain(|word| task.contains(&format!("`{word}`")));
            leads.strings = strings;
        }
        leads
    }

    /// The few identifiers of a later message. None in a large tree, as with [`Leads::names`].
    pub fn names_in(&self, message: &str) -> Vec<String> {
        let mut names = Query::new(message).names();
        // In `Cart.total`, the type only says where the member is.
        let is_owner =
            |name: &str| [".", "::"].iter().any(|mark| message.contains(&format!("`{name}{mark}")));
        let is_path = |name: &str| self.resolve(name).is_ok_and(|path| self.kind(&path).is_some());
        names.retain(|name| !is_owner(name) && !is_path(name));
        let is_small = || Walk::of_repositories(self).paths().nth(SMALL_TREE).is_none();
        if (1..=NAMES).contains(&names.len()) && is_small() { names } else { Vec::new() }
    }

    /// By their paths, or by the ends of those where only one likely file fits.
    fn named_files(&self, query: &Query<'_>, ranked: &[Ranked<'_>]) -> Vec<Lead> {
        let mut leads: Vec<Lead> = Vec::new();
        for (name, named_line) in query.file_names() {
            let exact = self.resolve(name).ok().filter(|path| self.kind(path) == Some(Kind::File));
            let by_end = || {
                let mut ending = ranked.iter().filter(|file| file.path.ends_with(name));
                ending.next().filter(|_| ending.next().is_none()).map(|file| file.path.clone())
            };
            let is_ours = |path: &PathBuf| self.resolve_for_change(&path.to_string_lossy()).is_ok();
            if let Some(path) = exact.filter(is_ours).or_else(by_end)
                && leads.iter().all(|lead| lead.path != path)
            {
                leads.push(Lead { path, is_named: true, named_line, ..Lead::default() });
            }
            if leads.len() == NAMED_FILES {
                break;
            }
        }
        leads
    }
}

impl Leads {
    fn of(&mut self, file: &Ranked<'_>) -> &mut Lead {
        let place =
            self.files.iter().position(|lead| lead.path == file.path).unwrap_or_else(|| {
                self.files.push(Lead { path: file.path.clone(), ..Lead::default() });
                self.files.len() - 1
            });
        &mut self.files[place]
    }
}

fn size(passage: &Signals) -> usize {
    passage.bytes + LINE_BYTES * passage.lines.len() + PASSAGE_BYTES
}

/// The chances add up to 1, so each is small where many passages look alike.
fn guesses<'a>(files: &[&'a Ranked<'a>], names: &[String]) -> Vec<Guess<'a>> {
    let Some(first) = files.first() else { return Vec::new() };
    // A task about a test ranks that first.
    let files = files.iter().filter(|it| !it.file.is_test || first.file.is_test);
    let all = files.flat_map(|&file| file.study.passages.iter().map(move |it| (file, it)));
    let all: Vec<_> = all.filter(|(_, it)| !it.is_test || names.contains(&it.name)).collect();
    let namesakes = counts(all.iter().map(|(_, it)| &it.name));
    let total: f32 = all.iter().map(|(_, it)| it.chance).sum();
    let guess = |&(file, passage): &(&'a Ranked<'a>, &'a Signals)| {
        let is_named = names.contains(&passage.name) && namesakes[&passage.name] <= 2.0;
        Guess { file, passage, chance: passage.chance / total, is_named }
    };
    all.iter().map(guess).collect()
}

/// The test that is most like the task, which shows where a new one goes and how they are written.
fn best_test<'a>(
    files: &'a [Ranked<'a>],
    quoted: &[&Guess<'_>],
) -> Option<(&'a Ranked<'a>, &'a Signals)> {
    let code = quoted.first()?.file;
    let all = files.iter().flat_map(|file| file.study.passages.iter().map(move |it| (file, it)));
    let tests =
        all.filter(|(file, it)| (file.file.is_test || it.is_test) && size(it) <= TEST_BYTES);
    let score = |(file, test): &(&Ranked<'_>, &Signals)| {
        let is_own =
            file.path == code.path || place::tested_module(&file.name) == place::module(&code.name);
        file.chance.powf(0.15) * test.words * if is_own { 1.3 } else { 1.0 }
    };
    tests.max_by(|a, b| score(a).total_cmp(&score(b)))
}
