//! The kinds of mistake in compression patterns.

evaluate::declare_codes! {
    BAD_COMPRESSION = Error "bad-compression"
        "The two sides of a `CompressPat` do not fit their instructions or each other.";
}
