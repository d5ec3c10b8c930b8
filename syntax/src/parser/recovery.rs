//! Reports mistakes, one for each statement or body item, and finds where to go on.

use std::fmt::Display;

use rowan::TextRange;

use super::{NESTING_LIMIT, Parser};
use crate::SyntaxKind::{self, *};
use crate::{ErrorKind, SyntaxError};

impl Parser<'_> {
    pub(super) fn begin_item(&mut self) {
        self.item = self.position;
        self.failed = false;
    }

    #[cold]
    pub(super) fn report(&mut self, error: SyntaxError) {
        if !self.failed && !self.follows_from_bad_token(error.range) {
            self.errors.push(error);
        }
        self.failed = true;
    }

    /// Whether the lexer has reported something in this item, up to the end of the error's line.
    /// A missing quote, for one, garbles the tokens before the place where it shows.
    fn follows_from_bad_token(&self, range: TextRange) -> bool {
        let errors = &self.lexed.token_errors;
        let item_start = self.range_of(self.item).start();
        let first = errors.partition_point(|error| error.range.start() < item_start);
        let is_on_line = |error: &SyntaxError| {
            let between = usize::from(range.end())..usize::from(error.range.start());
            let between = self.text.as_bytes().get(between).unwrap_or_default();
            memchr::memchr3(b'\n', b'\r', b';', between).is_none()
        };
        errors.get(first).is_some_and(is_on_line) || (self.at(End) && self.lexed.is_cut_short)
    }

    /// Reports that something else should have come next.
    #[cold]
    pub(super) fn expected(&mut self, what: impl Display) {
        if self.failed {
            return;
        }
        let next = self.range_of(self.position);
        let kind = ErrorKind::UnexpectedToken;
        let is_beyond_item = self.at(RightBrace) || self.at_item_start() || self.at(End);
        let error = if is_beyond_item && self.position > self.item {
            let message = format!("expected {what} after {}", self.describe(self.previous));
            let error = SyntaxError::new(kind, self.range_of(self.previous), message);
            match self.current {
                _ if !self.token().starts_line => error,
                End => error.with_note(next, "the file ends here"),
                _ => error.with_note(next, "this comes next"),
            }
        } else {
            let message = format!("expected {what}, found {}", self.describe(self.position));
            SyntaxError::new(kind, next, message)
        };
        self.report(error);
    }

    fn describe(&self, index: usize) -> std::string::String {
        match self.tokens[index].kind {
            End => "the end of the file".to_owned(),
            String => "a string".to_owned(),
            Code => "a code block".to_owned(),
            _ => {
                let text = self.text_of(index);
                format!("`{}`", &text[..text.floor_char_boundary(60)])
            }
        }
    }

    /// Whether a statement or a field seems to start here, so that the item before is over.
    pub(super) fn at_item_start(&self) -> bool {
        let next = self.peek();
        if self.token().starts_line {
            return starts_item(self.current, next);
        }
        // Within a line, a keyword may as well be a name that is misspelt or half typed.
        self.current.is_statement_keyword()
            && !matches!(self.tokens[self.previous].kind, LeftAngle | LeftParen | Comma | Dot)
            && (next == Ident
                || (next == Colon && matches!(self.current, DefKeyword | DefmKeyword)))
    }

    /// Whether the next `{` opens a body or block, although a value could go on with it.
    pub(super) fn at_body(&self) -> bool {
        let mut ahead = self.lookahead();
        let (first, second) = (ahead.next().unwrap_or(End), ahead.next().unwrap_or(End));
        starts_item(first, second)
    }

    pub(super) fn skip_keyword_used_as_name(&mut self) {
        let is_delimiter = matches!(self.current, InKeyword | ThenKeyword) && self.peek() != Equals;
        if self.current.is_keyword() && !is_delimiter && !self.at_item_start() {
            self.node(Error, |_| {});
        }
    }

    /// Skips to one of the given tokens, or else to the end of the item.
    pub(super) fn skip_to(&mut self, wanted: &[SyntaxKind]) {
        let item_indent = self.tokens[self.item].indent;
        let mut marker = None;
        let mut braces = 0_usize;
        loop {
            let is_over = match self.current {
                End => true,
                _ if braces > 0 => {
                    let token = self.token();
                    token.starts_line && token.indent <= item_indent && self.at_item_start()
                }
                Semicolon | RightBrace => true,
                LeftBrace => {
                    wanted.contains(&LeftBrace) && (self.at_body() || self.peek() == RightBrace)
                }
                kind => wanted.contains(&kind) || self.at_item_start(),
            };
            if is_over {
                break;
            }
            braces += usize::from(self.at(LeftBrace));
            braces -= usize::from(self.at(RightBrace));
            marker.get_or_insert_with(|| self.start());
            self.bump();
        }
        if let Some(marker) = marker {
            self.finish(marker, Error);
        }
    }

    /// Takes the `;` that ends an item.
    #[inline]
    pub(super) fn end_item(&mut self) {
        if !self.eat(Semicolon) {
            self.missing_semicolon("`;`");
            self.skip_to(&[]);
            self.eat(Semicolon);
        }
    }

    #[cold]
    pub(super) fn missing_semicolon(&mut self, expected: &str) {
        let known = self.errors.len();
        self.expected(expected);
        let previous = self.range_of(self.previous);
        if let Some(error) = self.errors.get_mut(known).filter(|error| error.range == previous) {
            error.missing = Some(";");
        }
    }

    /// Takes tokens that start no item, up to the next that does.
    pub(super) fn skip_stray(&mut self, what: &str) {
        // What is left of a spoilt item needs no error of its own.
        let token = self.token();
        let is_inside = !token.starts_line || token.indent > self.tokens[self.item].indent;
        let follows_mistake = self.failed && is_inside;
        if !follows_mistake {
            self.begin_item();
            self.expected(what);
        }
        let marker = self.start();
        if !self.eat(Semicolon) && !self.eat(RightBrace) {
            if !self.at(LeftBrace) {
                self.bump();
            }
            self.skip_to(&[]);
            self.eat(Semicolon);
        }
        self.finish(marker, Error);
    }

    /// Takes, as one flat node, the rest of a construct that is nested too deeply.
    #[cold]
    pub(super) fn skip_too_deep(&mut self) {
        if !std::mem::replace(&mut self.reported_nesting, true) || self.item_is_shallow() {
            let message = format!("this is nested beyond the limit of {NESTING_LIMIT} levels");
            let range = self.range_of(self.position);
            self.report(SyntaxError::new(ErrorKind::NestingLimit, range, message));
        }
        self.failed = true;
        let marker = self.start();
        let mut open = 0_usize;
        loop {
            match self.current {
                LeftAngle | LeftBrace | LeftBracket | LeftParen => open += 1,
                RightAngle | RightBrace | RightBracket | RightParen => {
                    open = open.saturating_sub(1)
                }
                _ => {}
            }
            self.bump();
            let ends = matches!(self.current, RightAngle | RightBrace | RightBracket | RightParen)
                || (self.at(Semicolon) && self.peek() != ElseKeyword);
            if self.at(End) || (open == 0 && ends) {
                break;
            }
        }
        self.finish(marker, Error);
    }

    /// Whether the depth is the current item's own doing, and not that of the blocks around it.
    fn item_is_shallow(&self) -> bool {
        self.position - self.item > NESTING_LIMIT
    }
}

fn starts_item(first: SyntaxKind, second: SyntaxKind) -> bool {
    first.is_statement_keyword()
        || first.is_type_keyword()
        || matches!((first, second), (FieldKeyword, _) | (Ident, Ident))
}
