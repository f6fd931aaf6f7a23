//! Recovery keeps a copy of every file that it overwrites or removes.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The default keeps none. That is for the process that wrote the files a moment ago, which must be
/// able to take them back on a full disk.
#[derive(Default)]
pub struct Copies {
    folder: Option<PathBuf>,
    /// The folder that the copies' names are relative to.
    top: PathBuf,
    any: bool,
}

impl Copies {
    pub fn new<'a>(journal: &Path, paths: impl Iterator<Item = &'a Path>) -> Self {
        let shared =
            |a: &'a Path, b: &Path| a.ancestors().find(|it| b.starts_with(it)).unwrap_or(a);
        let top = paths.filter_map(Path::parent).reduce(|a, b| shared(a, b));
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let folder = Some(journal.join("copies").join(time.to_string()));
        Self { folder, top: top.map(Path::to_owned).unwrap_or_default(), any: false }
    }

    /// Copies the file at `path`, which the user knows as `name`.
    pub fn keep(&mut self, path: &Path, name: &Path) -> io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        let mut copy = folder.join(name.strip_prefix(&self.top).map_err(io::Error::other)?);
        while copy.exists() {
            copy.as_mut_os_string().push("~");
        }
        self.any = true;
        session::write_private(&copy, &std::fs::read(path)?)
    }

    /// Where they are, if there are any.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|_| self.any)
    }
}
