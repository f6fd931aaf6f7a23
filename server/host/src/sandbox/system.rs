//! All that a sandbox has besides the workspace: the system's programs, the user's toolchains and
//! dependency caches, read-only; an empty home and `/tmp`; and a clean environment.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use config::Limits;

use super::Arguments;

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /home/linuxbrew/.linuxbrew/Cellar /home/linuxbrew/.linuxbrew/opt";
/// Not all of `/etc`, which holds the machine's secrets. A `*` stands for a version.
const ETC: &str = "alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime os-release mime.types protocols services fonts ssl/certs ssl/openssl.cnf pki/ca-trust pki/tls/certs crypto-policies java* python* perl php maven/m2.conf maven/logging";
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
const INHERITED: &str =
    "LANG LC_ALL TZ VIRTUAL_ENV CONDA_PREFIX RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION";
/// No colours or watch modes, and no waiting for a network that is not there. Python's bytecode
/// goes by whole seconds, so it could outlive a quick edit.
const SET: &str = "CI=1 NO_COLOR=1 TERM=dumb CARGO_NET_OFFLINE=true RUSTUP_AUTO_INSTALL=0 GOPROXY=off UV_OFFLINE=1 PIP_RETRIES=0 npm_config_offline=true npm_config_update_notifier=false PYTHONDONTWRITEBYTECODE=1 XDG_CACHE_HOME=/var/cache/sandbox";
/// The tables of Cargo's config that decide how a build goes. Others can hold tokens.
const CARGO_TABLES: &[&str] = &["alias", "build", "profile", "source", "target"];

/// `areas` are mounted after this, so nothing inside one may be mounted here.
pub(super) fn arguments(
    folder: &Path,
    areas: &[PathBuf],
    limits: &Limits,
) -> io::Result<Arguments> {
    let mut arguments = Arguments::default();
    arguments.add("--unshare-all --unshare-user --disable-userns --cap-drop ALL", &[]);
    arguments.add("--die-with-parent --new-session --hostname sandbox", &[]);
    // Root needs no capability to write to `/proc/sys`.
    arguments.add("--proc /proc --remount-ro /proc --dev /dev", &[]);
    let room = ((limits.memory_mb / 4).min(limits.disk_mb).max(1) << 20).to_string();
    let scratch = |arguments: &mut Arguments, path: &Path| {
        arguments.add("--size", &[&room, &"--tmpfs", &path]);
    };
    scratch(&mut arguments, "/dev/shm".as_ref());
    scratch(&mut arguments, "/tmp".as_ref());
    arguments.add("--remount-ro /dev", &[]);
    for path in SYSTEM.split(' ').map(Path::new).filter(|path| path.exists()) {
        match fs::read_link(path) {
            Ok(target) => arguments.add("--symlink", &[&target, &path]),
            Err(_) => arguments.add("--ro-bind", &[&path, &path]),
        }
    }
    let home = env::home_dir().filter(|home| home.is_absolute() && home.parent().is_some());
    let home = home.unwrap_or_else(|| "/home/user".into());
    scratch(&mut arguments, &home);

    let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|part| part.is_absolute())
        .collect();
    let private = [config::state_dir(), config::user_file()];
    let is_system =
        |it: &Path| SYSTEM.split(' ').any(|top| it.starts_with(top) && !home.starts_with(top));
    // A link may lead anywhere, such as to the home folder or into the workspace.
    let is_safe = |real: PathBuf| {
        !private.iter().chain(areas).chain([&home]).any(|kept| kept.starts_with(&real))
            && !areas.iter().any(|area| real.starts_with(area))
    };
    let mut last: Option<PathBuf> = None;
    for tool in etc().chain(tools(&home, &path)).collect::<BTreeSet<_>>() {
        let is_there =
            is_system(&tool) || last.iter().chain(areas).any(|top| tool.starts_with(top));
        if !is_there && tool.canonicalize().is_ok_and(is_safe) {
            arguments.add("--ro-bind", &[&tool, &tool]);
            last = Some(tool);
        }
    }
    for path in private.iter().filter(|path| is_system(path) && path.exists()) {
        match path.is_dir() {
            true => arguments.add("--tmpfs", &[path, &"--remount-ro", path]),
            false => arguments.add("--ro-bind /dev/null", &[path]),
        }
    }
    for (name, path, text) in stand_ins(&home) {
        if fs::read_to_string(folder.join(name)).ok().as_ref() != Some(&text) {
            fs::write(folder.join(name), text)?;
        }
        arguments.add("--ro-bind", &[&folder.join(name), &path]);
    }
    // Not under the home folder: a command could plant a link where the next mounts are made.
    fs::create_dir_all(folder.join("cache"))?;
    arguments.add("--bind", &[&folder.join("cache"), &"/var/cache/sandbox"]);

    arguments.add("--setenv HOME", &[&home]);
    arguments.add("--setenv PATH", &[&env::join_paths(path).map_err(io::Error::other)?]);
    for name in INHERITED.split(' ').chain(TOOLS.iter().map(|(name, ..)| *name)) {
        env::var_os(name).inspect(|value| arguments.add("--setenv", &[&name, value]));
    }
    for (name, value) in SET.split(' ').filter_map(|setting| setting.split_once('=')) {
        arguments.add("--setenv", &[&name, &value]);
    }
    Ok(arguments)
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

fn tool_folder(home: &Path, variable: &str, usual: &str) -> Option<PathBuf> {
    let set = env::var_os(variable).and_then(|list| env::split_paths(&list).next());
    set.filter(|path| path.is_absolute()).or((!usual.is_empty()).then(|| home.join(usual)))
}

fn tools(home: &Path, path: &[PathBuf]) -> Vec<PathBuf> {
    let mut tools = path.to_vec();
    for (variable, usual, parts) in TOOLS {
        let Some(folder) = tool_folder(home, variable, usual) else { continue };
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

/// Files that programs expect, written so that they tell nothing: a name, a place and a text.
fn stand_ins(home: &Path) -> Vec<(&'static str, PathBuf, String)> {
    let (user, group) = (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw());
    let mut files = vec![
        (
            "passwd",
            "/etc/passwd".into(),
            format!("user:x:{user}:{group}::{}:/bin/sh\n", home.display()),
        ),
        ("group", "/etc/group".into(), format!("user:x:{group}:\n")),
        ("hosts", "/etc/hosts".into(), "127.0.0.1 localhost sandbox\n::1 localhost\n".to_owned()),
    ];
    let cargo = tool_folder(home, "CARGO_HOME", ".cargo").map(|folder| folder.join("config.toml"));
    files.extend(cargo.and_then(|path| {
        let text = cargo_config(&fs::read_to_string(&path).ok()?)?;
        Some(("cargo.toml", path, text))
    }));
    files
}

/// Without its mirrors, Cargo would not find its own cache; without its flags, it would rebuild all.
fn cargo_config(text: &str) -> Option<String> {
    let mut config: toml::Table = text.parse().ok()?;
    // An `@` may follow a password in a URL.
    config.retain(|name, table| CARGO_TABLES.contains(&name) && !table.to_string().contains('@'));
    if let Some(toml::Value::Table(build)) = config.get_mut("build") {
        // These lead outside the sandbox.
        build.retain(|key, _| !["target-dir", "build-dir", "rustc-wrapper"].contains(&key));
    }
    Some(config.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn cargos_config_loses_its_keys() {
        let config = super::cargo_config(
            "registry.token = 'swordfish'\nenv.A = 'swordfish'\nbuild = { jobs = 3, target-dir = '/swordfish' }\nsource.m.registry = 'https://me:swordfish@m.invalid'",
        );
        assert_eq!(config.unwrap(), "[build]\njobs = 3\n");
    }
}
