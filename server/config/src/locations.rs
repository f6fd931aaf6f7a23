//! Where settings and state are kept.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// The name of a project's file, in the workspace folder.
pub(crate) const PROJECT_FILE: &str = ".plan-ls.toml";

const MAX_KILOBYTES: u64 = 256;

/// `$PLAN_LS_CONFIG`, or `plan-ls/config.toml` in the platform's config folder.
pub fn user_file() -> PathBuf {
    chosen_file().unwrap_or_else(|| {
        let base = etcetera::choose_base_strategy().map(|base| base.config_dir());
        ours(base.ok()).join("config.toml")
    })
}

/// `$PLAN_LS_STATE_DIR`, or `plan-ls` in the platform's state folder. It may not exist yet.
pub fn state_dir() -> PathBuf {
    path_in("PLAN_LS_STATE_DIR").unwrap_or_else(|| {
        let base = etcetera::choose_base_strategy().ok();
        ours(base.map(|base| base.state_dir().unwrap_or_else(|| base.data_dir())))
    })
}

pub(crate) fn chosen_file() -> Option<PathBuf> {
    path_in("PLAN_LS_CONFIG")
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}

// With no home folder, the current one would trust the repository and the temporary one would
// trust other users.
fn ours(base: Option<PathBuf>) -> PathBuf {
    base.filter(|base| base.is_absolute()).unwrap_or_else(|| "/".into()).join("plan-ls")
}

/// A path in the user's file: `~` is the home folder, and a relative path starts beside the file.
pub(crate) fn expand(path: &Path, file: &Path) -> PathBuf {
    match (path.strip_prefix("~"), etcetera::home_dir()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => file.parent().unwrap_or(file).join(path),
    }
}

pub(crate) fn read_limited(file: &Path) -> io::Result<String> {
    let limit = MAX_KILOBYTES * 1024;
    let mut bytes = Vec::new();
    std::fs::File::open(file)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over {MAX_KILOBYTES} KB")));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8"))
}
