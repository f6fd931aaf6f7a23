//! Which files a plan or a direct request allows a change set to touch.

use std::collections::{BTreeSet, HashSet};

use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use crate::facts::{locate, relative};
use crate::read::{is_change_verb, is_chore};
use crate::{Facts, Intent, Mention, Plan, Step, Target, parse};

/// Names are kept as they were written, and resolved when a file is asked about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bounds {
    /// Files that the user selected: never a folder, a glob or a short name.
    selected: BTreeSet<String>,
    /// Files, folders and globs to touch.
    touched: BTreeSet<String>,
    /// Code words such as `configure`, in case they are the names of files.
    words: BTreeSet<String>,
    /// Files, folders and globs to leave alone.
    spared: BTreeSet<String>,
    /// Those of `spared` that were forbidden in so many words.
    forbidden: BTreeSet<String>,
}

impl Bounds {
    pub fn of_request(text: &str) -> Bounds {
        parse(text).bounds(None)
    }

    /// Allows exactly this workspace-relative file.
    pub fn add_file(&mut self, name: &str) {
        self.selected.insert(name.to_owned());
    }

    /// Whether any file, folder or glob is named to be touched.
    pub fn names_files(&self) -> bool {
        !self.selected.is_empty() || !self.touched.is_empty()
    }

    /// Adds what was said later, which may forbid a file that was allowed, or the reverse.
    pub fn extend(&mut self, later: Bounds) {
        for allowed in [&mut self.selected, &mut self.touched, &mut self.words] {
            allowed.retain(|name| !later.forbidden.contains(name));
        }
        for spared in [&mut self.spared, &mut self.forbidden] {
            spared.retain(|name| !later.touched.contains(name));
        }
        self.selected.extend(later.selected);
        self.touched.extend(later.touched);
        self.words.extend(later.words);
        self.spared.extend(later.spared);
        self.forbidden.extend(later.forbidden);
    }

    /// Whether the workspace-relative file `name` may be touched.
    pub fn allows(&self, name: &str, facts: &dyn Facts) -> bool {
        if self.selected.contains(name) || self.touched.contains(name) {
            return true;
        }
        let resolve = |written: &String| relative(written, facts);
        let spared: Vec<String> =
            self.spared.iter().filter_map(resolve).filter(|spared| spares(spared, name)).collect();
        let mut named = self.touched.iter().chain(&self.words).filter_map(resolve);
        if named.any(|written| is_file(&written, name, facts)) || self.is_new_beside(name, facts) {
            // A short spelling does not outweigh a full one that forbids the file.
            return !self.forbidden.iter().filter_map(resolve).any(|forbidden| forbidden == name);
        }
        self.touched.iter().filter_map(resolve).any(|group| {
            // "Change `src/cli/`, and nothing else in `src/`."
            covers(&group, name) && spared.iter().all(|spared| is_inside(&group, spared))
        })
    }

    /// "Rename `src/a.rs` to `b.rs`" names `src/b.rs`.
    fn is_new_beside(&self, name: &str, facts: &dyn Facts) -> bool {
        let Some((folder, short)) = name.rsplit_once('/') else { return false };
        let found = |other: &String| locate(other, facts);
        let is_beside = |file: String| file.rsplit_once('/').is_some_and(|(its, _)| its == folder);
        self.touched.contains(short)
            && !facts.exists(short)
            && facts.ending_in(short).is_empty()
            && self.touched.iter().chain(&self.selected).filter_map(found).any(is_beside)
    }
}

impl Plan {
    /// What building these steps may touch; `None` is the whole plan.
    pub fn bounds(&self, steps: Option<&[usize]>) -> Bounds {
        let all = || self.mentions.iter().chain(&self.guesses);
        let steps: Option<HashSet<usize>> = steps.map(|steps| steps.iter().copied().collect());
        let is_chosen = |step: usize| steps.as_ref().is_none_or(|steps| steps.contains(&step));
        let for_other_steps: HashSet<&String> = (self.steps.iter())
            .filter(|step| !is_chosen(step.number))
            .flat_map(|step| &step.files)
            .collect();
        let mut bounds = Bounds::default();
        for mention in all().filter(|mention| mention.intent == Intent::Leave) {
            bounds.spared.insert(mention.name.clone());
            if mention.direct {
                bounds.forbidden.insert(mention.name.clone());
            }
        }
        for mention in all().filter(|mention| mention.intent.touches()) {
            let Mention { name, direct, .. } = mention;
            let counts = mention.step.map_or(!for_other_steps.contains(name), is_chosen);
            // Named in passing, and elsewhere as one to leave alone.
            let overruled = !direct
                && (bounds.forbidden.contains(name)
                    || mention.step.is_none() && bounds.spared.contains(name));
            if counts && !overruled {
                let names = if mention.target == Target::Path {
                    &mut bounds.touched
                } else {
                    &mut bounds.words
                };
                names.insert(name.clone());
            }
        }
        for step in self.steps.iter().filter(|step| is_chosen(step.number)) {
            let pointed_at = self.pointed_at(step).filter(|name| !bounds.spared.contains(*name));
            bounds.touched.extend(pointed_at.cloned());
        }
        bounds.forbidden.retain(|name| !bounds.touched.contains(name));
        bounds
    }

    /// A step that orders a change and only points at a file means that file: "Fix the loop (see
    /// `a.rs`)", "Read `a.rs` and add the flag there".
    fn pointed_at(&self, step: &Step) -> impl Iterator<Item = &String> {
        let is_order = step.files.is_empty() && {
            let text = self.text()[step.range.clone()].to_lowercase();
            let words = || text.split_whitespace().map(|word| word.trim_matches(['*', ',', ':']));
            // A file to imitate or to run is not the one to change.
            let is_other = |word: &str| {
                ["referenc", "pattern", "follow", "mirror", "like", "similar", "example", "run"]
                    .iter()
                    .any(|start| word.starts_with(start))
            };
            words().any(|word| is_change_verb(word) && !is_chore(word)) && !words().any(is_other)
        };
        let mentions = self.mentions_in(&step.range).iter();
        let mut read = mentions.filter(|it| it.target == Target::Path && it.intent == Intent::Read);
        let only = read.next().filter(|_| is_order && read.next().is_none());
        only.map(|mention| &mention.name).into_iter()
    }

    /// The first of these steps to name the file, or else a folder or glob that holds it.
    pub fn step_for(&self, name: &str, among: &[usize]) -> Option<usize> {
        let first = |names: &dyn Fn(&str) -> bool| {
            let mut steps = among.iter().filter_map(|number| self.step(*number));
            steps.find(|step| step.files.iter().any(|file| names(file))).map(|step| step.number)
        };
        first(&|file| file == name)
            .or_else(|| {
                first(&|file| ends_in(name, file) || file.starts_with('/') && ends_in(file, name))
            })
            .or_else(|| first(&|file| covers(file.trim_end_matches('/'), name)))
    }
}

pub(crate) fn is_glob(name: &str) -> bool {
    name.contains('*') || name.contains('{') && name.contains(',')
}

fn ends_in(name: &str, suffix: &str) -> bool {
    name.strip_suffix(suffix).is_some_and(|rest| rest.ends_with('/'))
}

fn is_inside(name: &str, folder: &str) -> bool {
    name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// "Update the README" means `README.md`.
fn is_stem(written: &str, name: &str) -> bool {
    written.bytes().all(|byte| byte.is_ascii_uppercase())
        && name.rsplit_once('.').is_some_and(|(stem, _)| stem == written)
}

fn is_file(written: &str, name: &str, facts: &dyn Facts) -> bool {
    written == name
        || is_stem(written, name)
        || ends_in(name, written) && locate(written, facts).is_some_and(|only| only == name)
}

/// Whether a folder or glob holds the file. A glob without a slash holds at any depth.
fn covers(group: &str, name: &str) -> bool {
    if !is_glob(group) {
        return is_inside(name, group);
    }
    // Brackets are far more often part of a name, as in `app/[id]/`, than a set of letters.
    let literal = group.replace('[', "[[]");
    let anywhere = if group.contains('/') { "" } else { "**/" };
    let glob = GlobBuilder::new(&format!("{anywhere}{literal}")).literal_separator(true).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(name))
}

/// What is to be left alone is matched generously: at any depth, whether or not it is ambiguous.
fn spares(spared: &str, name: &str) -> bool {
    let tails = name.match_indices('/').map(|(at, _)| &name[at + 1..]);
    let spared = spared.strip_suffix("/*").unwrap_or(spared);
    is_stem(spared, name)
        || [name].into_iter().chain(tails).any(|tail| tail == spared || covers(spared, tail))
}
