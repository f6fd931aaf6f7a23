//! Settings that come with a repository: its `.plan-ls.toml` and the editor's.
//!
//! They are only ever read into [`Harmless`], which has no place for an endpoint, a key, a program
//! or a mode. A bad key is a warning, but whatever could lose a secret pattern is an error.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{excerpt, explain, line_of};
use crate::locations::{PROJECT_FILE, read_limited};
use crate::values::{InsidePath, SecretPattern};
use crate::{Effort, Error, Sources};

const MAX_WARNINGS: usize = 20;
/// The depth of `profiles.NAME.plan.effort`.
const MAX_DEPTH: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct Harmless {
    pub secret_patterns: Vec<SecretPattern>,
    pub plan: HarmlessPlan,
    pub build: HarmlessBuild,
    pub profiles: BTreeMap<String, HarmlessProfile>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(crate) struct HarmlessProfile {
    pub plan: HarmlessPlan,
    pub build: HarmlessBuild,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct HarmlessPlan {
    pub effort: Option<Effort>,
    pub directory: Option<InsidePath>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(crate) struct HarmlessBuild {
    pub effort: Option<Effort>,
}

/// One [`Harmless`] for each key that counts, the project's before the editor's.
pub(crate) fn read(sources: &Sources, warnings: &mut Vec<String>) -> Result<Vec<Harmless>, Error> {
    let mut kept = Vec::new();
    for (number, folder) in project_folders(&sources.folders).iter().enumerate() {
        let file = folder.join(PROJECT_FILE);
        let source = file.display().to_string();
        let mut settings = project_file(&file, warnings).map_err(|why| closed(&source, &why))?;
        if number > 0 {
            settings = json!({ "secret_patterns": settings["secret_patterns"] });
        }
        kept.extend(sift(&settings, &source, warnings)?);
    }
    kept.extend(sift(&sources.editor, "Editor settings", warnings)?);
    Ok(kept)
}

fn closed(source: &str, why: &str) -> Error {
    let why = why.trim_end_matches('.');
    let what =
        format!("{why}. Fix that first: `secret_patterns` there may keep files from the model");
    Error::new(Path::new(source), None, what)
}

/// Each open folder, and those above it up to the top of its outermost repository.
fn project_folders(open: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in open {
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.clone());
        let above: Vec<_> = folder.ancestors().map(Path::to_owned).collect();
        let top = above.iter().rposition(|it| it.join(".git").exists()).unwrap_or(0);
        for folder in above.into_iter().take(top + 1) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    folders
}

fn project_file(file: &Path, warnings: &mut Vec<String>) -> Result<Value, String> {
    match file.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Value::Null);
        }
        Err(error) => return Err(error.to_string()),
        // A link could lead to a secret, whose keys the warnings would then show.
        Ok(metadata) if metadata.is_symlink() => {
            return Err("it must be a plain file, not a link".into());
        }
        Ok(metadata) if !metadata.is_file() => {
            warnings.push(format!("{} is ignored: it must be a plain file.", file.display()));
            return Ok(Value::Null);
        }
        Ok(_) => {}
    }
    let text = read_limited(file).map_err(|error| error.to_string())?;
    toml::from_str(&text)
        .map_err(|error| format!("line {} is not valid TOML", line_of(&text, &error).unwrap_or(1)))
}

fn sift(
    settings: &Value,
    source: &str,
    warnings: &mut Vec<String>,
) -> Result<Vec<Harmless>, Error> {
    let mut kept = Vec::new();
    let (mut ignored, mut lost) = (0, None);
    each_key(settings, &mut Vec::new(), &mut |path, value| {
        // Without a `!` pattern, more is hidden and not less.
        let hides = path.contains(&"secret_patterns")
            && !value[0].as_str().is_some_and(|pattern| pattern.starts_with('!'));
        let alone = path.iter().rev().fold(value, |inner, key| json!({ *key: inner }));
        match Harmless::deserialize(alone) {
            Ok(setting) => kept.push(setting),
            Err(_) if hides && path.len() > 1 => {
                lost = Some("`secret_patterns` must be a list, above the first table".to_owned());
            }
            Err(error) if hides => lost = Some(format!("`secret_patterns`: {}", reason(&error))),
            Err(error) => {
                ignored += 1;
                if ignored <= MAX_WARNINGS {
                    let key = excerpt(&path.join("."), 80);
                    warnings.push(format!("{source}: `{key}` is ignored: {}", reason(&error)));
                }
            }
        }
    });
    if ignored > MAX_WARNINGS {
        warnings.push(format!("{source}: {} more keys are ignored.", ignored - MAX_WARNINGS));
    }
    lost.map_or(Ok(kept), |why| Err(closed(source, &why)))
}

fn each_key<'a>(value: &'a Value, path: &mut Vec<&'a str>, visit: &mut dyn FnMut(&[&str], Value)) {
    match value {
        // Editors send null or "" for a setting that is not set.
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Object(table) if path.len() < MAX_DEPTH => {
            for (key, value) in table {
                // No real key is this long, and it would be copied once for each key below it.
                path.push(&key[..key.floor_char_boundary(100)]);
                each_key(value, path, visit);
                path.pop();
            }
        }
        Value::Array(patterns) if path == &["secret_patterns"] => {
            patterns.iter().for_each(|pattern| visit(path, json!([pattern])));
        }
        // Lua has one spelling for an empty table and an empty list.
        Value::Array(items) if items.is_empty() => {}
        _ => visit(path, value.clone()),
    }
}

fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    if message.starts_with("unknown field") {
        "only plan.effort, build.effort, plan.directory and secret_patterns count here. \
         Other settings belong in your own config.toml."
            .into()
    } else {
        explain(&message)
    }
}
