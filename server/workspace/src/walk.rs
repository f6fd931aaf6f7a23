//! The files that a view holds below some folders, in a stable order: each folder's files by
//! name, then its folders. What the policy withholds never comes out of a walk.
//!
//! `ignore`'s own walkers go by path and not by handle, know nothing of buffers, and have either
//! an order or several threads. An index would stand here, giving fewer batches to the same scan.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, File};

use crate::disk::{self, Reader};
use crate::ignores::Rules;
use crate::policy::Allowed;
use crate::view::Held;
use crate::{Kind, View, paths};

/// Enough to be worth taking the walk's lock for, and few enough to share out a small tree.
const BATCH_FILES: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Disk,
    Held(Held<'a>),
    /// Its target is read under its own name.
    Link(Kind),
    Folder,
}

pub(crate) struct Entry<'a> {
    pub path: PathBuf,
    pub source: Source<'a>,
}

impl Entry<'_> {
    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.source, Source::Folder | Source::Link(Kind::Folder))
    }
}

/// Files of one folder, so that a scan holds one handle open for each of its threads.
pub(crate) struct Batch<'a> {
    folder: Option<Arc<Dir>>,
    pub files: Vec<Entry<'a>>,
}

impl Batch<'_> {
    /// One of the files as a stream, if it is read from the disk.
    pub(crate) fn open(&self, file: &Entry<'_>) -> Option<File> {
        let folder = self.folder.as_ref().filter(|_| matches!(file.source, Source::Disk))?;
        disk::open(folder, file.path.file_name()?.as_ref()).ok()
    }

    /// Calls `visit` with the text of one of the files. It has not been checked for private keys,
    /// which costs a pass that only the files that end up in a result need.
    pub(crate) fn read<T>(
        &self,
        file: &Entry<'_>,
        (reader, limit): (&mut Reader, usize),
        visit: impl FnOnce(&[u8]) -> T,
    ) -> io::Result<T> {
        Ok(match (file.source, &self.folder, file.path.file_name()) {
            (Source::Held(held), ..) => visit(held.text().unwrap_or_default().as_bytes()),
            (Source::Disk, Some(folder), Some(name)) => {
                visit(reader.read(folder, name.as_ref(), limit)?)
            }
            _ => visit(&[]),
        })
    }
}

/// A start's handle. Every folder below is opened from it, so that waiting ones hold none open.
#[derive(Clone)]
struct Origin {
    /// None for a folder that is not on disk.
    handle: Option<Arc<Dir>>,
    path: Arc<Path>,
}

impl Origin {
    fn open(&self, below: &Path) -> Option<Dir> {
        self.handle.as_ref()?.open_dir_nofollow(below.strip_prefix(&self.path).ok()?).ok()
    }
}

enum Pending {
    Start(Allowed),
    Inner { path: PathBuf, origin: Origin, rules: Rules },
}

pub(crate) struct Walk<'a> {
    view: &'a View,
    overlay: BTreeMap<&'a Path, Held<'a>>,
    starts: Vec<PathBuf>,
    /// The next is at the back.
    pending: VecDeque<Pending>,
    shallow_first: bool,
    folder: Option<Arc<Dir>>,
    files: VecDeque<Entry<'a>>,
    reader: Reader,
}

impl<'a> Walk<'a> {
    /// Where one start lies inside another, its files still come only once.
    pub(crate) fn new(view: &'a View, starts: impl IntoIterator<Item = Allowed>) -> Self {
        let mut walk = Self {
            view,
            overlay: view.overlay().collect(),
            starts: Vec::new(),
            pending: VecDeque::new(),
            shallow_first: false,
            folder: None,
            files: VecDeque::new(),
            reader: Reader::default(),
        };
        for start in starts {
            if !walk.starts.iter().any(|known| known == start.path()) {
                walk.starts.push(start.path().to_owned());
                walk.pending.push_front(Pending::Start(start));
            }
        }
        walk
    }

    /// The folders that are open in the editor.
    pub(crate) fn of_folders(view: &'a View) -> Self {
        Self::new(view, view.policy().folders.iter().filter_map(|it| view.allow(it).ok()))
    }

    /// Those, and then the rest of their repositories.
    pub(crate) fn of_repositories(view: &'a View) -> Self {
        let starts = view.policy().folders.iter().chain(&view.policy().repositories);
        Self::new(view, starts.filter_map(|it| view.allow(it).ok()))
    }

    /// Level by level, so that a walk that is cut short has not spent itself in one deep folder.
    pub(crate) fn shallow_first(self) -> Self {
        Self { shallow_first: true, ..self }
    }

    /// What one folder holds, ignored or not.
    pub(crate) fn list(view: &'a View, folder: &Allowed) -> Vec<Entry<'a>> {
        let mut walk = Self::new(view, []);
        let (handle, _) = walk.descend(folder);
        let entries = walk.entries(folder.path(), handle.as_ref());
        entries.into_iter().filter_map(|(name, it)| walk.admit(folder.path(), &name, it)).collect()
    }

    pub(crate) fn paths(self) -> impl Iterator<Item = PathBuf> {
        self.flat_map(|batch| batch.files).map(|file| file.path)
    }

    /// Opens a start, gathering the ignore files on the way to it.
    fn descend(&mut self, start: &Allowed) -> (Option<Dir>, Rules) {
        let mut path = start.area().to_owned();
        let mut handle = disk::open_area(start).ok();
        let mut rules = Rules::default();
        let mut ignored = false;
        for part in start.within() {
            let Some(folder) = handle else { break };
            let ignores = &self.view.workspace.ignores;
            rules =
                ignores.inside(&rules, (&path, &folder), |it| folder.exists(it), &mut self.reader);
            path.push(part);
            ignored |= rules.ignore(&path, true);
            handle = folder.open_dir_nofollow(part).ok();
        }
        // Who names an ignored folder, such as a dependency, wants all that is in it.
        (handle, if ignored { Rules::default() } else { rules })
    }

    /// A folder's names with the overlay merged in. `None` stands for a link.
    fn entries(&self, path: &Path, handle: Option<&Dir>) -> BTreeMap<String, Option<Source<'a>>> {
        let on_disk = handle.and_then(|it| it.entries().ok()).into_iter().flatten();
        let mut entries: BTreeMap<_, _> = on_disk
            .map_while(Result::ok)
            .filter_map(|entry| {
                let mut kind = entry.file_type().ok()?;
                if kind == cap_std::fs::FileType::unknown() {
                    // Some network file systems leave the type out of a listing.
                    kind = entry.metadata().ok()?.file_type();
                }
                let source = match kind {
                    kind if kind.is_file() => Some(Source::Disk),
                    kind if kind.is_dir() => Some(Source::Folder),
                    kind if kind.is_symlink() => None,
                    _ => return None,
                };
                Some((entry.file_name().into_string().ok()?, source))
            })
            .collect();
        for (held_path, &held) in self.overlay.range(path..) {
            let Ok(rest) = held_path.strip_prefix(path) else { break };
            let mut parts = rest.iter();
            let Some(name) = parts.next().and_then(|name| name.to_str()) else { continue };
            match (parts.next(), held.exists()) {
                (None, true) => entries.insert(name.to_owned(), Some(Source::Held(held))),
                (None, false) => entries.remove(name),
                (Some(_), true) => entries.insert(name.to_owned(), Some(Source::Folder)),
                (Some(_), false) => None,
            };
        }
        entries
    }

    fn admit(&self, folder: &Path, name: &str, source: Option<Source<'a>>) -> Option<Entry<'a>> {
        let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
        path.extend([folder, name.as_ref()]);
        let source = source.or_else(|| self.view.kind(&path).map(Source::Link))?;
        let entry = Entry { path, source };
        let withheld = self.view.policy().withholds(&entry.path, entry.is_folder()).is_some();
        (paths::is_nameable(name) && !withheld).then_some(entry)
    }

    fn enter(&mut self, pending: Pending) {
        let (path, origin, mut rules) = match pending {
            Pending::Start(start) => {
                let (handle, rules) = self.descend(&start);
                self.folder = handle.map(Arc::new);
                let origin = Origin { handle: self.folder.clone(), path: start.path().into() };
                (start.path().to_owned(), origin, rules)
            }
            Pending::Inner { path, origin, rules } => {
                self.folder = origin.open(&path).map(Arc::new);
                (path, origin, rules)
            }
        };
        let entries = self.entries(&path, self.folder.as_deref());
        if let Some(folder) = &self.folder {
            let has = |name: &str| entries.contains_key(name);
            let ignores = &self.view.workspace.ignores;
            rules = ignores.inside(&rules, (&path, folder), has, &mut self.reader);
        }
        let mut inner = Vec::new();
        for (name, source) in entries {
            let Some(entry) = self.admit(&path, &name, source) else { continue };
            match entry.source {
                _ if rules.ignore(&entry.path, entry.is_folder()) => {}
                Source::Link(Kind::Folder) => {}
                Source::Folder if self.starts.contains(&entry.path) => {}
                Source::Folder => inner.push(entry.path),
                _ => self.files.push_back(entry),
            }
        }
        let inner = inner.into_iter().map(|path| Pending::Inner {
            path,
            origin: origin.clone(),
            rules: rules.clone(),
        });
        if self.shallow_first {
            inner.for_each(|folder| self.pending.push_front(folder));
        } else {
            self.pending.extend(inner.rev());
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Batch<'a>;

    fn next(&mut self) -> Option<Batch<'a>> {
        while self.files.is_empty() {
            let pending = self.pending.pop_back()?;
            self.enter(pending);
        }
        let files = self.files.drain(..self.files.len().min(BATCH_FILES)).collect();
        Some(Batch { folder: self.folder.clone(), files })
    }
}
