//! The tree as the parser makes it: one array, without trivia or mere delimiters.
//!
//! A target has megabytes of text that only the evaluator reads. This form takes no allocation for
//! each node, and keeps a statement in one stretch of memory. `green` makes the lossless tree of it.

use std::ops::Range;

use rowan::TextRange;

use crate::SyntaxKind::{self, *};
use crate::reparse::moved;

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
        let first = if count == 0 { 0 } else { self.0.len() as u32 };
        self.0.extend_from_slice(children);
        Element { first, count, ..node }
    }

    pub(crate) fn finish(mut self, range: TextRange, statements: &[Element]) -> Self {
        let root = self.node(SourceFile, range, statements);
        self.0.push(root);
        // A copy, since an allocator may shrink a block without freeing any of it.
        Self(self.0.to_vec())
    }

    /// A copy with the statements of `piece`, which starts at `offset`, in place of some of these.
    /// Those after them move by `growth`.
    pub(crate) fn splice(
        &self,
        replaced: Range<usize>,
        piece: &Self,
        offset: u32,
        growth: u32,
    ) -> Self {
        let (old, new) = (self.children(self.root()), piece.children(piece.root()));
        let [start, end, all] =
            [replaced.start, replaced.end, old.len()].map(|it| self.extent(&old[..it]));
        let added = piece.extent(new);
        let shift = |text: u32, index: usize| {
            move |it: &Element| Element {
                range: moved(it.range, text),
                first: if it.count == 0 { it.first } else { it.first.wrapping_add(index as u32) },
                ..*it
            }
        };
        let (inside, after) =
            (shift(offset, start), shift(growth, (start + added).wrapping_sub(end)));
        let mut spliced = Self::with_capacity(self.0.len() + piece.0.len());
        spliced.0.extend_from_slice(&self.0[..start]);
        spliced.0.extend(piece.0[..added].iter().map(inside));
        spliced.0.extend(self.0[end..all].iter().map(after));
        let mut statements = old[..replaced.start].to_vec();
        statements.extend(new.iter().map(inside).chain(old[replaced.end..].iter().map(after)));
        let length = u32::from(self.root().range.end()).wrapping_add(growth);
        let root = spliced.node(SourceFile, TextRange::up_to(length.into()), &statements);
        spliced.0.push(root);
        spliced
    }

    /// How many elements lie below the first `statements`.
    fn extent(&self, statements: &[Element]) -> usize {
        let last = statements.iter().rfind(|it| it.count > 0);
        last.map_or(0, |it| it.first as usize + self.children(it).len())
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
