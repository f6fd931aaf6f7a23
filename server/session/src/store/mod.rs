//! One workspace's plans on disk. `docs/storage.md` gives the format.

mod consents;
pub(crate) mod disk;

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::disk::Keep;
use crate::{Editor, Level, PLAN_SUFFIX};

pub(crate) const FORMAT: u32 = 1;
pub(crate) const ABOUT: &str = "stored/about.json";
pub(crate) const WORK: &str = "stored/work.json";
pub(crate) const PLAN: &str = "stored/plan.md";
pub(crate) const CONVERSATION: &str = "stored/conversation.md";

/// What history needs to know of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct About {
    pub format: u32,
    /// The stem of its page's name.
    pub name: String,
    /// The first line of the task that started it.
    pub task: Option<String>,
    pub updated: Timestamp,
    pub archived: bool,
    /// Its copy in the workspace.
    pub file: Option<PlanFile>,
}

impl About {
    pub fn page_name(&self) -> String {
        format!("{}{PLAN_SUFFIX}", self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PlanFile {
    pub path: PathBuf,
    /// Of the text that we last wrote or read there. With any other, the file is no longer ours.
    pub fingerprint: u64,
}

/// A line of history.
#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub id: String,
    pub title: String,
    pub snippet: String,
    pub updated: Timestamp,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub(crate) about: About,
}

impl Entry {
    pub fn local_time(&self) -> String {
        crate::wording::local_time(self.updated)
    }
}

pub(crate) struct Store {
    pub folder: PathBuf,
    editor: Arc<dyn Editor>,
    complained: AtomicBool,
}

impl Store {
    pub fn new(folder: PathBuf, editor: Arc<dyn Editor>) -> Self {
        Self { folder, editor, complained: AtomicBool::new(false) }
    }

    /// The first failure is reported; work goes on in memory.
    pub fn check<T>(&self, result: io::Result<T>) -> Option<T> {
        result
            .inspect_err(|error| {
                if !self.complained.swap(true, Ordering::Relaxed) {
                    let message = format!(
                        "Plans cannot be stored in {}: {error}. Yours is kept only while the editor runs; export it, or set PLAN_LS_STATE_DIR.",
                        self.folder.display()
                    );
                    self.editor.notify(Level::Warning, &message);
                }
            })
            .ok()
    }

    pub fn write(&self, path: &Path, text: &str, keep: Keep) -> bool {
        self.check(disk::write(path, text.as_bytes(), keep)).is_some()
    }

    pub fn write_json(&self, path: &Path, value: &impl Serialize, keep: Keep) -> bool {
        let json = serde_json::to_vec(value).map_err(io::Error::from);
        self.check(json.and_then(|json| disk::write(path, &json, keep))).is_some()
    }

    pub fn about(&self, id: &str) -> Option<About> {
        let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| read_json(&self.folder.join(id).join(ABOUT))).flatten()
    }

    /// The newest plan, unless the user has archived that.
    pub fn latest(&self) -> Option<Entry> {
        self.entries().next().filter(|entry| !entry.about.archived)
    }

    /// Newest first. Records that hold only direct requests are not plans, and are left out.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let mut plans: Vec<_> =
            names(&self.folder).into_iter().filter_map(|id| Some((self.about(&id)?, id))).collect();
        plans.sort_by_key(|(about, _)| Reverse(about.updated));
        plans.into_iter().filter_map(|(about, id)| {
            let text = read_text(&self.folder.join(&id).join(PLAN)).unwrap_or_default();
            if text.trim().is_empty() && about.task.is_none() {
                return None;
            }
            let plan = plan::parse(&text);
            let title =
                plan.title.clone().or(about.task.clone()).unwrap_or_else(|| about.name.clone());
            Some(Entry { id, title, snippet: plan.snippet(), updated: about.updated, text, about })
        })
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let json = fs::read(path).ok()?;
    serde_json::from_slice(&json)
        .inspect_err(|error| tracing::warn!(?path, %error, "unreadable"))
        .ok()
}

/// A page or a plan as an editor would show it.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_start_matches(text::BYTE_ORDER_MARK).to_owned())
}

/// A folder's entries, sorted, without temporary files.
pub(crate) fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

/// Resolves the links in the part of a path that exists.
pub fn canonical(path: &Path) -> PathBuf {
    let resolve = |base: &Path| {
        let mut real = dunce::canonicalize(base).ok()?;
        real.extend(path.strip_prefix(base).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}
