//! What a build starts with: the definitions that its steps change, the lines that hold the names
//! in them, and what research found that bears on them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use plan::{Plan, Role, Step, Target, Topic};
use regex::{Regex, regex};
use workspace::{Grep, Kind, Quote, View};

use super::code::{Code, add_rest, whole_words, with_up_to};
use crate::memory::Memory;
use crate::stage::Assignment;

/// A step with more files than this makes one small change in many places.
const FEW_FILES: usize = 3;
/// Up to here a file is given whole: if no research says where in it to look,
const UNSEEN_FILE_BYTES: usize = 24_000;
/// if some does,
const FILE_BYTES: usize = 4000;
/// and if it only moves, or is one of many in which a name is to change.
const LOCATED_FILE_BYTES: usize = 500;
const DEFINITION_BYTES: usize = 9000;
/// Of the definitions in one file that those to change call, as far as research read them.
const HELPERS_BYTES: usize = 3000;
const IMPORTS_BYTES: usize = 1500;
/// Of all the files together in which an import is to change.
const CHANGED_IMPORTS_BYTES: usize = 6000;
/// Of the lines that hold one name or pattern in one file.
const LINES_BYTES: usize = 3000;
const GLOB_BYTES: usize = 12_000;
/// Of the definitions in other files that the plan points to.
const EXAMPLES_BYTES: usize = 4000;
/// With more definitions than this, a name does not say which of them the plan means.
const NAMESAKES: usize = 3;
const SHORT_CLASS_LINES: usize = 80;
/// In prose, on each side of a line that a step points to.
const PROSE_LINES: usize = 8;
const SEEN_FILES: usize = 30;

/// One step, or else the whole request.
struct Work<'a> {
    words: &'a str,
    names: Vec<&'a str>,
    /// A type and its member, as in `Cart.total`.
    members: Vec<(&'a str, &'a str)>,
    /// With `a/{b,c}.rs` spelled out.
    files: Vec<String>,
    /// Files that go elsewhere, whole or in part.
    moved: Vec<&'a str>,
    /// As in `a.rs:12`.
    lines: Vec<(&'a str, usize)>,
}

struct Research<'a> {
    task: &'a str,
    /// Whether a planner has looked at the code for this work.
    is_done: bool,
    memory: &'a Memory,
    /// Of its searches, by their text.
    patterns: BTreeMap<&'a String, Regex>,
}

impl<'a> Research<'a> {
    fn new(memory: &'a Memory, is_planned: bool) -> Self {
        let patterns: BTreeSet<_> = memory.searched.values().flatten().collect();
        Self {
            task: memory.said.first().map_or("", String::as_str),
            is_done: is_planned && !(memory.reads.is_empty() && memory.searched.is_empty()),
            memory,
            patterns: patterns
                .into_iter()
                .filter_map(|it| Some((it, Regex::new(it).ok()?)))
                .collect(),
        }
    }

    fn has_read(&self, name: &str, line: usize) -> bool {
        self.memory.reads.iter().any(|read| read.name == name && read.lines().contains(&line))
    }

    /// For each search that found something in a file, the lines that match now.
    fn matches(&self, quote: &Quote, name: &str) -> Vec<Vec<usize>> {
        let own = self.memory.searched.get(name).into_iter().flatten();
        let own = own.filter_map(|pattern| self.patterns.get(pattern));
        own.map(|pattern| quote.matching(|line| pattern.is_match(line))).collect()
    }
}

pub(super) fn add(
    code: &mut Code,
    view: &View,
    assignment: &Assignment,
    request: &str,
    memory: &Memory,
    room: &mut usize,
) {
    let text = if assignment.approved { &assignment.plan } else { request };
    let plan = plan::parse(text);
    let chosen: BTreeSet<_> = assignment.steps.iter().collect();
    let steps =
        plan.steps.iter().filter(|step| assignment.approved && chosen.contains(&step.number));
    let mut works: Vec<_> = steps.map(|step| Work::of_step(&plan, text, step)).collect();
    if works.iter().all(|work| work.files.is_empty()) {
        works = vec![Work::new(&plan, text, None, &assignment.files)];
    }
    let research = Research::new(memory, assignment.approved);

    for work in &works {
        for name in &work.files {
            if *room < LOCATED_FILE_BYTES {
                return;
            }
            let Ok(path) = view.resolve(name) else { continue };
            if view.kind(&path) != Some(Kind::File) {
                work.add_uses(code, view, name, room);
            } else if let Some(quote) = code.quote(view, &path) {
                work.choose(quote, name, &research, room);
            }
        }
    }
    with_up_to(CHANGED_IMPORTS_BYTES, room, |room| add_changed_imports(code, room));
    with_up_to(EXAMPLES_BYTES, room, |room| add_examples(code, view, &plan, memory, room));
}

impl<'a> Work<'a> {
    fn new(plan: &'a Plan, words: &'a str, step: Option<usize>, files: &[String]) -> Self {
        let files = files.iter().flat_map(|stated| spelled_out(stated)).collect();
        let mentions = || plan.mentions.iter().filter(|it| step.is_none() || it.step == step);
        let symbols = mentions().filter(|it| it.target == Target::Symbol);
        // A single letter is a local variable, which many definitions have.
        let names = symbols.clone().map(|it| it.identifier()).filter(|name| name.len() > 1);
        let names: BTreeSet<_> = names.collect();
        let members = symbols.filter_map(|it| {
            let mut parts = it.name.rsplit(['.', ':']).filter(|part| !part.is_empty());
            Some((parts.nth(1)?, it.identifier()))
        });
        let members = members.collect();
        let lines = mentions().filter_map(|it| Some((&*it.name, it.line?))).collect();
        Self { words, names: Vec::from_iter(names), members, files, moved: Vec::new(), lines }
    }

    fn of_step(plan: &'a Plan, text: &'a str, step: &'a Step) -> Self {
        let words = &text[step.words..step.range.end];
        let mut work = Self::new(plan, words, Some(step.number), &step.files);
        let moved = step.paths.iter().filter(|path| path.role == Role::MovedFrom);
        work.moved = moved.map(|path| &*path.name).collect();
        // Any step may hold the users of a module that moves.
        let moved = plan.mentions.iter().filter(|it| it.role == Some(Role::MovedFrom));
        work.names.extend(
            moved.filter_map(|it| Path::new(&it.name).file_stem()?.to_str()).take(FEW_FILES),
        );
        work
    }

    fn choose(&self, quote: &mut Quote, name: &str, research: &Research<'_>, room: &mut usize) {
        let holding: Vec<_> = self.names.iter().map(|name| quote.holding(name)).collect();
        let is_located = self.moved.contains(&name)
            || self.files.len() > FEW_FILES && holding.iter().any(|lines| !lines.is_empty());
        let whole = match (is_located, research.is_done) {
            (true, _) => LOCATED_FILE_BYTES,
            (false, true) => FILE_BYTES,
            (false, false) => UNSEEN_FILE_BYTES,
        };
        if quote.bytes() <= whole && quote.add(quote.all(), room) {
            return;
        }
        let mut parts: Vec<_> = self.names.iter().flat_map(|name| quote.defining(name)).collect();
        // A long class that is named along with its member only says where that is.
        let all = parts.clone();
        let holds_another = |outer: &Range<usize>| {
            all.iter().any(|it| outer.start < it.start && it.end <= outer.end)
        };
        parts.retain(|outer| outer.len() <= SHORT_CLASS_LINES || !holds_another(outer));
        // A member that is yet to be written needs its type.
        let new = self
            .members
            .iter()
            .filter(|(_, member)| quote.defining(member).into_iter().next().is_none());
        parts.extend(new.flat_map(|(owner, _)| quote.defining(owner)));
        let lines = self.lines.iter().filter(|(file, _)| *file == name);
        parts.extend(lines.filter_map(|(_, line)| near(quote, *line)));
        parts.retain(|lines| {
            with_up_to(DEFINITION_BYTES, room, |room| quote.add(lines.clone(), room))
        });
        let mut is_found = !parts.is_empty();
        with_up_to(HELPERS_BYTES, room, |room| {
            for helper in parts.into_iter().flat_map(|it| quote.called_in(it)).collect::<Vec<_>>() {
                if research.has_read(name, helper.end - 1) {
                    quote.add(helper, room);
                }
            }
        });
        let matches = research.matches(quote, name);
        if !is_found && !is_located {
            let words = format!("{}\n{}", self.words.replace('\n', " "), research.task);
            let was_found = |lines: &Range<usize>| {
                matches.is_empty() || matches.iter().flatten().any(|line| lines.contains(line))
            };
            for lines in quote
                .best_for(&words)
                .into_iter()
                .filter(was_found)
                .take(1 + usize::from(quote.is_code()))
            {
                is_found |= with_up_to(FILE_BYTES, room, |room| quote.add(lines, room));
            }
        }
        if is_found {
            with_up_to(IMPORTS_BYTES, room, |room| quote.add(quote.head(), room));
        }
        for name in &self.names {
            with_up_to(LINES_BYTES, room, |room| quote.add_holding(name, room));
        }
        for lines in matches {
            with_up_to(LINES_BYTES, room, |room| quote.add_lines(lines, room));
        }
        if is_found {
            add_rest(quote, room);
        }
    }

    /// For a folder or a glob. A file that is yet to be made is neither.
    fn add_uses(&self, code: &mut Code, view: &View, stated: &str, room: &mut usize) {
        let is_folder = view.resolve(stated).is_ok_and(|path| view.kind(&path).is_some());
        if self.names.is_empty() || !is_folder && !stated.contains(['*', '?', '{']) {
            return;
        }
        let (path, glob) =
            if is_folder { (Some(stated.into()), None) } else { (None, Some(stated.into())) };
        let grep = Grep { pattern: whole_words(&self.names), path, glob, ..Grep::default() };
        if let Ok(found) = view.grep(&grep) {
            code.add_matches(grep, found, GLOB_BYTES, room);
        }
    }
}

/// The names in a list such as `a/{b,c}.rs`. Any other glob stays as it is.
fn spelled_out(stated: &str) -> Vec<String> {
    match regex!(r"^([^*?{}]*)\{([^*?{}]*,[^*?{}]*)\}([^*?{}]*)$").captures(stated) {
        Some(it) => it[2].split(',').map(|part| [&it[1], part, &it[3]].concat()).collect(),
        None => vec![stated.to_owned()],
    }
}

/// An import that changes may have to move within its group.
fn add_changed_imports(code: &mut Code, room: &mut usize) {
    for quote in &mut code.quotes {
        let (head, blanks) = (quote.head(), quote.matching(|line| line.trim().is_empty()));
        let held = quote.names().iter().flat_map(|name| quote.holding(name));
        for line in held.filter(|line| head.contains(line)).collect::<Vec<_>>() {
            let (above, below) = blanks.split_at(blanks.partition_point(|blank| *blank < line));
            let start = above.last().map_or(1, |blank| blank + 1);
            quote.add(start..below.first().map_or(head.end, |blank| head.end.min(*blank)), room);
        }
    }
}

/// The places that the plan cites other than for a risk, its steps' first. Then the definitions that
/// it names, in the files that research saw and no step changes.
fn add_examples(code: &mut Code, view: &View, plan: &Plan, memory: &Memory, room: &mut usize) {
    let names =
        plan.mentions.iter().filter(|it| it.target == Target::Symbol).map(|it| it.identifier());
    // Another file's `read` is no example for the `read` that is to change.
    let is_changed = |name: &&str| code.quotes.iter().any(|it| !it.defining(name).is_empty());
    let mut names: Vec<_> =
        BTreeSet::from_iter(names).into_iter().filter(|it| !is_changed(it)).collect();
    let planned = code.quotes.len();
    let seen = memory.reads.iter().map(|read| &read.name).chain(memory.searched.keys());
    let seen = BTreeSet::from_iter(seen).into_iter().filter_map(|name| view.resolve(name).ok());
    for path in seen.take(SEEN_FILES) {
        code.quote(view, &path);
    }
    let is_risk = |at: usize| plan.section(Topic::Risks).is_some_and(|it| it.range.contains(&at));
    let cited = plan.mentions.iter().filter(|it| it.line.is_some() && !is_risk(it.range.start));
    let mut cited: Vec<_> = cited.collect();
    cited.sort_by_key(|it| it.step.is_none());
    for mention in cited.into_iter().take(SEEN_FILES) {
        if let Ok(path) = view.resolve(&mention.name)
            && let Some(quote) = code.quote(view, &path)
            && let Some(lines) = mention.line.and_then(|line| near(quote, line))
        {
            quote.add(lines, room);
        }
    }
    let unplanned = &mut code.quotes[planned..];
    names.retain(|name| unplanned.iter().flat_map(|it| it.defining(name)).count() <= NAMESAKES);
    for quote in unplanned {
        for lines in names.iter().flat_map(|name| quote.defining(name)).collect::<Vec<_>>() {
            quote.add(lines, room);
        }
    }
}

/// The definition that holds a line, or in a file that has none, the lines around it.
fn near(quote: &Quote, line: usize) -> Option<Range<usize>> {
    match quote.is_code() {
        true => quote.around(line),
        false => {
            Some(line.saturating_sub(PROSE_LINES).max(1)..line.saturating_add(PROSE_LINES + 1))
        }
    }
}
