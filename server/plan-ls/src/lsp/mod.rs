//! The language server: a thin shell that turns LSP into a session's commands and back.

mod actions;
mod apply;
mod commands;
mod compose;
mod connection;
mod documents;
mod editor;
mod handlers;
mod key_press;
mod language;
mod language_models;
mod outbox;
mod profile;
mod requests;
mod screen;
mod transport;

pub use transport::serve;
