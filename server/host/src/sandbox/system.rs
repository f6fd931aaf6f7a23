//! All that a sandbox has besides the workspace: the system's programs, the user's toolchains and
//! dependency caches, read-only; and a clean environment.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::install::Install;
use super::settings;
use crate::{Job, project};

/// The name of the folder for tools' caches.
pub(super) const CACHE: &str = "cache";

#[cfg(not(target_os = "macos"))]
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /home/linuxbrew/.linuxbrew/Cellar /home/linuxbrew/.linuxbrew/opt";
/// Not all of `/Library`, which holds keychains, nor of `/System`, which holds the data volume.
#[cfg(target_os = "macos")]
const SYSTEM: &str = "/usr /bin /sbin /nix/store /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Library/Perl /Library/Ruby /Library/Preferences/com.apple.dt.Xcode.plist /Applications/Xcode.app /opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/share /opt/homebrew/etc/openssl@3 /opt/homebrew/etc/ca-certificates /private/var/db/dyld /private/var/db/timezone /private/var/db/xcode_select_link /private/var/select";
/// Not all of `/etc`, which holds the machine's secrets. A `*` stands for a version.
const ETC: &str = "alternatives ld.so.cache ld.so.conf ld.so.conf.d ld-musl* localtime timezone os-release lsb-release debian_version locale.alias mime.types apache2/mime.types httpd/mime.types protocols services fonts ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates/extracted pki/ca-trust pki/tls/certs pki/tls/openssl.cnf crypto-policies java* python* perl php maven/m2.conf maven/logging";
/// What finding a host by its name takes.
const ETC_FOR_NAMES: &str = "hosts host.conf gai.conf nsswitch.conf resolv.conf";
/// A tool's variable, where its folder is without that, and the parts of it that hold no keys.
const TOOLS: &[(&str, &str, &str)] = &[
    ("CARGO_HOME", ".cargo", "bin registry git"),
    ("RUSTUP_HOME", ".rustup", "."),
    ("GOPATH", "go", "bin pkg/mod"),
    ("GOMODCACHE", "go/pkg/mod", "."),
    ("GOROOT", "", "."),
    ("JAVA_HOME", "", "."),
    ("PYENV_ROOT", ".pyenv", "."),
    ("RBENV_ROOT", ".rbenv", "."),
    ("NVM_DIR", ".nvm", "versions"),
    ("VOLTA_HOME", ".volta", "."),
    ("ASDF_DATA_DIR", ".asdf", "."),
    ("MISE_DATA_DIR", ".local/share/mise", "."),
    ("PNPM_HOME", ".local/share/pnpm", "."),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "."),
    ("UV_TOOL_DIR", ".local/share/uv/tools", "."),
    ("PIPX_HOME", ".local/share/pipx", "venvs shared"),
    ("POETRY_VIRTUALENVS_PATH", ".cache/pypoetry/virtualenvs", "."),
    ("COREPACK_HOME", ".cache/node/corepack", "."),
    ("SDKMAN_DIR", ".sdkman", "candidates"),
    ("NUGET_PACKAGES", ".nuget/packages", "."),
    ("GEM_HOME", "", "."),
    ("", ".m2/repository", "."),
    ("", ".tool-versions", "."),
];
/// What a program in some `bin` needs from beside it. Not `share`: `~/.local/share` holds keyrings.
const BESIDE_BIN: &str = "lib lib64 libexec include pyvenv.cfg";
/// Programs that others start, and that are often links to an install elsewhere.
const INTERPRETERS: &[&str] = &["python3", "python", "node", "npm", "go"];
const INHERITED: &str =
    "LANG LC_ALL TZ VIRTUAL_ENV CONDA_PREFIX RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION";
/// No colours or prompts. Python's bytecode goes by whole seconds, so it could outlive a quick edit.
const ALWAYS: &str = "NO_COLOR=1 TERM=dumb RUSTUP_AUTO_INSTALL=0 npm_config_update_notifier=false PYTHONDONTWRITEBYTECODE=1 GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 GIT_TERMINAL_PROMPT=0";
/// No watch modes, and no waiting for a network that is not there. With a network there is no `CI`,
/// under which package managers refuse to change a lock file.
const OFFLINE: &str = "CI=1 CARGO_NET_OFFLINE=true GOPROXY=off UV_OFFLINE=1 UV_NO_SYNC=1 PIP_RETRIES=0 npm_config_offline=true";

pub(super) struct System {
    pub home: PathBuf,
    pub cargo_home: PathBuf,
    /// The system's own folders that exist here.
    pub folders: Vec<PathBuf>,
    /// Everything else that may be read. None lies inside another, an area or a system folder.
    pub tools: Vec<PathBuf>,
    /// Our own config and state, which may lie inside a system folder.
    pub private: Vec<PathBuf>,
    /// Tools' settings without their keys, by where the tools look for them.
    pub settings: Vec<(PathBuf, String)>,
    pub variables: BTreeMap<OsString, OsString>,
}

impl System {
    pub fn new(job: &Job, areas: &[PathBuf], folder: &Path, install: Option<&Install>) -> Self {
        let home = home();
        let cargo_home = cargo_home();
        let users_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .filter(|part| part.is_absolute())
            .collect();
        let own_path = project::tool_folders(&job.view);

        let mut variables = BTreeMap::new();
        let mut set = |name: &str, value: OsString| drop(variables.insert(name.into(), value));
        for name in INHERITED.split(' ').chain(TOOLS.iter().map(|(name, ..)| *name)) {
            env::var_os(name).into_iter().for_each(|value| set(name, value));
        }
        let fixed = ALWAYS.split(' ').chain(OFFLINE.split(' ').filter(|_| !job.network));
        fixed.filter_map(|it| it.split_once('=')).for_each(|(name, value)| set(name, value.into()));
        set("HOME", home.clone().into());
        set("XDG_CACHE_HOME", folder.join(CACHE).into());
        let path = own_path.iter().chain(&users_path).filter(|it| env::join_paths([it]).is_ok());
        set("PATH", env::join_paths(path).unwrap_or_default());
        variables.extend(settings::variables(job.network));
        variables.extend(install.into_iter().flat_map(|install| install.variables(job.network)));

        let mut tools: Vec<_> = etc().collect();
        if job.network {
            tools.extend(name_files().chain(settings::certificates()));
        }
        let linked = linked_folders(job, &users_path, &own_path, areas);
        tools.extend(toolchains(&home, &[users_path, linked].concat()));
        let private = [config::state_dir(), config::user_file()];
        let private: Vec<_> = private.iter().filter_map(|it| it.canonicalize().ok()).collect();
        let folders: Vec<_> =
            SYSTEM.split(' ').map(PathBuf::from).filter(|it| it.exists()).collect();
        // A link may lead anywhere, such as to the home folder or into the workspace.
        let real_home = home.canonicalize().unwrap_or_else(|_| home.clone());
        let is_safe = |real: PathBuf| {
            !private.iter().chain(areas).chain([&real_home]).any(|kept| kept.starts_with(&real))
                && !areas.iter().chain(&private).any(|kept| real.starts_with(kept))
        };
        let is_system =
            |it: &Path| folders.iter().any(|top| it.starts_with(top) && !home.starts_with(top));
        tools.retain(|tool| {
            !is_system(tool)
                && !areas.iter().any(|area| tool.starts_with(area))
                && tool.canonicalize().is_ok_and(is_safe)
        });
        let tools = super::scene::outermost(tools);
        let settings = settings::files(&home, &cargo_home, job);
        Self { home, cargo_home, folders, tools, private, settings, variables }
    }
}

fn home() -> PathBuf {
    let home = env::home_dir().filter(|home| home.is_absolute() && home.parent().is_some());
    home.unwrap_or_else(|| "/home/user".into())
}

pub(super) fn cargo_home() -> PathBuf {
    set_folder("CARGO_HOME").unwrap_or_else(|| home().join(".cargo"))
}

pub(super) fn go_modules() -> PathBuf {
    let go = || set_folder("GOPATH").unwrap_or_else(|| home().join("go"));
    set_folder("GOMODCACHE").unwrap_or_else(|| go().join("pkg/mod"))
}

fn set_folder(variable: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os(variable)?).next().filter(|path| path.is_absolute())
}

pub(super) fn name_files() -> impl Iterator<Item = PathBuf> {
    ETC_FOR_NAMES.split(' ').map(|name| Path::new("/etc").join(name))
}

fn etc() -> impl Iterator<Item = PathBuf> {
    let all = fs::read_dir("/etc").into_iter().flatten().flatten();
    let versioned = all.filter(|entry| {
        let mut starts = ETC.split(' ').filter_map(|name| name.strip_suffix('*'));
        starts.any(|start| entry.file_name().to_string_lossy().starts_with(start))
    });
    versioned
        .map(|entry| entry.path())
        .chain(ETC.split(' ').map(|name| Path::new("/etc").join(name)))
}

fn toolchains(home: &Path, path: &[PathBuf]) -> Vec<PathBuf> {
    let mut tools = path.to_vec();
    for (variable, usual, parts) in TOOLS {
        let usual = (!usual.is_empty()).then(|| home.join(usual));
        let Some(folder) = set_folder(variable).or(usual) else { continue };
        tools.extend(parts.split(' ').map(|part| folder.join(part).components().collect()));
    }
    let prefixes = path.iter().filter(|part| part.ends_with("bin")).filter_map(|bin| bin.parent());
    for prefix in prefixes.filter(|prefix| *prefix != home) {
        // Conda's and Go's trees hold nothing but the toolchain, and need all of it.
        match ["conda-meta", "pkg/tool"].iter().any(|sign| prefix.join(sign).is_dir()) {
            true => tools.push(prefix.to_owned()),
            false => tools.extend(BESIDE_BIN.split(' ').map(|part| prefix.join(part))),
        }
    }
    tools
}

/// The `bin` folders that programs' links lead through. The user's own links are followed anywhere.
/// A repository could bring a link to any file, so its links count only if they end at a Python.
fn linked_folders(
    job: &Job,
    users_path: &[PathBuf],
    own_path: &[PathBuf],
    areas: &[PathBuf],
) -> Vec<PathBuf> {
    let is_outside = |bin: &&PathBuf| {
        bin.canonicalize().is_ok_and(|bin| !areas.iter().any(|area| bin.starts_with(area)))
    };
    let first = job.words.first().map(String::as_str).filter(|word| !word.contains('/'));
    let users = INTERPRETERS.iter().copied().chain(first).filter_map(|name| {
        users_path.iter().filter(is_outside).map(|bin| bin.join(name)).find(|it| it.is_file())
    });
    let own = own_path.iter().chain(users_path).map(|bin| bin.join("python"));
    let mut folders = Vec::new();
    for program in users.chain(own.filter(|python| is_python(python))) {
        let next =
            |link: &PathBuf| Some(text::normalize(&link.parent()?.join(link.read_link().ok()?)));
        let hops = std::iter::successors(Some(program), next).take(16);
        for bin in hops.filter_map(|hop| Some(hop.parent()?.to_owned())) {
            folders.extend(bin.canonicalize().into_iter().chain([bin]));
        }
    }
    folders.retain(|folder| folder.ends_with("bin"));
    folders
}

fn is_python(program: &Path) -> bool {
    let Ok(real) = program.canonicalize() else { return false };
    let versions = real.ancestors().nth(2).and_then(|it| fs::read_dir(it.join("lib")).ok());
    real.file_name().is_some_and(|name| name.to_string_lossy().starts_with("py"))
        && versions.into_iter().flatten().flatten().any(|it| it.path().join("os.py").is_file())
}
