//! The tools that change files. Each only works out a [`Change`], which stays in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use model::Call;
use serde::Deserialize;
use text::{Change, File};
use workspace::{Error, Kind, View, mask, replace_masked, unmask};

use super::arguments;

#[derive(Deserialize)]
pub(crate) struct EditFile {
    path: String,
    old: String,
    new: String,
    replace_all: Option<bool>,
}

#[derive(Deserialize)]
pub(crate) struct WriteFile {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub(crate) struct MoveFile {
    from: String,
    to: String,
}

#[derive(Deserialize)]
pub(crate) struct DeleteFile {
    path: String,
}

pub(crate) enum Staging {
    Edit(EditFile),
    Write(WriteFile),
    Move(MoveFile),
    Delete(DeleteFile),
}

impl Staging {
    /// `None` if the call is to some other tool.
    pub fn parse(call: &Call) -> Option<Result<Self, String>> {
        Some(match &*call.name {
            "edit_file" => arguments(call).map(Self::Edit),
            "write_file" => arguments(call).map(Self::Write),
            "move_file" => arguments(call).map(Self::Move),
            "delete_file" => arguments(call).map(Self::Delete),
            _ => return None,
        })
    }

    /// For the progress line and the trail.
    pub fn describe(&self) -> String {
        match self {
            Self::Edit(edit) => format!("Editing {}", edit.path),
            Self::Write(write) => format!("Writing {}", write.path),
            Self::Move(moved) => format!("Moving {} to {}", moved.from, moved.to),
            Self::Delete(delete) => format!("Deleting {}", delete.path),
        }
    }

    /// Whether the change discards text that the call does not quote.
    pub fn replaces_unseen_text(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Delete(_))
    }

    pub fn change(self, view: &View) -> Result<Change, String> {
        let (before, after) = match self {
            Self::Edit(edit) => {
                let before = existing(view, &edit.path)?;
                let all = edit.replace_all.unwrap_or(false);
                let text = replace_masked(&before.path, &before.text, &edit.old, &edit.new, all)
                    .map_err(|miss| format!("{}: {miss}", edit.path))?;
                complete(&mask(&before.path, &before.text), &edit.old, &edit.new)?;
                let text = restored(&edit.path, &before.path, &before.text, &text)?;
                let after = File { path: before.path.clone(), text: text.into() };
                (Some(before), Some(after))
            }
            Self::Write(write) => {
                let path = target(view, &write.path)?;
                let before = view.kind(&path).map(|_| existing(view, &write.path)).transpose()?;
                let old = before.as_ref().map_or("", |file| &file.text);
                complete(&mask(&path, old), old, &write.content)?;
                let text =
                    text::conform(old, &restored(&write.path, &path, old, &write.content)?).into();
                (before, Some(File { path, text }))
            }
            Self::Move(moved) => {
                not_a_link(view, &moved.from)?;
                let (from, to) = (target(view, &moved.from)?, target(view, &moved.to)?);
                if view.kind(&to).is_some() {
                    return Err(format!(
                        "{} exists. Delete it first, or choose another name.",
                        moved.to
                    ));
                }
                let text: Arc<str> = match view.text(&from) {
                    Err(error) if error.is_not_text() => "".into(),
                    text => text.map_err(|error| error.to_string())?,
                };
                workspace::check_move(&from, &to, &text)
                    .map_err(|error| format!("{}: {error}", moved.to))?;
                (Some(File { path: from, text: text.clone() }), Some(File { path: to, text }))
            }
            Self::Delete(delete) => {
                not_a_link(view, &delete.path)?;
                let path = target(view, &delete.path)?;
                let text = match view.text(&path) {
                    Err(Error::Binary(_) | Error::NotUtf8(_)) => "".into(),
                    text => text.map_err(|error| error.to_string())?,
                };
                (Some(File { path, text }), None)
            }
        };
        Ok(Change { before, after, step: None })
    }
}

/// A path that may be changed, and where a file can be.
fn target(view: &View, name: &str) -> Result<PathBuf, String> {
    let path = view.resolve_for_change(name).map_err(|error| error.to_string())?;
    if view.kind(&path) == Some(Kind::Folder) {
        return Err(format!("{name} is a folder. Name its files one by one."));
    }
    let is_file = |parent: &&Path| view.kind(parent) == Some(Kind::File);
    match path.ancestors().skip(1).take_while(|parent| *parent != view.root()).find(is_file) {
        Some(file) => Err(format!("{name} cannot exist, because {} is a file.", view.name(file))),
        None => Ok(path),
    }
}

fn existing(view: &View, name: &str) -> Result<File, String> {
    let path = target(view, name)?;
    let text = view.text(&path).map_err(|error| error.to_string())?;
    Ok(File { path, text })
}

/// Paths resolve through links, so moving or deleting one would hit the file behind it.
fn not_a_link(view: &View, name: &str) -> Result<(), String> {
    if view.is_link(name) {
        return Err(format!(
            "{name} is a link, which cannot be moved or deleted here. Tell the user."
        ));
    }
    Ok(())
}

fn restored(name: &str, path: &Path, before: &str, wrote: &str) -> Result<String, String> {
    unmask(path, before, wrote).map_err(|error| format!("{name}: {error}"))
}

fn complete(before: &str, replaced: &str, new: &str) -> Result<(), String> {
    match text::placeholder_over(before, replaced, new) {
        Some(line) => Err(format!(
            "Refused: `{}` is a placeholder for code that is left out. Write the code in full, or make smaller edits.",
            line.trim()
        )),
        None => Ok(()),
    }
}
