//! A view of the tree that allocates nothing, for readers that only ever walk down.

use rowan::{NodeOrToken, TextRange};

use crate::SyntaxKind;
use crate::parse::Parsed;
use crate::skeleton::Element;

/// A node. Its children leave out trivia and `( ) [ ] < > } ;`, and any `,` but one before a `]`.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    parsed: &'t Parsed,
    node: &'t Element,
}

/// A token, as a [`Cursor`] gives it.
#[derive(Clone, Copy)]
pub struct Token<'t> {
    /// What it is.
    pub kind: SyntaxKind,
    /// Its whole text.
    pub text: &'t str,
    /// Where it is.
    pub range: TextRange,
}

impl<'t> Cursor<'t> {
    pub(crate) fn root(parsed: &'t Parsed) -> Self {
        Self { parsed, node: parsed.skeleton.root() }
    }

    /// What it is.
    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.node.kind
    }

    /// Where it is, without the trivia around it.
    #[inline]
    pub fn range(self) -> TextRange {
        self.node.range
    }

    /// Brings the node into the processor's cache. One sweep fetches many lines at once, where a
    /// walk from the top waits for each in turn.
    #[inline]
    pub fn prefetch(self) {
        const MOST_BYTES: usize = 2048;
        let range = std::ops::Range::<usize>::from(self.range());
        if range.len() <= MOST_BYTES {
            let elements = self.parsed.skeleton.below(self.node, range.len() / 4);
            let kinds = elements.iter().step_by(4).map(|element| element.kind as u8);
            let bytes = self.parsed.text.as_bytes()[range].iter().step_by(64).copied();
            std::hint::black_box(kinds.chain(bytes).fold(0, u8::wrapping_add));
        }
    }

    #[inline]
    fn elements(self) -> &'t [Element] {
        self.parsed.skeleton.children(self.node)
    }

    #[inline]
    fn as_token(self, &Element { token, range, .. }: &Element) -> Token<'t> {
        let text = self.parsed.text.get(std::ops::Range::from(range)).unwrap_or_default();
        Token { kind: token, text, range }
    }

    /// The nodes and tokens directly in it.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = NodeOrToken<Cursor<'t>, Token<'t>>> + Clone {
        let is_leaf = self.node.is_one_token();
        let elements = if is_leaf { std::slice::from_ref(self.node) } else { self.elements() };
        elements.iter().map(move |node| match node.is_node() && !is_leaf {
            true => NodeOrToken::Node(Cursor { node, ..self }),
            false => NodeOrToken::Token(self.as_token(node)),
        })
    }

    /// The nodes directly in it.
    #[inline]
    pub fn nodes(self) -> impl Iterator<Item = Cursor<'t>> + Clone {
        self.elements().iter().filter(|it| it.is_node()).map(move |node| Cursor { node, ..self })
    }

    /// The tokens directly in it.
    #[inline]
    pub fn tokens(self) -> impl Iterator<Item = Token<'t>> {
        self.children().filter_map(NodeOrToken::into_token)
    }

    /// Its first node of this kind.
    #[inline]
    pub fn node(self, kind: SyntaxKind) -> Option<Cursor<'t>> {
        self.elements().iter().find(|it| it.kind == kind).map(|node| Cursor { node, ..self })
    }

    /// Its first token of this kind.
    #[inline]
    pub fn token(self, kind: SyntaxKind) -> Option<Token<'t>> {
        self.tokens().find(|token| token.kind == kind)
    }

    /// Whether it has a token of this kind.
    #[inline]
    pub fn has(self, kind: SyntaxKind) -> bool {
        self.token(kind).is_some()
    }

    /// The identifier directly in it.
    #[inline]
    pub fn name(self) -> Option<Token<'t>> {
        self.token(SyntaxKind::Ident)
    }

    /// The range of the keyword that starts a statement.
    #[inline]
    pub fn keyword(self) -> TextRange {
        self.tokens().next().map_or(self.range(), |token| token.range)
    }

    /// The values directly in it.
    #[inline]
    pub fn values(self) -> impl Iterator<Item = Cursor<'t>> + Clone {
        self.nodes().filter(|node| node.kind().is_value())
    }

    /// Its first value.
    #[inline]
    pub fn value(self) -> Option<Cursor<'t>> {
        self.values().next()
    }

    /// The type that is written directly in it.
    #[inline]
    pub fn type_node(self) -> Option<Cursor<'t>> {
        self.nodes().find(|node| node.kind().is_type())
    }

    /// The children of this kind of the first child of kind `list`.
    #[inline]
    pub fn items(self, list: SyntaxKind, item: SyntaxKind) -> impl Iterator<Item = Cursor<'t>> {
        self.node(list).into_iter().flat_map(Cursor::nodes).filter(move |node| node.kind() == item)
    }

    /// The blocks or single statements that a statement governs.
    #[inline]
    pub fn governed(self) -> impl Iterator<Item = Cursor<'t>> {
        self.nodes().filter(|node| node.kind() == SyntaxKind::Block || node.kind().is_statement())
    }

    /// The part of a statement before its block or body.
    #[inline]
    pub fn head(self) -> TextRange {
        let rest = self.governed().next().or_else(|| self.node(SyntaxKind::Body));
        let end = rest.map_or(self.range().end(), |rest| rest.range().start());
        TextRange::new(self.range().start(), end)
    }
}
