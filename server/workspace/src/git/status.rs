//! `git status` and `git branch`, which give names and no content.

use super::arguments::Arguments;
use super::output::Output;
use super::repository::{Repository, with_paths};
use crate::{Error, mask_output};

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
    let status = [
        "status",
        "--porcelain=v1",
        "-z",
        "--branch",
        "--no-renames",
        "--ignore-submodules=dirty",
        untracked,
    ];
    let listed = repository.git.text(&with_paths(&status, &paths))?;
    for (state, path) in listed.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
        output.line(&match state {
            "## " => format!("On branch {}", mask_output(path)),
            _ if path.ends_with('/') => format!("{state}{}/", repository.name(path)),
            _ => format!("{state}{}", repository.name(path)),
        });
    }
    if listed.matches('\0').count() < 2 {
        output.line("Nothing has changed.");
    }
    Ok(())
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
