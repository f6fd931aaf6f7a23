//! Stands for the sandbox on the systems that have none.

use std::path::PathBuf;

use crate::{Job, OnLine, Rehearsed};

pub enum Sandbox {}

pub fn serve_sandbox() -> Option<std::process::ExitCode> {
    None
}

impl Sandbox {
    pub async fn probe(_folder: PathBuf, _workspace: &[PathBuf]) -> Result<Self, String> {
        Err("on Windows it needs WSL 2".to_owned())
    }

    pub fn describe(&self) -> String {
        match *self {}
    }

    pub fn has_loopback(&self) -> bool {
        match *self {}
    }

    pub async fn run(&self, _job: Job, _on_line: OnLine<'_>) -> Result<Rehearsed, String> {
        match *self {}
    }
}
