//! A recursive-descent parser that always gives a tree, for the grammar of
//! `llvm/lib/TableGen/TGParser.cpp`.
//!
//! This module moves over tokens and builds nodes. `statements` and `values` hold the grammar,
//! `recovery` decides how to go on after a mistake, and `braces` finds which block lacks its `}`.

mod braces;
mod builder;
mod recovery;
mod statements;
mod values;

use rowan::{TextRange, TextSize};

use crate::SyntaxError;
use crate::SyntaxKind::{self, *};
use crate::lexer::{Lexed, Token};
use crate::skeleton::{Skeleton, is_implied};
use braces::Braces;
use builder::{Builder, Marker};

/// How deeply statements, values and types may nest, all counted together.
///
/// Trees are walked and dropped recursively, so this bounds the stack that any user needs.
pub const NESTING_LIMIT: usize = 256;

/// The last result is whether each statement was parsed without regard to distant ones.
pub(crate) fn parse(text: &str, lexed: &Lexed) -> (Skeleton, Vec<SyntaxError>, bool) {
    let mut braces = Braces::default();
    loop {
        let mut parser = Parser::new(text, lexed, braces);
        parser.source_file();
        braces = parser.braces;
        if lexed.is_cut_short || !braces.blame() {
            let is_local = !lexed.is_cut_short && braces.all_match() && !parser.reported_nesting;
            return (parser.builder.finish(TextSize::of(text)), parser.errors, is_local);
        }
    }
}

struct Parser<'t> {
    text: &'t str,
    lexed: &'t Lexed,
    tokens: &'t [Token],
    /// The index and kind of the next token that is not trivia.
    position: usize,
    current: SyntaxKind,
    /// The index of the last token taken that is not trivia.
    previous: usize,
    builder: Builder,
    errors: Vec<SyntaxError>,
    /// The first token of the innermost statement or body item.
    item: usize,
    /// Whether that item has had its error. Any further one would only follow from it.
    failed: bool,
    depth: usize,
    /// The greatest depth reached in the current value. A suffix pushes all of it one deeper.
    reach: usize,
    reported_nesting: bool,
    braces: Braces,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, lexed: &'t Lexed, braces: Braces) -> Self {
        let mut parser = Parser {
            text,
            lexed,
            tokens: &lexed.tokens,
            position: 0,
            current: End,
            previous: 0,
            builder: Builder::new(lexed.tokens.len()),
            errors: Vec::new(),
            item: 0,
            failed: false,
            depth: 0,
            reach: 0,
            reported_nesting: false,
            braces,
        };
        parser.move_to(0);
        parser
    }

    #[inline]
    fn move_to(&mut self, mut index: usize) {
        while self.tokens[index].kind.is_trivia() {
            index += 1;
        }
        self.position = index;
        self.current = self.tokens[index].kind;
    }

    #[inline]
    fn at(&self, kind: SyntaxKind) -> bool {
        self.current == kind
    }

    /// The next token.
    #[inline]
    fn token(&self) -> Token {
        self.tokens[self.position]
    }

    /// The kinds of the tokens after the next one, without trivia.
    #[inline]
    fn lookahead(&self) -> impl Iterator<Item = SyntaxKind> + use<'t> {
        let rest = self.tokens[self.position + 1..].iter();
        rest.map(|token| token.kind).filter(|kind| !kind.is_trivia())
    }

    #[inline]
    fn peek(&self) -> SyntaxKind {
        self.lookahead().next().unwrap_or(End)
    }

    #[inline]
    fn range_of(&self, index: usize) -> TextRange {
        let start = self.tokens[index].start;
        let end = self.tokens.get(index + 1).map_or(start, |next| next.start);
        TextRange::new(TextSize::new(start), TextSize::new(end))
    }

    #[inline]
    fn text_of(&self, index: usize) -> &'t str {
        &self.text[self.tokens[index].start as usize..self.tokens[index + 1].start as usize]
    }

    /// Moves past the next token, and returns its range.
    #[inline]
    fn advance(&mut self) -> TextRange {
        self.previous = self.position;
        self.move_to(self.position + 1);
        self.range_of(self.previous)
    }

    /// Takes the next token, which must not be `End`.
    #[inline]
    fn bump(&mut self) {
        self.bump_as(self.current);
    }

    #[inline]
    fn bump_as(&mut self, kind: SyntaxKind) {
        let range = self.advance();
        if !is_implied(kind, self.current) {
            self.builder.token(kind, range);
        }
    }

    /// Takes the next token as a node of its own.
    fn leaf(&mut self, kind: SyntaxKind) {
        let (token, range) = (self.current, self.advance());
        self.builder.leaf(kind, token, range);
    }

    #[inline]
    fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes a keyword or punctuation mark, or reports that it is missing.
    #[inline]
    fn expect(&mut self, kind: SyntaxKind) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected(format_args!("`{}`", kind.text().unwrap_or_default()));
        }
        found
    }

    fn expect_name(&mut self, what: &str) {
        if !self.eat(Ident) {
            self.expected(what);
            self.skip_keyword_used_as_name();
        }
    }

    /// Starts a node. The caller must go on to take at least one token.
    #[inline]
    fn start(&mut self) -> Marker {
        self.builder.marker(self.token().start.into())
    }

    #[inline]
    fn finish(&mut self, marker: Marker, kind: SyntaxKind) {
        self.builder.wrap(marker, kind, self.range_of(self.previous).end());
    }

    /// Makes a node of the next token and what `rest` takes after it.
    #[inline]
    fn node(&mut self, kind: SyntaxKind, rest: impl FnOnce(&mut Self)) {
        let marker = self.start();
        self.bump();
        rest(self);
        self.finish(marker, kind);
    }
}
