//! Makes the lossless tree from a skeleton and all tokens, sharing equal tokens and equal leaves.

use rowan::{GreenNode, GreenToken, NodeOrToken, TextSize};
use rustc_hash::FxHashMap;

use crate::SyntaxKind;
use crate::lexer::Token;
use crate::skeleton::{Element, Skeleton};

pub(crate) fn build(text: &str, tokens: &[Token], skeleton: &Skeleton) -> GreenNode {
    let fixed = SyntaxKind::ALL.iter().map(|&kind| {
        let text = if kind == SyntaxKind::Whitespace { Some(" ") } else { kind.text() };
        text.map(|text| GreenToken::new(kind.to_raw(), text))
    });
    let mut builder = Builder {
        text,
        rest: tokens,
        skeleton,
        pending: Vec::new(),
        fixed: fixed.collect(),
        tokens: FxHashMap::default(),
        leaves: FxHashMap::default(),
    };
    builder.node(skeleton.root())
}

struct Builder<'t> {
    text: &'t str,
    /// The tokens that are not in the tree yet, and `End`.
    rest: &'t [Token],
    skeleton: &'t Skeleton,
    pending: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// Keywords and punctuation by kind, and a single space under `Whitespace`.
    fixed: Vec<Option<GreenToken>>,
    tokens: FxHashMap<(SyntaxKind, &'t str), GreenToken>,
    leaves: FxHashMap<(SyntaxKind, &'t str), GreenNode>,
}

impl<'t> Builder<'t> {
    fn node(&mut self, node: &Element) -> GreenNode {
        let first = self.pending.len();
        for child in self.skeleton.children(node) {
            self.tokens_before(child.range.start());
            if !child.is_node() {
                self.token(child.kind);
                continue;
            }
            let child = if child.is_one_token() { self.leaf(child) } else { self.node(child) };
            self.pending.push(child.into());
        }
        self.tokens_before(node.range.end());
        GreenNode::new(node.kind.to_raw(), self.pending.drain(first..))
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
        let token = match &self.fixed[kind as usize] {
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
