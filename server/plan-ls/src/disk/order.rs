//! Checks net changes against the disk, and orders them into steps: edits, then whatever clears the
//! way, then moves and new files, and deletions last.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use session::ApplyError;
use text::{BYTE_ORDER_MARK, Change, File};

use super::step::{Step, modified};
use crate::files;

pub fn steps(net: &[Change]) -> Result<Vec<Step>, ApplyError> {
    let vacated: HashSet<&Path> = net.iter().filter_map(Change::vacates).collect();
    let wanted: HashSet<&Path> = net.iter().filter_map(Change::occupies).collect();
    let arriving =
        net.iter().filter(|it| !files::moves_onto_itself(it)).filter_map(Change::occupies);
    if arriving.filter(|it| !vacated.contains(it)).any(|it| files::exists(it) && !it.is_dir()) {
        return Err(ApplyError::Stale);
    }
    let above = wanted.iter().flat_map(|path| path.ancestors().skip(1));
    let missing: BTreeSet<&Path> = above.filter(|folder| !folder.is_dir()).collect();

    let [mut writes, mut clearing, mut arrivals, mut deletions] = [const { Vec::new() }; 4];
    let mut emptied = BTreeSet::new();
    for (index, change) in net.iter().enumerate() {
        // Before the text is compared, so that no edit can fall between the two.
        let deleted_as_of = modified(change.path()).filter(|_| change.after.is_none());
        writes.extend(write(change)?);
        let mut source = change.vacates().map(Path::to_owned);
        if let Some(path) = change.vacates() {
            // It is parked beside itself, unless its folder is about to become a file.
            let taken = path.ancestors().filter(|it| wanted.contains(it)).last();
            let beside = taken.unwrap_or(path);
            emptied.extend(path.ancestors().skip(1).take_while(|it| it.starts_with(beside)));
            let spare = beside.with_file_name(format!(".plan-ls-{}-{index}", std::process::id()));
            let park = Step::Park { path: path.into(), spare: spare.clone(), deleted_as_of };
            if taken.is_some() || missing.contains(path) || files::moves_onto_itself(change) {
                clearing.push(park);
                source = Some(spare);
            } else if change.after.is_none() {
                deletions.push(park);
            }
        }
        if let Some(File { path, text }) =
            change.after.clone().filter(|_| change.occupies().is_some())
        {
            arrivals.push(match source {
                Some(from) => Step::Move { from, to: path },
                None => Step::Create { path, new: text.to_string() },
            });
        }
    }
    clearing.extend(emptied.into_iter().rev().map(PathBuf::from).map(Step::RemoveFolder));
    clearing.extend(missing.into_iter().map(PathBuf::from).map(Step::MakeFolder));
    Ok([writes, clearing, arrivals, deletions].into_iter().flatten().collect())
}

/// Checks that the file is as the change expects, and gives the step that edits it, if any does.
fn write(change: &Change) -> Result<Option<Step>, ApplyError> {
    let Some(before) = &change.before else { return Ok(None) };
    if change.only_moves() && before.path.is_file() || files::deletes_opaque(change) {
        return Ok(None);
    }
    let (text, files::Form { marked, utf16 }) = files::text_to_change(&before.path)?;
    if text != *before.text {
        return Err(ApplyError::Stale);
    }
    let on_disk =
        |text: &str| if marked { format!("{BYTE_ORDER_MARK}{text}") } else { text.to_owned() };
    let step = |after: &File| Step::Write {
        path: before.path.clone(),
        old: on_disk(&before.text),
        new: on_disk(&after.text),
        utf16,
    };
    Ok(change.after.as_ref().filter(|after| after.text != before.text).map(step))
}
