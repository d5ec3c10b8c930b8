//! The salsa database of one root.
//!
//! Its inputs are files, folders, the root's settings and the root's latest `World`. The program,
//! each part of the target model and its findings are queries, and the crates above add theirs.
//! The evaluator stays outside: it takes [`Database::program`], and gives [`Database::set_world`]
//! its result.
//!
//! This crate knows nothing of LSP or of instruction selection, and reaches the disk only through
//! the [`FileSystem`] that it is given.

mod database;
mod digests;
mod files;
mod findings;
pub mod fixture;
mod model;
mod program;
#[cfg(test)]
mod tests;
pub mod threads;
mod world;

pub use database::{Database, Db, is_cancellation};
pub use digests::{Digest, Digests, is_numbered};
pub use files::{Entry, FileInput, FileSystem, Stored};
pub use program::RootSettings;
