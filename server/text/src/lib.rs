//! Positions, paths, diffs and change sets.
