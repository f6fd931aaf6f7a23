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
}

impl Job {
    pub fn new(words: Vec<String>, view: View, config: &Config, fresh: bool) -> Self {
        Self {
            words,
            view,
            read_roots: config.read_roots.clone(),
            limits: config.limits,
            fresh,
            stdin: None,
        }
    }
}

pub struct Rehearsed {
    pub ran: Ran,
    /// The source files that the command changed, each with its new text or `None` if it is gone.
    pub changed: Vec<(PathBuf, Option<String>)>,
    /// The file names of what was hidden from it.
    pub hidden: Vec<String>,
}
