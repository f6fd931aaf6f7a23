//! Runs a command under bubblewrap, on a throwaway view of the workspace at the workspace's own path.
//!
//! The view is an overlay of three layers: the user's files, never written; the `front`, with
//! buffers and staged edits, and a whiteout for each secret; and the `upper`, which takes the
//! command's writes. Nothing else of the machine is there but what `system` lists.
#![expect(clippy::disallowed_methods, reason = "it starts the sandbox and keeps its layers")]

mod front;
mod system;
mod tree;
mod upper;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use config::Limits;
use tokio::process::Command;
use workspace::{MaskedValues, Survey};

use crate::real::{free_bytes, nearly_full, over_disk};
use crate::watch::watch;
use crate::{Ending, Job, Limit, OnLine, Ran, Rehearsed};

const INSTALL: &str = "Install bubblewrap 0.11 or later";

pub struct Sandbox {
    bwrap: PathBuf,
    /// Holds the layers. It outlives the server, so that builds stay incremental.
    folder: PathBuf,
}

/// One folder of the user's, and its layers.
struct Area {
    path: PathBuf,
    layers: PathBuf,
    survey: Survey,
}

impl Area {
    fn front(&self) -> PathBuf {
        self.layers.join("front")
    }

    fn upper(&self) -> PathBuf {
        self.layers.join("upper")
    }
}

/// The layers, made ready for one command.
struct Prepared {
    job: Job,
    areas: Vec<Area>,
    arguments: Arguments,
    /// Keeps other commands and windows out, also while a cancelled run is winding down.
    _lock: File,
}

#[derive(Clone, Default)]
struct Arguments(Vec<OsString>);

impl Arguments {
    fn add(&mut self, options: &str, values: &[&dyn AsRef<OsStr>]) {
        self.0.extend(options.split_whitespace().map(OsString::from));
        self.0.extend(values.iter().map(|value| value.as_ref().to_owned()));
    }

    fn overlay(&mut self, path: &Path, layers: &Path) {
        self.add("--overlay-src", &[&path]);
        self.add("--overlay-src", &[&layers.join("front")]);
        self.add("--overlay", &[&layers.join("upper"), &layers.join("work"), &path]);
    }
}

impl Sandbox {
    /// Proves on a small folder that a sandbox can be had. The error says why not, and what to do.
    pub async fn probe(folder: PathBuf, workspace: &[PathBuf]) -> Result<Self, String> {
        let bwrap = os::SearchPath::outside(workspace).find("bwrap", &folder);
        let bwrap = bwrap.ok_or(format!("`bwrap` is not on PATH. {INSTALL}"))?;
        let folder = std::path::absolute(folder).map_err(|error| error.to_string())?;
        // Apart, so that it need not wait for a command in another window.
        let sandbox = Self { bwrap, folder: folder.join("trial") };
        let unusable = |error| sandbox.unusable(error);
        let _lock = sandbox.lock().await.map_err(unusable)?;
        let (layers, lower) = (sandbox.folder.join("probe"), sandbox.folder.join("probe/lower"));
        let mut arguments = (|| {
            make_layers(&layers)?;
            fs::create_dir_all(&lower)?;
            fs::write(lower.join("hidden"), "")?;
            front::white_out(&layers.join("front/hidden"))?;
            system::arguments(&sandbox.folder, &[], &Limits::default())
        })()
        .map_err(unusable)?;
        arguments.overlay(&lower, &layers);
        let words = ["test", "!", "-e", "hidden"].map(String::from);
        let limits = Limits { seconds: 30, ..Limits::default() };
        let ran = sandbox.start(&arguments, &lower, &words, None, limits, &mut |_| {}).await;
        match ran {
            Ok(Ran { ending: Ending::Exit(0), .. }) => Ok(Self { folder, ..sandbox }),
            Ok(Ran { ending, output }) => Err(format!("its trial ended in {ending:?}: {output}")),
            Err(said) if said.contains("Unknown option") => Err(format!("{said}. {INSTALL}")),
            Err(said) if said.contains("prlimit") => Err(format!("{said}. Install util-linux")),
            Err(said) => Err(format!(
                "{said}. It needs Linux 5.11 or later with unprivileged user namespaces allowed, and PLAN_LS_STATE_DIR on a local disk"
            )),
        }
    }

    /// An error means that the command was not started.
    pub async fn run(&self, job: Job, on_line: OnLine<'_>) -> Result<Rehearsed, String> {
        let lock = self.lock().await.map_err(|error| self.unusable(error))?;
        let folder = self.folder.clone();
        let prepared = blocking(move || prepare(job, &folder, lock)).await;
        let prepared = Arc::new(prepared.map_err(|error| self.unusable(error))?);
        let Prepared { job, arguments, .. } = &*prepared;
        let mut ran = self
            .start(arguments, job.view.root(), &job.words, job.stdin.clone(), job.limits, on_line)
            .await?;

        let folder = self.folder.clone();
        let swept = blocking(move || {
            let Prepared { job, areas, .. } = &*prepared;
            let (mut changed, mut bytes) = (Vec::new(), tree::size(&folder.join("cache")));
            let mut masked = MaskedValues::default();
            areas.iter().for_each(|area| masked.add(&area.survey.masked));
            ran.output = masked.mask(&ran.output).into_owned();
            for area in areas {
                let swept = upper::after_run(area, &job.view)?;
                changed.extend(swept.changed);
                bytes += swept.bytes;
            }
            if bytes >= job.limits.disk_mb << 20 {
                ran.ending = over_disk(&job.limits);
            }
            // Or the next command would find the disk as full.
            if matches!(ran.ending, Ending::Stopped(Limit::Disk { .. } | Limit::FreeSpace)) {
                tree::remove(&folder.join("cache"))?;
                areas.iter().try_for_each(|area| tree::remove(&area.upper()))?;
            }
            let hidden = areas.iter().flat_map(|area| &area.survey.hidden);
            let hidden = hidden.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
            Ok(Rehearsed { ran, changed, hidden: hidden.collect() })
        });
        swept.await.map_err(|error| self.unusable(error))
    }

    async fn start(
        &self,
        arguments: &Arguments,
        inside: &Path,
        words: &[String],
        input: Option<String>,
        limits: Limits,
        on_line: OnLine<'_>,
    ) -> Result<Ran, String> {
        let mut command = Command::new(&self.bwrap);
        let (stdin, mut feed) = io::pipe().map_err(|error| error.to_string())?;
        std::thread::spawn(move || {
            io::Write::write_all(&mut feed, input.unwrap_or_default().as_bytes())
        });
        command.env_clear().stdin(Stdio::from(stdin)).args(&arguments.0);
        command.args(["--remount-ro", "/", "--chdir"]).arg(inside);
        // The kernel's own limits hold between two looks of ours.
        command.args(["--", "/usr/bin/prlimit", "--core=0"]);
        let most = rustix::process::getrlimit(rustix::process::Resource::Nproc).maximum;
        command.arg(format!("--nproc={}", (limits.processes * 2).min(most.unwrap_or(u64::MAX))));
        command.arg(format!("--fsize={}", limits.disk_mb << 20)).arg("--").args(words);
        let ran = watch(command, limits, self.disk_guard(limits), on_line).await;
        let ran = ran.map_err(|error| format!("{}: {error}", self.bwrap.display()))?;
        if ran.ending == Ending::Exit(1) && ran.output.starts_with("bwrap: ") {
            return Err(ran.output.lines().next().unwrap_or_default().to_owned());
        }
        Ok(ran)
    }

    /// Measures the layers as often as it can while taking a fiftieth of one core.
    fn disk_guard(&self, limits: Limits) -> impl FnMut() -> Option<Ending> + use<> {
        let (folder, before) = (self.folder.clone(), free_bytes(&self.folder));
        let mut due = Instant::now();
        move || {
            let started = Instant::now();
            if started >= due {
                if tree::size(&folder) > limits.disk_mb << 20 {
                    return Some(over_disk(&limits));
                }
                due = started + started.elapsed() * 50;
            }
            nearly_full(before?, free_bytes(&folder)?)
        }
    }

    async fn lock(&self) -> io::Result<File> {
        loop {
            match os::try_lock(&self.folder.join("lock"))? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    }

    fn unusable(&self, error: io::Error) -> String {
        format!("its layers in {} cannot be used: {error}", self.folder.display())
    }
}

fn prepare(job: Job, folder: &Path, lock: File) -> io::Result<Prepared> {
    let mut paths = job.view.tops();
    if let Some(top) = paths.iter().find(|top| folder.starts_with(top)) {
        let why = format!("they are inside {}. Set PLAN_LS_STATE_DIR elsewhere", top.display());
        return Err(io::Error::other(why));
    }
    let usable = |root: &&PathBuf| root.is_dir() && !folder.starts_with(root);
    paths.extend(job.read_roots.iter().filter(usable).cloned());
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));

    let mut arguments = system::arguments(folder, &paths, &job.limits)?;
    let mut areas = Vec::new();
    for path in paths {
        let layers = folder.join(format!("{:016x}", text::fingerprint(&path.to_string_lossy())));
        make_layers(&layers)?;
        let area = Area { survey: job.view.survey(&path)?, path, layers };
        let wanted = front::wanted(&area, &job);
        upper::before_run(&area, &job, &wanted)?;
        front::update(&area, wanted)?;
        arguments.overlay(&area.path, &area.layers);
        areas.push(area);
    }
    Ok(Prepared { job, areas, arguments, _lock: lock })
}

fn make_layers(layers: &Path) -> io::Result<()> {
    ["front", "upper", "work"].iter().try_for_each(|name| fs::create_dir_all(layers.join(name)))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
