//! The grammar of statements, blocks and record bodies.

use super::values::Mode;
use super::{NESTING_LIMIT, Parser};
use crate::SyntaxKind::{self, *};
use crate::{ErrorKind, SyntaxError};

/// What encloses a statement, as far as that limits which statements are allowed.
#[derive(Clone, Copy, Default)]
struct Context {
    in_multiclass: bool,
    directly_in_multiclass: bool,
    /// The keyword of an enclosing `foreach` or `if`.
    in_loop: Option<SyntaxKind>,
}

impl Parser<'_> {
    pub(super) fn source_file(&mut self) {
        while !self.at(End) {
            self.statement_or_stray(Context::default());
        }
    }

    fn statement_or_stray(&mut self, context: Context) {
        if self.current.is_statement_keyword() {
            self.begin_item();
            self.statement(context);
        } else {
            self.skip_stray("a statement");
        }
    }

    fn statement(&mut self, context: Context) {
        // The margin leaves room for the values in the statement's header.
        if self.depth + 1 >= NESTING_LIMIT {
            return self.skip_too_deep();
        }
        self.check_placement(context);
        let inner = Context { directly_in_multiclass: false, ..context };
        let in_loop = Context { in_loop: Some(self.current), ..inner };
        let marker = self.start();
        let keyword = self.current;
        self.depth += 1;
        self.bump();
        let kind = match keyword {
            AssertKeyword => self.assert(),
            ClassKeyword => self.class(),
            DefKeyword => self.def(),
            DefmKeyword => self.defm(),
            DefsetKeyword => self.defset(inner),
            DeftypeKeyword => self.deftype(),
            DefvarKeyword => self.defvar(),
            DumpKeyword => self.dump(),
            ForeachKeyword => self.foreach(in_loop),
            IfKeyword => self.if_statement(in_loop),
            IncludeKeyword => self.include(),
            LetKeyword => self.let_statement(inner),
            _ => self.multiclass(inner),
        };
        self.depth -= 1;
        self.finish(marker, kind);
    }

    fn check_placement(&mut self, context: Context) {
        let around = match self.current {
            ClassKeyword | DefsetKeyword | MulticlassKeyword if context.in_multiclass => {
                Some(MulticlassKeyword)
            }
            DeftypeKeyword if context.directly_in_multiclass => Some(MulticlassKeyword),
            ClassKeyword | MulticlassKeyword => context.in_loop,
            _ => None,
        };
        if let Some(around) = around.and_then(SyntaxKind::text) {
            self.misplaced(&format!("`{around}`"));
        }
    }

    fn misplaced(&mut self, around: &str) {
        let message = format!("`{}` is not allowed inside {around}", self.text_of(self.position));
        let range = self.range_of(self.position);
        self.report(SyntaxError::new(ErrorKind::MisplacedStatement, range, message));
    }

    fn assert(&mut self) -> SyntaxKind {
        self.value();
        if self.expect(Comma) {
            self.value();
        }
        self.end_item();
        Assert
    }

    fn class(&mut self) -> SyntaxKind {
        self.expect_name("the name of the class");
        self.parameters();
        self.parents();
        self.body_or_semicolon();
        Class
    }

    fn def(&mut self) -> SyntaxKind {
        self.record_name();
        self.parents();
        self.body_or_semicolon();
        Def
    }

    fn defm(&mut self) -> SyntaxKind {
        self.record_name();
        if !self.parents() {
            self.expected("`:`");
        }
        self.end_item();
        Defm
    }

    fn defset(&mut self, context: Context) -> SyntaxKind {
        let header = self.item;
        self.type_();
        self.expect_name("the name of the set");
        self.expect(Equals);
        if self.find_brace() {
            self.block(header, context);
        }
        Defset
    }

    fn deftype(&mut self) -> SyntaxKind {
        self.expect_name("the name of the type");
        if self.expect(Equals) {
            self.type_();
        }
        self.end_item();
        Deftype
    }

    fn defvar(&mut self) -> SyntaxKind {
        self.expect_name("the name of the variable");
        if self.expect(Equals) {
            self.value();
        }
        self.end_item();
        Defvar
    }

    fn dump(&mut self) -> SyntaxKind {
        self.value();
        self.end_item();
        Dump
    }

    fn foreach(&mut self, context: Context) -> SyntaxKind {
        self.expect_name("the name of the loop variable");
        if self.expect(Equals) {
            if self.at(LeftBrace) && !self.at_body() {
                self.range_list(RightBrace);
            } else {
                self.range();
            }
        }
        self.governed(InKeyword, self.item, context);
        Foreach
    }

    fn if_statement(&mut self, context: Context) -> SyntaxKind {
        let header = self.item;
        self.value();
        self.governed(ThenKeyword, header, context);
        if self.at(ElseKeyword) {
            self.governed(ElseKeyword, header, context);
        }
        If
    }

    fn include(&mut self) -> SyntaxKind {
        if !self.eat(String) {
            self.expected("a path in quotes");
            self.skip_to(&[]);
        }
        Include
    }

    fn let_statement(&mut self, context: Context) -> SyntaxKind {
        loop {
            if self.at(Ident) {
                let marker = self.start();
                self.assignment(true);
                self.finish(marker, LetItem);
            } else {
                self.expect_name("the name of a field");
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.governed(InKeyword, self.item, context);
        Let
    }

    fn multiclass(&mut self, context: Context) -> SyntaxKind {
        let header = self.item;
        self.expect_name("the name of the multiclass");
        self.parameters();
        if self.parents() && self.eat(Semicolon) || !self.find_brace() {
            return Multiclass;
        }
        let is_empty = self.peek() == RightBrace;
        self.block(
            header,
            Context { in_multiclass: true, directly_in_multiclass: true, ..context },
        );
        if is_empty {
            let message = "a multiclass needs at least one statement";
            let range = self.range_of(self.previous);
            self.report(SyntaxError::new(ErrorKind::UnexpectedToken, range, message));
        }
        self.needless_semicolon();
        Multiclass
    }

    fn record_name(&mut self) {
        if !matches!(self.current, Colon | Semicolon | LeftBrace) {
            self.value_in(Mode::Name);
        }
    }

    fn parameters(&mut self) {
        if self.at(LeftAngle) {
            self.node(ParameterList, |parser| {
                parser.separated(RightAngle, Self::at_declaration, |parser| {
                    if parser.at_declaration() {
                        let marker = parser.start();
                        parser.declaration();
                        parser.finish(marker, Parameter);
                    } else {
                        parser.expected("a type");
                    }
                });
            });
        }
    }

    fn parents(&mut self) -> bool {
        if !self.at(Colon) {
            return false;
        }
        self.node(ParentList, |parser| {
            loop {
                if parser.at(Ident) {
                    parser.node(Parent, Self::arguments);
                } else {
                    parser.expect_name("the name of a class");
                }
                if parser.at(Ident) && !parser.at_item_start() {
                    parser.expected("`,`");
                } else if !parser.eat(Comma) {
                    break;
                }
            }
        });
        true
    }

    fn at_declaration(&self) -> bool {
        self.current.is_type_keyword() || matches!(self.current, Ident | FieldKeyword)
    }

    fn declaration(&mut self) {
        self.eat(FieldKeyword);
        self.type_();
        self.expect_name("a name");
        if self.eat(Equals) {
            self.value();
        }
    }

    /// What follows `let`, up to the end of the value.
    fn assignment(&mut self, is_outer: bool) {
        if self.at(Ident) && self.peek() == Ident {
            match self.text_of(self.position) {
                "append" => self.bump_as(AppendKeyword),
                "prepend" => self.bump_as(PrependKeyword),
                _ => {}
            }
        }
        self.expect_name("the name of a field");
        match self.current {
            LeftBrace if !self.at_body() => self.range_list(RightBrace),
            LeftAngle if is_outer => self.range_list(RightAngle),
            _ => {}
        }
        if self.expect(Equals) {
            self.value();
        }
    }

    /// A keyword such as `in`, and the block or statement that it introduces.
    fn governed(&mut self, keyword: SyntaxKind, header: usize, context: Context) {
        if !self.expect(keyword) {
            self.skip_to(&[keyword, LeftBrace]);
            if !self.eat(keyword) && (self.eat(Semicolon) || !self.at_inner_statement(header)) {
                return;
            }
        }
        if self.at(LeftBrace) {
            self.block(header, context);
        } else if self.current.is_statement_keyword() {
            self.begin_item();
            self.statement(context);
        } else {
            self.expected("a statement or `{`");
            self.skip_to(&[]);
            self.eat(Semicolon);
        }
    }

    /// Whether what comes next is laid out as part of a statement whose header is broken.
    fn at_inner_statement(&self, header: usize) -> bool {
        let token = self.token();
        let is_inside = !token.starts_line || token.indent > self.tokens[header].indent;
        self.at(LeftBrace) || (self.current.is_statement_keyword() && is_inside)
    }

    /// Moves to the `{` that must come next, or else past the statement.
    fn find_brace(&mut self) -> bool {
        if !self.at(LeftBrace) {
            self.expected("`{`");
            self.skip_to(&[LeftBrace]);
        }
        !self.eat(Semicolon) && self.at_inner_statement(self.item)
    }

    fn block(&mut self, header: usize, context: Context) {
        self.braced(Block, header, |parser| {
            parser.statement_or_stray(context);
            true
        });
    }

    fn body_or_semicolon(&mut self) {
        let header = self.item;
        if self.eat(Semicolon) {
            return;
        }
        if !self.at(LeftBrace) {
            let at_indented_item = |parser: &Self| {
                (parser.at(LetKeyword) || parser.at_declaration())
                    && parser.token().indent > parser.tokens[header].indent
            };
            if at_indented_item(self) {
                self.expected("`{`");
            } else {
                self.missing_semicolon("`;` or `{`");
            }
            self.skip_to(&[LeftBrace]);
            if self.eat(Semicolon) || !(self.at(LeftBrace) || at_indented_item(self)) {
                return;
            }
        }
        self.braced(Body, header, |parser| parser.body_item(header));
        self.needless_semicolon();
    }

    fn needless_semicolon(&mut self) {
        if self.at(Semicolon) {
            let range = self.range_of(self.position);
            let message = "no `;` is allowed after a body's `}`";
            self.report(SyntaxError::new(ErrorKind::UnexpectedToken, range, message));
            self.node(Error, |_| {});
        }
    }

    /// Takes one item, or returns false at a statement that shows the body to be over.
    fn body_item(&mut self, header: usize) -> bool {
        let token = self.token();
        let is_outdented = token.starts_line && token.indent <= self.tokens[header].indent;
        match self.current {
            LetKeyword if is_outdented && self.at_let_statement() => return false,
            LetKeyword => {
                self.begin_item();
                self.node(FieldLet, |parser| {
                    parser.assignment(false);
                    parser.end_item();
                });
            }
            AssertKeyword | DefvarKeyword | DumpKeyword | IncludeKeyword => {
                self.statement_or_stray(Context::default());
            }
            keyword if keyword.is_statement_keyword() => {
                if is_outdented || !token.starts_line {
                    return false;
                }
                self.begin_item();
                self.misplaced("the body of a record");
                let marker = self.start();
                self.statement(Context::default());
                self.finish(marker, Error);
            }
            _ if self.at_declaration() => {
                self.begin_item();
                let marker = self.start();
                self.declaration();
                self.end_item();
                self.finish(marker, Field);
            }
            _ => self.skip_stray("a field, `let` or `}`"),
        }
        true
    }

    fn at_let_statement(&self) -> bool {
        let ends = |kind: &SyntaxKind| {
            matches!(kind, InKeyword | Semicolon) || kind.is_statement_keyword()
        };
        self.lookahead().find(ends) == Some(InKeyword)
    }

    /// Items in braces. If the `{` is missing, that has been reported and indentation rules.
    fn braced(&mut self, kind: SyntaxKind, header: usize, mut item: impl FnMut(&mut Self) -> bool) {
        let marker = self.start();
        let open = self.position;
        let has_brace = self.eat(LeftBrace);
        let follows_indent = !has_brace || self.braces.is_blamed(open);
        let margin = self.tokens[header].indent;
        let first = self.position;
        let is_indented = !self.token().starts_line || self.token().indent > margin;
        let is_closed = loop {
            let token = self.token();
            let seems_over = token.starts_line
                && match self.current {
                    End => break false,
                    RightBrace => token.indent < margin,
                    _ => is_indented && token.indent <= margin,
                };
            if !follows_indent {
                if seems_over {
                    self.braces.doubt(open, self.position);
                }
            } else if seems_over || (!is_indented && self.ends_flat_block(first, margin)) {
                break false;
            }
            if self.eat(RightBrace) {
                break true;
            }
            if !item(self) {
                break false;
            }
        };
        if !is_closed && has_brace {
            if self.at(End) && !follows_indent {
                self.braces.leave_open(open);
            }
            self.unclosed(kind, open);
        }
        self.item = header;
        self.finish(marker, kind);
    }

    /// Where the statements of a block are not indented, the best guess at its end is the first
    /// empty line, or a statement that is rarely in a block.
    fn ends_flat_block(&self, first: usize, margin: u16) -> bool {
        let token = self.token();
        if self.at(RightBrace) || !token.starts_line || token.indent > margin {
            return false;
        }
        let is_empty_line = |index: usize| {
            let count = |end: char| self.text_of(index).matches(end).count();
            self.tokens[index].kind == Whitespace && count('\n').max(count('\r')) > 1
        };
        matches!(self.current, ClassKeyword | MulticlassKeyword)
            || (self.position > first && (self.previous + 1..self.position).any(is_empty_line))
    }

    fn unclosed(&mut self, kind: SyntaxKind, open: usize) {
        // A broken last item may well have swallowed the brace.
        if self.failed && self.tokens[self.previous].kind != Semicolon
            || self.at(End) && self.lexed.is_cut_short
        {
            return;
        }
        let message = "this `{` has no matching `}`";
        let error = SyntaxError::new(ErrorKind::UnclosedBrace, self.range_of(open), message);
        let note = match (self.current, kind) {
            (End, _) => "the file ends here",
            (_, Body) => "the body seems to end before this",
            _ => "the block seems to end before this",
        };
        self.errors.push(error.with_note(self.range_of(self.position), note));
        self.failed = true;
    }
}
