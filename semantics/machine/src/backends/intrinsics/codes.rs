//! The kinds of mistake in intrinsics.

evaluate::declare_codes! {
    BAD_NAME = Error "bad-intrinsic-name"
        "The name of an intrinsic lacks `int_`, `llvm.` or its target's prefix.";
    NAME_CLASH = Error "intrinsic-name-clash"
        "Two intrinsics have one name or builtin, or one looks like an overload of the other.";
    BAD_SIGNATURE = Error "bad-intrinsic-signature"
        "An intrinsic has too many results, or a type that matches no overloaded one.";
    BAD_PROPERTIES = Error "bad-intrinsic-properties"
        "What an intrinsic says about memory contradicts itself.";
}
