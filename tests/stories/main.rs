//! Every story, as modules of one test binary.
#![expect(clippy::disallowed_methods, reason = "stories set up files and start programs")]

mod actions;
mod ahead;
mod arbitrary_calls;
mod bad_input;
mod case;
#[cfg(target_os = "linux")]
mod commands;
mod contract;
mod control;
mod diagnostics;
mod draft;
mod explore;
mod export;
mod few_turns;
mod first_format;
mod flow;
#[cfg(target_os = "linux")]
mod gateway;
mod git;
mod guided;
mod helix;
mod highlights;
mod hooks;
mod installs;
mod instructions;
mod landing;
mod language;
mod leaks;
mod manual;
mod masks;
mod mcp;
mod neovim;
mod neovim_draft;
mod never_lost;
mod opening;
mod profiles;
mod providers;
mod questions;
mod read_only;
mod research;
mod restarts;
mod review;
mod sample;
mod several_plans;
mod size_of_work;
mod slips;
mod staging;
mod surroundings;
mod survival;
mod terminal;
mod together;
mod tokens;
mod usable;
mod web;
mod windows;
