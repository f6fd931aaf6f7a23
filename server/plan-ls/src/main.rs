//! A language server that gives any editor a plan mode.

mod cli;
mod files;
mod lsp;

fn main() {}
