//! TableGen text as a lossless tree.
//!
//! [`parse`] turns any text into a tree that prints back to that text, with a list of errors.
//! [`SyntaxKind`] documents the shape of each node, and [`ast`] gives typed views of them.
//! [`Cursor`] is a cheaper view, for those who need no trivia and no way up.
//! This crate knows nothing of files, databases or what names mean.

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
mod reparse;
mod section;
mod skeleton;
#[cfg(test)]
mod tests;

pub use bang::{BangOperator, Operand, OperatorInfo, ResultType, TypeArgument};
pub use cursor::{Cursor, Token};
pub use error::{ErrorKind, SyntaxError};
pub use kind::{SyntaxElement, SyntaxKind, SyntaxNode, SyntaxToken, TableGen};
pub use parse::{Event, EventKind, Macro, Parse, parse, parse_lazily};
pub use parser::NESTING_LIMIT;
pub use reparse::common_ends;
pub use rowan::{NodeOrToken, TextRange, TextSize};

/// The ranges of the `//` comments in a tree. It makes no node for the text between them.
pub fn line_comments(tree: &SyntaxNode) -> Vec<std::ops::Range<usize>> {
    let (green, mut comments, mut offset) = (tree.green(), Vec::new(), 0);
    let mut pending = vec![green.children()];
    while let Some(children) = pending.last_mut() {
        match children.next() {
            Some(NodeOrToken::Node(node)) => pending.push(node.children()),
            Some(NodeOrToken::Token(token)) => {
                let start = offset;
                offset += token.text().len();
                comments.extend(
                    (SyntaxKind::from_raw(token.kind()) == SyntaxKind::LineComment)
                        .then_some(start..offset),
                );
            }
            None => _ = pending.pop(),
        }
    }
    comments
}
