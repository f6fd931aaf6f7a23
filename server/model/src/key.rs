//! Gets a provider's key, from a variable or from the user's command.
#![expect(clippy::disallowed_methods, reason = "runs the key command in the user's own file")]

use std::io;
use std::process::Stdio;
use std::time::Duration;

use config::{Config, Variable};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use crate::catalog::Server;
use crate::environment::Environment;
use crate::{Error, ErrorKind, key_variables};

/// Long enough to unlock a password manager.
const COMMAND_TIME: Duration = Duration::from_secs(120);
const MAX_OUTPUT: u64 = 64 * 1024;

/// The variable wins if it is set, so that one file can serve both a desktop and a build machine.
pub(crate) async fn fetch(
    server: &Server,
    config: &Config,
    environment: &Environment,
) -> Result<Option<String>, Error> {
    let settings = &server.settings;
    let variable = settings.api_key_env.as_ref();
    let from_variable = variable.map(|name| read(name, "api_key_env", server, environment));
    match (from_variable, &settings.api_key_command) {
        (None | Some(Err(_)), Some(command)) => {
            let outcome = tokio::time::timeout(COMMAND_TIME, run(command.expose(), config)).await;
            let key = outcome.unwrap_or_else(|_| Err(io::Error::other("it took over two minutes")));
            key.map(Some).map_err(|why| {
                let setting = server.setting("api_key_command");
                Error::new(
                    ErrorKind::MissingKey { variable: None },
                    format!("No key came from {setting}: {why}. Try it in a terminal."),
                )
            })
        }
        (from_variable, _) => from_variable.transpose(),
    }
}

/// The value of the variable that `setting` names.
pub(crate) fn read(
    variable: &Variable,
    setting: &str,
    server: &Server,
    environment: &Environment,
) -> Result<String, Error> {
    environment.get(variable.name()).ok_or_else(|| {
        Error::new(ErrorKind::MissingKey { variable: Some(variable.clone()) }, format!(
            "The environment variable {variable} is not set. Set it where your editor starts, or \
             name another variable with {}.",
            server.setting(setting)
        ))
    })
}

// Neither output is ever quoted: both may hold the key. Standard input is the editor's channel.
async fn run(script: &str, config: &Config) -> io::Result<String> {
    let mut command = shell(script);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    // In the workspace, a repository could supply the program or the files that it reads.
    if let Some(folder) = config.file.parent().filter(|folder| folder.is_dir()) {
        command.current_dir(folder);
    }
    for variable in key_variables(config) {
        command.env_remove(variable);
    }
    let mut child = command.spawn()?;
    let mut output = String::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(MAX_OUTPUT).read_to_string(&mut output).await?;
    }
    let status = child.wait().await?;
    match output.trim().lines().next() {
        _ if !status.success() => Err(io::Error::other(format!("it ended with {status}"))),
        Some(key) => Ok(key.trim().into()),
        None => Err(io::Error::other("it printed nothing")),
    }
}

#[cfg(not(windows))]
fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    let mut command = Command::new("cmd");
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{script}\""));
    command
}
