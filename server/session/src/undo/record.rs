//! One landing as it is stored: why it was made, and both sides of each file.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use text::{Change, File, fingerprint};

use super::original::Original;
use super::texts::{Packed, Texts};

const FORMAT: u32 = 2;
const UNDO_SUFFIX: &str = ".undo.json";

/// What a landing is for. An undo or a redo has the plan and steps of what it reverses.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    pub plan: String,
    /// The fingerprints of the steps that it builds.
    pub steps: Vec<u64>,
    /// The same for all the parts of one draft.
    pub draft: Option<u64>,
    pub purpose: Purpose,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    #[default]
    Apply,
    /// The paths that it takes back, by the name of their record.
    Undo(BTreeMap<String, Vec<PathBuf>>),
    /// The name of the undo that it reverses.
    Redo(String),
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// Its file's name, which sorts by time.
    pub(super) name: String,
    pub intent: Intent,
    pub(super) files: Vec<Entry>,
    pub(super) originals: BTreeMap<PathBuf, Original>,
    #[serde(skip)]
    pub(super) texts: Texts,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub before: Option<Side>,
    pub after: Option<Side>,
    step: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Side {
    pub path: PathBuf,
    pub fingerprint: u64,
    text: Packed,
}

impl Entry {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sides().map(|side| side.path.as_path())
    }

    fn sides(&self) -> impl Iterator<Item = &Side> {
        self.before.iter().chain(&self.after)
    }
}

impl Record {
    /// A record that needs nothing else to be stored.
    pub(super) fn whole(intent: Intent, changes: &[Change]) -> Self {
        let side = |file: &File| Side {
            path: file.path.clone(),
            fingerprint: fingerprint(&file.text),
            text: Packed::Whole(file.text.clone()),
        };
        let entry = |change: &Change| Entry {
            before: change.before.as_ref().map(side),
            after: change.after.as_ref().map(side),
            step: change.step,
        };
        let suffix = if let Purpose::Undo(_) = intent.purpose { UNDO_SUFFIX } else { ".json" };
        Self {
            format: FORMAT,
            name: format!("{:020}{suffix}", Timestamp::now().as_nanosecond()),
            intent,
            files: changes.iter().map(entry).collect(),
            originals: BTreeMap::new(),
            texts: Texts::default(),
        }
    }

    /// Moves large texts, and the files that are about to be deleted, into `texts`.
    pub(super) fn pack(&mut self, texts: &Texts) -> io::Result<()> {
        self.texts = texts.clone();
        for entry in &mut self.files {
            let deletes = entry.after.is_none();
            let first = entry.paths().next().map(Path::to_owned).unwrap_or_default();
            for side in entry.before.iter_mut().chain(&mut entry.after) {
                let Packed::Whole(text) = &side.text else { continue };
                if deletes {
                    let file = File { path: first.clone(), text: text.clone() };
                    self.originals.insert(first.clone(), Original::of(&file, texts)?);
                }
                side.text = texts.pack(&first, text)?;
            }
        }
        Ok(())
    }

    pub fn time(&self) -> Timestamp {
        let nanoseconds = self.name.split('.').next().and_then(|digits| digits.parse().ok());
        nanoseconds.and_then(|it| Timestamp::from_nanosecond(it).ok()).unwrap_or_default()
    }

    /// The net changes that landed. `None` if the state folder has lost a part of them.
    pub fn changes(&self) -> Option<Vec<Change>> {
        let file = |side: &Option<Side>| {
            let Some(side) = side else { return Some(None) };
            let text = self.texts.unpack(&side.text)?;
            (fingerprint(&text) == side.fingerprint)
                .then(|| Some(File { path: side.path.clone(), text }))
        };
        let change = |entry: &Entry| {
            let (before, after) = (file(&entry.before)?, file(&entry.after)?);
            Some(Change { before, after, step: entry.step })
        };
        self.files.iter().map(change).collect()
    }

    /// The names that it needs among the texts.
    pub(super) fn needs(&self) -> impl Iterator<Item = &String> {
        let bases = self.files.iter().flat_map(Entry::sides).filter_map(|side| match &side.text {
            Packed::Edited { base, .. } => Some(base),
            Packed::Whole(_) => None,
        });
        bases.chain(self.originals.values().filter_map(|original| original.copy.as_ref()))
    }
}

pub(super) fn is_undo(name: &str) -> bool {
    name.ends_with(UNDO_SUFFIX)
}

/// Format 1 held each text whole.
#[derive(Deserialize)]
pub(super) struct First {
    name: String,
    plan: String,
    steps: Vec<u64>,
    changes: Vec<Change>,
}

/// What the terminal noted, apart from the records of format 1, of the files that it deleted.
#[derive(Deserialize)]
pub(super) struct FirstDeleted {
    fingerprint: u64,
    #[serde(flatten)]
    original: Original,
}

impl First {
    pub fn migrate(self, mut deleted: BTreeMap<PathBuf, FirstDeleted>) -> Record {
        let intent = Intent { plan: self.plan, steps: self.steps, ..Intent::default() };
        let original = |change: &Change| {
            let File { path, text } = change.before.as_ref().filter(|_| change.after.is_none())?;
            let noted = deleted.remove(path).filter(|it| it.fingerprint == fingerprint(text))?;
            Some((path.clone(), noted.original))
        };
        let originals = self.changes.iter().filter_map(original).collect();
        Record { name: self.name, originals, ..Record::whole(intent, &self.changes) }
    }
}
