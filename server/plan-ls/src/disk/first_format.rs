//! Converts a journal of version 0.1.0, which noted only the stage that it had reached.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::step::Step;
use crate::files::exists;

const PARKING: &str = "parking.json";
const PLACING: &str = "placing.json";
const LANDED: &str = "landed.json";

#[derive(Deserialize)]
struct Journal {
    entries: Vec<Entry>,
    new_folders: BTreeSet<PathBuf>,
}

#[derive(Deserialize)]
struct Entry {
    from: Option<PathBuf>,
    to: Option<PathBuf>,
    parked: Option<PathBuf>,
    old: String,
    new: String,
}

pub fn find(folder: &Path) -> Option<PathBuf> {
    [PARKING, PLACING, LANDED].map(|name| folder.join(name)).into_iter().find(|path| path.exists())
}

/// The steps, and how many were begun: within the stage, one more than the last that shows.
pub fn convert(path: &Path) -> io::Result<(Vec<Step>, usize)> {
    let Journal { entries, new_folders } = serde_json::from_slice(&fs::read(path)?)?;
    let (mut steps, mut placing) = (Vec::new(), Vec::new());
    for Entry { from, to, parked, old, new } in entries {
        if let Some(path) = from.clone().filter(|_| to.is_some() && old != new) {
            steps.push(Step::Write { path, old, new: new.clone(), utf16: None });
        }
        if let Some((path, spare)) = from.clone().zip(parked.clone()) {
            steps.push(Step::Park { path, spare, deleted_as_of: None });
        }
        placing.extend(to.filter(|to| Some(to) != from.as_ref()).map(|to| match parked {
            Some(from) => Step::Move { from, to },
            None => Step::Create { path: to, new },
        }));
    }
    let shows = |step: &Step| match step {
        Step::Write { path, new, .. } | Step::Create { path, new } => {
            fs::read(path).is_ok_and(|now| now == new.as_bytes())
        }
        Step::Park { spare, .. } => exists(spare),
        Step::Move { from, .. } => !exists(from),
        Step::MakeFolder(_) | Step::RemoveFolder(_) => false,
    };
    let reached = |stage: &[Step]| stage.iter().rposition(shows).map_or(1, |last| last + 2);
    let parked = steps.len() + new_folders.len();
    let begun = match path.file_name() {
        Some(name) if name == PARKING => reached(&steps).min(steps.len()),
        Some(name) if name == PLACING => parked + reached(&placing),
        _ => parked + placing.len() + 1,
    };
    steps.extend(new_folders.into_iter().map(Step::MakeFolder).chain(placing));
    Ok((steps, begun))
}
