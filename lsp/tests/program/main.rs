//! Tests of the built program, as a shell and an editor use it.

mod client;
mod commands;
mod diff;
mod disk;
mod features;
mod lit;
mod manual;
mod projects;
mod protocol;
mod questions;
mod random;
mod reference;
mod samples;
// The mock of `llc` is a shell script.
#[cfg(unix)]
mod recording;
mod renames;
mod schedule;
mod selection;
mod setup;
mod tree;
mod triples;
mod windows;
