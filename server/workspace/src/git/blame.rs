//! `git blame`: git says which commit each line is from, and the lines are our own masked ones.

use std::collections::{BTreeMap, HashMap};

use super::arguments::Arguments;
use super::changes::Version;
use super::output::Output;
use super::repository::Repository;
use super::texts::Texts;
use crate::{Error, mask_output};

const USAGE: &str = "write `blame [-L first,last] [revision] [--] path`";

pub(super) fn blame(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let usage = || Error::Git(USAGE.to_owned());
    let (first, last) =
        words.value(&["-L"]).map_or(Some((1, usize::MAX)), |it| lines(&it)).ok_or_else(usage)?;
    let ignores_space = words.flag(&["-w"]);
    let (before, after) = words.finish()?;
    let (commit, version) = match &[before, after].concat()[..] {
        [name] => {
            (None, Version { path: repository.within(name)?, mode: String::new(), blob: None })
        }
        [revision, name] => {
            let commit = repository.commit(revision)?;
            let version = repository.version(&commit, name)?;
            (Some(commit), version)
        }
        _ => return Err(usage()),
    };
    let name = repository.name(&version.path);
    let text = Texts::new(repository)?.of(&version)?;
    let text = text.map_err(|why| Error::Git(format!("`{name}` is not shown: {why}")))?;
    let total = text.lines().count();
    if first > total {
        return Err(Error::PastEnd { name, lines: total, offset: first });
    }

    let range = format!("-L{first},{}", last.min(total));
    let mut arguments =
        vec!["blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", &range];
    arguments.extend(ignores_space.then_some("-w").into_iter().chain(commit.as_deref()));
    let listed = repository.git.text(&[&arguments[..], &["--", &version.path]].concat())?;
    // The commit at which each run of lines starts, and what is known of each commit.
    let (mut runs, mut facts, mut current) = (BTreeMap::new(), HashMap::new(), "");
    for (key, value) in listed.lines().filter_map(|line| line.split_once(' ')) {
        if key.len() >= 40 {
            current = key;
            runs.extend(
                value.split(' ').nth(1).and_then(|it| Some((it.parse::<usize>().ok()?, key))),
            );
        } else {
            facts.insert((current, key), value);
        }
    }
    for (line, number) in text.lines().zip(1..).take(last).skip(first - 1) {
        if let Some(&id) = runs.get(&number) {
            let fact = |key| facts.get(&(id, key)).copied().unwrap_or_default();
            let time = fact("author-time")
                .parse()
                .ok()
                .and_then(|it| jiff::Timestamp::from_second(it).ok());
            let date = time.map(|time| time.strftime("%F").to_string()).unwrap_or_default();
            output.line(&match id.bytes().all(|digit| digit == b'0') {
                true => "Not committed yet".into(),
                false => {
                    mask_output(&format!("{id:.10} {date} {}: {}", fact("author"), fact("summary")))
                        .into_owned()
                }
            });
        }
        output.line(&format!("{number}|{line}"));
    }
    Ok(())
}

/// `10,20`, `10,+5` or `10`. Git's form with a pattern is left out, as it could probe a token.
fn lines(range: &str) -> Option<(usize, usize)> {
    let (first, last) = range.split_once(',').unwrap_or((range, ""));
    let first = first.parse::<usize>().ok()?.max(1);
    let last = match last.strip_prefix('+') {
        _ if last.is_empty() => usize::MAX,
        Some(count) => (first - 1).saturating_add(count.parse().ok()?),
        None => last.parse().ok()?,
    };
    (first <= last).then_some((first, last))
}
