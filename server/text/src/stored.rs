//! A change set as it is stored: a large file once, and each later text of it as edits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::change::{Change, ChangeSet, File};
use crate::edit::{Edit, Hunk, apply, regions};

/// A smaller text is always written out.
const LARGE: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
struct StoredChange {
    before: Option<StoredFile>,
    after: Option<StoredFile>,
    step: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    path: PathBuf,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(Arc<str>),
    /// Of a `before`, to what the last change left at its path. Of an `after`, to its `before`.
    Edits(Vec<(usize, usize, String)>),
}

impl StoredFile {
    fn pack(File { path, text }: &File, base: Option<&Arc<str>>) -> Self {
        let content = match base.filter(|_| text.len() >= LARGE) {
            Some(base) => {
                let edit = |Hunk { old, new }| (old.start, old.end, text[new].to_owned());
                Content::Edits(regions(base, text).into_iter().map(edit).collect())
            }
            None => Content::Text(text.clone()),
        };
        Self { path: path.clone(), content }
    }

    fn unpack<E: de::Error>(self, base: Option<&Arc<str>>) -> Result<File, E> {
        let text = match self.content {
            Content::Text(text) => Some(text),
            Content::Edits(edits) => base.and_then(|base| edited(base, edits)),
        };
        let text = text.ok_or_else(|| E::custom("edits that do not fit their file"))?;
        Ok(File { path: self.path, text })
    }
}

fn edited(base: &Arc<str>, edits: Vec<(usize, usize, String)>) -> Option<Arc<str>> {
    let mut done = 0;
    let edit = |(start, end, new)| {
        let fits = std::mem::replace(&mut done, end) <= start && base.get(start..end).is_some();
        fits.then_some(Edit { range: start..end, new })
    };
    let edits = edits.into_iter().map(edit).collect::<Option<Vec<_>>>()?;
    Some(if edits.is_empty() { base.clone() } else { apply(base, &edits).into() })
}

impl Serialize for ChangeSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut left: HashMap<&Path, &Arc<str>> = HashMap::new();
        serializer.collect_seq(self.changes().iter().map(|Change { before, after, step }| {
            let (before, after) = (before.as_ref(), after.as_ref());
            let stored = StoredChange {
                before: before.map(|it| StoredFile::pack(it, left.get(&*it.path).copied())),
                after: after.map(|it| StoredFile::pack(it, before.map(|it| &it.text))),
                step: *step,
            };
            left.extend(after.map(|it| (&*it.path, &it.text)));
            stored
        }))
    }
}

impl<'de> Deserialize<'de> for ChangeSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut left: HashMap<PathBuf, Arc<str>> = HashMap::new();
        let mut changes = Vec::new();
        for StoredChange { before, after, step } in Vec::deserialize(deserializer)? {
            let base = before.as_ref().and_then(|it| left.get(&it.path));
            let before = before.map(|it| it.unpack(base)).transpose()?;
            let after =
                after.map(|it| it.unpack(before.as_ref().map(|it| &it.text))).transpose()?;
            left.extend(after.clone().map(|it| (it.path, it.text)));
            changes.push(Change { before, after, step });
        }
        Ok(changes.into())
    }
}
