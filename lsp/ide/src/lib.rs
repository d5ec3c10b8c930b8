//! Editor features: plain functions from a snapshot and a place in the text to plain data.
//!
//! They know nothing of LSP. `resolve` finds what the text at a cursor stands for, with the
//! resolver of `names`, and the rest build on it.

pub mod analysis;
mod comments;
pub mod completion;
pub mod cpp;
pub mod decode;
pub mod definition;
pub mod diff;
pub mod expansion;
pub mod folding;
mod fuzzy;
mod header;
pub mod hierarchy;
pub mod hover;
mod inferred_indices;
pub mod inlay_hints;
mod instregex;
mod kind;
pub mod links;
mod markdown;
pub mod outline;
mod pattern_types;
pub mod quick_fixes;
pub mod references;
pub mod rename;
mod resolve;
pub mod selection;
pub mod selection_ranges;
pub mod semantic_tokens;
pub mod show;
pub mod signature_help;
pub mod silencing;
#[cfg(test)]
mod tests;
pub mod workspace_symbols;

pub use kind::Kind;
pub use markdown::plain;
pub use names::locate::locate;
