//! The kinds of mistake in assembly syntax.

evaluate::declare_codes! {
    BAD_ASM_STRING = Error "bad-asm-string"
        "An assembly string is malformed, or the assembler cannot match it.";
    BAD_ALIAS = Error "bad-alias"
        "An `InstAlias`, `MnemonicAlias`, `TokenAlias` or two-operand alias does not fit what it stands for.";
    BAD_ASM_OPERAND_CLASS = Error "bad-asm-operand-class"
        "The assembler has no class by which to parse an operand.";
    BAD_REGISTER_NAME = Error "bad-register-name"
        "Two registers have one name in the assembler, or an alternative name is missing.";
    BAD_ASSEMBLER_PREDICATE = Error "bad-assembler-predicate"
        "The condition of an `AssemblerPredicate` is not a combination of features.";
}
