//! Runs a command on a throwaway view of the workspace, with nothing else of the machine but what
//! `system` lists.
//!
//! There are two back ends. `overlay` mounts the view at the workspace's own path, and needs
//! bubblewrap and user namespaces. `copy` keeps a synced copy, and needs no privilege at all.
#![expect(clippy::disallowed_methods, reason = "it starts the sandbox and keeps its files")]

mod advice;
mod confine;
mod copy;
mod git;
mod install;
mod launcher;
#[cfg(target_os = "linux")]
mod overlay;
mod probe;
mod scene;
mod settings;
mod system;
mod tree;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use workspace::MaskedValues;

pub use self::launcher::serve_sandbox;
use self::launcher::{RUNNING, STARTED};
use self::scene::{Prepared, Scene};
use crate::real::{free_bytes, nearly_full, over_disk};
use crate::watch::watch;
use crate::{Ending, Job, Limit, OnLine, Ran, Rehearsed};

pub struct Sandbox {
    backend: Backend,
    /// It outlives the server, so that builds stay incremental.
    folder: PathBuf,
    /// Why the better back end is not in use, and what to do.
    shortfall: Option<String>,
}

#[derive(Clone)]
enum Backend {
    #[cfg(target_os = "linux")]
    Overlay {
        bwrap: PathBuf,
    },
    Copy,
}

impl Sandbox {
    /// The first back end that passes its trial. The error says why none does, and what to do.
    pub async fn probe(folder: PathBuf, workspace: &[PathBuf]) -> Result<Self, String> {
        let made = os::private_folder(&folder).and_then(|()| folder.canonicalize());
        let folder = made.map_err(|error| unusable(&folder, error))?;
        scene::check_apart(&folder, workspace).map_err(|error| unusable(&folder, error))?;
        #[cfg(target_os = "linux")]
        let shortfall = {
            let bwrap = os::SearchPath::outside(workspace).find("bwrap", &folder);
            let why = match bwrap.map(|bwrap| Backend::Overlay { bwrap }) {
                None => "`bwrap` is not on PATH".to_owned(),
                Some(backend) => match probe::trial(&backend, &folder).await {
                    Ok(()) => return Ok(Self { backend, folder, shortfall: None }),
                    Err(why) => why,
                },
            };
            Some(format!("no overlay ({why}). {}", advice::for_overlay()))
        };
        #[cfg(not(target_os = "linux"))]
        let shortfall = None::<String>;
        match probe::trial(&Backend::Copy, &folder).await {
            Ok(()) => Ok(Self { backend: Backend::Copy, folder, shortfall }),
            Err(why) => {
                let besides = shortfall.map(|it| format!(". There is also {it}"));
                Err(format!("{why}. {}{}", advice::for_copy(), besides.unwrap_or_default()))
            }
        }
    }

    /// Which back end this is, and what it cannot do.
    pub fn describe(&self) -> String {
        match self.backend {
            #[cfg(target_os = "linux")]
            Backend::Overlay { .. } => "bubblewrap works; commands run on an overlay".to_owned(),
            Backend::Copy => format!(
                "{} works; commands run on a copy, and cannot start a server{}",
                confine::NAME,
                self.shortfall.as_ref().map(|it| format!(". There is {it}")).unwrap_or_default()
            ),
        }
    }

    /// Whether a command can reach a server that it starts itself.
    pub fn has_loopback(&self) -> bool {
        !matches!(self.backend, Backend::Copy)
    }

    /// An error means that the command was not started.
    pub async fn run(&self, job: Job, on_line: OnLine<'_>) -> Result<Rehearsed, String> {
        let unusable = |error| unusable(&self.folder, error);
        let lock = lock(&self.folder).await.map_err(unusable)?;
        let (backend, folder) = (self.backend.clone(), self.folder.clone());
        let prepared = blocking(move || {
            // What a cancelled command started may still be dying.
            os::lock(&folder.join(RUNNING))?;
            let scene = Scene::new(job, folder, lock)?;
            let prepared = match backend {
                #[cfg(target_os = "linux")]
                Backend::Overlay { bwrap } => overlay::prepare(&scene, &bwrap)?,
                Backend::Copy => copy::prepare(&scene)?,
            };
            Ok((Arc::new(scene), prepared))
        });
        let (scene, prepared) = prepared.await.map_err(unusable)?;
        let Prepared { command, path_prefix, written, copied_bytes, sweep } = prepared;
        let guard = disk_guard(&scene, written.clone(), copied_bytes);
        let mut masked = MaskedValues::default();
        scene.areas.iter().for_each(|area| masked.add(&area.survey.masked));
        let mut on_line = |line: &str| on_line(&masked.mask(line));
        let mut ran = start(command, &scene, guard, &path_prefix, &mut on_line).await?;

        let finished = blocking(move || {
            let limits = scene.job.limits;
            ran.output = masked.mask(&ran.output).into_owned();
            let changed = match sweep(&scene) {
                Ok(swept) => {
                    if swept.bytes + tree::size(&scene.cache()) >= limits.disk_mb << 20 {
                        ran.ending = over_disk(&limits);
                    }
                    swept.into_changes()
                }
                Err(error) => {
                    ran.output += &format!("\n{error}");
                    ran.ending = Ending::Stopped(Limit::Unswept);
                    Vec::new()
                }
            };
            // Or the next command would meet the same trouble.
            if let Ending::Stopped(Limit::Disk { .. } | Limit::FreeSpace | Limit::Unswept) =
                ran.ending
            {
                written.iter().for_each(|folder| drop(tree::remove(folder)));
            }
            let hidden = scene.hidden_files();
            let stand_ins = scene.stand_ins().filter(|it| hidden.contains(it)).cloned().collect();
            Ok(Rehearsed { ran, changed, hidden, stand_ins })
        });
        finished.await.map_err(unusable)
    }
}

/// Only the launcher can tell that the command started: a command could print any complaint of
/// bubblewrap's, and so have its failure pass for a missing sandbox.
async fn start(
    command: tokio::process::Command,
    scene: &Scene,
    disk: impl FnMut() -> Option<Ending> + Send + 'static,
    path_prefix: &str,
    on_line: OnLine<'_>,
) -> Result<Ran, String> {
    let mut has_started = false;
    let mut on_line = |line: &str| match has_started {
        true => on_line(&line.replace(path_prefix, "")),
        false => has_started = line == STARTED,
    };
    let ran = watch(command, scene.job.limits, disk, &mut on_line).await;
    let Ran { ending, output } = ran.map_err(|error| format!("it could not start: {error}"))?;
    match (output.split_once(&format!("{STARTED}\n")), &ending) {
        (Some((_, output)), _) => Ok(Ran { ending, output: output.replace(path_prefix, "") }),
        (None, Ending::Stopped(_)) => Ok(Ran { ending, output }),
        (None, Ending::Exit(code)) => {
            Err(output.lines().next().map_or(format!("it ended with code {code}"), str::to_owned))
        }
    }
}

/// Measures what commands wrote as often as it can while taking a fiftieth of one core.
fn disk_guard(
    scene: &Scene,
    written: Vec<PathBuf>,
    copied_bytes: u64,
) -> impl FnMut() -> Option<Ending> + use<> {
    let (folder, limits) = (scene.folder.clone(), scene.job.limits);
    let (before, mut due) = (free_bytes(&folder), Instant::now());
    move || {
        let started = Instant::now();
        if started >= due {
            let bytes: u64 = written.iter().map(|folder| tree::size(folder)).sum();
            if bytes.saturating_sub(copied_bytes) > limits.disk_mb << 20 {
                return Some(over_disk(&limits));
            }
            due = started + started.elapsed() * 50;
        }
        nearly_full(before?, free_bytes(&folder)?)
    }
}

async fn lock(folder: &Path) -> io::Result<File> {
    let path = folder.join("lock");
    blocking(move || os::lock(&path)).await
}

fn unusable(folder: &Path, error: io::Error) -> String {
    format!("its files in {} cannot be used: {error}", folder.display())
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    tokio::task::spawn_blocking(work).await?
}
