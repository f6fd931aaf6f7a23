//! What a command must be kept from, and what it must be shown that the disk does not hold.
//!
//! A command reads by itself, so the policy cannot be asked file by file. The whole tree is judged
//! beforehand, ignored folders too, and the verdicts are kept for as long as times and sizes stand.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use cap_std::fs::Dir;
use parking_lot::Mutex;

use crate::dependencies::DEPENDENCY_FOLDERS;
use crate::disk::{self, Reader};
use crate::ignores::Rules;
use crate::mask::Values;
use crate::stand_in::without_keys;
use crate::view::Overlaid;
use crate::{View, secret};

/// How far into a file a private key is looked for, and a secret file's values.
const KEY_BYTES: u64 = 1 << 20;

/// What builds and tools leave, even where no ignore file says so.
const CACHES: &[&str] = &["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv"];
/// A shorter value, such as `true` or `8080`, is everywhere.
const SHORTEST_SECRET: usize = 6;

pub struct Survey {
    /// The files and folders that the policy withholds.
    pub hidden: Vec<PathBuf>,
    /// For some source files among those, the text without its keys, which a command may see.
    pub stand_ins: BTreeMap<PathBuf, Arc<str>>,
    /// When anything else last changed.
    pub changed: SystemTime,
    /// What is masked in the other files, to be masked in the command's output too.
    pub masked: Values,
}

type Stamp = (SystemTime, u64);

#[derive(Default)]
struct Listings(Mutex<HashMap<PathBuf, Listing>>);

#[derive(Default)]
struct Listing {
    stamp: Option<Stamp>,
    /// Whether it holds other people's code or a build's output, where only names are judged.
    is_foreign: bool,
    hidden: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Each with what it held, and when.
    files: HashMap<OsString, Option<(Stamp, Holds)>>,
}

enum Holds {
    Nothing,
    PrivateKey,
    /// A private key that can be overwritten: the text without it, and what is masked there.
    KeyInCode(Arc<str>, Box<Values>),
    Masked(Box<Values>),
}

impl Holds {
    fn of(path: &Path) -> Self {
        let bytes = start_of(path).unwrap_or_default();
        if secret::holds_private_key(&bytes) {
            let whole = str::from_utf8(&bytes).ok().filter(|it| (it.len() as u64) < KEY_BYTES);
            let Some(text) = whole.and_then(|text| without_keys(path, text)) else {
                return Self::PrivateKey;
            };
            let values = Values::of_file(path, &text);
            return Self::KeyInCode(text.into(), values.into());
        } else if disk::is_binary(&bytes) {
            return Self::Nothing;
        }
        let values = Values::of_file(path, &String::from_utf8_lossy(&bytes));
        if values.is_empty() { Self::Nothing } else { Self::Masked(values.into()) }
    }
}

impl View {
    /// The open folders and their repositories.
    pub fn tops(&self) -> Vec<PathBuf> {
        self.policy().folders.iter().chain(&self.policy().repositories).cloned().collect()
    }

    /// Fails rather than pass over a folder that it cannot list but a command could enter.
    pub fn survey(&self, top: &Path) -> io::Result<Survey> {
        let listings = self.workspace.cache::<Listings>();
        let mut listings = listings.0.lock();
        let mut survey = Survey {
            hidden: Vec::new(),
            stand_ins: BTreeMap::new(),
            changed: SystemTime::UNIX_EPOCH,
            masked: Values::default(),
        };
        let now = SystemTime::now();
        let mut pending = vec![(top.to_owned(), false)];
        while let Some((folder, is_foreign)) = pending.pop() {
            self.check_cancel().map_err(io::Error::other)?;
            let listing = listings.entry(folder.clone()).or_default();
            let listed = folder.symlink_metadata().and_then(|found| {
                let stamp = stamp(&found);
                if listing.stamp != Some(stamp) {
                    self.list(&folder, is_foreign, listing)?;
                    listing.stamp = Some(stamp).filter(|_| is_settled(stamp.0, now));
                }
                Ok(stamp.0)
            });
            match listed {
                Ok(changed) => survey.changed = survey.changed.max(changed),
                Err(error) if folder == top => return Err(error),
                Err(_) => {
                    survey.hidden.push(folder);
                    continue;
                }
            }
            survey.hidden.extend_from_slice(&listing.hidden);
            pending.extend(listing.folders.iter().map(|it| (it.clone(), listing.is_foreign)));
            for (name, verdict) in &mut listing.files {
                let path = folder.join(name);
                let Ok(stamp) = path.symlink_metadata().map(|found| stamp(&found)) else {
                    continue;
                };
                survey.changed = survey.changed.max(stamp.0);
                let known = verdict.take().filter(|(then, _)| *then == stamp);
                let holds = known.map_or_else(|| Holds::of(&path), |(_, holds)| holds);
                match &holds {
                    Holds::Nothing => {}
                    Holds::PrivateKey => survey.hidden.push(path),
                    Holds::KeyInCode(text, values) => {
                        survey.masked.add(values);
                        survey.stand_ins.insert(path.clone(), text.clone());
                        survey.hidden.push(path);
                    }
                    Holds::Masked(values) => survey.masked.add(values),
                }
                *verdict = Some((stamp, holds)).filter(|_| is_settled(stamp.0, now));
            }
        }
        for (path, held) in self.overlay().filter(|(path, _)| path.starts_with(top)) {
            let text = held.text().unwrap_or_default();
            survey.masked.add(&Values::of_file(path, &text));
            // A stand-in for the saved text would have old code tested.
            if survey.stand_ins.remove(path).is_some() {
                survey
                    .stand_ins
                    .extend(without_keys(path, &text).map(|it| (path.into(), it.into())));
            }
        }
        Ok(survey)
    }

    fn list(&self, folder: &Path, is_foreign: bool, listing: &mut Listing) -> io::Result<()> {
        let is_foreign = is_foreign || is_foreign_folder(folder);
        let mut earlier = std::mem::replace(listing, Listing { is_foreign, ..Listing::default() });
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let is_withheld = self.policy().withholds(&path, kind.is_dir()).is_some();
            // Libraries ship their certificate authorities under a name that keys have too.
            let is_public = || is_foreign && path.ends_with("cacert.pem") && !holds_key(&path);
            // Through a socket or a pipe, a command could reach a program outside.
            let is_special = !(kind.is_dir() || kind.is_file() || kind.is_symlink());
            if is_withheld && !is_public() || is_special {
                listing.hidden.push(path);
            } else if kind.is_dir() {
                listing.folders.push(path);
            } else if kind.is_file() && !is_foreign {
                let name = entry.file_name();
                let verdict = earlier.files.remove(&name).flatten();
                listing.files.insert(name, verdict);
            }
        }
        Ok(())
    }

    /// The staged files, and the buffers that are not as on disk. `None` marks one that is to go.
    pub fn differences(&self) -> BTreeMap<PathBuf, Option<Arc<str>>> {
        let difference = |(path, held): (&Path, Overlaid<'_>)| {
            let allowed = self.allow(path).ok()?;
            let Some(text) = held.text() else { return Some((path.to_owned(), None)) };
            let is_saved = || match disk::read(&allowed, "") {
                Ok(bytes) if disk::is_binary(&bytes) => true,
                Ok(bytes) => str::from_utf8(disk::without_mark(&bytes))
                    .map_or(true, |saved| text::alike(saved, &text)),
                Err(error) => text.is_empty() || !error.is_missing(),
            };
            let is_shown = matches!(held, Overlaid::Staged(_)) || !is_saved();
            (is_shown && !secret::holds_private_key(text.as_bytes()))
                .then(|| (path.to_owned(), Some(text)))
        };
        self.overlay().filter_map(difference).collect()
    }

    /// Whether deleting a file could lose typing. We are not told in which encoding the editor read
    /// one that is not UTF-8, so its buffer is saved only if it matches a usual reading.
    pub fn may_have_typing(&self, path: &Path) -> bool {
        let Some(text) = self.overlaid(path).and_then(Overlaid::text) else { return false };
        let Ok(allowed) = self.allow(path) else { return false };
        let Ok(bytes) = disk::read(&allowed, "") else { return !text.is_empty() };
        let bytes = disk::without_mark(&bytes);
        let as_latin_1 = || bytes.iter().copied().map(char::from).collect::<String>();
        !text::alike(&String::from_utf8_lossy(bytes), &text) && !text::alike(&as_latin_1(), &text)
    }

    /// Whether what stands at a path is a build's output or a dependency, rather than a source.
    /// The folders above it are not judged.
    pub fn is_output(&self, path: &Path, is_folder: bool) -> bool {
        if is_folder && is_foreign_folder(path) {
            return true;
        }
        let tops = self.tops();
        let inside = |folder: &&Path| tops.iter().any(|top| folder.starts_with(top));
        let above: Vec<_> = path.ancestors().skip(1).take_while(inside).collect();
        let (mut rules, mut reader) = (Rules::default(), Reader::default());
        for path in above.into_iter().rev() {
            let Ok(folder) = Dir::open_ambient_dir(path, cap_std::ambient_authority()) else {
                break;
            };
            let has = |name: &str| folder.exists(name);
            rules = self.workspace.ignores.inside(&rules, (path, &folder), has, &mut reader);
        }
        rules.ignore(path, is_folder)
    }

    /// What the workspace's secret files hold, to be masked in the output of a command that could
    /// read them: each line's value, or the line itself. Also what is masked in the other files.
    pub fn secret_values(&self) -> io::Result<Vec<String>> {
        let (mut values, mut pending) = (Vec::new(), Vec::new());
        for top in self.tops() {
            let survey = self.survey(&top)?;
            pending.extend(survey.hidden);
            values.extend(survey.masked.iter().cloned());
        }
        while let Some(path) = pending.pop() {
            let is_own = self.policy().private.contains(&path);
            if is_own
                || path
                    .file_name()
                    .is_some_and(|name| secret::VERSION_CONTROL.iter().any(|it| name == *it))
            {
                continue;
            } else if !path.is_symlink()
                && let Ok(entries) = fs::read_dir(&path)
            {
                pending.extend(entries.flatten().map(|entry| entry.path()));
            } else if path.is_file() {
                let text =
                    String::from_utf8(start_of(&path).unwrap_or_default()).unwrap_or_default();
                values.extend(text.lines().flat_map(values_in).map(str::to_owned));
            }
        }
        Ok(values)
    }
}

/// File times move in ticks, or on some file systems in seconds. A verdict on something newer than
/// that could miss its next change.
pub fn is_settled(changed: SystemTime, now: SystemTime) -> bool {
    let is_fine =
        changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() > 0);
    changed + Duration::from_millis(if is_fine { 50 } else { 2000 }) < now
}

fn values_in(line: &str) -> impl Iterator<Item = &str> {
    let value = line
        .split_once(['=', ':'])
        .map(|(_, value)| value)
        .filter(|it| !it.trim_matches('=').is_empty());
    let value = value.unwrap_or(line);
    let bare = value.split_once(" #").map(|(bare, _comment)| bare);
    let password = value.rsplit_once('@').and_then(|(before, _)| before.rsplit(':').next());
    let values = [Some(value), bare, password].into_iter().flatten();
    let values = values.map(|value| value.trim_matches([' ', '\t', '"', '\'', ',']));
    values.filter(|value| value.len() >= SHORTEST_SECRET)
}

fn is_foreign_folder(path: &Path) -> bool {
    DEPENDENCY_FOLDERS.iter().chain(CACHES).any(|name| path.ends_with(name))
        || path.join("CACHEDIR.TAG").exists()
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(KEY_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn holds_key(path: &Path) -> bool {
    start_of(path).is_ok_and(|bytes| secret::holds_private_key(&bytes))
}

#[cfg(unix)]
fn stamp(found: &Metadata) -> Stamp {
    use std::os::unix::fs::MetadataExt;
    // Unlike the time of modification, this one cannot be set back.
    let changed = Duration::new(found.ctime() as u64, found.ctime_nsec() as u32);
    (SystemTime::UNIX_EPOCH + changed, found.len())
}

#[cfg(not(unix))]
fn stamp(found: &Metadata) -> Stamp {
    (found.modified().unwrap_or_else(|_| SystemTime::now()), found.len())
}
