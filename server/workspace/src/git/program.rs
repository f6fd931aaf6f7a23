//! Starts the system's git so that it writes nothing and starts no other program.
//!
//! Its messages are dropped, because they quote the files that a repository's config points at.
#![expect(clippy::disallowed_methods, reason = "this is the one module that starts git")]

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Error, View};

/// For all the processes of one call.
const TIME: Duration = Duration::from_secs(60);
/// How often the deadline and a cancel are looked at.
const TICK: Duration = Duration::from_millis(20);
const MAX_LIST_BYTES: usize = 64 << 20;
pub(super) const MAX_BLOB_BYTES: usize = 8 << 20;

/// Enough to find the user's own ignore file.
const INHERITED: &[&str] = &["HOME", "SYSTEMROOT", "USERPROFILE", "XDG_CONFIG_HOME"];
const VARIABLES: &[(&str, &str)] = &[
    ("EMPTY", ""),
    // A partial clone would fetch what it lacks, through a program that its config names.
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // Or `status` would refresh the index, and run a hook about it.
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
];
/// Settings that name a program or a file, or turn one on. Callers turn off the rest by option:
/// `--no-textconv`, `--no-ext-diff` and `--ignore-submodules`.
const EMPTIED: &[&str] = &[
    "core.fsmonitor",
    "log.follow",
    "log.showSignature",
    "mailmap.file",
    "status.submoduleSummary",
];

pub(super) struct Git {
    pub top: PathBuf,
    program: PathBuf,
    options: Vec<OsString>,
    deadline: Instant,
    cancel: CancellationToken,
}

impl Git {
    pub(super) fn open(view: &View, top: &Path, git_folder: &Path) -> Result<Self, Error> {
        let workspace = [view.tops(), vec![top.to_owned()]].concat();
        let program = os::SearchPath::outside(&workspace)
            .find("git", top)
            .ok_or_else(|| Error::Git("it is not installed; work without it".into()))?;
        let mut options: Vec<OsString> = vec!["--no-pager".into(), "--git-dir".into()];
        options.extend([git_folder.into(), "--work-tree".into(), top.into()]);
        options.extend(["-c".into(), "core.hooksPath=/dev/null".into()]);
        let (deadline, cancel) = (Instant::now() + TIME, view.cancel.clone());
        let mut git = Self { top: top.to_owned(), program, options, deadline, cancel };
        EMPTIED.iter().for_each(|key| git.empty(key));

        // Filters have names of the repository's choosing, and no option turns them all off.
        let unusable = || {
            Error::Git(
                "this repository cannot be read; it needs git 2.31 or later and a valid config"
                    .into(),
            )
        };
        let keys =
            git.bytes(&["config", "--list", "--name-only", "-z"], &[]).map_err(|_| unusable())?;
        for key in keys.split(|&byte| byte == 0).filter(|key| key.starts_with(b"filter.")) {
            git.empty(str::from_utf8(key).map_err(|_| unusable())?);
        }
        Ok(git)
    }

    /// Unlike `-c`, this takes a key that holds `=`.
    fn empty(&mut self, key: &str) {
        self.options.push(format!("--config-env={key}=EMPTY").into());
    }

    pub(super) fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, &[])?).into_owned())
    }

    pub(super) fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
        let (running, mut stdin, stdout) = self.start(arguments)?;
        let mut output = Vec::new();
        let read = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            stdout.take(MAX_LIST_BYTES as u64).read_to_end(&mut output)
        });
        // Its output has closed, so it is ending.
        let ended = read.and_then(|_| running.child.lock().wait());
        match ended.is_ok_and(|status| status.success()) && output.len() < MAX_LIST_BYTES {
            true => Ok(output),
            false => Err(self.failure(arguments[0])),
        }
    }

    pub(super) fn blobs(&self) -> Result<Blobs<'_>, Error> {
        let (_running, stdin, stdout) = self.start(&["cat-file", "--batch"])?;
        Ok(Blobs { git: self, stdin, stdout: BufReader::new(stdout), _running })
    }

    fn start(&self, arguments: &[&str]) -> Result<(Running, ChildStdin, ChildStdout), Error> {
        let mut command = Command::new(&self.program);
        command.args(&self.options).args(arguments).current_dir(&self.top).env_clear();
        command.envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.envs(VARIABLES.iter().copied());
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child =
            child.map_err(|error| Error::Git(format!("it could not start: {error}")))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).expect("both were asked for");

        let child = Arc::new(Mutex::new(child));
        let (_alive, dropped) = mpsc::channel::<()>();
        let (watched, deadline, cancel) = (child.clone(), self.deadline, self.cancel.clone());
        thread::spawn(move || {
            while dropped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout)
                && Instant::now() < deadline
                && !cancel.is_cancelled()
            {}
            let mut child = watched.lock();
            let _ = child.kill().and_then(|()| child.wait());
        });
        Ok((Running { child, _alive }, pipes.0, pipes.1))
    }

    fn failure(&self, command: &str) -> Error {
        Error::Git(if Instant::now() >= self.deadline {
            format!("it was stopped after {} s; name paths or fewer commits", TIME.as_secs())
        } else {
            format!(
                "`{command}` failed. Check the arguments; a partial or shallow clone may also \
                 lack what was asked for, and nothing is fetched here"
            )
        })
    }
}

/// The process ends when this is dropped, at the deadline, or on a cancel.
struct Running {
    child: Arc<Mutex<Child>>,
    _alive: mpsc::Sender<()>,
}

/// Reads objects one after another through one process.
pub(super) struct Blobs<'a> {
    git: &'a Git,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    _running: Running,
}

impl Blobs<'_> {
    /// `None` if it is over the limit.
    pub(super) fn read(&mut self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        let mut read = || {
            self.stdin.write_all(format!("{id}\n").as_bytes())?;
            let mut header = String::new();
            self.stdout.read_line(&mut header)?;
            let size = header.trim_end().split_once(" blob ").and_then(|it| it.1.parse().ok());
            let size: usize = size.ok_or(io::ErrorKind::NotFound)?;
            if size > MAX_BLOB_BYTES {
                io::copy(&mut (&mut self.stdout).take(size as u64 + 1), &mut io::sink())?;
                return Ok(None);
            }
            let mut content = vec![0; size + 1];
            self.stdout.read_exact(&mut content)?;
            content.pop();
            Ok::<_, io::Error>(Some(content))
        };
        read().map_err(|_| self.git.failure("cat-file"))
    }
}
