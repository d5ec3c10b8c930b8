//! The tree as the parser makes it: one array, without trivia or mere delimiters.
//!
//! A target has megabytes of text that only the evaluator reads. This form takes no allocation for
//! each node, and keeps a statement in one stretch of memory. `green` makes the lossless tree of it.

use rowan::TextRange;

use crate::SyntaxKind::{self, *};

/// A token, a node of one token, or a node with children.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    pub(crate) range: TextRange,
    /// The index of the first child. Children are neighbours.
    first: u32,
    /// With [`MANY`], the element before the children holds their number in `first`.
    count: u16,
    pub(crate) kind: SyntaxKind,
    /// The kind of the one token that this is, or else `End`.
    pub(crate) token: SyntaxKind,
}

const MANY: u16 = u16::MAX;

impl Element {
    #[inline]
    pub(crate) fn leaf(kind: SyntaxKind, token: SyntaxKind, range: TextRange) -> Self {
        Self { range, first: 0, count: 0, kind, token }
    }

    #[inline]
    pub(crate) fn is_node(&self) -> bool {
        self.kind != self.token
    }

    #[inline]
    pub(crate) fn is_one_token(&self) -> bool {
        self.token != End
    }
}

/// Whether a token says nothing that the nodes around it do not. `list[0,]` differs from `list[0]`.
#[inline]
pub(crate) fn is_implied(kind: SyntaxKind, next: SyntaxKind) -> bool {
    match kind {
        Comma => next != RightBracket,
        Semicolon | LeftAngle | RightAngle | LeftParen | RightParen => true,
        LeftBracket | RightBracket | RightBrace => true,
        _ => false,
    }
}

/// Children come before their parents, so the root is last.
#[derive(Debug)]
pub(crate) struct Skeleton(Vec<Element>);

impl Skeleton {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Stores the children, and returns their parent.
    #[inline]
    pub(crate) fn node(
        &mut self,
        kind: SyntaxKind,
        range: TextRange,
        children: &[Element],
    ) -> Element {
        let node = Element::leaf(kind, End, range);
        let count = u16::try_from(children.len()).unwrap_or(MANY);
        if count == MANY {
            self.0.push(Element { first: children.len() as u32, ..node });
        }
        let first = self.0.len() as u32;
        self.0.extend_from_slice(children);
        Element { first, count, ..node }
    }

    pub(crate) fn finish(mut self, range: TextRange, statements: &[Element]) -> Self {
        let root = self.node(SourceFile, range, statements);
        self.0.push(root);
        // A copy, since an allocator may shrink a block without freeing any of it.
        Self(self.0.to_vec())
    }

    pub(crate) fn root(&self) -> &Element {
        self.0.last().expect("a finished skeleton has a root")
    }

    /// The children of a node and up to `count` elements before them, where its descendants lie.
    #[inline]
    pub(crate) fn below(&self, node: &Element, count: usize) -> &[Element] {
        let first = node.first as usize;
        &self.0[first.saturating_sub(count)..first + self.children(node).len()]
    }

    #[inline]
    pub(crate) fn children(&self, node: &Element) -> &[Element] {
        let first = node.first as usize;
        let count = match node.count {
            MANY => self.0[first - 1].first as usize,
            count => count.into(),
        };
        &self.0[first..first + count]
    }
}
