//! The crate against scripted servers on loopback.

mod chatgpt;
mod choosing;
mod clouds;
mod cost;
mod editor;
mod effort;
mod faults;
mod hosted;
mod images;
mod keys;
mod quirks;
mod script;
mod server;
mod turns;
