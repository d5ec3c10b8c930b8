//! TableGen text as a lossless tree.
//!
//! [`parse`] turns any text into a tree that prints back to that text, with a list of errors.
//! [`SyntaxKind`] documents the shape of each node, and [`ast`] gives typed views of them.
//! This crate knows nothing of files, databases or what names mean.

pub mod ast;
mod bang;
mod error;
pub mod format;
mod kind;
mod lexer;
pub mod literal;
mod parse;
mod parser;
#[cfg(test)]
mod tests;

pub use bang::{BangOperator, OperatorInfo, TypeArgument};
pub use error::{ErrorKind, SyntaxError};
pub use kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, TableGen};
pub use parse::{Event, EventKind, Macro, Parse, parse};
pub use parser::NESTING_LIMIT;
pub use rowan::{GreenNode, GreenNodeData, GreenTokenData, NodeOrToken, TextRange, TextSize};
