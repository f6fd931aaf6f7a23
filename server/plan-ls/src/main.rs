//! A language server that gives any editor a plan mode.

fn main() {}
