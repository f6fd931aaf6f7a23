//! What a draft's commands installed from the network. It is kept apart, with build output of its
//! own, so that it serves that draft's checks and never passes for what the user has installed.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{settings, system, tree};
use crate::{Job, project};

/// Package managers rewrite these at each install.
const NPM_RECORDS: &[&str] = &[".package-lock.json", ".modules.yaml", ".yarn-state.yml"];

pub(super) struct Install {
    pub folder: PathBuf,
}

impl Install {
    /// One draft has an install at a time. It lapses once the user's own dependencies change.
    pub fn for_job(job: &Job, sandbox: &Path) -> io::Result<Option<Self>> {
        let Some(id) = job.install else { return Ok(None) };
        let install = Self { folder: sandbox.join("install") };
        let owner_file = install.folder.join("owner");
        let current = format!("{id:x} {:x}", users_dependencies(job));
        if fs::read_to_string(&owner_file).is_ok_and(|owner| owner == current) {
            return Ok(Some(install));
        } else if !job.network {
            return Ok(None);
        }
        tree::remove(&install.folder)?;
        install.seed_cargo()?;
        fs::write(owner_file, current)?;
        Ok(Some(install))
    }

    /// Stands for the caches that Cargo and Go build from, since the user's are read-only.
    pub fn packages(&self) -> PathBuf {
        self.folder.join("packages")
    }

    pub fn variables(&self, network: bool) -> Vec<(OsString, OsString)> {
        let mut variables = vec![
            ("CARGO_HOME", self.packages().join("cargo").into()),
            ("GOMODCACHE", self.packages().join("go").into()),
            ("GOPATH", self.packages().join("gopath").into()),
            ("npm_config_store_dir", self.packages().join("pnpm").into()),
            ("npm_config_confirm_modules_purge", "false".into()),
        ];
        if !network {
            let downloads = system::go_modules().join("cache/download");
            variables.push(("GOPROXY", format!("file://{},off", downloads.display()).into()));
        }
        variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    /// Links each crate that the user has, so that only new ones are downloaded.
    fn seed_cargo(&self) -> io::Result<()> {
        let (theirs, ours) = (system::cargo_home(), self.packages().join("cargo"));
        fs::create_dir_all(&ours)?;
        fs::write(ours.join("config.toml"), settings::cargo(&theirs))?;
        let linked = [
            ("bin", 0),
            ("registry/cache", 2),
            ("registry/src", 2),
            ("git/db", 1),
            ("git/checkouts", 2),
        ];
        for (part, depth) in linked {
            mirror(&theirs.join(part), &ours.join(part), depth)?;
        }
        // Cargo rewrites the index in place.
        mirror(&theirs.join("registry/index"), &ours.join("registry/index"), usize::MAX)
    }
}

/// Copies what lies above `depth`, and links what lies there.
fn mirror(from: &Path, to: &Path, depth: usize) -> io::Result<()> {
    if depth == 0 {
        return symlink(from, to);
    }
    if from.is_file() {
        return fs::copy(from, to).map(drop);
    }
    let Ok(entries) = fs::read_dir(from) else { return Ok(()) };
    fs::create_dir_all(to)?;
    // An index from before Cargo 1.70 is a huge repository.
    for entry in entries.flatten().filter(|it| it.file_name() != ".git" && !it.path().is_symlink())
    {
        mirror(&entry.path(), &to.join(entry.file_name()), depth - 1)?;
    }
    Ok(())
}

/// Changes when the user installs or removes a package, but not when they run their tests.
fn users_dependencies(job: &Job) -> u64 {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut signs = Vec::new();
    for prefix in project::tool_folders(&job.view).iter().filter_map(|bin| bin.parent()) {
        let records = NPM_RECORDS.iter().filter_map(|name| prefix.join(name).metadata().ok());
        signs.extend(records.map(|found| format!("{:?}", found.modified().ok())));
        let packages =
            entries(prefix.join("lib")).flat_map(|it| entries(it.path().join("site-packages")));
        let names = packages.map(|it| it.file_name().to_string_lossy().into_owned());
        signs.extend(names.filter(|name| name.ends_with(".dist-info")));
    }
    signs.sort();
    text::fingerprint(&signs.join("\n"))
}
