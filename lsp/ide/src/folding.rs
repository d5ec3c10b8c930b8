//! The regions of a file that can be folded, from its syntax alone.

use evaluate::TextRange;
use syntax::{NodeOrToken, SyntaxKind, SyntaxNode};

use super::comments::{line_ends, starts_line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Includes,
    /// From one directive of a conditional to the next.
    Region,
}

/// A range that spans several lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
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
        match (&element, element.kind()) {
            (NodeOrToken::Node(_), SyntaxKind::Include) => member = Some(FoldKind::Includes),
            (NodeOrToken::Node(_), kind) if kind.is_statement() || is_bracketed(kind) => {
                folds.push(Fold { range, kind: FoldKind::Code });
            }
            (NodeOrToken::Node(_), _) => {}
            (NodeOrToken::Token(token), kind) => {
                let lines = line_ends(token.text());
                breaks.extend((lines > 0).then_some(range.start()));
                match kind {
                    SyntaxKind::Whitespace if lines < 2 => continue,
                    _ if run.is_some_and(|run| run.range.contains_range(range)) => continue,
                    SyntaxKind::LineComment if starts_line(token) => {
                        member = Some(FoldKind::Comment)
                    }
                    SyntaxKind::BlockComment => folds.push(Fold { range, kind: FoldKind::Comment }),
                    SyntaxKind::Code => folds.push(Fold { range, kind: FoldKind::Code }),
                    SyntaxKind::Directive if !token.text().starts_with("#define") => {
                        let opened = (!token.text().starts_with("#if")).then(|| conditionals.pop());
                        let last =
                            token.prev_token().map_or(range.start(), |it| it.text_range().start());
                        folds.extend(opened.flatten().filter(|&start| start < last).map(|start| {
                            Fold { range: TextRange::new(start, last), kind: FoldKind::Region }
                        }));
                        conditionals.extend((token.text() != "#endif").then_some(range.start()));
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

fn is_bracketed(kind: SyntaxKind) -> bool {
    use SyntaxKind::{Block, Body, Dag, List, Operation};
    matches!(kind, Block | Body | Dag | List | Operation)
}
