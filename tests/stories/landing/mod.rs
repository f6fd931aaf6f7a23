//! Edits land exactly: in each editor, simulated and real, and from the terminal.

mod bytes;
mod first_format;
mod killed;
mod lost_work;
mod races;
mod refusals;
mod replay;
mod undo;
mod user;
mod utf16;
