//! Splits text into tokens, running the preprocessor on the way.
//!
//! The tokens are those of `llvm/lib/TableGen/TGLexer.cpp`.

mod preprocessor;

use rowan::{TextRange, TextSize};

use crate::SyntaxKind::{self, *};
use crate::{BangOperator, ErrorKind, Event, EventKind, Macro, SyntaxError, literal};
use preprocessor::Preprocessor;

/// A token, which ends where the next one starts.
#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: SyntaxKind,
    /// Whether only trivia comes before it on its line.
    pub(crate) starts_line: bool,
    /// The indentation of its line, which guides error recovery.
    pub(crate) indent: u16,
    pub(crate) start: u32,
}

#[derive(Default)]
pub(crate) struct Lexed {
    /// Every token, and then `End`.
    pub(crate) tokens: Vec<Token>,
    /// Malformed tokens, in order.
    pub(crate) token_errors: Vec<SyntaxError>,
    pub(crate) directive_errors: Vec<SyntaxError>,
    pub(crate) inactive: Vec<TextRange>,
    pub(crate) events: Vec<Event>,
    /// Whether an unterminated comment or skipped region hides the rest of the text.
    pub(crate) is_cut_short: bool,
}

pub(crate) fn lex(text: &str, macros: &[Macro]) -> Lexed {
    let mut lexer = Lexer::new(text, macros);
    lexer.output.tokens.reserve(text.len() / 3);
    if text.starts_with('\u{feff}') {
        lexer.position = '\u{feff}'.len_utf8();
        lexer.push(ByteOrderMark, 0);
    }
    while lexer.position < text.len() {
        lexer.token();
    }
    lexer.finish_directives();
    lexer.starts_line = true;
    lexer.indent = 0;
    lexer.push(End, text.len());
    lexer.output
}

pub(crate) fn is_identifier(text: &str) -> bool {
    matches!(lex(text, &[]).tokens[..], [Token { kind: Ident, .. }, _])
}

struct Lexer<'t> {
    text: &'t str,
    bytes: &'t [u8],
    position: usize,
    starts_line: bool,
    indent: u16,
    /// Set once a search for `}]` has failed, so that no later one is made.
    no_code_end: bool,
    preprocessor: Preprocessor<'t>,
    output: Lexed,
}

impl<'t> Lexer<'t> {
    fn new(text: &'t str, macros: &'t [Macro]) -> Self {
        Lexer {
            text,
            bytes: text.as_bytes(),
            position: 0,
            starts_line: true,
            indent: 0,
            no_code_end: false,
            preprocessor: Preprocessor::new(macros),
            output: Lexed::default(),
        }
    }

    /// The byte at an offset, or 0 past the end.
    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(0)
    }

    /// The first offset from `start` on whose byte is not accepted.
    #[inline]
    fn scan(&self, start: usize, accept: impl Fn(u8) -> bool) -> usize {
        let rest = &self.bytes[start..];
        start + rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())
    }

    fn line_end(&self, start: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.bytes[start..]).map_or(self.bytes.len(), |n| start + n)
    }

    #[inline]
    fn push(&mut self, kind: SyntaxKind, start: usize) {
        let Lexer { starts_line, indent, .. } = *self;
        self.output.tokens.push(Token { kind, starts_line, indent, start: start as u32 });
        self.starts_line &= kind.is_trivia();
    }

    #[cold]
    fn error(&mut self, kind: ErrorKind, start: usize, end: usize, message: &str) {
        self.output.token_errors.push(SyntaxError::new(kind, range(start, end), message));
    }

    #[inline]
    fn token(&mut self) {
        let start = self.position;
        self.position += 1;
        let first = self.bytes[start];
        let kind = match first {
            b' ' | b'\t' | b'\n' | b'\r' => self.whitespace(start),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(start),
            b'0'..=b'9' => self.number_or_word(start),
            b'-' | b'+' if self.byte(start + 1).is_ascii_digit() => self.decimal(start),
            b'-' => Minus,
            b'+' => Plus,
            b':' => Colon,
            b';' => Semicolon,
            b',' => Comma,
            b'=' => Equals,
            b'?' => Question,
            b'<' => LeftAngle,
            b'>' => RightAngle,
            b'{' => LeftBrace,
            b'}' => RightBrace,
            b'(' => LeftParen,
            b')' => RightParen,
            b'[' if self.byte(start + 1) == b'{' => self.code(start),
            b'[' => LeftBracket,
            b']' => RightBracket,
            b'.' => self.dots(start),
            b'"' => self.string(start),
            b'$' => self.var_name(start),
            b'!' => self.bang(start),
            b'#' if self.starts_line && self.directive(start) => return,
            b'#' => Hash,
            b'/' if self.byte(start + 1) == b'/' => {
                self.position = self.line_end(start);
                LineComment
            }
            b'/' if self.byte(start + 1) == b'*' => {
                self.position = self.block_comment_end(start);
                BlockComment
            }
            _ => self.unknown(start),
        };
        self.push(kind, start);
    }

    #[inline]
    fn whitespace(&mut self, start: usize) -> SyntaxKind {
        let mut end = start;
        let mut is_indent = start == 0;
        loop {
            match self.byte(end) {
                b' ' if is_indent => self.indent = self.indent.saturating_add(1),
                b'\t' if is_indent => self.indent = (self.indent | 7).saturating_add(1),
                b' ' | b'\t' => {}
                b'\n' | b'\r' => {
                    is_indent = true;
                    self.indent = 0;
                    self.starts_line = true;
                }
                _ => break,
            }
            end += 1;
        }
        self.position = end;
        Whitespace
    }

    #[inline]
    fn word(&mut self, start: usize) -> SyntaxKind {
        self.position = self.scan(start, is_word_byte);
        match &self.bytes[start..self.position] {
            b"assert" => AssertKeyword,
            b"bit" => BitKeyword,
            b"bits" => BitsKeyword,
            b"class" => ClassKeyword,
            b"code" => CodeKeyword,
            b"dag" => DagKeyword,
            b"def" => DefKeyword,
            b"defm" => DefmKeyword,
            b"defset" => DefsetKeyword,
            b"deftype" => DeftypeKeyword,
            b"defvar" => DefvarKeyword,
            b"dump" => DumpKeyword,
            b"else" => ElseKeyword,
            b"false" => FalseKeyword,
            b"field" => FieldKeyword,
            b"foreach" => ForeachKeyword,
            b"if" => IfKeyword,
            b"in" => InKeyword,
            b"include" => IncludeKeyword,
            b"int" => IntKeyword,
            b"let" => LetKeyword,
            b"list" => ListKeyword,
            b"multiclass" => MulticlassKeyword,
            b"string" => StringKeyword,
            b"then" => ThenKeyword,
            b"true" => TrueKeyword,
            _ => Ident,
        }
    }

    /// Identifiers may start with digits, as `8i` does. But digits followed by what could be the
    /// rest of a hexadecimal or binary number are a number, so `4x4` is `4` and then `x4`.
    fn number_or_word(&mut self, start: usize) -> SyntaxKind {
        let after = self.scan(start, |byte| byte.is_ascii_digit());
        let is_zero = &self.bytes[start..after] == b"0";
        match (self.byte(after), self.byte(after + 1)) {
            (b'x', digit) if digit.is_ascii_hexdigit() && is_zero => {
                self.position = self.scan(after + 1, |byte| byte.is_ascii_hexdigit());
                self.check_range(start, Integer)
            }
            (b'b', b'0' | b'1') if is_zero => {
                self.position = self.scan(after + 1, |byte| matches!(byte, b'0' | b'1'));
                self.check_range(start, Binary)
            }
            (b'x', digit) if digit.is_ascii_hexdigit() => self.decimal(start),
            (b'b', b'0' | b'1') => self.decimal(start),
            (next, _) if is_word_byte(next) => self.word(start),
            _ => self.decimal(start),
        }
    }

    fn decimal(&mut self, start: usize) -> SyntaxKind {
        self.position = self.scan(start + 1, |byte| byte.is_ascii_digit());
        self.check_range(start, Integer)
    }

    fn check_range(&mut self, start: usize, kind: SyntaxKind) -> SyntaxKind {
        const ALWAYS_FITS: usize = 18;
        let text = &self.text[start..self.position];
        let fits = text.len() <= ALWAYS_FITS
            || match kind {
                Binary => literal::binary(text).is_some(),
                _ => literal::integer(text).is_some(),
            };
        if !fits {
            let message = "this number does not fit in 64 bits";
            self.error(ErrorKind::InvalidToken, start, self.position, message);
        }
        kind
    }

    fn dots(&mut self, start: usize) -> SyntaxKind {
        if self.byte(start + 1) != b'.' {
            return Dot;
        }
        if self.byte(start + 2) == b'.' {
            self.position = start + 3;
            return Ellipsis;
        }
        self.position = start + 2;
        self.error(ErrorKind::InvalidToken, start, start + 2, "a range is written with `...`");
        Unknown
    }

    fn string(&mut self, start: usize) -> SyntaxKind {
        let mut end = start + 1;
        let mut bad_escape = None;
        loop {
            end = self.scan(end, |byte| !matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            match (self.byte(end), self.byte(end + 1)) {
                (b'"', _) => break,
                (b'\\', b'\\' | b'\'' | b'"' | b't' | b'n') => end += 2,
                (b'\\', _) => {
                    bad_escape.get_or_insert(end);
                    end += 1;
                }
                _ => return self.unterminated_string(start, end),
            }
        }
        self.position = end + 1;
        if let Some(escape) = bad_escape {
            let message = r#"unknown escape; a string may hold \\, \', \", \t and \n"#;
            let end = self.text.ceil_char_boundary(escape + 2);
            self.error(ErrorKind::InvalidToken, escape, end, message);
        }
        if let Some(IncludeKeyword) = self.last_significant_kind() {
            self.output.events.push(Event {
                kind: EventKind::Include,
                name: literal::string(&self.text[start..self.position]).into_owned(),
                range: range(start, self.position),
            });
        }
        String
    }

    /// Leaves out a brace at the end of the line, so that blocks stay balanced.
    fn unterminated_string(&mut self, start: usize, line_end: usize) -> SyntaxKind {
        let line = self.text[start..line_end].trim_end_matches([' ', '\t']);
        let content = [" {", "; }", ";}"].iter().find_map(|tail| line.strip_suffix(tail));
        self.position = start + content.unwrap_or(line).len();
        let message = "this string has no closing `\"` on its line";
        self.error(ErrorKind::Unterminated, start, self.position, message);
        String
    }

    fn last_significant_kind(&self) -> Option<SyntaxKind> {
        self.output.tokens.iter().rev().map(|token| token.kind).find(|kind| !kind.is_trivia())
    }

    fn code(&mut self, start: usize) -> SyntaxKind {
        let mut from = start + 2;
        while !self.no_code_end {
            match self.bytes.get(from..).and_then(|rest| memchr::memchr(b'}', rest)) {
                Some(distance) if self.byte(from + distance + 1) == b']' => {
                    self.position = from + distance + 2;
                    return Code;
                }
                // LLVM drops the character after a `}` unseen, so `}}]` does not end the block.
                Some(distance) => from += distance + 2,
                None => self.no_code_end = true,
            }
        }
        // Code is indented, so the next line that is not is probably TableGen again.
        let mut end = self.line_end(start);
        while matches!(self.byte(end + 1), b' ' | b'\t' | b'\n' | b'\r') {
            end = self.line_end(end + 1);
        }
        self.position = start + self.text[start..end].trim_ascii_end().len();
        self.error(
            ErrorKind::Unterminated,
            start,
            start + 2,
            "this code block has no closing `}]`",
        );
        Code
    }

    /// Finds the end of the comment that starts here. Comments nest.
    fn block_comment_end(&mut self, start: usize) -> usize {
        let mut depth = 1_usize;
        let mut end = start + 2;
        while let Some(distance) = memchr::memchr2(b'*', b'/', &self.bytes[end..]) {
            end += distance + 1;
            match (self.bytes[end - 1], self.byte(end)) {
                (b'*', b'/') if depth == 1 => return end + 1,
                (b'*', b'/') => depth -= 1,
                (b'/', b'*') => depth += 1,
                _ => continue,
            }
            end += 1;
        }
        self.error(ErrorKind::Unterminated, start, start + 2, "this comment has no closing `*/`");
        self.output.is_cut_short = true;
        self.bytes.len()
    }

    fn var_name(&mut self, start: usize) -> SyntaxKind {
        self.position = self.scan(start + 1, is_word_byte);
        if !is_name_start(self.byte(start + 1)) {
            let message = "expected a name that starts with a letter or `_` after `$`";
            self.error(ErrorKind::InvalidToken, start, self.position, message);
        }
        VarName
    }

    fn bang(&mut self, start: usize) -> SyntaxKind {
        self.position = self.scan(start + 1, |byte| byte.is_ascii_alphabetic());
        let text = &self.text[start..self.position];
        if BangOperator::from_text(text).is_none() {
            let message = match text {
                "!" => "expected the name of an operator after `!`".to_owned(),
                _ => format!("unknown operator `{text}`"),
            };
            self.error(ErrorKind::UnknownOperator, start, self.position, &message);
        }
        Bang
    }

    /// Takes a whole run of stray characters, to report it once.
    #[cold]
    fn unknown(&mut self, start: usize) -> SyntaxKind {
        let is_stray = |byte: u8| match byte {
            b'\t' | b'\n' | b'\r' => false,
            b' '..=b'~' => b"%&'*@\\^`|~".contains(&byte),
            _ => true,
        };
        self.position = self.scan(start + 1, is_stray);
        let message = match self.text[start..].chars().next().unwrap_or_default() {
            character @ '!'..='~' => format!("unexpected character `{character}`"),
            character => format!("unexpected character U+{:04X}", u32::from(character)),
        };
        self.error(ErrorKind::InvalidToken, start, self.position, &message);
        Unknown
    }
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn is_name_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn range(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}
