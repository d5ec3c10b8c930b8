//! The kinds of mistake in calling conventions.

evaluate::declare_codes! {
    BAD_CALLING_CONVENTION = Error "bad-calling-convention"
        "An action of a calling convention is of no known kind, or its registers or type do not fit it.";
}
