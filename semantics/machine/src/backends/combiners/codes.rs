//! The kinds of mistake in GlobalISel's combiners.

evaluate::declare_codes! {
    UNKNOWN_COMBINER = Error "unknown-combiner"
        "The build asks for a combiner that is not defined.";
    BAD_RULE = Error "bad-combine-rule"
        "A combine rule lacks its root, `match` or `apply`, or mixes what cannot go together.";
    BAD_PATTERN = Error "bad-combine-pattern"
        "A pattern of a combine rule is malformed, or has the wrong number of operands.";
    BAD_NAME = Error "bad-combine-name"
        "A `$name` of a combine rule is unknown, is defined twice, or is not defined where it must be.";
    BAD_TYPE = Error "bad-combine-type"
        "An operand of a combine rule has two types, none where it needs one, or one that is not allowed.";
    UNREACHABLE = Error "unreachable-combine-pattern"
        "No chain of operands leads from the root of a combine rule to a pattern.";
    BAD_FRAGMENT = Error "bad-combine-fragment"
        "The parameters of a `GICombinePatFrag` do not fit its alternatives.";
}
