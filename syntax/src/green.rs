//! Makes the lossless tree from a skeleton and all tokens, sharing equal tokens and equal leaves.

use std::sync::LazyLock;

use rowan::{GreenNode, GreenToken, NodeOrToken, TextSize};
use rustc_hash::FxHashMap;

use crate::SyntaxKind;
use crate::lexer::Token;
use crate::skeleton::{Element, Skeleton};

/// Keywords and punctuation by kind, and a single space under `Whitespace`.
static FIXED: LazyLock<Vec<Option<GreenToken>>> = LazyLock::new(|| {
    let fixed = SyntaxKind::ALL.iter().map(|&kind| {
        let text = if kind == SyntaxKind::Whitespace { Some(" ") } else { kind.text() };
        text.map(|text| GreenToken::new(kind.to_raw(), text))
    });
    fixed.collect()
});

pub(crate) struct Builder<'t> {
    text: &'t str,
    /// The tokens that are not in the tree yet, and one more.
    rest: &'t [Token],
    skeleton: &'t Skeleton,
    pending: Vec<NodeOrToken<GreenNode, GreenToken>>,
    tokens: FxHashMap<(SyntaxKind, &'t str), GreenToken>,
    leaves: FxHashMap<(SyntaxKind, &'t str), GreenNode>,
}

impl<'t> Builder<'t> {
    pub(crate) fn new(text: &'t str, skeleton: &'t Skeleton) -> Self {
        let (pending, tokens, leaves) = Default::default();
        Self { text, rest: &[], skeleton, pending, tokens, leaves }
    }

    /// A `SourceFile` of `padding`, and of the text from the first of `tokens` to `end`.
    pub(crate) fn root(
        &mut self,
        padding: impl Iterator<Item = GreenNode>,
        tokens: &'t [Token],
        statements: &[Element],
        end: TextSize,
    ) -> GreenNode {
        self.rest = tokens;
        self.pending.extend(padding.map(NodeOrToken::Node));
        self.children(statements, end);
        GreenNode::new(SyntaxKind::SourceFile.to_raw(), self.pending.drain(..))
    }

    fn node(&mut self, node: &Element) -> GreenNode {
        let first = self.pending.len();
        self.children(self.skeleton.children(node), node.range.end());
        GreenNode::new(node.kind.to_raw(), self.pending.drain(first..))
    }

    fn children(&mut self, children: &[Element], end: TextSize) {
        for child in children {
            self.tokens_before(child.range.start());
            if !child.is_node() {
                self.token(child.kind);
                continue;
            }
            let child = if child.is_one_token() { self.leaf(child) } else { self.node(child) };
            self.pending.push(child.into());
        }
        self.tokens_before(end);
    }

    /// Adds those that the skeleton leaves out.
    fn tokens_before(&mut self, end: TextSize) {
        while self.rest[0].start < end.into() {
            self.token(self.rest[0].kind);
        }
    }

    fn take_text(&mut self) -> &'t str {
        let text = &self.text[self.rest[0].start as usize..self.rest[1].start as usize];
        self.rest = &self.rest[1..];
        text
    }

    fn token(&mut self, kind: SyntaxKind) {
        let text = self.take_text();
        let new = || GreenToken::new(kind.to_raw(), text);
        let token = match &FIXED[kind as usize] {
            Some(token) if kind != SyntaxKind::Whitespace || text == " " => token.clone(),
            _ if kind.is_comment() => new(),
            _ => self.tokens.entry((kind, text)).or_insert_with(new).clone(),
        };
        self.pending.push(token.into());
    }

    fn leaf(&mut self, &Element { kind, token, .. }: &Element) -> GreenNode {
        let text = self.take_text();
        let new = || GreenNode::new(kind.to_raw(), [GreenToken::new(token.to_raw(), text).into()]);
        self.leaves.entry((kind, text)).or_insert_with(new).clone()
    }
}
