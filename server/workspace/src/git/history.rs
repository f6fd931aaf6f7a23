//! The files in history that are secrets under another name.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use dashmap::DashMap;

use super::changes::{self, Version};
use super::repository::Repository;
use crate::Error;

/// Reading a large project's whole history takes minutes.
const COMMITS: &str = "--max-count=5000";

#[derive(Clone, Default)]
pub(super) struct Secrets {
    /// What every ref pointed at when these were gathered.
    tips: String,
    /// Every content that a secret file has had.
    blobs: HashSet<String>,
    renames: HashSet<(String, String)>,
    /// The names that renames join to a secret's.
    paths: HashSet<String>,
}

/// By repository.
#[derive(Default)]
struct KnownSecrets(DashMap<PathBuf, Arc<Secrets>>);

impl Secrets {
    pub(super) fn why(&self, version: &Version) -> Option<&'static str> {
        let is_copy = version.blob.as_ref().is_some_and(|blob| self.blobs.contains(blob));
        (is_copy || self.paths.contains(version.path.trim_start_matches("./")))
            .then_some("in git's history it is a secret file under another name")
    }
}

impl Repository<'_> {
    pub(super) fn secrets(&self) -> Result<Arc<Secrets>, Error> {
        let kept = &self.view.workspace.cache::<KnownSecrets>().0;
        let known = kept.get(&self.git.top).map(|it| Arc::clone(&it)).unwrap_or_default();
        let tips = self.git.text(&["rev-list", "--no-walk", "--all"])?;
        if tips == known.tips {
            return Ok(known);
        }
        let seen: String = known.tips.lines().map(|tip| format!("^{tip}\n")).collect();
        let list = |renames| {
            let log =
                ["log", "--all", "--reflog", "--ignore-missing", "--stdin", "--format=", COMMITS];
            let raw = ["--raw", "-z", "--no-abbrev", "--root", "--no-textconv", renames];
            self.git.bytes(&[&log[..], &raw].concat(), seen.as_bytes())
        };
        // A partial clone lacks the contents that tell a rename with changes.
        let raw = list("-M").or_else(|_| list("-M100%"))?;

        let mut secrets = Secrets { tips, ..Secrets::clone(&known) };
        for change in changes::parse(&String::from_utf8_lossy(&raw)) {
            let versions = change.old.iter().chain(&change.new);
            let secret = versions.filter(|version| self.withholds(&version.path).is_some());
            secrets.blobs.extend(secret.filter_map(|version| version.blob.clone()));
            let names = change.old.zip(change.new).map(|(old, new)| (old.path, new.path));
            secrets.renames.extend(names.filter(|(old, new)| old != new));
        }
        // An empty `.env` says nothing about other empty files. These are its SHA-1 and SHA-256 ids.
        secrets
            .blobs
            .retain(|id| !id.starts_with("e69de29bb2d1") && !id.starts_with("473a0f4c3be8"));
        loop {
            let is_secret =
                |path: &String| secrets.paths.contains(path) || self.withholds(path).is_some();
            let mixed =
                secrets.renames.iter().filter(|(old, new)| is_secret(old) != is_secret(new));
            let joined: Vec<_> = mixed.flat_map(|(old, new)| [old.clone(), new.clone()]).collect();
            if joined.is_empty() {
                break;
            }
            secrets.paths.extend(joined);
        }
        let secrets = Arc::new(secrets);
        kept.insert(self.git.top.clone(), Arc::clone(&secrets));
        Ok(secrets)
    }
}
