//! `git diff`, and the changes of a commit. Lines carry the numbers that they have afterwards.

use super::arguments::Arguments;
use super::changes::{self, Change};
use super::output::Output;
use super::repository::{Repository, with_paths};
use super::texts::Texts;
use crate::Error;

/// A submodule's own config is not disarmed, so git must not look inside one.
const RAW: [&str; 6] =
    ["--raw", "-z", "--no-abbrev", "--no-textconv", "--no-ext-diff", "--ignore-submodules=dirty"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Nothing,
    Names,
    Counts,
    Lines,
}

impl Detail {
    pub(super) fn asked(words: &mut Arguments, usual: Self) -> Self {
        let choices = [
            (words.flag(&["--no-patch", "-s"]), Self::Nothing),
            (words.flag(&["-p", "-u", "--patch", "-U", "--unified"]), Self::Lines),
            (words.flag(&["--stat", "--numstat", "--shortstat"]), Self::Counts),
            (words.flag(&["--name-only", "--name-status", "--summary"]), Self::Names),
        ];
        choices.into_iter().find(|(asked, _)| *asked).map_or(usual, |(_, detail)| detail)
    }
}

pub(super) fn diff(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let detail = Detail::asked(&mut words, Detail::Lines);
    let cached = words.flag(&["--cached", "--staged"]);
    let mut from_base = words.flag(&["--merge-base"]);
    let (mut revisions, paths) = repository.operands(words)?;
    if let [range] = &revisions[..]
        && let Some((from, to)) = range.split_once("..")
    {
        from_base |= to.starts_with('.');
        let ends = [from, to.trim_start_matches('.')];
        revisions = ends.map(|end| if end.is_empty() { "HEAD" } else { end }.to_owned()).into();
    }
    let mut commits: Vec<_> =
        revisions.iter().map(|it| repository.commit(it)).collect::<Result<_, _>>()?;
    if from_base && !commits.is_empty() {
        let other = commits.get(1).map_or("HEAD", String::as_str);
        commits[0] = repository.git.text(&["merge-base", &commits[0], other])?.trim().to_owned();
    }
    let command = match (&commits[..], cached) {
        ([], false) => vec!["diff-files"],
        ([], true) => vec!["diff", "--cached", "--no-relative"],
        ([from], false) => vec!["diff-index", from],
        ([from], true) => vec!["diff-index", "--cached", from],
        ([from, to], false) => vec!["diff-tree", "-r", from, to],
        _ => return Err(Error::Git("`diff` compares two versions at most".into())),
    };
    let changes = repository.changes(&command, &paths)?;
    repository.write_changes(&changes, detail, &mut Texts::new(repository)?, output)
}

impl Repository<'_> {
    pub(super) fn changes(&self, command: &[&str], paths: &[String]) -> Result<Vec<Change>, Error> {
        let list =
            |renames| self.git.text(&with_paths(&[command, &RAW, &[renames]].concat(), paths));
        // A partial clone lacks the contents that tell a rename with changes.
        let mut changes: Vec<_> =
            changes::parse(&list("-M").or_else(|_| list("-M100%"))?).collect();
        if !paths.is_empty() && changes.iter().any(|it| it.old.is_none() != it.new.is_none()) {
            // Seen through these paths alone, a secret's rename would pass for an ordinary new file.
            let same = |a: &Option<changes::Version>, b: &Option<changes::Version>| {
                a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| a.path == b.path)
            };
            let is_asked = |it: &Change| {
                changes.iter().any(|own| same(&own.old, &it.old) || same(&own.new, &it.new))
            };
            changes = self.changes(command, &[])?.into_iter().filter(is_asked).collect();
        }
        Ok(changes)
    }

    pub(super) fn write_changes(
        &self,
        changes: &[Change],
        detail: Detail,
        texts: &mut Texts,
        output: &mut Output,
    ) -> Result<(), Error> {
        for change in changes {
            if output.is_full() || detail == Detail::Nothing {
                break;
            }
            let (path, what) = match (&change.old, &change.new) {
                (None, None) => continue,
                (None, Some(new)) => (&new.path, "added".to_owned()),
                (Some(old), None) => (&old.path, "deleted".to_owned()),
                (Some(old), Some(new)) if old.path != new.path => {
                    (&new.path, format!("renamed from {}", self.name(&old.path)))
                }
                (Some(old), Some(new)) if old.mode != new.mode => {
                    (&new.path, format!("mode {} to {}", old.mode, new.mode))
                }
                (Some(_), Some(new)) => (&new.path, "modified".to_owned()),
            };
            // Git lists a file on disk that was only touched, too.
            let in_doubt =
                what == "modified" && change.new.as_ref().is_some_and(|it| it.blob.is_none());
            let name = self.name(path);
            if detail == Detail::Names && !in_doubt {
                output.line(&format!("{name}: {what}"));
                continue;
            }
            match texts.both(change)? {
                Err(why) => output.line(&format!("{name}: {what}; {why}")),
                Ok((old, new)) if in_doubt && old == new => {}
                Ok((old, new)) => {
                    let hunks = text::unified(&old, &new);
                    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
                    output.line(&format!("{name}: {what}, +{} -{}", count('+'), count('-')));
                    if detail == Detail::Lines {
                        write_hunks(&hunks, output);
                    }
                }
            }
        }
        Ok(())
    }
}

impl Texts<'_> {
    /// If either side is withheld, both are.
    pub(super) fn both(
        &mut self,
        change: &Change,
    ) -> Result<Result<(String, String), String>, Error> {
        let mut side = |it: &Option<_>| it.as_ref().map_or(Ok(Ok(String::new())), |it| self.of(it));
        let (old, new) = (side(&change.old)?, side(&change.new)?);
        Ok(old.and_then(|old| Ok((old, new?))))
    }
}

fn write_hunks(hunks: &str, output: &mut Output) {
    let mut number = 0;
    for line in hunks.lines() {
        if line.starts_with('@') {
            let start = line.split('+').nth(1).and_then(|it| it.split([',', ' ']).next());
            number = start.and_then(|start| start.parse().ok()).unwrap_or(1);
            output.line(line);
        } else if line.starts_with(['+', ' ']) {
            output.line(&format!("{number}|{line}"));
            number += 1;
        } else {
            output.line(&format!("|{line}"));
        }
    }
}
