//! Editor features: plain functions from a snapshot and a place in the text to plain data.
//!
//! They know nothing of LSP. `resolve` finds what a name stands for, and the rest build on it.

pub(crate) mod cpp;
pub(crate) mod definition;
mod kind;
pub(crate) mod references;
mod resolve;
pub(crate) mod selection;

pub(crate) use kind::Kind;
