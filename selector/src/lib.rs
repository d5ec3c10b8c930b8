//! Instruction selection.

mod codes;
pub mod cpp;
pub mod dag;
pub mod matcher;
pub mod sample;

pub use codes::codes;
