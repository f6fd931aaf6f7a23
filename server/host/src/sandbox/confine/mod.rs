//! Confines a process, with no privilege: Landlock and seccomp on Linux, Seatbelt on macOS.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(any(not(target_os = "linux"), test))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;

use std::ffi::{OsStr, OsString};
use std::io;
use std::process::Command;

use serde::{Deserialize, Serialize};

pub(super) const NAME: &str = if cfg!(target_os = "linux") { "Landlock" } else { "Seatbelt" };

#[derive(Serialize, Deserialize)]
pub(super) struct Rules {
    /// `None` where namespaces have confined the process already.
    pub files: Option<Files>,
    pub network: bool,
}

/// Paths with no links in them, each with all that is below it. Nothing else can be opened.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Files {
    pub read: Vec<OsString>,
    /// Left out of any `read` that holds them, but not of one that they hold.
    pub except: Vec<OsString>,
    pub write: Vec<OsString>,
}

/// A command for `program` that is confined, as this process may be from now on.
#[cfg(target_os = "linux")]
pub(super) fn command(rules: &Rules, program: &OsStr) -> io::Result<Command> {
    match &rules.files {
        Some(files) => {
            // Root has them all.
            caps::clear(None, caps::CapSet::Permitted).map_err(io::Error::other)?;
            let covered = landlock::restrict(files)?;
            seccomp::restrict_sockets(rules.network, covered.unix_sockets)?;
            seccomp::restrict_the_rest(covered.truncation)?;
        }
        // With the machine's network come its abstract sockets, such as the display's.
        None if rules.network => seccomp::restrict_sockets(true, false)?,
        None => {}
    }
    Ok(Command::new(program))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn command(rules: &Rules, program: &OsStr) -> io::Result<Command> {
    let files = rules.files.as_ref().ok_or(io::ErrorKind::Unsupported)?;
    let mut command = Command::new("/usr/bin/sandbox-exec");
    // `env` gives a missing program the exit code that a shell would.
    command.args(["-p", &seatbelt::profile(files, rules.network), "/usr/bin/env"]).arg(program);
    Ok(command)
}
