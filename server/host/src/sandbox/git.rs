//! A stand-in for the workspace's repository, since the real one holds remotes' passwords and every
//! secret that was ever committed. It has one commit of the tracked files' names, on a branch and
//! under a tag of the real names.

use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use workspace::{Tracked, View};

use super::scene::{Area, Entry};
use super::tree;
use crate::Job;

pub(super) const FOLDER: &str = "git";

/// Has the area show a `.git` file that names the stand-in, if `top` is a repository in it.
pub(super) fn stand_in(area: &mut Area, top: &Path, job: &Job, sandbox: &Path) -> io::Result<()> {
    let view = &job.view;
    let Ok(within) = top.strip_prefix(&area.path) else { return Ok(()) };
    let Some(stamp) = view.tracked_stamp(top) else { return Ok(()) };
    let name = format!("{:016x}", text::fingerprint(&top.to_string_lossy()));
    let folder = sandbox.join(FOLDER).join(name);
    let mut hidden: Vec<_> =
        area.survey.hidden.iter().filter_map(|path| path.strip_prefix(top).ok()).collect();
    hidden.sort();
    let git = |arguments: &[&str], input: &[u8]| git(view, &folder, arguments, input);

    let (made, mark) = (folder.join("made"), text::fingerprint(&format!("{stamp}{hidden:?}")));
    if fs::read_to_string(&made).ok() != Some(mark.to_string()) {
        tree::remove(&folder)?;
        fs::create_dir_all(&folder)?;
        // Commands can do without, as where git is not installed.
        if view.tracked(top).ok().and_then(|tracked| make(&tracked, &hidden, git).ok()).is_none() {
            return Ok(());
        }
        fs::write(made, mark.to_string())?;
    }
    // Storing every file takes too long to do for each command.
    if job.words.join(" ").contains("git diff") {
        let _ = store_content(top, git);
    }

    let text = format!("gitdir: {}\n", folder.join(".git").display());
    area.wanted.insert(
        within.join(".git"),
        Entry::File { text: Some(text.into()), origin: PathBuf::new() },
    );
    Ok(())
}

/// As it is on disk, since an earlier text may hold a secret.
fn store_content(top: &Path, git: impl Fn(&[&str], &[u8]) -> io::Result<String>) -> io::Result<()> {
    let is_plain = |path: PathBuf| path.is_file() && path.canonicalize().is_ok_and(|it| it == path);
    let tracked = git(&["ls-files", "-z"], &[])?;
    let plain =
        tracked.split_inclusive('\0').filter(|it| is_plain(top.join(it.trim_end_matches('\0'))));
    let work_tree = format!("--work-tree={}", top.display());
    git(&[&work_tree, "update-index", "-z", "--stdin"], plain.collect::<String>().as_bytes())
        .map(drop)
}

fn make(
    tracked: &Tracked,
    hidden: &[&Path],
    git: impl Fn(&[&str], &[u8]) -> io::Result<String>,
) -> io::Result<()> {
    let is_sha256 = tracked.files.first().is_some_and(|file| file.id.len() == 64);
    let format = if is_sha256 { "--object-format=sha256" } else { "--object-format=sha1" };
    let branch = format!("--initial-branch={}", tracked.branch.as_deref().unwrap_or("main"));
    git(&["init", "--template=", format, &branch], &[])?;
    let mut index = Vec::new();
    for file in &tracked.files {
        if !file.path.ancestors().any(|it| hidden.binary_search(&it).is_ok()) {
            index.extend(format!("{} {}\t", file.mode, file.id).bytes());
            index.extend(file.path.as_os_str().as_bytes().iter().chain(b"\0"));
        }
    }
    git(&["update-index", "-z", "--index-info"], &index)?;
    let tree = git(&["write-tree", "--missing-ok"], &[])?;
    let commit = git(&["commit-tree", "-m", "The workspace", &tree], &[])?;
    git(&["update-ref", "HEAD", &commit], &[])?;
    // Builds take their version from it.
    let tag = |tag: &String| git(&["tag", "-m", "The nearest tag", "--", tag], &[]);
    tracked.tag.as_ref().map(tag).transpose().map(drop)
}

/// No command can write to the stand-in, so its config is ours alone.
fn git(view: &View, folder: &Path, arguments: &[&str], input: &[u8]) -> io::Result<String> {
    let program = os::SearchPath::outside(&view.tops()).find("git", folder);
    let mut command = Command::new(program.ok_or(io::ErrorKind::NotFound)?);
    command.args(["-c", "user.name=sandbox", "-c", "user.email=sandbox@invalid"]).args(arguments);
    command.current_dir(folder).env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
    command.env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn()?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
        false => Err(io::Error::other(format!("git {} failed", arguments[0]))),
    }
}
