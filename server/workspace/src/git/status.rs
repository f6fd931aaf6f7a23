//! `git status` and `git branch`, which give names and no content.

use std::path::Path;

use super::arguments::Arguments;
use super::output::Output;
use super::repository::{Repository, with_paths};
use super::texts::SUBMODULE;
use crate::{Error, mask_output, paths};

pub(super) fn status(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let untracked = match words.value(&["--untracked-files", "-u"]).as_deref() {
        None | Some("normal") => "-unormal",
        Some("no") => "-uno",
        Some(_) => "-uall",
    };
    let (before, after) = words.finish()?;
    let paths: Vec<_> =
        before.iter().chain(&after).map(|it| repository.within(it)).collect::<Result<_, _>>()?;
    let (branch, changes) = changes(repository, untracked, &paths)?;
    output.line(&format!("On branch {}", mask_output(&branch)));
    changes.iter().for_each(|change| output.line(change));
    if changes.is_empty() {
        output.line("Nothing has changed.");
    }
    Ok(())
}

/// The branch, and a line for each changed file.
fn changes(
    repository: &Repository,
    untracked: &str,
    paths: &[String],
) -> Result<(String, Vec<String>), Error> {
    // Git would look into a submodule with that one's own filters, which are programs.
    let status = [
        "status",
        "--porcelain=v1",
        "-z",
        "--branch",
        "--no-renames",
        "--ignore-submodules=dirty",
        untracked,
    ];
    let listed = repository.git.text(&with_paths(&status, paths))?;
    let (mut branch, mut lines) = (String::new(), Vec::new());
    for (state, path) in listed.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
        match state {
            "## " => path.clone_into(&mut branch),
            _ if path.ends_with('/') => lines.push(format!("{state}{}/", repository.name(path))),
            _ => lines.push(format!("{state}{}", repository.name(path))),
        }
    }
    for name in submodules(repository)? {
        let own = Path::new(".").join(&name);
        let inside = |path: &String| match Path::new(path).strip_prefix(&own) {
            Ok(rest) => Some(format!("./{}", paths::slashed(rest))),
            Err(_) => own.starts_with(path).then(|| "./".to_owned()),
        };
        let inner: Vec<_> = paths.iter().filter_map(inside).collect();
        if inner.is_empty() && !paths.is_empty() {
            continue;
        }
        let (view, folder) = (repository.view, repository.git.top.join(&name));
        let found = view.repository(folder).and_then(|it| changes(&it, untracked, &inner));
        lines.extend(match found {
            Ok((_, changes)) => changes,
            Err(error) => {
                vec![format!("The submodule {} was not read: {error}", repository.name(&name))]
            }
        });
    }
    Ok((branch, lines))
}

/// Those that are checked out and may be read, from the repository's top.
fn submodules(repository: &Repository) -> Result<Vec<String>, Error> {
    let top = &repository.git.top;
    if !top.join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let listed = repository.git.text(&["ls-files", "--stage", "-z"])?;
    let entries = listed.split('\0').filter(|entry| entry.starts_with(SUBMODULE));
    // Not through a link, which could lead back to the top.
    let is_there = |name: &&str| {
        let path = top.join(name);
        let is_real = repository.view.allow(&path).is_ok_and(|allowed| allowed.path() == path);
        is_real && path != *top && path.join(".git").exists()
    };
    let names = entries.filter_map(|entry| Some(entry.split_once('\t')?.1));
    Ok(names.filter(is_there).map(str::to_owned).collect())
}

pub(super) fn branches(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let only_current = words.flag(&["--show-current"]);
    words.flag(&["--all", "--list", "--remotes", "-a", "-r"]);
    if words.finish()? != Default::default() {
        return Err(Error::Git("`branch` only lists branches here, and takes no name".into()));
    }
    let format = "--format=%(HEAD) %(refname:short) %(objectname:short) %(committerdate:short)";
    let listed = repository.git.text(&[
        "for-each-ref",
        "--sort=-committerdate",
        format,
        "refs/heads",
        "refs/remotes",
    ])?;
    for line in mask_output(&listed).lines().filter(|line| !only_current || line.starts_with('*')) {
        output.line(line);
    }
    Ok(())
}
