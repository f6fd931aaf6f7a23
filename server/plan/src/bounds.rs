//! Which files a plan or a direct request allows a change set to touch: those that it states.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::facts::{is_rooted, relative};
use crate::read::plain_path;
use crate::{Facts, Plan, Role, parse_request};

/// A plan's statement, then those of later requests. The last that speaks of a file decides.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bounds(Vec<Statement>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Statement {
    granted: Paths,
    struck: Paths,
}

impl Bounds {
    /// What a direct request opens with.
    pub fn opening(request: &str) -> Bounds {
        parse_request(request).bounds(None)
    }

    /// Files, folders and globs, as on the command line.
    pub fn allowing(paths: &[String]) -> Bounds {
        let mut statement = Statement::default();
        for path in paths {
            statement.granted.add(&plain_path(path), None);
        }
        Bounds(vec![statement])
    }

    /// Allows exactly this file, whatever its name looks like.
    pub fn add_file(&mut self, name: &str) {
        let mut statement = Statement::default();
        statement.granted.names.insert(name.to_owned(), vec![None]);
        self.0.push(statement);
    }

    /// Whether no file at all may be touched.
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|statement| statement.granted.names.is_empty())
    }

    /// Adds what was said later, which may strike a file that was allowed, or the reverse.
    pub fn extend(&mut self, later: Bounds) {
        self.0.extend(later.0);
    }

    /// Whether the file that the workspace calls `name` may be touched.
    pub fn allows(&self, name: &str, facts: &dyn Facts) -> bool {
        // Its accents may be stated composed where the disk has them apart, or the reverse.
        let means_it = |it: &String| it != name && facts.relative(it).is_some_and(|it| it == name);
        let others: Vec<_> = text::spellings(name).into_iter().filter(means_it).collect();
        let decides = |statement: &Statement| {
            let spellings = others.iter().map(String::as_str).chain([name]);
            spellings.filter_map(|it| statement.decides(it, facts)).min()
        };
        self.0.iter().rev().find_map(decides) == Some(true)
    }
}

impl Statement {
    fn decides(&self, name: &str, facts: &dyn Facts) -> Option<bool> {
        let resolve = |written: &str| relative(written, facts);
        let grants = self.granted.holding_in(name, facts);
        let mut strikes = self.struck.holding_in(name, facts);
        // A struck name that the root lacks must mean a deeper file, and doubt keeps a file out.
        for (at, _) in name.match_indices('/') {
            let deeper = self.struck.named(&name[at + 1..]);
            strikes.extend(deeper.filter(|(struck, _)| !facts.exists(struck)));
            // Likewise `vendor/*` keeps out what is in its folders.
            strikes.extend(self.struck.holding(&name[..at], &resolve));
        }
        // One step's exception does not undo what another step states within it.
        let stands = |(granted, step): &Entry| {
            strikes.iter().all(|(struck, by)| {
                by != step && (*granted == name || folders(granted).any(|own| own == *struck))
            })
        };
        (!grants.is_empty() || !strikes.is_empty()).then(|| grants.iter().any(stands))
    }
}

/// Files, folders and globs, each with the steps that state it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Paths {
    names: BTreeMap<String, Vec<Option<usize>>>,
    /// Those of `names` that a look-up would miss: globs, and other spellings of a path.
    patterns: Vec<Pattern>,
    /// The first parts of `names`, each of which may be the name of an open folder.
    tops: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Pattern {
    written: String,
    #[serde(skip)]
    glob: OnceLock<Option<GlobMatcher>>,
}

/// A path as it is written, and the step that states it.
type Entry<'a> = (&'a str, Option<usize>);

impl Paths {
    pub fn add(&mut self, written: &str, step: Option<usize>) {
        let name = if is_glob(written) { written } else { written.trim_end_matches('/') };
        let steps = self.names.entry(name.to_owned()).or_default();
        if steps.is_empty() && (is_glob(name) || is_rooted(name)) {
            self.patterns.push(Pattern { written: name.to_owned(), glob: OnceLock::new() });
        }
        steps.push(step);
        self.tops.extend(written.split_once('/').map(|(top, _)| top.to_owned()));
    }

    fn entries(&self, written: &str) -> impl Iterator<Item = Entry<'_>> + use<'_> {
        let found = self.names.get_key_value(written).into_iter();
        found.flat_map(|(name, steps)| steps.iter().map(|step| (&**name, *step)))
    }

    /// The file itself, then the folders around it.
    fn named(&self, name: &str) -> impl Iterator<Item = Entry<'_>> {
        folders(name).flat_map(|folder| self.entries(folder))
    }

    /// The paths that hold a file, the closest first.
    fn holding(&self, name: &str, resolve: &dyn Fn(&str) -> Option<String>) -> Vec<Entry<'_>> {
        let patterns = self.patterns.iter().filter(|pattern| pattern.holds(name, resolve));
        self.named(name).chain(patterns.flat_map(|it| self.entries(&it.written))).collect()
    }

    /// The same in a workspace, where `back/a.py` may mean `../back/a.py`.
    fn holding_in(&self, name: &str, facts: &dyn Facts) -> Vec<Entry<'_>> {
        let resolve = |written: &str| relative(written, facts);
        let mut found = self.holding(name, &resolve);
        for top in &self.tops {
            let beside = name.strip_prefix("../").map(str::to_owned);
            let spelling = beside.unwrap_or_else(|| format!("{top}/{name}"));
            if facts.in_named_folder(&spelling).is_some_and(|meant| meant == name) {
                let holders = self.holding(&spelling, &resolve).into_iter();
                found.extend(holders.filter(|(written, _)| folders(written).last() == Some(top)));
            }
        }
        found
    }
}

impl Pattern {
    fn holds(&self, name: &str, resolve: &dyn Fn(&str) -> Option<String>) -> bool {
        let is_outside = is_rooted(name);
        if !is_rooted(&self.written) {
            let glob = self.glob.get_or_init(|| glob(&self.written).ok());
            return !is_outside && glob.as_ref().is_some_and(|glob| glob.is_match(name));
        }
        match resolve(&self.written) {
            Some(root) if matches!(&*root, "" | ".") => !is_outside,
            Some(path) if is_glob(&path) => {
                is_rooted(&path) == is_outside && glob(&path).is_ok_and(|glob| glob.is_match(name))
            }
            path => path.is_some_and(|path| folders(name).any(|folder| folder == path)),
        }
    }
}

impl Plan {
    /// What building these steps may touch; `None` is the whole plan. A struck path is kept out
    /// wherever it stands.
    pub fn bounds(&self, steps: Option<&[usize]>) -> Bounds {
        let chosen: Option<HashSet<usize>> = steps.map(|steps| steps.iter().copied().collect());
        let mut statement = Statement::default();
        for mention in &self.mentions {
            let is_chosen =
                |step: usize| chosen.as_ref().is_none_or(|chosen| chosen.contains(&step));
            match mention.role {
                Some(Role::KeptOut) => statement.struck.add(&mention.name, mention.step),
                Some(_) if mention.step.is_some_and(is_chosen) => {
                    statement.granted.add(&mention.name, mention.step)
                }
                _ => {}
            }
        }
        Bounds(vec![statement])
    }

    /// The steps that state a file: by its name first, then by a folder or a glob.
    pub fn steps_for(&self, name: &str) -> Vec<usize> {
        let as_written = |written: &str| Some(written.to_owned());
        self.stated.holding(name, &as_written).into_iter().filter_map(|(_, step)| step).collect()
    }

    /// The first of [`Self::steps_for`] that is among these.
    pub fn step_for(&self, name: &str, among: &[usize]) -> Option<usize> {
        self.steps_for(name).into_iter().find(|step| among.contains(step))
    }
}

pub(crate) fn is_glob(name: &str) -> bool {
    name.contains(['*', '?']) || name.contains('{') && name.contains(',')
}

/// What is wrong with a path that is spelled as a glob.
pub fn glob_error(written: &str) -> Option<String> {
    glob(written).err().filter(|_| is_glob(written)).map(|error| error.kind().to_string())
}

/// A glob without a slash holds at any depth, and one that ends in a slash holds folders.
fn glob(written: &str) -> Result<GlobMatcher, globset::Error> {
    // Brackets are far more often part of a name, as in `app/[id]/`, than a set of letters.
    let literal = written.replace('[', "[[]");
    let anywhere = if written.contains('/') { "" } else { "**/" };
    let below = if written.ends_with('/') { "**" } else { "" };
    let whole = format!("{anywhere}{literal}{below}");
    Ok(GlobBuilder::new(&whole).literal_separator(true).build()?.compile_matcher())
}

/// `a/b/c`, `a/b` and `a`.
fn folders(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(name.rmatch_indices('/').map(move |(at, _)| &name[..at]))
}
