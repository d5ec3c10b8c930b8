//! Pieces of syntax on one line and without comments, for display.

use syntax::SyntaxNode;
use syntax::ast::{self, Navigate, Token};

/// The text of a node up to its body or block.
pub(crate) fn header(node: &SyntaxNode) -> String {
    one_line(header_tokens(node))
}

/// The same, without an `in` or `=` that would be left dangling.
pub(crate) fn title(node: &SyntaxNode) -> String {
    let mut tokens = header_tokens(node);
    tokens.pop_if(|last| last.is_connective());
    one_line(tokens)
}

/// `A, B`, for a statement with these parents.
pub(crate) fn parent_names(parents: impl Iterator<Item = ast::Parent>) -> String {
    let names: Vec<_> =
        parents.filter_map(|parent| Some(parent.name()?.text().to_owned())).collect();
    names.join(", ")
}

/// The last of them is no trivia.
fn header_tokens(node: &SyntaxNode) -> Vec<Token> {
    let is_inner = |it: &SyntaxNode| {
        it.is::<ast::Body>() || it.is::<ast::Block>() || it.is::<ast::Statement>()
    };
    let inner = node.children().find(is_inner).map(|it| it.text_range());
    let semicolon = node.tokens().find(Token::is_semicolon).map(|it| it.text_range());
    let end = inner.into_iter().chain(semicolon).map(|range| range.start()).min();
    let is_before = |token: &Token| end.is_none_or(|end| token.text_range().start() < end);
    let mut tokens: Vec<_> = node.all_tokens().take_while(is_before).collect();
    while tokens.pop_if(|last| last.is_trivia()).is_some() {}
    tokens
}

fn one_line(tokens: Vec<Token>) -> String {
    let mut text = String::new();
    for token in tokens {
        if !token.is_trivia() {
            let lines: Vec<_> = token.text().lines().map(str::trim).collect();
            text.push_str(&lines.join(" "));
        } else if !text.ends_with([' ', '<', '(', '[']) {
            text.push(' ');
        }
    }
    text.truncate(text.trim_end().len());
    text
}
