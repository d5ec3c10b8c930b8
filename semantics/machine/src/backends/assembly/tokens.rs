//! Splits an assembly string into the words that the generated assembler matches.

use std::ops::Range;

use super::text::AsmText;
use crate::backends::fields::Checked;
use evaluate::Record;

pub(super) struct Token {
    pub(super) range: Range<usize>,
    /// Whether separators stand on both sides. Only such a word can be a register.
    pub(super) is_isolated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Letter,
    /// Starts a new word.
    Break,
    /// Is a word by itself.
    Punctuation,
    Separator,
}

/// The role of each byte in one `AsmParserVariant`.
pub(super) struct Alphabet([Role; 256]);

impl Alphabet {
    pub(super) fn of(variant: Record) -> Self {
        let mut roles = [Role::Letter; 256];
        for (field, role) in [
            ("SeparatorCharacters", Role::Separator),
            ("TokenizingCharacters", Role::Punctuation),
            ("BreakCharacters", Role::Break),
        ] {
            for byte in variant.string(field).unwrap_or_default().bytes() {
                roles[usize::from(byte)] = role;
            }
        }
        Self(roles)
    }

    pub(super) fn split(&self, text: &AsmText) -> Checked<Vec<Token>> {
        let bytes = text.text.as_bytes();
        let mut words = Words { tokens: Vec::new(), start: 0, is_open: false, is_isolated: true };
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let mut next = at + 1;
            match (self.0[usize::from(byte)], byte) {
                (Role::Break, _) => {
                    words.close(at, false);
                    words.is_open = true;
                }
                (Role::Punctuation, _) => {
                    words.close(at, true);
                    words.whole(at..next, true);
                }
                (Role::Separator, _) => {
                    words.close(at, true);
                    (words.start, words.is_isolated) = (next, true);
                }
                (Role::Letter, b'\\') if next < bytes.len() => {
                    words.close(at, false);
                    next += 1;
                    words.whole(at + 1..next, false);
                }
                (Role::Letter, b'$') if bytes.get(next) == Some(&b'{') => {
                    words.close(at, true);
                    let length = memchr::memchr(b'}', &bytes[at..]);
                    next += length
                        .ok_or_else(|| text.reject(at..at + 2, "this `${` is never closed"))?;
                    words.whole(at..next, false);
                }
                // A `$` counts only once a letter follows, so `$$a` is the word `$a`.
                (Role::Letter, b'$') => {
                    words.close(at, true);
                    words.start = at;
                }
                (Role::Letter, _) => words.is_open = true,
            }
            at = next;
        }
        words.close(bytes.len(), true);
        Ok(words.tokens)
    }
}

struct Words {
    tokens: Vec<Token>,
    start: usize,
    is_open: bool,
    /// Whether a separator stands before `start`.
    is_isolated: bool,
}

impl Words {
    /// Ends the word that is being read, if there is one.
    fn close(&mut self, end: usize, may_be_isolated: bool) {
        if self.is_open {
            let is_isolated = self.is_isolated && may_be_isolated;
            self.tokens.push(Token { range: self.start..end, is_isolated });
            (self.start, self.is_open, self.is_isolated) = (end, false, false);
        }
    }

    fn whole(&mut self, range: Range<usize>, isolates_next: bool) {
        self.start = range.end;
        self.tokens.push(Token { range, is_isolated: self.is_isolated });
        self.is_isolated = isolates_next;
    }
}
