//! The plan as data: parse, lint, merge.
