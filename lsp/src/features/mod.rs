//! Editor features: plain functions from a snapshot and a place in the text to plain data.
//!
//! They know nothing of LSP. `resolve` finds what a name stands for, and the rest build on it.

mod comments;
pub(crate) mod completion;
pub(crate) mod cpp;
pub(crate) mod definition;
pub(crate) mod expansion;
pub(crate) mod folding;
mod fuzzy;
pub(crate) mod hierarchy;
pub(crate) mod hover;
mod inferred_indices;
pub(crate) mod inlay_hints;
mod kind;
pub(crate) mod links;
mod markdown;
pub(crate) mod outline;
mod pattern_types;
pub(crate) mod quick_fixes;
pub(crate) mod references;
pub(crate) mod rename;
mod resolve;
pub(crate) mod selection;
pub(crate) mod selection_ranges;
pub(crate) mod semantic_tokens;
pub(crate) mod signature_help;
#[cfg(test)]
mod tests;
pub(crate) mod workspace_symbols;

pub(crate) use kind::Kind;
