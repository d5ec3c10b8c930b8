//! Builds a [`Skeleton`] bottom-up.

use rowan::{TextRange, TextSize};

use crate::SyntaxKind;
use crate::skeleton::{Element, Skeleton};

/// Where a node starts: among the pending elements, and in the text.
#[derive(Clone, Copy)]
pub(super) struct Marker(usize, TextSize);

pub(super) struct Builder {
    pending: Vec<Element>,
    skeleton: Skeleton,
}

impl Builder {
    pub(super) fn new(token_count: usize) -> Self {
        Builder { pending: Vec::new(), skeleton: Skeleton::with_capacity(token_count * 4 / 5) }
    }

    #[inline]
    pub(super) fn marker(&self, start: TextSize) -> Marker {
        Marker(self.pending.len(), start)
    }

    #[inline]
    pub(super) fn token(&mut self, kind: SyntaxKind, range: TextRange) {
        self.leaf(kind, kind, range);
    }

    /// Adds a node whose only child is one token.
    #[inline]
    pub(super) fn leaf(&mut self, kind: SyntaxKind, token: SyntaxKind, range: TextRange) {
        self.pending.push(Element::leaf(kind, token, range));
    }

    /// Wraps everything since the marker in a node. The marker then points at that node.
    #[inline]
    pub(super) fn wrap(&mut self, Marker(first, start): Marker, kind: SyntaxKind, end: TextSize) {
        let range = TextRange::new(start, end.max(start));
        let node = self.skeleton.node(kind, range, &self.pending[first..]);
        self.pending.truncate(first);
        self.pending.push(node);
    }

    pub(super) fn finish(self, end: TextSize) -> Skeleton {
        self.skeleton.finish(TextRange::up_to(end), &self.pending)
    }
}
