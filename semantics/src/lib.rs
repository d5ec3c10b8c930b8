//! The salsa database of one root.
//!
//! It knows nothing of LSP or of instruction selection, and reads files only through the
//! [`FileSystem`] that it is given.

mod database;

pub use database::{Database, FileSystem};
