//! Mistakes that can be seen in the text alone.

use rowan::TextRange;

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SyntaxError {
    /// Its sort.
    pub kind: ErrorKind,
    /// Where the mistake stands. It starts inside the statement that the mistake spoils.
    pub range: TextRange,
    /// What is wrong, for the user.
    pub message: String,
    /// Where the mistake came to light, if that is elsewhere. `llvm-tblgen` points there.
    pub note: Option<(TextRange, &'static str)>,
    /// A token that would mend the text if it were put right after the range.
    pub missing: Option<&'static str>,
}

impl SyntaxError {
    pub(crate) fn new(kind: ErrorKind, range: TextRange, message: impl Into<String>) -> Self {
        SyntaxError { kind, range, message: message.into(), note: None, missing: None }
    }

    pub(crate) fn moved(&self, place: impl Fn(TextRange) -> TextRange) -> Self {
        let note = self.note.map(|(range, message)| (place(range), message));
        Self { range: place(self.range), note, ..self.clone() }
    }

    pub(crate) fn with_note(mut self, range: TextRange, message: &'static str) -> Self {
        self.note = Some((range, message));
        self
    }
}

/// The sorts of mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// A stray character, a bad escape or a number out of range.
    InvalidToken,
    /// A string, code block or comment without its end.
    Unterminated,
    /// A malformed or unbalanced preprocessor directive.
    Directive,
    /// A token that the grammar does not allow here, or a missing one.
    UnexpectedToken,
    /// A block or body without its `}`.
    UnclosedBrace,
    /// A statement in a block that cannot hold it.
    MisplacedStatement,
    /// A bang operator that no version of LLVM has.
    UnknownOperator,
    /// A bang operator with the wrong number or form of operands.
    Operands,
    /// Nesting beyond [`NESTING_LIMIT`](crate::NESTING_LIMIT).
    NestingLimit,
}
