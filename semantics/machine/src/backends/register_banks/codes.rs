//! The kinds of mistake in register banks.

evaluate::declare_codes! {
    EMPTY_BANK = Error "empty-register-bank"
        "A register bank has no classes, or the build asks for banks and there are none.";
}
