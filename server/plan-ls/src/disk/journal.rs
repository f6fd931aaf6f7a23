//! The steps of an apply and how many of them were begun, both on the device before a file is
//! touched. So recovery knows which files are ours, and it can itself be killed and run again.

use std::cmp::Ordering;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::first_format;
use super::step::{self, Progress, Step, at};

const STEPS: &str = "steps.json";
/// Its length is the number of steps begun, or one more than all once they are done. A length
/// changes whole or not at all, and takes no room on a full disk.
const BEGUN: &str = "begun";
const NAMED_FILES: usize = 5;

#[derive(Serialize, Deserialize)]
struct Stored {
    steps: Vec<Step>,
    /// It was converted from the first format, whose writer emptied each file first.
    converted: bool,
}

pub struct Journal {
    folder: PathBuf,
    stored: Stored,
    begun: File,
}

impl Journal {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(STEPS).exists() || first_format::find(folder).is_some()
    }

    pub fn begin(folder: &Path, steps: Vec<Step>) -> io::Result<Self> {
        at(folder, Self::store(folder, Stored { steps, converted: false }, 0))
    }

    /// The journal of an apply that did not end.
    pub fn open(folder: &Path) -> io::Result<Option<Self>> {
        let open = || {
            if let Some(path) = first_format::find(folder) {
                let (steps, begun) = first_format::convert(&path)?;
                let journal = Self::store(folder, Stored { steps, converted: true }, begun)?;
                return step::remove(&path).map(|()| journal);
            }
            Self::of(folder, serde_json::from_slice(&fs::read(folder.join(STEPS))?)?)
        };
        Self::is_in(folder).then(|| at(folder, open())).transpose()
    }

    fn of(folder: &Path, stored: Stored) -> io::Result<Self> {
        let begun = os::lock_file(&folder.join(BEGUN))?;
        Ok(Self { folder: folder.to_owned(), stored, begun })
    }

    fn store(folder: &Path, stored: Stored, begun: usize) -> io::Result<Self> {
        let journal = Self::of(folder, stored)?;
        journal.set_begun(begun)?;
        session::write_private(&folder.join(STEPS), &serde_json::to_vec(&journal.stored)?)?;
        Ok(journal)
    }

    pub fn touches(&self, folders: &[PathBuf]) -> bool {
        self.paths().any(|path| folders.iter().any(|folder| path.starts_with(folder)))
    }

    pub fn run(&self) -> io::Result<()> {
        for (step, begun) in self.stored.steps.iter().zip(1..) {
            self.set_begun(begun)?;
            step.make()?;
        }
        self.set_begun(self.stored.steps.len() + 1)?;
        // The change set has landed whatever happens now, and the next run clears up if this fails.
        if let Err(error) = self.clear_up(&mut Copies::default()) {
            tracing::warn!("could not remove a deleted file: {error}");
        }
        Ok(())
    }

    /// After a step of this very process failed.
    pub fn roll_back(&self) -> io::Result<()> {
        self.reverse(&mut Copies::default()).map(drop)
    }

    /// Keeps a change set that was finished, by us or by hand, and takes back our part of any other.
    /// Returns what to tell the user.
    pub fn recover(self) -> io::Result<String> {
        let mut copies = Copies::new(&self.folder, self.paths());
        let (begun, mut is_finished) = (self.begun()?, true);
        for (index, step) in self.stored.steps.iter().enumerate() {
            is_finished = is_finished && !step.is_open(self.progress(index, begun))?;
        }
        let mut report = "An interrupted apply ".to_owned();
        if is_finished {
            self.clear_up(&mut copies)?;
            report += "has nothing left to do, so the files stay as they are.";
        } else {
            let left = self.reverse(&mut copies)?;
            report += "was rolled back.";
            for path in left.iter().take(NAMED_FILES) {
                report += &format!(" {} was left alone, as it has changed since.", path.display());
            }
            if left.len() > NAMED_FILES {
                report += &format!(" So were {} more.", left.len() - NAMED_FILES);
            }
        }
        if let Some(folder) = copies.folder() {
            report += &format!(" What was replaced or removed is kept in {}.", folder.display());
        }
        Ok(report)
    }

    /// Returns the files that were left alone.
    fn reverse(&self, copies: &mut Copies) -> io::Result<Vec<&Path>> {
        let mut left = Vec::new();
        let begun = self.begun()?;
        for (index, step) in self.stored.steps.iter().enumerate().take(begun).rev() {
            self.set_begun(index + 1)?;
            if !step.reverse(self.progress(index, begun), copies)? {
                left.push(step.path());
            }
        }
        left.sort();
        left.dedup();
        self.end().map(|()| left)
    }

    fn clear_up(&self, copies: &mut Copies) -> io::Result<()> {
        self.stored.steps.iter().try_for_each(|step| step.drop_spare(copies))?;
        self.end()
    }

    fn end(&self) -> io::Result<()> {
        at(&self.folder, step::remove(&self.folder.join(STEPS)))
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.stored.steps.iter().map(Step::path)
    }

    fn progress(&self, index: usize, begun: usize) -> Progress {
        match (index + 1).cmp(&begun) {
            Ordering::Less => Progress::Done,
            Ordering::Equal if self.stored.converted => Progress::UnderWayFromEmpty,
            Ordering::Equal => Progress::UnderWay,
            Ordering::Greater => Progress::NotBegun,
        }
    }

    fn begun(&self) -> io::Result<usize> {
        Ok(self.begun.metadata()?.len() as usize)
    }

    pub(super) fn set_begun(&self, count: usize) -> io::Result<()> {
        at(&self.folder, self.begun.set_len(count as u64).and_then(|()| self.begun.sync_data()))
    }
}
