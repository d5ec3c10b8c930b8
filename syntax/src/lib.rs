//! TableGen text as a lossless tree.
//!
//! [`parse`] turns any text into a tree that prints back to that text, with a list of errors.
//! [`SyntaxKind`] documents the shape of each node, and [`ast`] gives typed views of them.
//! [`Cursor`] is a cheaper view, for those who need no trivia and no way up.
//! This crate knows nothing of files, databases or what names mean.

#![warn(missing_docs)]

pub mod ast;
mod bang;
mod cursor;
mod error;
pub mod format;
mod green;
mod kind;
mod lexer;
pub mod literal;
mod parse;
mod parser;
mod skeleton;
#[cfg(test)]
mod tests;

pub use bang::{BangOperator, Operand, OperatorInfo, ResultType, TypeArgument};
pub use cursor::{Cursor, Token};
pub use error::{ErrorKind, SyntaxError};
pub use kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, TableGen};
pub use parse::{Event, EventKind, Macro, Parse, parse, parse_lazily};
pub use parser::NESTING_LIMIT;
pub use rowan::{NodeOrToken, TextRange, TextSize};
