//! One operation on the disk: how to make it, and how to take it back without touching what is not
//! ours. Each is flushed to the device before it returns.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use session::flush_name;
use text::Utf16;

use super::copies::Copies;
use crate::files::exists;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// In place, which keeps the file's permissions, owner and links.
    Write {
        path: PathBuf,
        old: String,
        new: String,
        utf16: Option<Utf16>,
    },
    Create {
        path: PathBuf,
        new: String,
    },
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// Gives a spare name to a file that is to go, or that is in the way until it moves.
    Park {
        path: PathBuf,
        spare: PathBuf,
        deleted_as_of: Option<SystemTime>,
    },
    MakeFolder(PathBuf),
    RemoveFolder(PathBuf),
}

/// How far the journal says that a step got.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    NotBegun,
    /// It was being made, or taken back. This holds for one step at most.
    UnderWay,
    /// The same, by a writer that emptied the file first.
    UnderWayFromEmpty,
    Done,
}

/// Whose the content of a file is.
#[derive(PartialEq)]
enum Content {
    Old,
    New,
    /// What the step under way leaves when it is cut short.
    Torn,
    Other,
}

impl Step {
    pub fn path(&self) -> &Path {
        match self {
            Self::Write { path, .. }
            | Self::Create { path, .. }
            | Self::Move { to: path, .. }
            | Self::Park { path, .. }
            | Self::MakeFolder(path)
            | Self::RemoveFolder(path) => path,
        }
    }

    pub fn make(&self) -> io::Result<()> {
        let make = || match self {
            Self::Write { .. } if self.content(Progress::NotBegun)? != Content::Old => Err(stale()),
            Self::Write { path, new, .. } => overwrite(path, &self.bytes(new)),
            Self::Create { path, new } => {
                let mut file = File::create_new(path)?;
                file.write_all(new.as_bytes())?;
                file.sync_data().and_then(|()| flush_name(path))
            }
            Self::Move { from, to } => rename(from, to),
            Self::Park { path, deleted_as_of: Some(time), .. } if modified(path) != Some(*time) => {
                Err(stale())
            }
            Self::Park { path, spare, .. } => rename(path, spare),
            Self::MakeFolder(path) => fs::create_dir_all(path).and_then(|()| flush_name(path)),
            Self::RemoveFolder(path) => fs::remove_dir(path).and_then(|()| flush_name(path)),
        };
        make().map_err(|error| if is_stale(&error) { error } else { named(self.path(), &error) })
    }

    /// Whether nobody has seen to this step: neither we, nor the user since.
    pub fn is_open(&self, progress: Progress) -> io::Result<bool> {
        Ok(match self {
            _ if progress == Progress::Done => false,
            Self::Write { .. } | Self::Create { .. } => {
                matches!(at(self.path(), self.content(progress))?, Content::Old | Content::Torn)
            }
            Self::Move { to, .. } => !exists(to),
            Self::Park { path, .. } => exists(path),
            Self::MakeFolder(_) | Self::RemoveFolder(_) => false,
        })
    }

    /// Takes back a step that was begun. False if later changes are in the way.
    pub fn reverse(&self, progress: Progress, copies: &mut Copies) -> io::Result<bool> {
        let mut reverse = || match self {
            Self::Write { path, .. } | Self::Create { path, .. } => match self.content(progress)? {
                Content::Old => Ok(true),
                Content::Other => Ok(false),
                Content::New | Content::Torn => {
                    copies.keep(path, path)?;
                    match self {
                        Self::Write { old, .. } => overwrite(path, &self.bytes(old)).map(|()| true),
                        _ => remove(path).map(|()| true),
                    }
                }
            },
            Self::Move { from, to } | Self::Park { path: from, spare: to, .. } => {
                match (exists(from), exists(to)) {
                    (false, true) => {
                        from.parent().map(fs::create_dir_all).transpose()?;
                        rename(to, from).map(|()| true)
                    }
                    (back, gone) => self.drop_spare(copies).map(|()| back && !gone),
                }
            }
            Self::MakeFolder(path) => {
                // One that is missing, or that the user has put files in, is right as it is.
                let _ = fs::remove_dir(path);
                flush_name(path).map(|()| true)
            }
            Self::RemoveFolder(path) if exists(path) => Ok(true),
            Self::RemoveFolder(path) => Self::MakeFolder(path.clone()).make().map(|()| true),
        };
        at(self.path(), reverse())
    }

    /// Removes the file that this step parked, if it is still there.
    pub fn drop_spare(&self, copies: &mut Copies) -> io::Result<()> {
        match self {
            Self::Park { path, spare, .. } if exists(spare) => {
                at(spare, copies.keep(spare, path).and_then(|()| remove(spare)))
            }
            _ => Ok(()),
        }
    }

    /// One of this step's texts, as it is on disk.
    fn bytes<'a>(&self, text: &'a str) -> Cow<'a, [u8]> {
        match self {
            Self::Write { utf16: Some(order), .. } => order.encode(text).into(),
            _ => text.as_bytes().into(),
        }
    }

    fn content(&self, progress: Progress) -> io::Result<Content> {
        let (old, new) = match self {
            Self::Write { old, new, .. } => (Some(self.bytes(old)), self.bytes(new)),
            Self::Create { new, .. } => (None, self.bytes(new)),
            _ => return Ok(Content::Other),
        };
        let (old, new) = (old.as_deref(), &*new);
        if !self.path().is_file() {
            return Ok(if old.is_none() { Content::Old } else { Content::Other });
        }
        let now = fs::read(self.path())?;
        // Room that was made and not yet filled reads as zeros.
        let is_ours = |(at, byte): (usize, &u8)| {
            *byte == 0 || [new, old.unwrap_or_default()].iter().any(|it| it.get(at) == Some(byte))
        };
        let is_torn = match (progress, old) {
            (Progress::NotBegun | Progress::Done, _) => false,
            (Progress::UnderWayFromEmpty, _) if new.starts_with(&now) => true,
            (_, Some(old)) if now.len() != old.len().max(new.len()) => false,
            _ => {
                now.len() <= new.len().max(old.map_or(0, <[u8]>::len))
                    && now.iter().enumerate().all(is_ours)
            }
        };
        Ok(match &now[..] {
            now if Some(now) == old => Content::Old,
            now if now == new => Content::New,
            _ if is_torn => Content::Torn,
            _ => Content::Other,
        })
    }
}

/// The file is at its greater length until all is written. So a write that is cut short never looks
/// like a file that the user shortened, and a full disk has room for the old text.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let length = bytes.len() as u64;
    if file.metadata()?.len() < length {
        file.set_len(length)?;
    }
    file.write_all(bytes)?;
    file.set_len(length)?;
    file.sync_data()
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    if exists(to) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    fs::rename(from, to)?;
    flush_name(to)?;
    if from.parent() == to.parent() { Ok(()) } else { flush_name(from) }
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).and_then(|()| flush_name(path))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// The file has changed since the set was checked.
fn stale() -> io::Error {
    io::Error::other(session::ApplyError::Stale)
}

pub fn is_stale(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<session::ApplyError>())
}

/// Names the file in an error.
pub fn at<T>(path: &Path, result: io::Result<T>) -> io::Result<T> {
    result.map_err(|error| named(path, &error))
}

fn named(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
