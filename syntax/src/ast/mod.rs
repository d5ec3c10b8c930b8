//! Typed views of the tree. [`SyntaxKind`](crate::SyntaxKind) gives the grammar.
//!
//! Any child can be missing from broken text, so accessors return options. Each view dereferences
//! to its plain node or token, and [`Navigate`] leads from there to other views.

mod navigate;
mod nodes;
mod tokens;

pub use navigate::Navigate;
pub use nodes::*;
pub use rowan::ast::{AstChildren, AstNode};
pub use tokens::*;
