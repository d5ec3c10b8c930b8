//! The kinds of mistake in features and processors.

evaluate::declare_codes! {
    DUPLICATE_SUBTARGET_NAME = Error "duplicate-subtarget-name"
        "Two features or two processors have the same name, so only one can be chosen.";
    TOO_MANY_FEATURES = Error "too-many-features"
        "There are more subtarget features than LLVM's `FeatureBitset` holds.";
}
