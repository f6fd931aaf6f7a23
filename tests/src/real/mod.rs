//! Thin drivers for real editors, found on `PATH`. Stories that use them are `#[ignore]`d.

mod helix;
mod neovim;
mod tmux;

pub use helix::Helix;
pub use neovim::Neovim;
pub use tmux::Tmux;

use crate::{Story, binary};
use std::process::Command;

/// A program that finds the fresh `plan-ls` on its `PATH`. Its XDG folders are under the story's home.
fn command(story: &Story, program: &str) -> Command {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders =
        [binary().parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&path));
    let mut command = story.command(program);
    command.env("PATH", std::env::join_paths(folders).unwrap()).env("LANG", "C.UTF-8");
    command
}
