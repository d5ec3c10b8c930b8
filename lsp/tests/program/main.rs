//! Tests of the built program, as a shell and an editor use it.

mod client;
mod commands;
mod disk;
mod features;
mod manual;
mod projects;
mod protocol;
mod random;
mod reference;
mod schedule;
mod selection;
mod tree;
mod triples;
