//! The `tdls` program.

mod features;

fn main() {}
