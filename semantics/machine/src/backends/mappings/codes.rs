//! The kinds of mistake in instruction mappings.

evaluate::declare_codes! {
    BAD_MAPPING = Error "bad-mapping"
        "An `InstrMapping` names a class or field that does not exist, or its columns do not fit its `ColFields`.";
    AMBIGUOUS_MAPPING = Error "ambiguous-mapping"
        "Two instructions stand in the same row and column of an `InstrMapping`.";
}
