//! The folder of downloads that all clones share, and the conda-forge packages in it.

use std::fs::{self, File, TryLockError};
use std::path::{self, PathBuf};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

use crate::{announce, process};

/// The cache, locked against other tasks for as long as this lives.
pub struct Cache {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    pub async fn lock() -> Result<Self> {
        let folder = match env::var_os("PLAN_LS_DEV_CACHE").filter(|folder| !folder.is_empty()) {
            Some(folder) => path::absolute(folder)?,
            None => {
                etcetera::base_strategy::choose_native_strategy()?.cache_dir().join("plan-ls-dev")
            }
        };
        let lock = fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .with_context(|| {
                format!(
                    "cannot write to {}; set PLAN_LS_DEV_CACHE to another folder",
                    folder.display()
                )
            })?;
        let mut told = false;
        while let Err(error) = lock.try_lock() {
            if let TryLockError::Error(error) = error {
                return Err(error).with_context(|| format!("cannot lock {}", folder.display()));
            }
            if !std::mem::replace(&mut told, true) {
                eprintln!(
                    "Waiting for another `cargo xtask` to finish installing into {}",
                    folder.display()
                );
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        Ok(Self { folder, _lock: lock })
    }

    /// Installs packages into a prefix of their own, once, and returns the folder of their programs.
    pub async fn install(&self, name: &str, packages: &[&str]) -> Result<PathBuf> {
        let prefix = self.folder.join(name);
        // Written last, so that an interrupted install is done again.
        let receipt = prefix.join("installed.txt");
        let wanted = packages.join(" ");
        if fs::read_to_string(&receipt).ok().as_ref() != Some(&wanted) {
            let installer = ["micromamba", "mamba", "conda"]
                .into_iter()
                .find_map(|name| which::which(name).ok());
            let installer = installer.with_context(|| {
                format!(
                    "installing {wanted} takes micromamba, mamba or conda, and none is on PATH. Get micromamba with \
                     `brew install micromamba` or `\"${{SHELL}}\" <(curl -L micro.mamba.pm/install.sh)`, or see \
                     https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
                )
            })?;
            announce(&format!("Installing {wanted} from conda-forge into {}", prefix.display()));
            match fs::remove_dir_all(&prefix) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
                _ => {}
            }
            let mut create = process::command(installer);
            create.args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ]);
            process::run(create.arg(&prefix).args(packages)).await?;
            fs::write(receipt, wanted)?;
        }
        Ok(prefix.join(if cfg!(windows) { "Library/bin" } else { "bin" }))
    }
}
