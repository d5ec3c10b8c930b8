//! The kinds of mistake in the expansions of pseudo instructions.

evaluate::declare_codes! {
    BAD_EXPANSION = Error "bad-expansion"
        "A `PseudoInstExpansion` does not give a real instruction the operands that it takes.";
}
