//! The kinds of mistake in macro fusion.

evaluate::declare_codes! {
    BAD_FUSION = Error "bad-fusion-predicate"
        "A fusion has a predicate that cannot be asked of the instruction that it is about.";
}
