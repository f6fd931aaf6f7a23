//! One tool loop, for planning and for building.
//!
//! Nothing here can write. Planning is handed a read-only [`workspace::View`] and the plan's page;
//! building is handed a [`Stage`], which is plain memory.

mod briefing;
mod builder;
mod calls;
mod chat;
mod explorer;
mod facts;
mod guided;
mod instructions;
mod memory;
mod outside;
mod pattern;
mod planner;
mod stuck;
mod tools;
mod turn;
mod user;

pub use builder::{Order, Stage};
pub use calls::trail;
pub use facts::WorkspaceFacts;
pub use memory::{Memory, Thread};
pub use outside::{Outside, OutsideTool};
pub use planner::PlanPage;
pub use tools::arguments;
pub use turn::{Error, Turn};
pub use user::{Event, Message, User};
