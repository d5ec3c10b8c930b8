//! Instruction selection: from a sample to the instructions that `llc` would select for it.
//!
//! Each module uses only those before it: [`dag`], [`cpp`], the subtarget, [`sample`], [`matcher`],
//! and then [`replay`] and [`lints`].
//! The context of a question, which holds what each of them has worked out, is shared by all.
//! This crate never knows syntax trees, LSP or the disk.

mod codes;
mod context;
pub mod cpp;
pub mod dag;
pub mod lints;
pub mod matcher;
mod queries;
pub mod replay;
pub mod sample;
mod subtarget;
mod vocabulary;

pub use codes::{areas, codes};
pub use queries::{Answer, SharedAnswer, library};
