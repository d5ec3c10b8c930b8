//! The kinds of diagnostic about patterns.

evaluate::declare_codes! {
    TYPE_CONTRADICTION = Error "type-contradiction"
        "No type satisfies all the constraints on a node of a pattern.";
    UNINFERRED_TYPE = Error "uninferred-type"
        "A node of a pattern could have several types, and nothing picks one.";
    INTEGER_TOO_WIDE = Error "integer-too-wide"
        "An integer in a pattern does not fit the type that it is given.";
    OPERAND_COUNT = Error "pattern-operand-count"
        "A node, fragment, intrinsic or instruction gets too many or too few operands.";
    BAD_OPERATOR = Error "bad-pattern-operator"
        "A dag in a pattern has an operator that is not allowed there.";
    BAD_LEAF = Error "bad-pattern-leaf"
        "An operand in a pattern is of a kind that is not allowed there.";
    BAD_CAST = Error "bad-pattern-cast"
        "A cast in a pattern does not have one operand and a type for each of its results.";
    UNBOUND_NAME = Error "unbound-pattern-name"
        "A `$name` is used, but the source pattern or the operand list does not have it.";
    UNUSED_NAME = Error "unused-pattern-name"
        "A `$name` of a source pattern, fragment or instruction is never used.";
    OPERAND_MISMATCH = Error "pattern-operand-mismatch"
        "One `$name` is written with two different classes or operators.";
    BAD_SET = Error "bad-set"
        "The `set` of an instruction's pattern does not fit the instruction's outputs.";
    BAD_RESULT = Error "bad-pattern-result"
        "A pattern has several results to choose from.";
    BAD_FRAGMENT = Error "bad-fragment"
        "A fragment has a malformed operand list, or predicate fields that do not go together.";
    BAD_NODE = Error "bad-node"
        "An `SDNode` or `ComplexPattern` has a constraint or property that makes no sense.";
    FLAG_MISMATCH = Error "instruction-flag-mismatch"
        "`mayLoad`, `mayStore` or `hasSideEffects` disagrees with a pattern, or cannot be inferred.";
    TOO_LARGE = Error "pattern-too-large"
        "A pattern is too deep, or expands to too many alternatives or variants.";
    FAST_ISEL_CLASH = Error "fast-isel-clash"
        "FastISel cannot tell two simple patterns apart, or would never try one of them.";
    GLOBAL_ISEL_OPERAND = Error "global-isel-operand"
        "GlobalISel imports a pattern, but cannot find what its result takes from its source.";
    NEVER_MATCHES = Warning "pattern-never-matches"
        "No DAG that LLVM builds can match a pattern, or LLVM leaves it out of the selector.";
    MISSING_VALUE = Warning "missing-result-value"
        "The source of a pattern has a value, but its result is an instruction without outputs.";
    DUPLICATE = Warning "duplicate-pattern"
        "An earlier pattern has the same source, result and predicates.";
    SHADOWED = Warning "shadowed-pattern"
        "A pattern that is tried earlier matches everything that this one matches.";
}
