//! The kinds of mistake that LLVM accepts in silence.

evaluate::declare_codes! {
    MISSING_PREDICATE = Warning "missing-predicate" "A pattern or alias gives an instruction without asking for the features that it needs.";
    PREDICATE_MISMATCH = Warning "predicate-mismatch" "The C++ of a `Predicate` can hold while its `AssemblerPredicate` does not.";
    UNSET_ENCODING_BITS = Warning "unset-encoding-bits" "Bits of `Inst` are left unset, in a target that otherwise sets them all.";
    UNENCODED_OPERAND = Warning "unencoded-operand" "An operand is neither encoded nor tied.";
    NARROW_FIELD = Warning "narrow-field" "Two values of an operand get one encoding, because its field is too narrow or partly overwritten.";
    SHORT_SIZE = Warning "short-size" "`Inst` has bits that lie past the instruction's `Size`.";
    UNPRINTED_OPERAND = Warning "unprinted-operand" "An operand is neither in the assembly string nor tied.";
    SAME_SYNTAX = Warning "same-syntax" "The assembler cannot tell two instructions apart.";
    WRONG_OPERAND_KIND = Warning "wrong-operand-kind" "A pattern puts an immediate in a register's place, or the reverse.";
    IMMEDIATE_OUT_OF_RANGE = Warning "immediate-out-of-range" "A pattern or alias can give an operand a value that the operand refuses.";
    MISSING_SUBREGISTER = Warning "missing-subregister" "A pattern uses a subregister index that its class or type does not have.";
    CONFINED_TO_MODE = Warning "confined-to-mode" "A fixed type removes a pattern from a hardware mode, though no predicate asks for that.";
    SIZE_IGNORES_MODE = Warning "size-ignores-mode" "The type of a register class varies by hardware mode, and its size does not.";
    ARTIFICIAL_SUBREGISTERS = Warning "artificial-subregisters" "All subregisters of a real register are artificial.";
    UNKNOWN_CPP_NAME = Warning "unknown-cpp-name" "Code or a `ComplexPattern` names a function that the target's C++ does not have.";
    MISSING_RETURN = Warning "missing-return" "The code of a predicate or transform can end without a `return`.";
    MISSING_CUSTOM_INSERTER = Warning "missing-custom-inserter" "An instruction has `usesCustomInserter`, and no C++ names it.";
    UNUSED_DECODER_TABLE = Warning "unused-decoder-table" "The disassembler never asks the table of a `DecoderNamespace`.";
    MISSING_STACK_RULE = Warning "missing-stack-rule" "A calling convention has registers for a type, and no rule for when they run out.";
    DUPLICATE_TABLE_KEY = Warning "duplicate-table-key" "Two different entries of a table have one primary key.";
    CONFLICTING_NODE_PROFILES = Warning "conflicting-node-profiles" "Two records give one node of the target different numbers of operands or results.";
    REPEATED_COMBINE_RULE = Warning "repeated-combine-rule" "A combiner reaches a rule twice.";
    ARGUMENT_OUT_OF_RANGE = Warning "argument-out-of-range" "`ImmArg` or a like property names an argument that its intrinsic does not have.";
}
