//! The comment that documents a declaration.

use syntax::{SyntaxKind, SyntaxNode, SyntaxToken};

const MOST_LINES: usize = 24;

/// The comments directly above a node, or else the one after it on its line, as plain text.
///
/// Comments above a `let` or `foreach` without braces document the statement that it governs.
pub(super) fn documentation(node: &SyntaxNode) -> Option<String> {
    let governs =
        |outer: &SyntaxNode| matches!(outer.kind(), SyntaxKind::Let | SyntaxKind::Foreach);
    let mut owners =
        std::iter::once(node.clone()).chain(node.ancestors().skip(1).take_while(governs));
    owners.find_map(|owner| plain(&above(&owner))).or_else(|| plain(beside(node).as_slice()))
}

pub(super) fn line_ends(text: &str) -> usize {
    text.matches('\n').count().max(text.matches('\r').count())
}

pub(super) fn starts_line(token: &SyntaxToken) -> bool {
    token.prev_token().is_none_or(|before| {
        before.kind().is_trivia() && (line_ends(before.text()) > 0 || before.prev_token().is_none())
    })
}

fn above(node: &SyntaxNode) -> Vec<SyntaxToken> {
    let before = node.first_token().and_then(|first| first.prev_token());
    let attached = std::iter::successors(before, SyntaxToken::prev_token).take_while(|token| {
        match token.kind() {
            SyntaxKind::Whitespace => line_ends(token.text()) < 2,
            kind => kind.is_comment() && starts_line(token),
        }
    });
    let mut comments: Vec<_> = attached.filter(|token| token.kind().is_comment()).collect();
    comments.reverse();
    comments
}

fn beside(node: &SyntaxNode) -> Option<SyntaxToken> {
    let mut after = std::iter::successors(node.last_token()?.next_token(), SyntaxToken::next_token);
    let is_gap = |token: &SyntaxToken| match token.kind() {
        SyntaxKind::Whitespace => line_ends(token.text()) == 0,
        kind => kind == SyntaxKind::Comma,
    };
    after.find(|token| !is_gap(token)).filter(|token| token.kind().is_comment())
}

fn plain(comments: &[SyntaxToken]) -> Option<String> {
    let lines = comments.iter().flat_map(|comment| {
        let text = comment.text();
        let inside = text.strip_prefix("/*").map(|it| it.strip_suffix("*/").unwrap_or(it));
        inside.unwrap_or(text).lines().map(|line| line.trim().trim_start_matches(['/', '*']).trim())
    });
    let is_rule = |line: &str| line.starts_with("===") || line.starts_with("---");
    let is_command =
        |line: &str| ["@sample", "@subtarget", "@assume"].iter().any(|it| line.starts_with(it));
    let mut lines: Vec<_> = lines.filter(|line| !is_rule(line) && !is_command(line)).collect();
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push("…");
    }
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}
