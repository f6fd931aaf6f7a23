//! `cargo xtask dist` and `cargo xtask vsix`: what users install.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::{announce, cargo, process, root, setup};

/// Each shell, and the name by which it finds completions.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "plan-ls.bash"),
    ("zsh", "_plan-ls"),
    ("fish", "plan-ls.fish"),
    ("powershell", "_plan-ls.ps1"),
];

pub async fn dist() -> Result<()> {
    let server = cargo::server("release").await?;
    let name = format!("plan-ls-{}-{OS}-{ARCH}", env!("CARGO_PKG_VERSION"));
    let scratch = tempfile::tempdir()?;
    let contents = scratch.path().join(&name);
    copy_server(&server, &contents)?;
    for file in ["LICENSE", "README.md"] {
        fs::copy(root().join(file), contents.join(file))
            .with_context(|| format!("cannot copy {file}"))?;
    }
    for (shell, file) in COMPLETIONS {
        let script = process::read(process::command(&server).args(["completions", shell])).await?;
        setup::write(&contents.join("completions").join(file), &script)?;
    }

    let folder = root().join("target/dist");
    fs::create_dir_all(&folder)?;
    // Windows' own tar writes zip files.
    let archive = folder.join(format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    process::run(
        process::command("tar").arg("-caf").arg(&archive).arg(name).current_dir(scratch.path()),
    )
    .await?;
    announce(&format!("Built {}", archive.display()));
    Ok(())
}

pub async fn vsix() -> Result<()> {
    let npm = which::which("npm")
        .context("building the extension takes Node.js 20 or later, with npm on PATH")?;
    let extension = root().join("editors/vscode");
    copy_server(&cargo::server("release").await?, &extension.join("server"))?;
    for arguments in ["ci --no-audit --no-fund", "run package"] {
        process::run(process::command(&npm).args(arguments.split(' ')).current_dir(&extension))
            .await?;
    }
    Ok(())
}

fn copy_server(server: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let copy = folder.join(format!("plan-ls{EXE_SUFFIX}"));
    fs::copy(server, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
    Ok(())
}
