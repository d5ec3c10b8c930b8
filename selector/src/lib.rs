//! Instruction selection.

pub mod cpp;
pub mod dag;
pub mod matcher;
pub mod patterns;
pub mod sample;
