//! Directives, and the regions that they switch off, as in `llvm/lib/TableGen/TGLexer.cpp`.

use rustc_hash::FxHashMap;

use super::{Lexer, is_name_start, is_word_byte, range};
use crate::{ErrorKind, Event, EventKind, Macro, SyntaxError, SyntaxKind, TextRange};

pub(super) struct Preprocessor<'t> {
    /// The offset from which each macro is defined.
    macros: FxHashMap<&'t str, usize>,
    /// The conditionals that are open, outermost first.
    open: Vec<Conditional>,
}

struct Conditional {
    range: TextRange,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

struct Directive<'t> {
    word: Word,
    /// The macro's name. It is empty if there is none.
    name: &'t str,
    start: usize,
    end: usize,
}

impl<'t> Preprocessor<'t> {
    pub(super) fn new(outside: &'t [Macro]) -> Self {
        let mut preprocessor = Preprocessor { macros: FxHashMap::default(), open: Vec::new() };
        for Macro { name, from } in outside {
            preprocessor.define(name, usize::from(*from));
        }
        preprocessor
    }

    fn define(&mut self, name: &'t str, from: usize) {
        let earliest = self.macros.entry(name).or_insert(from);
        *earliest = from.min(*earliest);
    }
}

impl<'t> Lexer<'t> {
    /// Reads the directive at a `#` that starts a line, if there is one, and any region that it
    /// switches off.
    pub(super) fn directive(&mut self, start: usize) -> bool {
        let Some(directive) = self.directive_at(start) else { return false };
        let Directive { word, name, end, .. } = directive;
        let is_balanced = self.track_nesting(&directive);
        let defined = self.preprocessor.macros.get(name).is_some_and(|&from| from <= start);
        if !name.is_empty() {
            let kind = match word {
                Word::Define => EventKind::Define,
                _ => EventKind::Test { defined },
            };
            let range = range(end - name.len(), end);
            self.output.events.push(Event { kind, name: name.to_owned(), range });
        }
        self.directive_line(&directive);
        match word {
            Word::Define if !name.is_empty() => self.preprocessor.define(name, start),
            Word::Ifdef if !defined => self.skip_region(),
            Word::Ifndef if defined => self.skip_region(),
            Word::Else if is_balanced => self.skip_region(),
            _ => {}
        }
        true
    }

    /// Reports the innermost conditional that is still open at the end of the text.
    pub(super) fn finish_directives(&mut self) {
        let Some(open) = self.preprocessor.open.pop() else { return };
        let message = "this conditional has no `#endif`";
        let end = range(self.bytes.len(), self.bytes.len());
        let error = SyntaxError::new(ErrorKind::Directive, open.range, message);
        self.output.directive_errors.push(error.with_note(end, "the file ends here"));
    }

    fn directive_at(&self, start: usize) -> Option<Directive<'t>> {
        let word_end = self.scan(start + 1, is_word_byte);
        let word = match &self.bytes[start + 1..word_end] {
            b"define" => Word::Define,
            b"ifdef" => Word::Ifdef,
            b"ifndef" => Word::Ifndef,
            b"else" => Word::Else,
            b"endif" => Word::Endif,
            _ => return None,
        };
        let is_delimited = matches!(
            self.bytes[word_end..],
            [] | [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/' | b'*', ..]
        );
        let name_start = self.skip_blanks(word_end);
        let has_name =
            !matches!(word, Word::Else | Word::Endif) && is_name_start(self.byte(name_start));
        let end = if has_name { self.scan(name_start, is_word_byte) } else { word_end };
        let name = if has_name { &self.text[name_start..end] } else { "" };
        is_delimited.then_some(Directive { word, name, start, end })
    }

    fn skip_blanks(&self, start: usize) -> usize {
        self.scan(start, |byte| matches!(byte, b' ' | b'\t'))
    }

    /// Opens or closes a conditional. Returns false for a directive that belongs to none.
    fn track_nesting(&mut self, directive: &Directive) -> bool {
        let range = range(directive.start, directive.end);
        let open = &mut self.preprocessor.open;
        let mistake = match (directive.word, open.last_mut()) {
            (Word::Define, _) => return true,
            (Word::Ifdef | Word::Ifndef, _) => {
                open.push(Conditional { range, has_else: false });
                return true;
            }
            (Word::Else, Some(last)) if !last.has_else => {
                *last = Conditional { range, has_else: true };
                return true;
            }
            (Word::Endif, Some(_)) => {
                open.pop();
                return true;
            }
            (Word::Else, Some(_)) => "this conditional already has an `#else`",
            (Word::Else, None) => "this `#else` has no `#ifdef` or `#ifndef`",
            (Word::Endif, None) => "this `#endif` has no `#ifdef` or `#ifndef`",
        };
        self.directive_error(range, mistake);
        false
    }

    fn directive_error(&mut self, range: TextRange, message: &str) {
        self.output.directive_errors.push(SyntaxError::new(ErrorKind::Directive, range, message));
    }

    /// Makes the tokens of a directive and the rest of its line.
    fn directive_line(&mut self, directive: &Directive) {
        self.push(SyntaxKind::Directive, directive.start);
        self.position = self.check_rest_of_line(directive, Self::push);
    }

    /// Checks that only comments follow a directive. Passes on the kind and start of each piece,
    /// and returns where the line ends.
    fn check_rest_of_line(
        &mut self,
        directive: &Directive,
        piece: fn(&mut Self, SyntaxKind, usize),
    ) -> usize {
        let lacks_name =
            directive.name.is_empty() && !matches!(directive.word, Word::Else | Word::Endif);
        if lacks_name {
            let message = "expected the name of a macro after this directive";
            self.directive_error(range(directive.start, directive.end), message);
        }
        let mut start = directive.end;
        loop {
            let (kind, end) = match self.bytes[start..] {
                [] | [b'\n' | b'\r', ..] => return start,
                [b' ' | b'\t', ..] => (SyntaxKind::Whitespace, self.skip_blanks(start)),
                [b'/', b'/', ..] => (SyntaxKind::LineComment, self.line_end(start)),
                [b'/', b'*', ..] => (SyntaxKind::BlockComment, self.block_comment_end(start)),
                _ => (SyntaxKind::Inactive, self.line_end(start)),
            };
            if kind == SyntaxKind::Inactive && !lacks_name {
                self.directive_error(range(start, end), "only a comment may follow a directive");
            }
            piece(self, kind, start);
            start = end;
        }
    }

    /// Skips from the end of a directive's line through the `#else` or `#endif` that ends its
    /// region. Skipped text is not split into tokens: only the start of each line is looked at,
    /// where a block comment can hide directives.
    fn skip_region(&mut self) {
        let depth = self.preprocessor.open.len();
        let start = self.position;
        let mut end_of_line = start;
        while end_of_line < self.bytes.len() {
            let first = self.skip_line_start(end_of_line);
            let directive = (self.byte(first) == b'#').then(|| self.directive_at(first)).flatten();
            let Some(directive) = directive.filter(|found| found.word != Word::Define) else {
                end_of_line = self.line_end(first);
                continue;
            };
            let ends_region = self.preprocessor.open.len() == depth
                && matches!(directive.word, Word::Else | Word::Endif);
            if self.track_nesting(&directive) && ends_region {
                self.inactive_region(start, first);
                return self.directive_line(&directive);
            }
            end_of_line = self.check_rest_of_line(&directive, |_, _, _| {});
        }
        self.inactive_region(start, self.bytes.len());
        self.position = self.bytes.len();
        self.output.is_cut_short = true;
    }

    fn skip_line_start(&mut self, mut offset: usize) -> usize {
        loop {
            offset = self.scan(offset, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
            if !self.bytes[offset..].starts_with(b"/*") {
                return offset;
            }
            offset = self.block_comment_end(offset);
        }
    }

    /// Makes an `Inactive` token, leaving the white space around it to tokens of its own.
    fn inactive_region(&mut self, start: usize, end: usize) {
        let is_space = [' ', '\t', '\n', '\r'];
        let text = self.text[start..end].trim_start_matches(is_space);
        let first = end - text.len();
        let last = first + text.trim_end_matches(is_space).len();
        if start < first {
            self.push(SyntaxKind::Whitespace, start);
        }
        if first < last {
            self.push(SyntaxKind::Inactive, first);
            self.output.inactive.push(range(first, last));
        }
        if last < end {
            self.push(SyntaxKind::Whitespace, last);
        }
    }
}
