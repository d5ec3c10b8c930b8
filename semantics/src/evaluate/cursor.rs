//! A view of the green tree that allocates nothing. The evaluator only ever walks down.

use rowan::{GreenNodeData, NodeOrToken, TextRange, TextSize};
use syntax::SyntaxKind;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    node: &'t GreenNodeData,
    start: TextSize,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) kind: SyntaxKind,
    pub(super) text: &'t str,
    pub(super) range: TextRange,
}

impl<'t> Cursor<'t> {
    pub(super) fn root(node: &'t GreenNodeData) -> Self {
        Self { node, start: 0.into() }
    }

    #[inline]
    pub(super) fn kind(self) -> SyntaxKind {
        SyntaxKind::from_raw(self.node.kind())
    }

    #[inline]
    pub(super) fn range(self) -> TextRange {
        TextRange::at(self.start, self.node.text_len())
    }

    #[inline]
    pub(super) fn children(
        self,
    ) -> impl Iterator<Item = NodeOrToken<Cursor<'t>, Token<'t>>> + Clone {
        self.node.children().scan(self.start, |offset, child| {
            let range = TextRange::at(*offset, child.text_len());
            *offset = range.end();
            Some(match child {
                NodeOrToken::Node(node) => NodeOrToken::Node(Cursor { node, start: range.start() }),
                NodeOrToken::Token(token) => NodeOrToken::Token(Token {
                    kind: SyntaxKind::from_raw(token.kind()),
                    text: token.text(),
                    range,
                }),
            })
        })
    }

    #[inline]
    pub(super) fn nodes(self) -> impl Iterator<Item = Cursor<'t>> + Clone {
        self.children().filter_map(NodeOrToken::into_node)
    }

    #[inline]
    pub(super) fn tokens(self) -> impl Iterator<Item = Token<'t>> {
        self.children().filter_map(NodeOrToken::into_token)
    }

    #[inline]
    pub(super) fn node(self, kind: SyntaxKind) -> Option<Cursor<'t>> {
        self.nodes().find(|node| node.kind() == kind)
    }

    #[inline]
    pub(super) fn token(self, kind: SyntaxKind) -> Option<Token<'t>> {
        self.tokens().find(|token| token.kind == kind)
    }

    pub(super) fn has(self, kind: SyntaxKind) -> bool {
        self.token(kind).is_some()
    }

    #[inline]
    pub(super) fn name(self) -> Option<Token<'t>> {
        self.token(SyntaxKind::Ident)
    }

    /// The range of the keyword that starts a statement.
    pub(super) fn keyword(self) -> TextRange {
        self.tokens().next().map_or(self.range(), |token| token.range)
    }

    #[inline]
    pub(super) fn values(self) -> impl Iterator<Item = Cursor<'t>> + Clone {
        self.nodes().filter(|node| node.kind().is_value())
    }

    #[inline]
    pub(super) fn value(self) -> Option<Cursor<'t>> {
        self.values().next()
    }

    pub(super) fn type_node(self) -> Option<Cursor<'t>> {
        self.nodes().find(|node| node.kind().is_type())
    }

    /// The children of this kind of the first child of kind `list`.
    pub(super) fn items(
        self,
        list: SyntaxKind,
        item: SyntaxKind,
    ) -> impl Iterator<Item = Cursor<'t>> {
        self.node(list).into_iter().flat_map(Cursor::nodes).filter(move |node| node.kind() == item)
    }

    /// The blocks or single statements that a statement governs.
    pub(super) fn governed(self) -> impl Iterator<Item = Cursor<'t>> {
        self.nodes().filter(|node| node.kind() == SyntaxKind::Block || node.kind().is_statement())
    }

    /// The part of a statement before its block or body.
    pub(super) fn head(self) -> TextRange {
        let rest = self.governed().next().or_else(|| self.node(SyntaxKind::Body));
        TextRange::new(self.start, rest.map_or(self.range().end(), |rest| rest.start))
    }
}
