//! The workspace, and a view of it at one moment: staged files over open buffers over the disk.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use ropey::Rope;
use tokio_util::sync::CancellationToken;

use crate::ignores::Ignores;
use crate::index::Index;
use crate::listing::ListingCache;
use crate::mask::Values;
use crate::page::PAGE_BYTES;
use crate::policy::{Allowed, Policy};
use crate::{Error, disk, paths, secret};

#[derive(Debug, Clone)]
pub struct Buffer {
    pub text: Rope,
    pub version: i32,
}

/// A snapshot of the editor's open files.
pub type Buffers = Arc<HashMap<PathBuf, Buffer>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

/// What outlives a view: the policy, and caches.
pub struct Workspace {
    pub(crate) policy: Policy,
    pub(crate) ignores: Ignores,
    pub(crate) listings: ListingCache,
    pub(crate) index: Index,
    /// Called when a walk has seen the project's files.
    pub(crate) after_walk: fn(&View),
    caches: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Workspace {
    pub(crate) fn new(
        policy: Policy,
        listings: ListingCache,
        index: Index,
        after_walk: fn(&View),
    ) -> Self {
        Self {
            policy,
            ignores: Ignores::default(),
            listings,
            index,
            after_walk,
            caches: Mutex::default(),
        }
    }

    /// The one cache of this type. Each belongs to a module that builds on the view.
    pub(crate) fn cache<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut caches = self.caches.lock();
        let known = caches.iter().find_map(|cache| Arc::clone(cache).downcast().ok());
        known.unwrap_or_else(|| {
            let cache = Arc::new(T::default());
            caches.push(cache.clone());
            cache
        })
    }

    pub fn root(&self) -> &Path {
        &self.policy.folders[0]
    }

    pub fn view(self: &Arc<Self>, buffers: Buffers) -> View {
        View {
            workspace: Arc::clone(self),
            buffers,
            staged: Arc::default(),
            moved: Arc::default(),
            cancel: CancellationToken::new(),
            page_bytes: PAGE_BYTES,
            takes_full_paths: false,
        }
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Workspace").field(&self.policy.folders).finish()
    }
}

#[derive(Debug, Clone)]
pub struct View {
    pub(crate) workspace: Arc<Workspace>,
    buffers: Buffers,
    staged: Arc<BTreeMap<PathBuf, Option<Arc<str>>>>,
    /// Where each staged file that was moved came from.
    moved: Arc<HashMap<PathBuf, PathBuf>>,
    pub(crate) cancel: CancellationToken,
    pub(crate) page_bytes: usize,
    takes_full_paths: bool,
}

/// What stands in front of the disk at one path.
#[derive(Clone, Copy)]
pub(crate) enum Overlaid<'a> {
    Staged(&'a Arc<str>),
    Buffer(&'a Rope),
    Deleted,
}

impl Overlaid<'_> {
    pub(crate) fn text(self) -> Option<Arc<str>> {
        match self {
            Self::Staged(text) => Some(Arc::clone(text)),
            Self::Buffer(rope) => Some(String::from(rope).into()),
            Self::Deleted => None,
        }
    }

    pub(crate) fn exists(self) -> bool {
        !matches!(self, Self::Deleted)
    }
}

/// A file's text, and whether bytes that are not UTF-8 were replaced in it.
pub(crate) struct Content {
    pub text: Arc<str>,
    pub lossy: bool,
}

impl View {
    /// Once `cancel` fires, the searches of this view and of its clones stop within a few files.
    /// Those that can fail give [`Error::Cancelled`]; the others give what they had found.
    #[must_use]
    pub fn with_cancel(self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self }
    }

    /// To be asked after a walk, which ends early on a cancel.
    /// Its results are paged at this size, if that is below the usual one.
    #[must_use]
    pub fn with_page_bytes(self, bytes: usize) -> Self {
        Self { page_bytes: bytes.min(PAGE_BYTES), ..self }
    }

    /// It also reads a file outside the workspace that is named by its full path, secrets aside.
    /// Only for a name that the user has typed.
    #[must_use]
    pub fn with_full_paths(self) -> Self {
        Self { takes_full_paths: true, ..self }
    }

    pub(crate) fn check_cancel(&self) -> Result<(), Error> {
        if self.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// `None` marks a file that is staged to go.
    #[must_use]
    pub fn with_staged(self, staged: BTreeMap<PathBuf, Option<Arc<str>>>) -> Self {
        Self { staged: Arc::new(staged), ..self }
    }

    /// The view after net changes, in place of whatever was staged.
    #[must_use]
    pub fn with_net(self, net: &[text::Change]) -> Self {
        let gone = net.iter().filter_map(|change| Some((change.vacates()?.to_owned(), None)));
        let after = net.iter().filter_map(|change| change.after.clone());
        let staged = gone.chain(after.map(|file| (file.path, Some(file.text)))).collect();
        let moved =
            net.iter().filter_map(|it| Some((it.occupies()?.to_owned(), it.vacates()?.to_owned())));
        Self { moved: Arc::new(moved.collect()), ..self.with_staged(staged) }
    }

    pub fn is_staged(&self, path: &Path) -> bool {
        self.staged.contains_key(path)
    }

    pub fn moved_from(&self, path: &Path) -> Option<&Path> {
        self.moved.get(path).map(PathBuf::as_path)
    }

    /// Stages one more change, without copying the others.
    pub fn stage(&mut self, change: &text::Change) {
        let staged = Arc::make_mut(&mut self.staged);
        staged.extend(change.vacates().map(|path| (path.to_owned(), None)));
        staged.extend(change.after.clone().map(|file| (file.path, Some(file.text))));
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    /// The name that resolves back to `path`: relative in the first folder, its repository and
    /// the open folders beside it, and absolute elsewhere.
    pub fn name(&self, path: &Path) -> String {
        let (root, policy) = (self.root(), self.policy());
        let ceiling = || {
            let shared = |it: &&PathBuf| root.starts_with(it) && path.starts_with(it);
            let beside = |it: &PathBuf| it.parent() == root.parent() && path.starts_with(it);
            let above = policy.repositories.iter().chain(&policy.folders).find(shared);
            let parent = || root.parent().filter(|_| policy.folders.iter().any(beside));
            above.map(PathBuf::as_path).or_else(parent)
        };
        let unmistakable =
            |name: String| if self.starts_with_folder(&name) { format!("./{name}") } else { name };
        paths::relative(root, root, path)
            .map(unmistakable)
            .or_else(|| paths::relative(root, ceiling()?, path))
            .unwrap_or_else(|| paths::slashed(path))
    }

    /// The real path of something that may be read. It need not exist.
    pub fn resolve(&self, name: &str) -> Result<PathBuf, Error> {
        Ok(self.allow_name(name)?.path().to_owned())
    }

    /// The same for something that may be created, edited, moved or deleted.
    pub fn resolve_for_change(&self, name: &str) -> Result<PathBuf, Error> {
        let allowed = self.allow_name(name)?;
        self.policy().allow_change(&allowed, name)?;
        Ok(allowed.path().to_owned())
    }

    /// Whether a name's first part means one of several open folders.
    pub fn starts_with_folder(&self, name: &str) -> bool {
        paths::base_of(&self.policy().folders, name) != self.root()
    }

    /// The innermost open folder that holds a path. Writing into one that has been renamed or
    /// removed would make it again, so that is an error.
    pub fn folder_of(&self, path: &Path) -> Result<&Path, Error> {
        let folders = self.policy().folders.iter().filter(|folder| path.starts_with(folder));
        match folders.max() {
            Some(folder) if folder.is_dir() => Ok(folder),
            Some(folder) => Err(Error::NotAFolder(folder.display().to_string())),
            None => Err(Error::Outside(self.name(path))),
        }
    }

    /// Where a file goes when `name` is its own in another case, on a disk that ignores case.
    pub fn recased(&self, path: &Path, name: &str) -> Option<PathBuf> {
        let recased = self.allow(path).ok()?.recased(&self.spelled(name).ok()?)?;
        let is_itself = |it: &Path| it == path || it == recased.path();
        is_itself(&self.resolve(name).ok()?).then(|| recased.path().to_owned())
    }

    /// `None` also for what may not be read.
    pub fn kind(&self, path: &Path) -> Option<Kind> {
        self.kind_of(&self.allow(path).ok()?)
    }

    /// Whether the name's last part is itself a link.
    pub fn is_link(&self, name: &str) -> bool {
        self.spelled(name).is_ok_and(|path| path.is_symlink())
    }

    /// A file's exact text, without a byte order mark. It is not masked, so it is not for a model.
    pub fn text(&self, path: &Path) -> Result<Arc<str>, Error> {
        let name = self.name(path);
        match self.content(&self.allow(path)?, &name)? {
            Content { lossy: true, .. } => Err(Error::NotUtf8(name)),
            Content { text, .. } => Ok(text),
        }
    }

    /// The text for looking at, not for editing.
    pub(crate) fn readable(&self, path: &Path) -> Option<Arc<str>> {
        Some(self.content(&self.allow(path).ok()?, "").ok()?.text)
    }

    /// What to mask in a message that may quote this file. `None` if the file may not be read.
    pub fn masked_values(&self, path: &Path) -> Option<Values> {
        Some(Values::of_file(path, &self.readable(path)?))
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.workspace.policy
    }

    fn spelled(&self, name: &str) -> Result<PathBuf, Error> {
        let policy = self.policy();
        paths::spelled(paths::base_of(&policy.folders, name), policy.home.as_deref(), name)
    }

    pub(crate) fn allow_name(&self, name: &str) -> Result<Allowed, Error> {
        let spelled = self.spelled(name)?;
        let is_full = Path::new(name).is_absolute() || name.starts_with("~/");
        match self.allow_spelled(&spelled, name) {
            Err(Error::Outside(_)) if self.takes_full_paths && is_full => {
                self.policy().allow_outside(&spelled, name)
            }
            allowed => allowed,
        }
    }

    pub(crate) fn allow(&self, path: &Path) -> Result<Allowed, Error> {
        self.allow_spelled(&self.root().join(path), &self.name(path))
    }

    fn allow_spelled(&self, spelled: &Path, name: &str) -> Result<Allowed, Error> {
        let allowed = self.policy().allow(spelled, name)?;
        // The disk still has the old spelling of a file that is staged to change its case.
        Ok(allowed.recased(spelled).filter(|it| self.is_staged(it.path())).unwrap_or(allowed))
    }

    pub(crate) fn kind_of(&self, allowed: &Allowed) -> Option<Kind> {
        let path = allowed.path();
        let holds_files = || {
            let inside = |it: &&PathBuf| it.starts_with(path);
            let staged = self.staged.range(path.to_owned()..).map(|(it, _)| it).take_while(inside);
            let mut files = staged.chain(self.buffers.keys().filter(inside));
            files.any(|file| self.overlaid(file).is_some_and(Overlaid::exists))
        };
        match (self.overlaid(path), path.metadata()) {
            (Some(held), _) if held.exists() => Some(Kind::File),
            (None, Ok(found)) => Some(if found.is_dir() { Kind::Folder } else { Kind::File }),
            _ => holds_files().then_some(Kind::Folder),
        }
    }

    pub(crate) fn content(&self, allowed: &Allowed, name: &str) -> Result<Content, Error> {
        let refuse_key = |content: &[u8]| {
            if secret::holds_private_key(content) {
                return Err(Error::Withheld { name: name.to_owned(), why: secret::HOLDS_KEY });
            }
            Ok(())
        };
        if let Some(held) = self.overlaid(allowed.path()) {
            let missing = || Error::Missing { name: name.to_owned(), nearest: None };
            let text = held.text().ok_or_else(missing)?;
            refuse_key(text.as_bytes())?;
            return Ok(Content { text, lossy: false });
        }
        let bytes = disk::read(allowed, name)?;
        refuse_key(&bytes)?;
        if disk::is_binary(&bytes) {
            return Err(Error::Binary(name.to_owned()));
        }
        let bytes = disk::without_mark(&bytes);
        Ok(match str::from_utf8(bytes) {
            Ok(text) => Content { text: text.into(), lossy: false },
            Err(_) => Content { text: String::from_utf8_lossy(bytes).into(), lossy: true },
        })
    }

    pub(crate) fn overlaid(&self, path: &Path) -> Option<Overlaid<'_>> {
        match self.staged.get(path) {
            Some(staged) => Some(staged.as_ref().map_or(Overlaid::Deleted, Overlaid::Staged)),
            None => self.buffers.get(path).map(|buffer| Overlaid::Buffer(&buffer.text)),
        }
    }

    /// Every path that is staged or open, whether or not it may be read.
    pub(crate) fn overlay(&self) -> impl Iterator<Item = (&Path, Overlaid<'_>)> {
        let open = self.buffers.keys().filter(|path| !self.staged.contains_key(*path));
        self.staged
            .keys()
            .chain(open)
            .filter_map(|path| Some((path.as_path(), self.overlaid(path)?)))
    }
}
