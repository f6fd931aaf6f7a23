//! The language server.

pub mod apply;
pub mod documents;
pub mod profile;
