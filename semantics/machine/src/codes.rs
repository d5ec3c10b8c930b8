//! The kinds of mistake that the target model reports.

evaluate::declare_codes! {
    BAD_TARGET = Error "bad-target"
        "There is a second `Target`, or no instruction set, or no allocatable register class.";
    NO_LEGAL_INTEGER = Error "no-legal-integer-type"
        "No register class holds an integer type.";
    BAD_MODE_TABLE = Error "bad-mode-table"
        "A table by hardware mode has more modes than values, or fewer.";
    REPEATED_MODE = Warning "repeated-mode"
        "A table lists a hardware mode twice, so its second value is lost.";
    BAD_REGISTER_SET = Error "bad-register-set"
        "A set expression is malformed or names something that is not a register.";
    BAD_REGISTER_TUPLES = Error "bad-register-tuples"
        "The lists of a `RegisterTuples` do not fit together, or make a register twice.";
    BAD_REGISTER_CLASS = Error "bad-register-class"
        "A register class has no type, or a bad allocation order or priority.";
    BAD_SUBREGISTERS = Error "bad-subregisters"
        "A register's `SubRegs` and `SubRegIndices` do not give each subregister one index.";
    SUBREGISTER_CYCLE = Error "subregister-cycle"
        "A register contains itself, or an index is part of itself.";
    BAD_SUBREGISTER_INDEX = Error "bad-subregister-index"
        "`ComposedOf` or `CoveringSubRegIndices` is malformed or ambiguous.";
    TOO_MANY_LANES = Error "too-many-lanes"
        "There are more smallest subregister indices than the 64 bits of a lane mask.";
    REGISTER_LIMIT = Error "register-limit"
        "The registers nest too deeply, or need too many inferred indices.";
    SUBREGISTER_OUTSIDE = Warning "subregister-outside"
        "A subregister index covers bits that its register does not have.";
    COMPOSED_OFFSET = Warning "composed-offset"
        "The index of a nested subregister does not have the offset at which it lies.";
    AMBIGUOUS_COMPOSITION = Warning "ambiguous-composition"
        "Two subregister indices compose to different indices in different registers.";
    BAD_OPERAND = Error "bad-operand"
        "An operand list holds something that is not a uniquely named operand.";
    BAD_CONSTRAINT = Error "bad-constraint"
        "A tied or early-clobber constraint is malformed or names the wrong operands.";
    UNKNOWN_ASM_OPERAND = Error "unknown-asm-operand"
        "An assembly string names an operand that the instruction or alias does not have.";
    UNFILLED_FIELD = Error "unfilled-encoding-field"
        "The encoding uses a field that has no value and no operand of its name.";
    BAD_ENCODING = Error "bad-encoding"
        "An encoding is missing or malformed, or has an operand that cannot be encoded or decoded.";
    ENCODING_CONFLICT = Error "encoding-conflict"
        "The decoder cannot tell two encodings apart.";
    UNSET_FIELD = Error "unset-field"
        "A backend needs the value of a field that is `?`.";
}
