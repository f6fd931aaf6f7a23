//! Which installed packages are this workspace's own. Other projects' may be private.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use parking_lot::Mutex;

use crate::paths;

/// Folders that hold other people's code wherever they are.
pub(crate) const DEPENDENCY_FOLDERS: &[&str] = &["node_modules", "site-packages", "dist-packages"];
const LOCK_FILES: &[&str] = &["Cargo.lock", "go.mod", "go.sum"];
/// How far below an open folder lock files are looked for, as in `apps/desktop/src-tauri`.
const LOCK_DEPTH: usize = 3;
const FRESH_FOR: Duration = Duration::from_secs(3);

/// A folder in which a package manager unpacks the sources of all the user's projects.
#[derive(Clone, Copy)]
pub(crate) enum Cache {
    CargoRegistry,
    CargoGit,
    GoModules,
}

/// What must be known of the user's machine.
#[derive(Default)]
pub(crate) struct Machine {
    pub home: Option<PathBuf>,
    pub caches: Vec<(PathBuf, Cache)>,
    /// The prefixes of the Python environments that the editor was started with.
    pub pythons: Vec<PathBuf>,
}

impl Machine {
    pub(crate) fn from_environment() -> Self {
        let home = env::home_dir().and_then(|home| paths::real(&home));
        let listed = |variable| {
            let list = env::var_os(variable).unwrap_or_default();
            env::split_paths(&list).filter(|path| path.is_absolute()).collect::<Vec<_>>()
        };
        let folder = |variable, usual| {
            listed(variable).into_iter().next().or_else(|| Some(home.as_ref()?.join(usual)))
        };
        let cargo = folder("CARGO_HOME", ".cargo");
        let caches = [
            (cargo.as_ref().map(|cargo| cargo.join("registry/src")), Cache::CargoRegistry),
            (cargo.as_ref().map(|cargo| cargo.join("git/checkouts")), Cache::CargoGit),
            (folder("GOPATH", "go").map(|go| go.join("pkg/mod")), Cache::GoModules),
            (folder("GOMODCACHE", "go/pkg/mod"), Cache::GoModules),
        ];
        let caches = caches.into_iter().filter_map(|(it, kind)| Some((paths::real(&it?)?, kind)));
        let mut pythons = [listed("VIRTUAL_ENV"), listed("CONDA_PREFIX")].concat();
        pythons.extend(listed("PATH").iter().filter_map(|bin| Some(bin.parent()?.to_owned())));
        Self { caches: caches.collect(), pythons, home }
    }
}

pub(crate) struct Dependencies {
    machine: Machine,
    /// The open folders and their repositories.
    tops: Vec<PathBuf>,
    /// The text of their lock files, as last read.
    locks: Mutex<Option<(Instant, Arc<String>)>>,
}

impl Dependencies {
    pub(crate) fn new(machine: Machine, tops: Vec<PathBuf>) -> Self {
        Self { machine, tops, locks: Mutex::default() }
    }

    /// The folder of dependencies, outside the workspace, in which a path lies.
    pub(crate) fn area_of<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        let cache = self.machine.caches.iter().find(|(cache, _)| path.starts_with(cache));
        cache.map(|(cache, _)| cache.as_path()).or_else(|| {
            path.ancestors().filter(|it| is_dependency_folder(it) && self.is_ours(it)).last()
        })
    }

    /// Node looks in the folders above a project; Python in one environment.
    fn is_ours(&self, folder: &Path) -> bool {
        if folder.ends_with("node_modules") {
            return folder
                .parent()
                .is_some_and(|it| self.tops.iter().any(|top| top.starts_with(it)));
        }
        let is_lib = |it: &&Path| ["lib", "lib64", "Lib"].iter().any(|lib| it.ends_with(lib));
        let prefix = folder.ancestors().take(3).find(is_lib).and_then(Path::parent);
        prefix.is_some_and(|prefix| {
            self.machine.pythons.iter().any(|it| paths::real(it).as_deref() == Some(prefix))
                || self.tops.iter().any(|top| is_environment_of(prefix, top))
        })
    }

    /// Whether this is a package in a shared cache that no lock file of the workspace lists.
    pub(crate) fn is_unlisted(&self, path: &Path) -> bool {
        let mut caches = self.machine.caches.iter();
        let within = caches.find_map(|(cache, kind)| Some((path.strip_prefix(cache).ok()?, kind)));
        let Some((within, kind)) = within else { return false };
        let (name, depth) = (name_of(within), within.iter().count());
        let mentions = match kind {
            // `serde-1.0.0`, where a name and a version may both hold dashes.
            Cache::CargoRegistry if depth == 2 => {
                let cuts = name.match_indices('-').map(|(at, _)| (&name[..at], &name[at + 1..]));
                cuts.map(|(name, version)| format!("name = \"{name}\"\nversion = \"{version}\""))
                    .collect()
            }
            Cache::CargoGit if depth == 2 => vec![format!("#{name}")],
            Cache::GoModules if name.contains('@') => {
                // The cache writes `A` as `!a`.
                let module = paths::slashed(within).replace('!', "").replace('@', " ");
                let ends = [" ", "\n"].map(|end| format!("{module}{end}"));
                let starts = ["\n", "\t", " "].iter();
                starts.flat_map(|start| ends.iter().map(move |it| format!("{start}{it}"))).collect()
            }
            // Downloads and clones of all modules.
            Cache::GoModules if within == Path::new("cache") => Vec::new(),
            _ => return false,
        };
        let locks = self.locks();
        !mentions.iter().any(|mention: &String| locks.contains(&mention.to_lowercase()))
    }

    /// In lower case.
    fn locks(&self) -> Arc<String> {
        let mut locks = self.locks.lock();
        if let Some((_, text)) = locks.as_ref().filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return Arc::clone(text);
        }
        let mut text = String::new();
        let mut pending: Vec<_> = self.tops.iter().map(|top| (top.clone(), 0)).collect();
        while let Some((folder, depth)) = pending.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
                let name = name_of(&path);
                if kind.is_file() && LOCK_FILES.contains(&name) {
                    text.extend(["\n", &fs::read_to_string(&path).unwrap_or_default()]);
                } else if kind.is_dir()
                    && depth < LOCK_DEPTH
                    && !name.starts_with('.')
                    && !is_dependency_folder(&path)
                {
                    pending.push((path, depth + 1));
                }
            }
        }
        let text = Arc::new(text.replace('\r', "").to_lowercase());
        Arc::clone(&locks.insert((Instant::now(), text)).1)
    }
}

pub(crate) fn is_dependency_folder(path: &Path) -> bool {
    DEPENDENCY_FOLDERS.iter().any(|folder| name_of(path).eq_ignore_ascii_case(folder))
}

/// Conda and virtualenvwrapper name an environment `app`, Pipenv `app-Ab3dEf9h`, and Poetry
/// `app-Ab3dEf9h-py3.12`.
fn is_environment_of(prefix: &Path, project: &Path) -> bool {
    let (name, project) = (name_of(prefix), name_of(project));
    let name = name.rsplit_once("-py3").map_or(name, |(name, _)| name);
    let hash = name.strip_prefix(project).and_then(|rest| rest.strip_prefix('-'));
    prefix.parent().is_some_and(|it| name_of(it).ends_with("envs"))
        && (name == project || hash.is_some_and(|hash| hash.len() == 8))
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
