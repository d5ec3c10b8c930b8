//! The grammar of DAG text: TableGen's dags, with a few additions that no dag can be mistaken for.
//!
//! ```text
//! term      = (atom (':' '$'NAME)? | '$'NAME) ('.' RESULT)?
//! atom      = WORD | INTEGER | FLOAT | '@'SYMBOL | STRING | '(' operator terms ')'
//! operator  = (WORD | '!seq') (':' '$'NAME)? ('[' attribute (',' attribute)* ']')?
//! attribute = WORD ('=' VALUE+)?
//! ```

use std::ops::Range;

use super::{Problem, Word};

/// Far deeper than any pattern, and shallow enough for recursion on any thread.
pub(super) const DEPTH_LIMIT: usize = 100;

pub(super) const SEQUENCE: &str = "!seq";

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub range: Range<usize>,
    pub kind: TermKind,
    /// Without its `$`.
    pub name: Option<Word>,
    /// Which result of the node is meant, if not the first.
    pub result: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum TermKind {
    Apply {
        operator: Word,
        attributes: Vec<Attribute>,
        operands: Vec<Term>,
    },
    Word(Word),
    Integer(i128),
    Float(f64),
    Symbol(String),
    /// A name alone.
    Unset,
}

#[derive(Clone, Debug)]
pub(super) struct Attribute {
    pub name: Word,
    pub values: Vec<Word>,
}

pub(super) fn parse(text: &str) -> Result<Term, Problem> {
    let mut parser = Parser { text, at: 0 };
    if parser.peek() != Some('(') {
        return Err(parser.expected("a dag, such as `(add i32:$a, i32:$b)`"));
    }
    let term = parser.term(0)?;
    match parser.peek() {
        None => Ok(term),
        Some(')') => Err(Problem::new(parser.at..parser.at + 1, "this `)` closes nothing")),
        Some(_) => Err(parser.expected("the end of the sample")),
    }
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl Parser<'_> {
    /// The next character that is not white space.
    fn peek(&mut self) -> Option<char> {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest.chars().next()
    }

    fn eat(&mut self, character: char) -> bool {
        let is_next = self.peek() == Some(character);
        self.at += usize::from(is_next);
        is_next
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> Word {
        let rest = &self.text[self.at..];
        let word = Word::at(&rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())], self.at);
        self.at = word.range.end;
        word
    }

    fn expected(&mut self, what: &str) -> Problem {
        let Some(next) = self.peek() else {
            let last = self.text.trim_end().char_indices().next_back();
            let range = last.map_or(0..0, |(at, last)| at..at + last.len_utf8());
            return Problem::new(range, format!("expected {what}"));
        };
        let start = self.at;
        let end =
            self.take(|c| is_word_character(c) || c == '$').range.end.max(start + next.len_utf8());
        Problem::new(start..end, format!("expected {what}, found `{}`", &self.text[start..end]))
    }

    fn word(&mut self, what: &str) -> Result<Word, Problem> {
        match self.peek() {
            Some(next) if is_word_character(next) => Ok(self.take(is_word_character)),
            _ => Err(self.expected(what)),
        }
    }

    fn name(&mut self) -> Result<Word, Problem> {
        if !self.eat('$') {
            return Err(self.expected("a `$name`"));
        }
        let word = self.word("a name after `$`")?;
        Ok(Word { range: word.range.start - 1..word.range.end, ..word })
    }

    fn name_after_colon(&mut self) -> Result<Option<Word>, Problem> {
        if self.eat(':') { self.name().map(Some) } else { Ok(None) }
    }

    fn term(&mut self, depth: usize) -> Result<Term, Problem> {
        let next = self.peek();
        let start = self.at;
        let mut name = None;
        let kind = match next {
            Some('(') if depth >= DEPTH_LIMIT => {
                let message = format!("a sample may nest {DEPTH_LIMIT} levels deep");
                return Err(Problem::new(start..start + 1, message));
            }
            Some('(') => self.application(depth, &mut name)?,
            Some('$') => {
                name = Some(self.name()?);
                TermKind::Unset
            }
            Some('?') => {
                self.at += 1;
                TermKind::Unset
            }
            Some('@') => {
                self.at += 1;
                TermKind::Symbol(format!("@{}", self.word("the name of a symbol")?.text))
            }
            Some('"') => {
                self.at += 1;
                let symbol = self.take(|c| c != '"').text;
                if !self.eat('"') {
                    return Err(Problem::new(start..start + 1, "this string is never closed"));
                }
                TermKind::Symbol(format!("&{symbol}"))
            }
            Some('-' | '+' | '0'..='9') => self.number()?,
            _ => TermKind::Word(self.word("an operand")?),
        };
        if name.is_none() {
            name = self.name_after_colon()?;
        }
        let result = if self.eat('.') {
            let word = self.word("the number of a result")?;
            let message = "expected the number of a result";
            Some(word.text.parse().map_err(|_| Problem::new(word.range, message))?)
        } else {
            None
        };
        Ok(Term { range: start..self.text[..self.at].trim_end().len(), kind, name, result })
    }

    fn application(&mut self, depth: usize, name: &mut Option<Word>) -> Result<TermKind, Problem> {
        let open = self.at;
        self.at += 1;
        let operator = match self.peek() {
            Some('!') => self.take(|c| c == '!' || is_word_character(c)),
            _ => self.word("an operator")?,
        };
        *name = self.name_after_colon()?;
        let attributes = if self.eat('[') { self.attributes()? } else { Vec::new() };
        let mut operands = Vec::new();
        while !self.eat(')') {
            if self.peek().is_none() {
                return Err(Problem::new(open..operator.range.end, "this `(` is never closed"));
            }
            if !operands.is_empty() && !self.eat(',') {
                return Err(self.expected("`,` or `)`"));
            }
            operands.push(self.term(depth + 1)?);
        }
        Ok(TermKind::Apply { operator, attributes, operands })
    }

    fn attributes(&mut self) -> Result<Vec<Attribute>, Problem> {
        let mut attributes = Vec::new();
        loop {
            let name = self.word("an attribute, such as `nsw` or `uses=2`")?;
            let mut values = Vec::new();
            if self.eat('=') {
                values.push(self.word("a value")?);
                while self.peek().is_some_and(is_word_character) {
                    values.push(self.take(is_word_character));
                }
            }
            attributes.push(Attribute { name, values });
            if self.eat(']') {
                return Ok(attributes);
            }
            if !self.eat(',') {
                return Err(self.expected("`,` or `]`"));
            }
        }
    }

    fn number(&mut self) -> Result<TermKind, Problem> {
        let word = self.take(|c| is_word_character(c) || matches!(c, '.' | '+' | '-'));
        if let Some(integer) = integer(&word.text) {
            return Ok(TermKind::Integer(integer));
        }
        let is_all_digits =
            word.text.trim_start_matches(['+', '-']).bytes().all(|byte| byte.is_ascii_digit());
        match word.text.parse() {
            Ok(_) if is_all_digits => {
                Err(Problem::new(word.range, "this number needs more than 128 bits"))
            }
            Ok(float) => Ok(TermKind::Float(float)),
            // The name of a record may start with a digit.
            Err(_) if word.text.chars().all(is_word_character) => Ok(TermKind::Word(word)),
            Err(_) => Err(Problem::new(word.range, format!("`{}` is not a number", word.text))),
        }
    }
}

/// A decimal, `0x` or `0b` number, with or without a sign.
pub(super) fn integer(text: &str) -> Option<i128> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x", digits)) => u128::from_str_radix(digits, 16),
        Some(("0b", digits)) => u128::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    let magnitude = magnitude.ok()? as i128;
    Some(if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
}
