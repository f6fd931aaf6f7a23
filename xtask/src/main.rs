//! Set-up, tests and benchmarks for working on plan-ls.

fn main() {}
