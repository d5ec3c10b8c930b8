//! Bounds on what one record may expand to, so that no input hangs or overflows the stack.
//!
//! Each is many times what the largest pattern of LLVM's targets needs.

/// Levels of a tree, counting the fragments that are being inlined.
pub(crate) const DEPTH: usize = 128;

/// Values written in one record's trees, and nodes of one tree after inlining.
pub(crate) const TREE_NODES: usize = 10_000;

/// Nodes in all alternatives of a pattern together.
pub(crate) const ALTERNATIVE_NODES: usize = 100_000;

/// Commuted and regrouped forms of one tree.
pub(crate) const VARIANTS: usize = 8_192;

/// Entries of the draft of one record, which bounds the work on it.
pub(crate) const DRAFT: usize = 2_000_000;

/// Passes over the constraints. Each pass narrows a type, so real patterns need a handful.
pub(crate) const PASSES: usize = 1_000;

/// Mistakes looked into for one record. Finding the place of each costs a walk of its trees.
pub(crate) const REPORTS: usize = 100;
