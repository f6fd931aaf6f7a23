//! The user's settings for package managers, without their keys. Only listed settings pass, and
//! none with an `@`, which may follow a password in a URL.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Job;

/// The tables of Cargo's config that decide how a build goes. Others can hold tokens.
const CARGO_TABLES: &str =
    "alias build cargo-new net profile registries resolver source target term";
/// The settings under `build` that lead outside the sandbox, and the variables that override them.
const CARGO_OUTSIDE: [(&str, &str); 3] = [
    ("target-dir", "CARGO_TARGET_DIR"),
    ("build-dir", "CARGO_BUILD_BUILD_DIR"),
    ("rustc-wrapper", "RUSTC_WRAPPER"),
];
/// How npm and pnpm lay out `node_modules`, which they check before they run a script.
const NPM_LAYOUT: &str = "node-linker shamefully-hoist hoist-pattern[] public-hoist-pattern[] link-workspace-packages auto-install-peers strict-peer-dependencies legacy-peer-deps save-exact save-prefix package-lock ignore-scripts enable-pre-post-scripts shell-emulator";
const NPM_SOURCES: &str =
    "registry strict-ssl omit-lockfile-registry-resolved min-release-age minimum-release-age";
const PIP_SOURCES: &str = "index-url extra-index-url trusted-host";
const UV_SOURCES: &str = "index index-url extra-index-url native-tls exclude-newer";
const SOURCE_VARIABLES: &str = "HTTP_PROXY HTTPS_PROXY NO_PROXY NPM_CONFIG_REGISTRY COREPACK_NPM_REGISTRY YARN_NPM_REGISTRY_SERVER PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_NATIVE_TLS";
const GO_SOURCES: &str = "GOPROXY GOSUMDB GONOSUMDB GONOPROXY GOPRIVATE GOINSECURE";
const CERTIFICATE_VARIABLES: &str = "SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT CARGO_HTTP_CAINFO GIT_SSL_CAINFO";

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(name))
}

pub(super) fn variables(network: bool) -> Vec<(OsString, OsString)> {
    let for_network = [SOURCE_VARIABLES, GO_SOURCES, CERTIFICATE_VARIABLES];
    let passes = |(name, value): &(OsString, OsString)| {
        let name = name.to_string_lossy();
        let is_listed = name.starts_with("CARGO_REGISTRIES_") && name.ends_with("_INDEX")
            || network && for_network.iter().any(|list| lists(list, &name));
        is_listed && !value.to_string_lossy().contains('@')
    };
    env::vars_os().filter(passes).collect()
}

/// The authorities that the user trusts besides the system's.
pub(super) fn certificates() -> impl Iterator<Item = PathBuf> {
    let named = CERTIFICATE_VARIABLES.split(' ').filter_map(env::var_os).map(PathBuf::from);
    let holds_key = |path: &Path| fs::read(path).is_ok_and(|it| workspace::holds_private_key(&it));
    named.filter(move |path| path.is_absolute() && !holds_key(path))
}

pub(super) fn files(home: &Path, cargo_home: &Path, job: &Job) -> Vec<(PathBuf, String)> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let for_npm = |key: &str| {
        let key = key.strip_prefix('@').and_then(|it| it.split_once(':')).map_or(key, |it| it.1);
        lists(NPM_LAYOUT, key) || job.network && lists(NPM_SOURCES, key)
    };
    // The project's own file is hidden, so its settings join the user's.
    let projects =
        Some(job.view.root().join(".npmrc")).filter(|it| !it.is_symlink() && it.is_file());
    let npm = [Some(home.join(".npmrc")), projects].into_iter().flatten();
    let mut files = vec![
        (cargo_home.join("config.toml"), cargo(cargo_home)),
        (home.join(".npmrc"), npm.map(|file| lines(&read(&file), for_npm)).collect()),
    ];
    if job.network {
        let for_pip = |key: &str| lists(PIP_SOURCES, &key.replace('_', "-"));
        let [pip, old_pip, uv, go] =
            [".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env"]
                .map(|name| home.join(name));
        let either = |own: &Path, system: &'static str| {
            if own.exists() { read(own) } else { read(system.as_ref()) }
        };
        files.push((pip.clone(), lines(&read(&pip), for_pip)));
        files.push((old_pip.clone(), lines(&either(&old_pip, "/etc/pip.conf"), for_pip)));
        files.push((uv.clone(), tables(&either(&uv, "/etc/uv/uv.toml"), UV_SOURCES).to_string()));
        files.push((go.clone(), lines(&read(&go), |key| lists(GO_SOURCES, key))));
    }
    files.retain(|(_, text)| !text.is_empty());
    files
}

/// Without its mirrors, Cargo would not find its own cache; without its flags, it would rebuild all.
pub(super) fn cargo(cargo_home: &Path) -> String {
    cargo_config(&fs::read_to_string(cargo_home.join("config.toml")).unwrap_or_default())
}

fn cargo_config(text: &str) -> String {
    let mut config = tables(text, CARGO_TABLES);
    if let Some(toml::Value::Table(build)) = config.get_mut("build") {
        build.retain(|key, _| CARGO_OUTSIDE.iter().all(|(outside, _)| key != *outside));
    }
    let registries = config.get_mut("registries").and_then(toml::Value::as_table_mut);
    for (_, registry) in registries.into_iter().flatten() {
        registry.as_table_mut().into_iter().for_each(|it| it.retain(|key, _| key == "index"));
    }
    config.to_string()
}

/// Whether a command may read a config of Cargo's as it is.
pub(super) fn is_harmless_to_cargo(file: &Path) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default().to_lowercase();
    let is_plain = |config: toml::Table| config.keys().all(|name| lists(CARGO_TABLES, name));
    // Also in a comment.
    text.parse().is_ok_and(is_plain) && !text.contains('@') && !text.contains("token")
}

/// The variables that undo what leads outside, in a config that Cargo reads as it is.
pub(super) fn cargo_overrides(file: &Path, root: &Path) -> Vec<(&'static str, PathBuf)> {
    let config = tables(&fs::read_to_string(file).unwrap_or_default(), "build");
    let is_set = |key: &str| config.get("build").is_some_and(|build| build.get(key).is_some());
    let value =
        |key: &str| if key.ends_with("-dir") { root.join("target") } else { PathBuf::new() };
    let set = CARGO_OUTSIDE.into_iter().filter(|(key, _)| is_set(key));
    set.map(|(key, variable)| (variable, value(key))).collect()
}

fn tables(text: &str, names: &str) -> toml::Table {
    let mut config: toml::Table = text.parse().unwrap_or_default();
    config.retain(|name, value| lists(names, name) && !value.to_string().contains('@'));
    config
}

/// The sections and the listed `key = value` lines of an INI file.
fn lines(text: &str, is_listed: impl Fn(&str) -> bool) -> String {
    let passes = |line: &&str| match line.split_once('=') {
        Some((key, value)) => is_listed(key.trim()) && !value.contains("${") && !has_login(value),
        None => ["[global]", "[install]"].contains(&line.trim()),
    };
    text.lines().filter(passes).flat_map(|line| [line, "\n"]).collect()
}

/// A value may also start with the `@` of an npm scope.
fn has_login(value: &str) -> bool {
    value.trim_start_matches([' ', '"', '@']).contains('@')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargos_config_loses_its_keys() {
        let config = cargo_config(
            "registry.token = 'swordfish'\nenv.A = 'swordfish'\nbuild = { jobs = 3, target-dir = '/swordfish' }\nsource.m.registry = 'https://me:swordfish@m.invalid'\nregistries.m = { index = 'i', token = 'swordfish' }",
        );
        assert_eq!(config, "[build]\njobs = 3\n\n[registries.m]\nindex = \"i\"\n");
    }

    #[test]
    fn only_listed_lines_with_no_login_pass() {
        let text = "[global]\nindex-url = https://a.invalid\nindex-url = https://me:swordfish@a.invalid\n//a/:_authToken=swordfish\nswordfish";
        let passed = lines(text, |key| key == "index-url");
        assert_eq!(passed, "[global]\nindex-url = https://a.invalid\n");
    }
}
