//! Positions, paths, diffs and change sets. Nothing here does I/O.

mod edit;
mod fingerprint;
mod path;
mod position;
mod printable;

pub use edit::{Edit, apply, diff};
pub use fingerprint::fingerprint;
pub use path::normalize;
pub use position::{Encoding, Position};
pub use printable::printable;
