//! `cargo xtask dist` and `cargo xtask vsix`: what users install, for the system that runs them.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde_json::json;

use crate::{announce, cargo, process, root, setup};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const MATURIN: &str = "maturin==1.12.6";
/// Links against glibc 2.17, whichever the builder has, so that old distributions run the result.
const ZIG: &str = "ziglang==0.15.2";

/// Each shell, and the name by which it finds completions.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "plan-ls.bash"),
    ("zsh", "_plan-ls"),
    ("fish", "plan-ls.fish"),
    ("powershell", "_plan-ls.ps1"),
];

/// Builds the server once, and packs it four ways.
pub async fn dist() -> Result<()> {
    let uv = which::which("uv").context("building the packages takes uv on PATH")?;
    let npm = npm()?;
    let output = root().join("target/dist");
    fs::create_dir_all(&output)?;
    let scratch = tempfile::tempdir()?;

    let server = wheel(&uv, scratch.path(), &output).await?;
    archive(&server, scratch.path(), &output).await?;
    npm_package(&npm, &server, scratch.path(), &output).await?;
    extension(&npm, &server).await?;
    announce(&format!("The packages are in {}", output.display()));
    Ok(())
}

pub async fn vsix() -> Result<()> {
    extension(&npm()?, &cargo::server("release").await?).await
}

fn npm() -> Result<PathBuf> {
    which::which("npm")
        .context("building the extension takes Node.js 20 or later, with npm on PATH")
}

/// Returns the server, installed from the wheel.
async fn wheel(uv: &Path, scratch: &Path, output: &Path) -> Result<PathBuf> {
    let (built, installed) = (scratch.join("wheel"), scratch.join("installed"));
    let mut maturin = cargo::in_checkout(uv);
    maturin.args(["tool", "run"]);
    if cfg!(target_os = "linux") {
        maturin.args([
            "--with",
            ZIG,
            MATURIN,
            "build",
            "--zig",
            "--compatibility",
            "manylinux2014",
        ]);
    } else {
        maturin.args([MATURIN, "build"]);
    }
    process::run(maturin.args(["--release", "--out"]).arg(&built)).await?;
    let wheel = fs::read_dir(&built)?.next().context("maturin built no wheel")??;
    fs::copy(wheel.path(), output.join(wheel.file_name()))?;
    let mut install = process::command(uv);
    install.args(["pip", "install", "--quiet", "--target"]).arg(&installed).arg(wheel.path());
    process::run(&mut install).await?;
    Ok(installed.join("bin").join(program()))
}

async fn archive(server: &Path, scratch: &Path, output: &Path) -> Result<()> {
    let name = format!("plan-ls-{VERSION}-{OS}-{ARCH}");
    let contents = scratch.join(&name);
    fill(&contents, server)?;
    for (shell, file) in COMPLETIONS {
        let script = process::read(process::command(server).args(["completions", shell])).await?;
        setup::write(&contents.join("completions").join(file), &script)?;
    }
    // Windows' own tar writes zip files.
    let archive = output.join(format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" }));
    process::run(process::command("tar").arg("-caf").arg(archive).arg(name).current_dir(scratch))
        .await
}

/// The package holds the program itself: it downloads nothing, and starts no Node.js.
async fn npm_package(npm: &Path, server: &Path, scratch: &Path, output: &Path) -> Result<()> {
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let cpu = match ARCH {
        "aarch64" => "arm64",
        "x86_64" => "x64",
        other => other,
    };
    let mut manifest = json!({
        "name": format!("plan-ls-{os}-{cpu}"),
        "version": VERSION,
        "description": "A language server that gives any editor a plan mode",
        "license": env!("CARGO_PKG_LICENSE"),
        "os": [os],
        "cpu": [cpu],
        "bin": {"plan-ls": program()},
    });
    if let Ok(url) = env::var("PLAN_LS_REPOSITORY") {
        manifest["repository"] = json!({"type": "git", "url": format!("git+{url}.git")});
    }
    let contents = scratch.join("npm");
    fill(&contents, server)?;
    fs::write(contents.join("package.json"), format!("{manifest:#}\n"))?;
    let mut pack = process::command(npm);
    pack.args(["pack", "--silent", "--pack-destination"]).arg(output).current_dir(contents);
    process::run(&mut pack).await
}

async fn extension(npm: &Path, server: &Path) -> Result<()> {
    let extension = root().join("editors/vscode");
    copy(server, &extension.join("server"), &program())?;
    for arguments in ["ci --no-audit --no-fund", "run package"] {
        process::run(process::command(npm).args(arguments.split(' ')).current_dir(&extension))
            .await?;
    }
    Ok(())
}

fn fill(folder: &Path, server: &Path) -> Result<()> {
    copy(server, folder, &program())?;
    ["LICENSE", "README.md"].iter().try_for_each(|name| copy(&root().join(name), folder, name))
}

fn copy(file: &Path, folder: &Path, name: &str) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(file, folder.join(name))
        .with_context(|| format!("cannot copy {} to {}", file.display(), folder.display()))?;
    Ok(())
}

fn program() -> String {
    format!("plan-ls{EXE_SUFFIX}")
}
