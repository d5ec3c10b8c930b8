//! Builds green nodes bottom-up, sharing equal tokens and equal nodes of a single token.

use rowan::{GreenNode, GreenToken, NodeOrToken};
use rustc_hash::FxHashMap;

use crate::SyntaxKind;

/// Where a node's children start among the pending elements.
#[derive(Clone, Copy)]
pub(super) struct Marker(usize);

pub(super) struct Builder<'t> {
    pending: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// Keywords and punctuation by kind, and a single space under `Whitespace`.
    fixed: Vec<Option<GreenToken>>,
    tokens: FxHashMap<(SyntaxKind, &'t str), GreenToken>,
    leaves: FxHashMap<(SyntaxKind, &'t str), GreenNode>,
}

impl<'t> Builder<'t> {
    pub(super) fn new() -> Self {
        let fixed = SyntaxKind::ALL.iter().map(|&kind| {
            let text = if kind == SyntaxKind::Whitespace { Some(" ") } else { kind.text() };
            text.map(|text| GreenToken::new(kind.to_raw(), text))
        });
        Builder {
            pending: Vec::new(),
            fixed: fixed.collect(),
            tokens: FxHashMap::default(),
            leaves: FxHashMap::default(),
        }
    }

    #[inline]
    pub(super) fn marker(&self) -> Marker {
        Marker(self.pending.len())
    }

    #[inline]
    pub(super) fn token(&mut self, kind: SyntaxKind, text: &'t str) {
        let new = || GreenToken::new(kind.to_raw(), text);
        let token = match &self.fixed[kind as usize] {
            Some(token) if kind != SyntaxKind::Whitespace || text == " " => token.clone(),
            _ if kind.is_comment() => new(),
            _ => self.tokens.entry((kind, text)).or_insert_with(new).clone(),
        };
        self.pending.push(token.into());
    }

    /// Adds a node whose only child is one token.
    #[inline]
    pub(super) fn leaf(&mut self, kind: SyntaxKind, token: SyntaxKind, text: &'t str) {
        let node = self.leaves.entry((kind, text)).or_insert_with(|| {
            GreenNode::new(kind.to_raw(), [GreenToken::new(token.to_raw(), text).into()])
        });
        self.pending.push(node.clone().into());
    }

    /// Wraps everything since the marker in a node. The marker then points at that node.
    #[inline]
    pub(super) fn wrap(&mut self, marker: Marker, kind: SyntaxKind) {
        let node = GreenNode::new(kind.to_raw(), self.pending.drain(marker.0..));
        self.pending.push(node.into());
    }

    pub(super) fn finish(&mut self) -> GreenNode {
        GreenNode::new(SyntaxKind::SourceFile.to_raw(), self.pending.drain(..))
    }
}
