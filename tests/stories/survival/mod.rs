//! What must not knock the server over.

mod kills;
mod limits;
mod odd_workspaces;
mod sequences;
mod traffic;
