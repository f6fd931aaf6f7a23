//! Every story, as modules of one test binary.

mod actions;
mod bad_input;
mod control;
mod diagnostics;
mod export;
mod flow;
mod gateway;
mod guided;
mod helix;
mod landing;
mod language;
mod leaks;
mod neovim;
mod never_lost;
mod profiles;
mod questions;
mod read_only;
mod research;
mod review;
mod sample;
mod size_of_work;
mod staging;
mod terminal;
mod together;
mod tokens;
mod usable;
