//! The diagnostic codes of the language itself.

use crate::{Code, Severity};

macro_rules! codes {
    ($($constant:ident, $name:literal, $severity:ident, $summary:literal;)*) => {
        $(pub(crate) static $constant: Code = Code { name: $name, severity: Severity::$severity, summary: $summary };)*

        /// Every code that [`World::diagnostics`](crate::World::diagnostics) can have.
        pub static CODES: &[&Code] = &[$(&$constant),*];
    };
}

codes! {
    SYNTAX, "syntax", Error, "The text is not TableGen.";
    PREPROCESSOR, "preprocessor", Error, "A `#define`, `#ifdef`, `#ifndef`, `#else` or `#endif` is malformed or unmatched.";
    ENCODING, "file-encoding", Error, "The file is saved as UTF-16.";
    BYTE_ORDER_MARK, "byte-order-mark", Warning, "The file starts with a UTF-8 byte-order mark, which `llvm-tblgen` rejects.";
    MISSING_INCLUDE, "missing-include", Error, "An included file is in none of the include folders, or cannot be read.";
    INCLUDE_CYCLE, "include-cycle", Error, "A file includes itself, with no guard to stop it.";
    UNKNOWN_NAME, "unknown-name", Error, "A value names no variable, field, template argument or earlier record.";
    UNKNOWN_CLASS, "unknown-class", Error, "A class or multiclass is not defined before its use.";
    UNKNOWN_FIELD, "unknown-field", Error, "A `let` or `.` names a field that the record does not have.";
    UNKNOWN_RECORD, "unknown-record", Error, "A `!cast` names a record that does not exist.";
    DUPLICATE_DEFINITION, "duplicate-definition", Error, "A record, class, multiclass, type, variable or template argument is defined twice.";
    DUPLICATE_PARENT, "duplicate-parent", Error, "A record or class derives from a class that it already has, or from itself.";
    TYPE_MISMATCH, "type-mismatch", Error, "A value does not have the type that its place needs.";
    UNTYPED_VALUE, "untyped-value", Error, "The type of an empty list or of `?` is needed, and nothing gives it.";
    MISSING_ARGUMENT, "missing-argument", Error, "A template argument without a default is not given.";
    BAD_ARGUMENT, "bad-argument", Error, "A template argument is surplus, unknown, repeated or out of order.";
    OPERAND_COUNT, "operator-operand-count", Error, "A bang operator has too few or too many operands.";
    BAD_RANGE, "bad-range", Error, "A bit range or loop range is negative, repeated, not constant or out of bounds.";
    BAD_OPERATION, "bad-operation", Error, "An operator has no result: a division by zero, a `!cond` with no true case, and the like.";
    SELF_REFERENCE, "self-reference", Error, "A field is set to itself, or a record reads its own field through its name.";
    UNRESOLVED, "unresolved-value", Error, "A field, name, loop or condition is still unknown when its record is complete.";
    MISPLACED_STATEMENT, "misplaced-statement", Error, "A statement is not allowed inside a multiclass or loop.";
    ASSERTION, "assertion-failed", Error, "The condition of an `assert` is false.";
    UNSUPPORTED, "unsupported-in-version", Error, "The project's LLVM version does not have this feature.";
    LIMIT, "limit-exceeded", Error, "The input passes one of the limits that stop runaway evaluation.";
    UNUSED_ARGUMENT, "unused-template-argument", Warning, "A template argument is never used.";
    SHIFT_COUNT, "shift-count", Warning, "A shift count is outside 0..63. LLVM 22 and later reject it.";
    REPLACED_PREDICATES, "replaced-predicates", Warning, "An enclosing `let` replaces the `Predicates` that a record asked for.";
    BREAKS_LLVM, "breaks-llvm-tblgen", Warning, "The text is valid TableGen, but `llvm-tblgen` crashes on it.";
    DUMP, "dump", Note, "The output of a `dump` statement.";
}
