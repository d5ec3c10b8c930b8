//! The regions of a file that can be folded, from its syntax alone.

use evaluate::TextRange;
use syntax::ast::{Navigate, Node, Statement, Token};
use syntax::{NodeOrToken, SyntaxNode};

use super::comments::{line_ends, starts_line};

/// What a fold hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// A statement, or something in brackets.
    Code,
    /// A block comment, or a run of comment lines.
    Comment,
    /// A run of `include`s.
    Includes,
    /// From one directive of a conditional to the next.
    Region,
}

/// A range that spans several lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// From its first token to its last.
    pub range: TextRange,
    /// What it hides.
    pub kind: FoldKind,
}

/// Sorted by start, and outer folds first.
pub fn folds(root: &SyntaxNode) -> Vec<Fold> {
    let mut folds = Vec::new();
    let mut breaks = Vec::new();
    let mut conditionals = Vec::new();
    // The run of comment lines or includes that is still growing.
    let mut run: Option<Fold> = None;
    for element in root.descendants_with_tokens() {
        let range = element.text_range();
        let mut member = None;
        match element {
            NodeOrToken::Node(node) => match node.typed() {
                Node::Include(_) => member = Some(FoldKind::Includes),
                node if is_foldable(&node) => folds.push(Fold { range, kind: FoldKind::Code }),
                _ => {}
            },
            NodeOrToken::Token(token) => {
                let lines = line_ends(token.text());
                breaks.extend((lines > 0).then_some(range.start()));
                match Token::new(token) {
                    Token::Whitespace(_) if lines < 2 => continue,
                    _ if run.is_some_and(|run| run.range.contains_range(range)) => continue,
                    Token::Comment(comment) if comment.is_block() => {
                        folds.push(Fold { range, kind: FoldKind::Comment })
                    }
                    Token::Comment(comment) if starts_line(&comment) => {
                        member = Some(FoldKind::Comment)
                    }
                    Token::Code(_) => folds.push(Fold { range, kind: FoldKind::Code }),
                    Token::Directive(directive) => {
                        let opened = directive.closes_branch().then(|| conditionals.pop());
                        let last = directive
                            .previous()
                            .map_or(range.start(), |it| it.text_range().start());
                        folds.extend(opened.flatten().filter(|&start| start < last).map(|start| {
                            Fold { range: TextRange::new(start, last), kind: FoldKind::Region }
                        }));
                        conditionals.extend(directive.opens_branch().then_some(range.start()));
                    }
                    _ => {}
                }
            }
        }
        match &mut run {
            Some(run) if Some(run.kind) == member => run.range = run.range.cover(range),
            _ => folds.extend(std::mem::replace(&mut run, member.map(|kind| Fold { range, kind }))),
        }
    }
    folds.extend(run);
    folds.retain(|fold| {
        let first = breaks.partition_point(|&start| start < fold.range.start());
        breaks.get(first).is_some_and(|&start| start < fold.range.end())
    });
    folds.sort_by_key(|fold| (fold.range.start(), std::cmp::Reverse(fold.range.end())));
    // An editor shows one fold for each line, so those that start on the same line are one too many.
    folds.dedup_by_key(|fold| breaks.partition_point(|&start| start < fold.range.start()));
    folds
}

fn is_foldable(node: &Node) -> bool {
    use Node::{Block, Body, Dag, List, Operation};
    node.is::<Statement>() || matches!(node, Block(_) | Body(_) | Dag(_) | List(_) | Operation(_))
}
