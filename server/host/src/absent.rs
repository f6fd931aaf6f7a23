//! Stands for the sandbox on the systems that have none.

use std::path::PathBuf;

use crate::{Job, OnLine, Rehearsed};

pub enum Sandbox {}

impl Sandbox {
    pub async fn probe(_folder: PathBuf, _workspace: &[PathBuf]) -> Result<Self, String> {
        Err("it needs Linux, or WSL 2 on Windows".to_owned())
    }

    pub async fn run(&self, _job: Job, _on_line: OnLine<'_>) -> Result<Rehearsed, String> {
        match *self {}
    }
}
