//! The comment that documents a declaration.

use syntax::SyntaxNode;
use syntax::ast::{self, Comment, Navigate, Token};

const MOST_LINES: usize = 24;

/// The comments directly above a node, or else the one after it on its line, as plain text.
///
/// Comments above a `let` or `foreach` without braces document the statement that it governs.
pub(super) fn documentation(node: &SyntaxNode) -> Option<String> {
    let governs = |outer: &SyntaxNode| outer.is::<ast::Let>() || outer.is::<ast::Foreach>();
    let mut owners =
        std::iter::once(node.clone()).chain(node.ancestors().skip(1).take_while(governs));
    owners.find_map(|owner| plain(&above(&owner))).or_else(|| plain(beside(node).as_slice()))
}

pub(super) fn line_ends(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

pub(super) fn starts_line(comment: &Comment) -> bool {
    comment.previous().is_none_or(|before| {
        before.is_trivia() && (line_ends(before.text()) > 0 || before.previous().is_none())
    })
}

pub(super) fn above(node: &SyntaxNode) -> Vec<Comment> {
    let before = node.first_token().and_then(|first| Token::new(first).previous());
    let attached = std::iter::successors(before, Token::previous).take_while(|token| match token {
        Token::Whitespace(blank) => line_ends(blank.text()) < 2,
        Token::Comment(comment) => starts_line(comment),
        _ => false,
    });
    let mut comments: Vec<_> = attached.filter_map(|token| token.to()).collect();
    comments.reverse();
    comments
}

pub(super) fn beside(node: &SyntaxNode) -> Option<Comment> {
    let mut after =
        std::iter::successors(Token::new(node.last_token()?).following(), Token::following);
    let is_gap = |token: &Token| match token {
        Token::Whitespace(blank) => line_ends(blank.text()) == 0,
        token => token.is_comma(),
    };
    after.find(|token| !is_gap(token))?.to()
}

fn plain(comments: &[Comment]) -> Option<String> {
    let lines = comments.iter().flat_map(Comment::lines);

    let is_rule = |line: &str| line.starts_with("===") || line.starts_with("---");
    let is_command = |line: &str| {
        ["@sample", "@subtarget", "@assume", "tdls: allow"].iter().any(|it| line.starts_with(it))
    };
    let mut lines: Vec<_> = lines.filter(|line| !is_rule(line) && !is_command(line)).collect();
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push("…");
    }
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}
