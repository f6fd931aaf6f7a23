//! `git log` and `git show`.

use super::arguments::Arguments;
use super::changes::{Change, Version};
use super::diff::Detail;
use super::output::Output;
use super::repository::{Repository, with_paths};
use super::texts::Texts;
use crate::pattern::Finder;
use crate::{Error, mask_output, secret};

const USUAL_COMMITS: usize = 30;
const MAX_COMMITS: usize = 1000;
/// `--grep` runs here, on masked messages, over this many commits.
const SEARCHED_COMMITS: usize = 20_000;
const LOG: [&str; 8] = [
    "log",
    "-z",
    "--format=%H%n%P%n%h %as %an%d%n%B",
    "--encoding=UTF-8",
    "--no-notes",
    "--no-show-signature",
    "--no-textconv",
    "--no-ext-diff",
];

struct Commit<'a> {
    id: &'a str,
    parent: Option<&'a str>,
    title: &'a str,
    message: &'a str,
}

impl<'a> Commit<'a> {
    fn parse(record: &'a str) -> Option<Self> {
        let [id, parents, title, message] = record.splitn(4, '\n').collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_id = |word: &&str| word.len() >= 40 && word.bytes().all(|it| it.is_ascii_hexdigit());
        let id = Some(id).filter(is_id)?;
        let has_key = secret::holds_private_key(message.as_bytes());
        let message = if has_key { "(The message holds a private key.)" } else { message };
        Some(Self { id, parent: parents.split(' ').next().filter(is_id), title, message })
    }

    /// A merge is compared with its first parent.
    fn changes(&self, repository: &Repository, paths: &[String]) -> Result<Vec<Change>, Error> {
        let from = self.parent.unwrap_or("--root");
        repository.changes(&["diff-tree", "-r", "--no-commit-id", from, self.id], paths)
    }

    fn write(&self, oneline: bool, output: &mut Output) {
        let (title, message) = (mask_output(self.title), mask_output(self.message));
        let mut lines = message.trim().lines();
        output.line(&format!("{title}: {}", lines.next().unwrap_or_default()));
        for line in lines.filter(|line| !oneline && !line.trim().is_empty()) {
            output.line(&format!("    {line}"));
        }
    }
}

pub(super) fn log(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let detail = Detail::asked(&mut words, Detail::Nothing);
    let oneline = words.flag(&["--oneline"]);
    let asked = words.number(&["-n", "--max-count"])?;
    let count = asked.unwrap_or(USUAL_COMMITS).min(MAX_COMMITS);
    let skip = words.number(&["--skip"])?.unwrap_or(0).min(1 << 30);
    let reverse = words.flag(&["--reverse"]);
    let ignore_case = words.flag(&["-i", "--regexp-ignore-case"]);
    let finder = words.value(&["--grep"]).map(|it| Finder::new(&it, ignore_case)).transpose()?;
    let picked = words.value(&["-S"]);

    let mut options = Vec::from_iter(picked.iter().map(|text| format!("-S{text}")));
    for flag in ["--all", "--first-parent", "--follow", "--merges", "--no-merges"] {
        options.extend(words.flag(&[flag]).then(|| flag.to_owned()));
    }
    for names in [&["--author"][..], &["--since", "--after"], &["--until", "--before"]] {
        options.extend(words.value(names).map(|value| format!("{}={value}", names[0])));
    }
    let listed = match (&finder, &picked) {
        (Some(_), _) => SEARCHED_COMMITS,
        // Some of git's picks are dropped below.
        (_, Some(_)) => skip + count + USUAL_COMMITS,
        _ => skip + count + 1,
    };
    options.push(format!("--max-count={listed}"));
    let (revisions, paths) = repository.operands(words)?;
    for revision in &revisions {
        options.push(range(repository, revision)?);
    }
    let options: Vec<_> = LOG.into_iter().chain(options.iter().map(String::as_str)).collect();
    let records = repository.git.text(&with_paths(&options, &paths))?;

    let needs_texts = detail != Detail::Nothing || picked.is_some();
    let mut texts = needs_texts.then(|| Texts::new(repository)).transpose()?;
    let mut commits = Vec::new();
    for commit in records.split('\0').filter_map(Commit::parse) {
        if commits.len() > skip + count {
            break;
        } else if finder.as_ref().is_some_and(|it| {
            it.lines("message.txt".as_ref(), commit.message.as_bytes(), 1).is_empty()
        }) {
            continue;
        }
        // Git has also looked in secrets and tokens; only what may be read counts.
        let mut is_picked = picked.is_none();
        if let Some((picked, texts)) = picked.as_ref().zip(texts.as_mut()) {
            for change in commit.changes(repository, &paths)? {
                let differs = |(old, new): (String, String)| {
                    old.matches(picked).count() != new.matches(picked).count()
                };
                is_picked = is_picked || texts.both(&change)?.is_ok_and(differs);
            }
        }
        commits.extend(is_picked.then_some(commit));
    }
    let has_more = commits.len() > skip + count && asked != Some(count);
    let mut commits: Vec<_> = commits.into_iter().skip(skip).take(count).collect();
    if reverse {
        commits.reverse();
    }
    for commit in commits {
        commit.write(oneline, output);
        if let Some(texts) = texts.as_mut().filter(|_| !output.is_full()) {
            repository.write_changes(
                &commit.changes(repository, &paths)?,
                detail,
                texts,
                output,
            )?;
        }
    }
    if has_more {
        output.line(&format!("[There are older commits. Add --skip={}.]", skip + count));
    } else if finder.is_some() && records.matches('\0').count() >= SEARCHED_COMMITS {
        output.line(&format!("[Only the latest {SEARCHED_COMMITS} commits were searched.]"));
    }
    Ok(())
}

/// `a`, `^a`, `a..b` or `a...b`, with commit ids for the names.
fn range(repository: &Repository, revision: &str) -> Result<String, Error> {
    let end = |name: &str| repository.commit(if name.is_empty() { "HEAD" } else { name });
    for joint in ["...", ".."] {
        if let Some((from, to)) = revision.split_once(joint) {
            return Ok(format!("{}{joint}{}", end(from)?, end(to)?));
        }
    }
    match revision.strip_prefix('^') {
        Some(name) => Ok(format!("^{}", end(name)?)),
        None => end(revision),
    }
}

pub(super) fn show(
    repository: &Repository,
    mut words: Arguments,
    output: &mut Output,
) -> Result<(), Error> {
    let detail = Detail::asked(&mut words, Detail::Lines);
    let oneline = words.flag(&["--oneline"]);
    let (mut revisions, paths) = repository.operands(words)?;
    if revisions.is_empty() {
        revisions.push("HEAD".to_owned());
    }
    let mut texts = Texts::new(repository)?;
    for revision in &revisions {
        if let Some((revision, name)) = revision.split_once(':') {
            let commit = repository.commit(revision)?;
            let text = texts.of(&repository.version(&commit, name)?)?;
            let text = text.map_err(|why| Error::Git(format!("`{name}` is not shown: {why}")))?;
            text.lines()
                .zip(1..)
                .for_each(|(line, number)| output.line(&format!("{number}|{line}")));
            continue;
        }
        let id = repository.commit(revision)?;
        let record = repository.git.text(&[&LOG[..], &["--max-count=1", &id, "--"]].concat())?;
        if let Some(commit) = Commit::parse(record.trim_end_matches('\0')) {
            commit.write(oneline, output);
            repository.write_changes(
                &commit.changes(repository, &paths)?,
                detail,
                &mut texts,
                output,
            )?;
        }
    }
    Ok(())
}

impl Repository<'_> {
    /// Results give paths from the workspace, and git takes them from the repository's top.
    pub(super) fn version(&self, commit: &str, name: &str) -> Result<Version, Error> {
        for path in [self.within(name)?, format!("./{name}")] {
            let listed = self.git.text(&["ls-tree", "-z", commit, "--", &path]).unwrap_or_default();
            // A folder lists what is in it, so the name is the one that git gives.
            let [entry] = listed.split_terminator('\0').collect::<Vec<_>>()[..] else { continue };
            let Some((header, path)) = entry.split_once('\t') else { continue };
            if let [mode, "blob", id] = header.split(' ').collect::<Vec<_>>()[..] {
                return Ok(Version { path: path.into(), mode: mode.into(), blob: Some(id.into()) });
            }
        }
        Err(Error::Git(format!("`{name}` is not a file in that commit")))
    }
}
