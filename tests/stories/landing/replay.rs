//! Plays real commits as a model's edits, and compares the result with the committed bytes.
//! `docs/changes.md` says how to run it.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;

use plan_ls_tests::*;

use super::user::{self, User, escaped, eventually, script};

const MARK: char = '\u{feff}';

/// One file of a commit: its name and text on each side.
struct Touched {
    before: Option<(String, String)>,
    after: Option<(String, String)>,
    /// As `git diff --unified=0` prints them.
    hunks: String,
}

#[test]
#[ignore = "needs git, and repositories in PLAN_LS_REPLAY"]
fn corpus_real_commits_give_the_committed_bytes() {
    let setting = |name: &str, default: &str| std::env::var(name).unwrap_or(default.into());
    let repositories =
        std::env::var_os("PLAN_LS_REPLAY").expect("PLAN_LS_REPLAY lists repositories");
    let wanted: usize = setting("PLAN_LS_REPLAY_COMMITS", "40").parse().unwrap();
    let editors = setting("PLAN_LS_REPLAY_IN", "terminal,helix,neovim,vscode");
    let mut editors = editors.split(',').cycle();
    let (mut tally, mut failures) = (BTreeMap::<String, usize>::new(), Vec::new());
    for repository in std::env::split_paths(&repositories) {
        let commits = git(&repository, &["rev-list", "--no-merges", "HEAD"]).expect("a repository");
        let commits: Vec<&str> = commits.lines().collect();
        // Spread over the whole history, whose early years have the odder files.
        for commit in commits.iter().step_by((commits.len() / wanted).max(1)).take(wanted) {
            let touched = match read_commit(&repository, commit) {
                Ok(touched) => touched,
                Err(why) => {
                    *tally.entry(format!("skipped: {why}")).or_default() += 1;
                    continue;
                }
            };
            let editor = editors.next().unwrap();
            *tally.entry("commits".into()).or_default() += 1;
            *tally.entry("files".into()).or_default() += touched.len();
            if catch_unwind(AssertUnwindSafe(|| replay(&touched, editor))).is_err() {
                failures.push(format!("{} {commit} in {editor}", repository.display()));
                eprintln!("failed: {}", failures.last().unwrap());
            }
        }
    }
    eprintln!("{tally:#?}");
    assert!(tally.contains_key("commits") && failures.is_empty(), "{failures:#?}");
}

fn replay(touched: &[Touched], editor: &str) {
    let story = Story::new("");
    let sides = |side: fn(&Touched) -> &Option<(String, String)>| {
        touched
            .iter()
            .flat_map(side)
            .map(|(name, text)| (name.as_str(), text.as_bytes()))
            .collect::<Vec<_>>()
    };
    let (before, after) = (sides(|file| &file.before), sides(|file| &file.after));
    before.iter().for_each(|(name, bytes)| story.write(name, bytes));
    script(&story, touched.iter().flat_map(calls));
    // Real code can have what a parser takes for a syntax error, and then the model is asked again.
    story.model.otherwise(|_| say("Done."));
    let user: Box<dyn User> = match editor {
        "terminal" => user::start(&story, None),
        "helix" => user::start(&story, Some(HELIX)),
        "neovim" => user::start(&story, Some(NEOVIM)),
        "vscode" => user::start(&story, Some(VS_CODE)),
        "nvim" => Box::new(user::neovim(&story)),
        "hx" => Box::new(user::helix(&story)),
        other => panic!("no editor is called {other}"),
    };
    let expect = |from: &[(&str, &[u8])], to: &[(&str, &[u8])]| {
        let names = from.iter().map(|(name, _)| *name);
        user.save_everything(&names.filter(|name| !story.exists(name)).collect::<Vec<_>>());
        eventually(&story, escaped(to.iter().copied()));
    };
    user.ask("Make the change");
    expect(&before, &after);
    user.undo();
    expect(&after, &before);
}

/// What a careful model would call: it quotes just enough to be unambiguous, and writes LF for CRLF.
fn calls(file: &Touched) -> Vec<Turn> {
    let ((from, old), (to, new)) = match (&file.before, &file.after) {
        (Some(before), Some(after)) => (before, after),
        (Some((name, _)), None) => return vec![delete(name)],
        (None, Some((name, text))) => return vec![write(name, text)],
        (None, None) => unreachable!(),
    };
    let mut calls = Vec::from_iter((from != to).then(|| move_file(from, to)));
    let [old, new] = [old, new].map(|text| text.trim_start_matches(MARK).replace("\r\n", "\n"));
    if old.is_empty() && !new.is_empty() {
        calls.push(write(to, &new));
        return calls;
    }
    let mut lines: Vec<&str> = old.split_inclusive('\n').collect();
    let target: Vec<&str> = new.split_inclusive('\n').collect();
    for header in file.hunks.lines().filter(|line| line.starts_with("@@ ")) {
        let span = |index: usize| {
            let side = &header.split(' ').nth(index).unwrap()[1..];
            let (start, count) = side.split_once(',').unwrap_or((side, "1"));
            let [start, count] = [start, count].map(|number| number.parse::<usize>().unwrap());
            (start - usize::from(count > 0), count)
        };
        let ((_, removed), (at, added)) = (span(1), span(2));
        let text = lines.concat();
        let around =
            |context| (at.saturating_sub(context), (at + removed + context).min(lines.len()));
        let is_unique = |(start, end): &(usize, usize)| {
            let quoted = lines[*start..*end].concat();
            text.find(&quoted) == text.rfind(&quoted)
        };
        let (start, end) = (0..).map(around).find(is_unique).unwrap();
        let quoted = lines[start..end].concat();
        lines.splice(at..at + removed, target[at..at + added].iter().copied());
        calls.push(edit(to, &quoted, &lines[start..end + added - removed].concat()));
    }
    calls
}

/// The files of a commit, or why no model's edits could make it.
fn read_commit(repository: &Path, commit: &str) -> Result<Vec<Touched>, &'static str> {
    let git =
        |arguments: &[&str]| git(repository, arguments).ok_or("a file is not text, or is missing");
    let listing = git(&["diff-tree", "-r", "-M", "-z", "--root", "--no-commit-id", commit])?;
    let mut fields = listing.split_terminator('\0');
    let mut touched = Vec::new();
    while let Some(header) = fields.next() {
        let [old_mode, new_mode, old, new, status] = header[1..].split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("unknown output from git: {header}");
        };
        let from = fields.next().unwrap();
        let to = if status.starts_with('R') { fields.next().unwrap() } else { from };
        let side = |mode: &str, name: &str, blob| match mode {
            "000000" => Ok(None),
            "100644" | "100755" => Ok(Some((name.to_owned(), git(&["cat-file", "blob", blob])?))),
            _ => Err("a link or a submodule"),
        };
        let (before, after) = (side(old_mode, from, old)?, side(new_mode, to, new)?);
        let habits = |side: &Option<(String, String)>| {
            let text = &side.as_ref()?.1;
            let crlf = text.matches("\r\n").count();
            Some((text.starts_with(MARK), crlf > 0, text.matches('\n').count() > crlf))
        };
        match (habits(&before), habits(&after)) {
            (Some((a, b, _)), Some((c, d, _))) if (a, b) != (c, d) => {
                return Err("it changes line endings or a byte order mark");
            }
            (Some((_, true, true)), _) | (_, Some((_, true, true))) => {
                return Err("mixed line endings");
            }
            (None, Some((true, ..))) => return Err("it creates a byte order mark"),
            _ => {}
        }
        let edited = before.is_some() && after.is_some();
        let hunks = if edited { git(&["diff", "--unified=0", old, new])? } else { String::new() };
        touched.extend((before != after).then_some(Touched { before, after, hunks }));
    }
    if touched.is_empty() { Err("it changes no text") } else { Ok(touched) }
}

fn git(repository: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").arg("-C").arg(repository).args(arguments).output().unwrap();
    let is_text = |text: &str| arguments.contains(&"-z") || !text.contains('\0');
    String::from_utf8(output.stdout).ok().filter(|text| output.status.success() && is_text(text))
}
