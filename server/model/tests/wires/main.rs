//! The crate against scripted servers on loopback.

mod choosing;
mod effort;
mod faults;
mod keys;
mod quirks;
mod script;
mod server;
mod turns;
