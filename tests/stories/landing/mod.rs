//! Edits land exactly: in each editor, simulated and real, and from the terminal.

mod bytes;
mod killed;
mod races;
mod refusals;
mod replay;
mod user;
