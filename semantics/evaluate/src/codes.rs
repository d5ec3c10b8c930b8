//! The diagnostic codes of the language itself.

crate::declare_codes! {
    SYNTAX = Error "syntax"
        "The text is not TableGen.";
    PREPROCESSOR = Error "preprocessor"
        "A `#define`, `#ifdef`, `#ifndef`, `#else` or `#endif` is malformed or unmatched.";
    ENCODING = Error "file-encoding"
        "The file is saved as UTF-16.";
    BYTE_ORDER_MARK = Warning "byte-order-mark"
        "The file starts with a UTF-8 byte-order mark, which `llvm-tblgen` rejects.";
    MISSING_INCLUDE = Error "missing-include"
        "An included file is in none of the include folders, or cannot be read.";
    NOT_INCLUDED = Error "not-included"
        "The file uses the names of a root that does not include it.";
    INCLUDE_CYCLE = Error "include-cycle"
        "A file includes itself, with no guard to stop it.";
    UNKNOWN_NAME = Error "unknown-name"
        "A value names no variable, field, template argument or earlier record.";
    UNKNOWN_CLASS = Error "unknown-class"
        "A class or multiclass is not defined before its use.";
    UNKNOWN_FIELD = Error "unknown-field"
        "A `let` or `.` names a field that the record does not have.";
    UNKNOWN_RECORD = Error "unknown-record"
        "A `!cast` names a record that does not exist.";
    DUPLICATE_DEFINITION = Error "duplicate-definition"
        "A record, class, multiclass, type, variable or template argument is defined twice.";
    DUPLICATE_PARENT = Error "duplicate-parent"
        "A record or class derives from a class that it already has, or from itself.";
    TYPE_MISMATCH = Error "type-mismatch"
        "A value does not have the type that its place needs.";
    UNTYPED_VALUE = Error "untyped-value"
        "The type of an empty list or of `?` is needed, and nothing gives it.";
    MISSING_ARGUMENT = Error "missing-argument"
        "A template argument without a default is not given.";
    BAD_ARGUMENT = Error "bad-argument"
        "A template argument is surplus, unknown, repeated or out of order.";
    OPERAND_COUNT = Error "operator-operand-count"
        "A bang operator has too few or too many operands.";
    BAD_RANGE = Error "bad-range"
        "A bit range or loop range is negative, repeated, not constant or out of bounds.";
    BAD_OPERATION = Error "bad-operation"
        "An operator has no result: a division by zero, a `!cond` with no true case, and the like.";
    SELF_REFERENCE = Error "self-reference"
        "A field is set to itself, or a record reads its own field through its name.";
    UNRESOLVED = Error "unresolved-value"
        "A field, name, loop or condition is still unknown when its record is complete.";
    MISPLACED_STATEMENT = Error "misplaced-statement"
        "A statement is not allowed inside a multiclass or loop.";
    ASSERTION = Error "assertion-failed"
        "The condition of an `assert` is false.";
    UNSUPPORTED = Error "unsupported-in-version"
        "The project's LLVM version does not have this feature, or is too old.";
    LIMIT = Error "limit-exceeded"
        "The input passes one of the limits that stop runaway evaluation.";
    UNUSED_ARGUMENT = Warning "unused-template-argument"
        "A template argument is never used.";
    SHIFT_COUNT = Warning "shift-count"
        "A shift count is outside 0..63. LLVM 22 and later reject it.";
    REDECLARED_FIELD = Warning "redeclared-field" "A field is declared again with a value, where `let` would do.";
    REPLACED_PREDICATES = Warning "replaced-predicates"
        "An enclosing `let` or a later parent replaces the `Predicates` that a record asked for.";
    BREAKS_LLVM = Warning "breaks-llvm-tblgen"
        "The text is valid TableGen, but `llvm-tblgen` crashes on it.";
    DUMP = Note "dump"
        "The output of a `dump` statement.";
}
