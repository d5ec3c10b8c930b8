//! Splits C++ text into tokens, fast enough to read a whole backend at once.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Literal,
    /// `::`, `->`, or any other single character.
    Punctuation,
    /// A whole preprocessor line, with its continuations.
    Directive,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub(crate) kind: TokenKind,
    pub(crate) text: &'t str,
    pub(crate) start: usize,
}

impl Token<'_> {
    pub(crate) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(crate) fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }
}

/// The tokens in a range of a text, without comments.
pub(crate) struct Tokens<'t> {
    text: &'t str,
    at: usize,
    splits_directives: bool,
}

impl<'t> Tokens<'t> {
    pub(crate) fn new(text: &'t str, range: Range<usize>) -> Self {
        Tokens { text: &text[..range.end], at: range.start, splits_directives: false }
    }

    /// Reads preprocessor lines as ordinary tokens, so that names in macros are seen.
    pub(crate) fn splitting_directives(self) -> Self {
        Tokens { splits_directives: true, ..self }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn after(&self, from: usize, needle: &str) -> usize {
        let rest = self.text.as_bytes().get(from..).unwrap_or_default();
        memchr::memmem::find(rest, needle.as_bytes())
            .map_or(self.text.len(), |found| from + found + needle.len())
    }

    fn end_of_line(&self, mut from: usize) -> usize {
        while let Some(found) = memchr::memchr(b'\n', &self.text.as_bytes()[from..]) {
            let end = from + found;
            if !self.text[from..end].trim_end_matches('\r').ends_with('\\') {
                return end;
            }
            from = end + 1;
        }
        self.text.len()
    }

    /// An unclosed quote ends with its line, so that a file being typed keeps its outline.
    fn end_of_quoted(&self, start: usize) -> usize {
        let quote = self.byte(start);
        let mut at = start + 1;
        while at < self.text.len() {
            match self.byte(at) {
                b'\\' => at += 2,
                b'\n' => return at,
                byte if byte == quote => return at + 1,
                _ => at += 1,
            }
        }
        self.text.len()
    }

    fn end_of_raw_string(&self, quote: usize) -> usize {
        let open = self.after(quote, "(");
        let delimiter = self.text.get(quote + 1..open - 1).unwrap_or_default();
        self.after(open, &format!("){delimiter}\""))
    }

    fn end_of_run(&self, mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
        while at < self.text.len() && belongs(self.byte(at)) {
            at += 1;
        }
        at
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        loop {
            let start = self.end_of_run(self.at, |byte| byte <= b' ');
            if start >= self.text.len() {
                return None;
            }
            let (kind, end) = match (self.byte(start), self.byte(start + 1)) {
                (b'/', b'/') => {
                    self.at = self.end_of_line(start);
                    continue;
                }
                (b'/', b'*') => {
                    self.at = self.after(start + 2, "*/");
                    continue;
                }
                (b'#', _) if !self.splits_directives => {
                    (TokenKind::Directive, self.end_of_line(start))
                }
                (b'"' | b'\'', _) => (TokenKind::Literal, self.end_of_quoted(start)),
                (b'R', b'"') => (TokenKind::Literal, self.end_of_raw_string(start + 1)),
                (b'0'..=b'9', _) => {
                    let in_number = |byte| is_word_byte(byte) || matches!(byte, b'.' | b'\'');
                    (TokenKind::Literal, self.end_of_run(start, in_number))
                }
                (b':', b':') | (b'-', b'>') => (TokenKind::Punctuation, start + 2),
                (byte, _) if is_word_byte(byte) => {
                    (TokenKind::Word, self.end_of_run(start, is_word_byte))
                }
                _ => (TokenKind::Punctuation, start + 1),
            };
            self.at = end;
            return Some(Token { kind, text: &self.text[start..end], start });
        }
    }
}
