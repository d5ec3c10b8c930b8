//! The grammar of values and types.

use super::builder::Marker;
use super::{NESTING_LIMIT, Parser};
use crate::SyntaxKind::{self, *};
use crate::{BangOperator, ErrorKind, SyntaxError, TypeArgument};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Value,
    /// In the name of a record, and after `#`, a `{` starts the body and not a slice of bits.
    Name,
}

impl Parser<'_> {
    pub(super) fn type_(&mut self) {
        match self.current {
            Ident => self.leaf(NamedType),
            BitsKeyword => self.node(BitsType, |parser| {
                parser.in_angle_brackets(|parser| {
                    if !parser.eat(Integer) {
                        parser.expected("the number of bits");
                        parser.skip_to(&[RightAngle]);
                    }
                });
            }),
            ListKeyword if self.depth >= NESTING_LIMIT => self.skip_too_deep(),
            ListKeyword => {
                self.depth += 1;
                self.reach = self.reach.max(self.depth);
                self.node(ListType, |parser| parser.in_angle_brackets(Self::type_));
                self.depth -= 1;
            }
            keyword if keyword.is_type_keyword() => self.leaf(PrimitiveType),
            _ => self.expected("a type"),
        }
    }

    fn in_angle_brackets(&mut self, content: impl FnOnce(&mut Self)) {
        if self.expect(LeftAngle) {
            content(self);
            self.expect(RightAngle);
        }
    }

    fn at_value(&self) -> bool {
        match self.current {
            Ident | Integer | Binary | String | Code | Bang | Question | TrueKeyword
            | FalseKeyword | LeftBracket | LeftParen => true,
            LeftBrace => !self.at_body(),
            _ => false,
        }
    }

    #[inline]
    pub(super) fn value(&mut self) {
        self.value_in(Mode::Value);
    }

    pub(super) fn value_in(&mut self, mode: Mode) {
        if !self.at_value() {
            self.expected(if mode == Mode::Name { "a name" } else { "a value" });
            return self.skip_keyword_used_as_name();
        }
        if self.depth >= NESTING_LIMIT {
            return self.skip_too_deep();
        }
        self.depth += 1;
        let outer_reach = std::mem::replace(&mut self.reach, self.depth);
        let marker = self.start();
        self.primary();
        self.suffixes(marker, mode);
        if self.at(Hash) {
            self.paste(marker);
            self.suffixes(marker, mode);
        }
        self.reach = self.reach.max(outer_reach);
        self.depth -= 1;
    }

    fn paste(&mut self, marker: Marker) {
        while self.eat(Hash) && !matches!(self.current, Colon | Semicolon | LeftBrace) {
            if !self.at_value() {
                self.expected("a value");
                break;
            }
            let outer_reach = std::mem::replace(&mut self.reach, self.depth);
            let operand = self.start();
            self.primary();
            self.suffixes(operand, Mode::Name);
            self.reach = self.reach.max(outer_reach);
        }
        self.finish(marker, Paste);
    }

    #[inline]
    fn suffixes(&mut self, marker: Marker, mode: Mode) {
        loop {
            let kind = match self.current {
                Dot => FieldAccess,
                LeftBracket => ListSlice,
                LeftBrace if mode == Mode::Value && !self.at_body() => BitSlice,
                _ => return,
            };
            if self.reach >= NESTING_LIMIT {
                return self.skip_too_deep();
            }
            self.reach += 1;
            match kind {
                FieldAccess => {
                    self.bump();
                    self.expect_name("the name of a field");
                }
                ListSlice => {
                    self.bump();
                    self.separated(RightBracket, Self::at_value, Self::range);
                }
                _ => self.range_list(RightBrace),
            }
            self.finish(marker, kind);
        }
    }

    fn primary(&mut self) {
        match self.current {
            Ident if self.peek() == LeftAngle => self.node(ClassValue, Self::arguments),
            Ident => self.leaf(Identifier),
            Integer => self.leaf(IntegerLiteral),
            Binary => self.leaf(BinaryLiteral),
            TrueKeyword | FalseKeyword => self.leaf(BoolLiteral),
            Code => self.leaf(CodeLiteral),
            Question => self.leaf(Unset),
            String if self.peek() != String => self.leaf(StringLiteral),
            String => self.node(StringLiteral, |parser| while parser.eat(String) {}),
            LeftBrace => self.node(Bits, |parser| parser.values(RightBrace)),
            LeftBracket => self.node(List, Self::list),
            LeftParen => self.node(Dag, Self::dag),
            _ => self.operation(),
        }
    }

    /// One or more items with commas between them, and then the closing token.
    ///
    /// Only square brackets may hold a trailing comma.
    #[inline]
    pub(super) fn separated(
        &mut self,
        close: SyntaxKind,
        at_item: impl Fn(&Self) -> bool,
        mut item: impl FnMut(&mut Self),
    ) {
        loop {
            item(self);
            if self.eat(Comma) {
                if close == RightBracket && self.eat(close) {
                    return;
                }
            } else if self.eat(close) || !self.recover_in_list(close, &at_item) {
                return;
            }
        }
    }

    /// Returns whether the list goes on after a mistake.
    #[cold]
    fn recover_in_list(&mut self, close: SyntaxKind, at_item: &dyn Fn(&Self) -> bool) -> bool {
        self.expected(format_args!("`,` or `{}`", close.text().unwrap_or_default()));
        let mut marker = None;
        let goes_on = loop {
            match self.current {
                Comma => break true,
                End | Semicolon | LeftBrace | InKeyword | ThenKeyword | RightAngle | RightBrace
                | RightBracket | RightParen => break false,
                // These come right after a list, so it is likelier that its end is missing.
                Colon if close == RightAngle => break false,
                Equals if close == RightBrace => break false,
                _ if self.at_item_start() => break false,
                _ if at_item(self) => break true,
                _ => {
                    marker.get_or_insert_with(|| self.start());
                    self.bump();
                }
            }
        };
        if let Some(marker) = marker {
            self.finish(marker, Error);
        }
        self.eat(if goes_on { Comma } else { close });
        goes_on
    }

    fn values(&mut self, close: SyntaxKind) {
        if !self.eat(close) {
            self.separated(close, Self::at_value, Self::value);
        }
    }

    fn list(&mut self) {
        self.values(RightBracket);
        if self.at(LeftAngle) {
            self.in_angle_brackets(Self::type_);
        }
    }

    pub(super) fn arguments(&mut self) {
        if self.at(LeftAngle) {
            self.node(ArgumentList, |parser| {
                if !parser.eat(RightAngle) {
                    parser.separated(RightAngle, Self::at_value, Self::argument);
                }
            });
        }
    }

    fn argument(&mut self) {
        if matches!(self.current, Ident | String) && self.peek() == Equals {
            self.node(NamedArgument, |parser| {
                parser.bump();
                parser.value();
            });
        } else {
            self.value();
        }
    }

    pub(super) fn range_list(&mut self, close: SyntaxKind) {
        self.node(RangeList, |parser| parser.separated(close, Self::at_value, Self::range));
    }

    /// A value, or a range of them.
    pub(super) fn range(&mut self) {
        if !self.at_value() {
            return self.value();
        }
        let marker = self.start();
        self.value();
        if self.eat(Ellipsis) || self.eat(Minus) {
            self.value();
        } else if self.at(Integer) {
            self.leaf(IntegerLiteral);
        } else {
            return;
        }
        self.finish(marker, Range);
    }

    fn dag(&mut self) {
        let is_operator = match self.current {
            Ident | Question | LeftBracket => true,
            Bang => matches!(
                BangOperator::from_text(self.text_of(self.position)),
                Some(BangOperator::Cast | BangOperator::GetDagOp)
            ),
            _ => false,
        };
        if !is_operator {
            self.expected("the operator of the dag");
        }
        if self.at_dag_argument() {
            self.dag_argument();
        }
        if self.at(Comma) {
            self.expected("an argument or `)`");
        }
        if !self.eat(RightParen) {
            self.separated(RightParen, Self::at_dag_argument, Self::dag_argument);
        }
    }

    fn at_dag_argument(&self) -> bool {
        self.at(VarName) || self.at_value()
    }

    fn dag_argument(&mut self) {
        if !self.at_dag_argument() {
            return self.value();
        }
        let marker = self.start();
        if !self.eat(VarName) {
            self.value();
            if self.eat(Colon) && !self.eat(VarName) {
                self.expected("a name that starts with `$`");
            }
        }
        self.finish(marker, DagArgument);
    }

    fn operation(&mut self) {
        let name = self.position;
        let operator = BangOperator::from_text(self.text_of(name));
        let marker = self.start();
        self.bump();
        match operator.map_or(TypeArgument::Optional, |operator| operator.info().type_argument) {
            TypeArgument::Required => self.in_angle_brackets(Self::type_),
            _ if !self.at(LeftAngle) => {}
            TypeArgument::Optional => self.in_angle_brackets(Self::type_),
            TypeArgument::Never => {
                self.expected("`(`");
                self.in_angle_brackets(Self::type_);
            }
        }
        if self.expect(LeftParen) {
            let mut count = 0;
            if !self.eat(RightParen) {
                self.separated(RightParen, Self::at_value, |parser| {
                    count += usize::from(parser.operand(operator, count));
                });
            }
            if let Some(operator) = operator {
                self.check_operand_count(operator, name, count);
            }
        }
        self.finish(marker, Operation);
    }

    /// Returns false after the trailing comma that `!cond` allows.
    fn operand(&mut self, operator: Option<BangOperator>, index: usize) -> bool {
        let is_variable = operator.is_some_and(|known| known.variable_operands().contains(&index));
        if is_variable && !(self.at(Ident) && matches!(self.peek(), Comma | RightParen)) {
            self.expected("the name of a variable");
        }
        if operator == Some(BangOperator::Cond) && self.at(RightParen) {
            return false;
        }
        if !self.at_value() {
            self.value();
            return true;
        }
        let marker = self.start();
        self.value();
        let is_arm = match operator {
            Some(BangOperator::Cond) => self.expect(Colon),
            Some(BangOperator::Switch) => index > 0 && !self.at(RightParen) && self.expect(Colon),
            Some(_) => false,
            None => self.eat(Colon),
        };
        if is_arm {
            self.value();
            self.finish(marker, Arm);
            if operator == Some(BangOperator::Switch) && self.at(RightParen) {
                self.expected("`,` and a default value");
            }
        }
        true
    }

    fn check_operand_count(&mut self, operator: BangOperator, name: usize, count: usize) {
        let (min, max) = (operator.info().min_operands, operator.info().max_operands);
        if (min..=max).contains(&count) {
            return;
        }
        let wanted = match max {
            usize::MAX => format!("at least {min}"),
            _ if min == max => min.to_string(),
            _ => format!("{min} to {max}"),
        };
        let noun = if wanted.ends_with(" 1") || wanted == "1" { "operand" } else { "operands" };
        let message = format!("`{}` takes {wanted} {noun}, not {count}", self.text_of(name));
        self.report(SyntaxError::new(ErrorKind::Operands, self.range_of(name), message));
    }
}
