//! What a file's path says: how likely it is to be what a task changes, and whether the task names it.

use std::path::Path;

use super::terms::each_word;
use crate::dependencies::DEPENDENCY_FOLDERS;
use crate::language::{self, Content};

const TEST_WORDS: &[&str] =
    &["test", "tests", "testing", "testdata", "spec", "specs", "fixtures", "e2e", "mocks"];
const SIDE_FOLDERS: &[&str] = &[
    "bench",
    "benches",
    "benchmarks",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "samples",
    "third_party",
    "vendor",
];
pub(super) const TEST_PRIOR: f32 = 0.4;
/// Files that stand for their folder.
pub(super) const FOLDER_FILES: &[&str] = &["__init__", "index", "mod"];

/// From 0 to 1; `None` for a file that is not worth reading.
pub(crate) fn prior(name: &str) -> Option<f32> {
    let content = language::content(Path::new(name))?;
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    let is_in = |names: &[&str]| folders.split('/').any(|it| names.contains(&it.trim_matches('_')));
    if is_in(DEPENDENCY_FOLDERS) || file.contains(".min.") || file.contains("-lock.") {
        return None;
    }
    let mut is_test = is_in(TEST_WORDS);
    each_word(file.as_bytes(), |_, word, _| {
        is_test |=
            ["test", "tests", "spec"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    });
    Some(match content {
        Content::Prose => 0.3,
        _ if is_test => TEST_PRIOR,
        _ if is_in(SIDE_FOLDERS) => 0.5,
        _ => 1.0,
    })
}

/// The module that a test file is named after: `a` for `test_a.py`, `a_test.go` or `a.spec.ts`.
pub(super) fn tested_module(test: &str) -> &str {
    let own = module(test);
    own.strip_prefix("test_").or(own.strip_suffix("_test")).unwrap_or(own)
}

/// The last part of the name by which code imports a file.
pub(super) fn module(name: &str) -> &str {
    let mut parts = name.rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    let own = parts.next().unwrap_or(name);
    parts.next().filter(|_| FOLDER_FILES.contains(&own)).unwrap_or(own)
}

/// The part of a file's name whose words count.
pub(crate) fn stem(name: &str) -> &[u8] {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem).as_bytes()
}

/// How surely one of `paths` means this file, from 0 to 1: as `b/c.rs`, `c.rs`, `b::c` or `b.c.Name`.
pub(super) fn mentioned(name: &str, paths: &[Vec<&str>]) -> f32 {
    let parts: Vec<_> = name.split(['/', '.']).filter(|part| !part.is_empty()).collect();
    let shared = |parts: &[&str]| {
        let ends = paths.iter().flat_map(|path| (1..=path.len()).map(|end| &path[..end]));
        let runs = ends.map(|path| {
            path.iter().rev().zip(parts.iter().rev()).take_while(|(a, b)| a == b).count()
        });
        runs.max().unwrap_or(0)
    };
    let module = match &parts[..] {
        [folder @ .., stem, _] if FOLDER_FILES.contains(stem) => folder,
        [module @ .., _] => module,
        [] => &[],
    };
    match shared(&parts) {
        run if run >= parts.len().clamp(2, 3) => 1.0,
        2 if module.len() + 1 == parts.len() => 0.6,
        _ if shared(module) >= 2 => 0.5,
        _ => 0.0,
    }
}
