//! Starts the programs that the user's config names: MCP servers and hooks.
#![expect(clippy::disallowed_methods, reason = "starting programs is this module's job")]

use std::path::{Path, PathBuf};

use tokio::process::Command;

/// What a program needs in order to run. Anything else could be a key.
const INHERITED: &[&str] = &[
    "APPDATA",
    "HOME",
    "LANG",
    "LC_ALL",
    "LOCALAPPDATA",
    "LOGNAME",
    "NODE_EXTRA_CA_CERTS",
    "PATH",
    "PATHEXT",
    "SHELL",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
    "TZ",
    "USER",
    "USERPROFILE",
];

/// It starts beside the config. In the workspace, `npx`, `python -m` or a relative path would run
/// the repository's code. `{workspace}` in an argument stands for the workspace's path.
pub(crate) fn command(
    words: &[String],
    config_file: &Path,
    workspace: &Path,
) -> Result<Command, String> {
    let (program, arguments) = words.split_first().ok_or("its command is empty")?;
    let folder = config_file.parent().map(PathBuf::from).unwrap_or_default();
    let absolute = std::env::var_os("PATH").map(|path| {
        std::env::split_paths(&path).filter(|part| part.is_absolute()).collect::<Vec<_>>()
    });
    let path = absolute.and_then(|parts| std::env::join_paths(parts).ok());
    let found =
        which::which_in(program, path, &folder).map_err(|_| format!("{program} was not found"))?;
    let mut command = Command::new(found);
    command
        .args(
            arguments
                .iter()
                .map(|argument| argument.replace("{workspace}", &workspace.to_string_lossy())),
        )
        .current_dir(folder)
        .env_clear()
        .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .kill_on_drop(true);
    Ok(command)
}
