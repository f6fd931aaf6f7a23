//! What the sandbox is asked to run, and what came of it.

use std::path::PathBuf;

use config::{Config, Limits};
use workspace::View;

use crate::Ran;

pub struct Job {
    pub words: Vec<String>,
    /// What the command is to see.
    pub view: View,
    pub read_roots: Vec<PathBuf>,
    pub limits: Limits,
    /// Whether to forget the source files that earlier commands created. Build output stays.
    pub fresh: bool,
    pub stdin: Option<String>,
    /// The secret files that the user lets commands read.
    pub shown: Vec<PathBuf>,
    pub network: bool,
    /// Names what earlier commands of the same draft installed. With `network`, this one adds to it.
    pub install: Option<u64>,
}

impl Job {
    pub fn new(words: Vec<String>, view: View, config: &Config, fresh: bool) -> Self {
        let read_roots = config.read_roots.clone();
        Self { read_roots, limits: config.limits, fresh, ..Self::plain(words, view) }
    }

    pub(crate) fn plain(words: Vec<String>, view: View) -> Self {
        Self {
            words,
            view,
            read_roots: Vec::new(),
            limits: Limits::default(),
            fresh: true,
            stdin: None,
            shown: Vec::new(),
            network: false,
            install: None,
        }
    }
}

pub struct Rehearsed {
    pub ran: Ran,
    /// The source files that the command changed, each with its new text or `None` if it is gone.
    pub changed: Vec<(PathBuf, Option<String>)>,
    /// The project's secret files, which were hidden from it.
    pub hidden: Vec<PathBuf>,
    /// Those of them that it saw with their keys overwritten.
    pub stand_ins: Vec<PathBuf>,
}
