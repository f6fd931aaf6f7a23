//! The terminal as an editor: no buffers, a progress line, and changes that go to the disk.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use session::{ApplyError, Editor, Event, Landed, Level};
use text::Change;

use super::print;
use crate::disk;

pub struct Terminal {
    /// The workspace's state folder.
    store: PathBuf,
    /// Draws nothing unless standard error is a terminal.
    spinner: Mutex<Option<ProgressBar>>,
    last_message: Mutex<String>,
    has_spent: AtomicBool,
}

impl Terminal {
    pub fn new(store: PathBuf) -> Self {
        Self {
            store,
            spinner: Mutex::default(),
            last_message: Mutex::default(),
            has_spent: false.into(),
        }
    }

    /// Whether a model has been asked.
    pub fn has_spent(&self) -> bool {
        self.has_spent.load(Ordering::Relaxed)
    }
}

#[async_trait]
impl Editor for Terminal {
    async fn apply(&self, changes: &[Change]) -> Result<Landed, ApplyError> {
        disk::apply(changes, &self.store)
    }

    fn notify(&self, level: Level, message: &str) {
        // A broken config is reported at the start, and again by the turn that it stops.
        if level == Level::Hint
            || std::mem::replace(&mut *self.last_message.lock(), message.to_owned()) == message
        {
            return;
        }
        match &*self.spinner.lock() {
            Some(spinner) => spinner.suspend(|| print::advice(level, message)),
            None => print::advice(level, message),
        }
    }

    fn event(&self, _: &str, _: u64, event: &Event) {
        self.has_spent.fetch_or(matches!(event, Event::Usage { .. }), Ordering::Relaxed);
        let Event::Output { text: line } = event else { return };
        let print = || drop(writeln!(std::io::stdout(), "{}", text::printable(line)));
        self.spinner.lock().as_ref().map_or_else(print, |spinner| spinner.suspend(print));
    }

    fn progress(&self, activity: Option<&str>) {
        let mut spinner = self.spinner.lock();
        match activity {
            Some(activity) => spinner
                .get_or_insert_with(new_spinner)
                .set_message(text::printable(activity).replace('\n', " ")),
            None => spinner.take().iter().for_each(ProgressBar::finish_and_clear),
        }
    }
}

fn new_spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3.dim} {wide_msg}")
        .expect("a valid template");
    let spinner = ProgressBar::new_spinner().with_style(style);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
