// Patterns that llvm-tblgen refuses, or crashes on. See `mod.rs` for the format.

//--- an operand of the wrong kind
def : Pat<(add GPR:$x, FPR:$y), (ADD $x, $y)>;
//| 1:24 `FPR:$y` error[type-contradiction]: `$y` is f32 because of `FPR`, but `add` needs an integer here
//|   1:12 `add` note: `add` asks for this
//|   library `SDTCisInt<0>` note: the constraint of `add`

//--- the first operand of the wrong kind
def : Pat<(add FPR:$x, GPR:$y), (ADD $x, $y)>;
//| 1:16 `FPR:$x` error[type-contradiction]: `$x` is f32 because of `FPR`, but `add` needs an integer here
//|   1:12 `add` note: `add` asks for this
//|   library `SDTCisInt<0>` note: the constraint of `add`

//--- two operands of different types
def : Pat<(add GPR:$x, PAIR:$y), (ADD $x, $y)>;
//| 1:24 `PAIR:$y` error[type-contradiction]: `$y` is i64 because of `PAIR`, but `add` needs it to have the type of `$x`, which is i32 because of `GPR`
//|   1:16 `GPR:$x` note: `GPR` makes it i32
//|   1:12 `add` note: `add` asks for this
//|   library `SDTCisSameAs<0, 1>` note: the constraint of `add`

//--- a cast against the instruction
def : Pat<(sub GPR:$x, -1), (ADDI GPR:$x, (i8 1))>;
//| 1:47 `1` error[type-contradiction]: `1` is i8 because of the cast, but operand `$k` of `ADDI` is i32
//|   1:44 `i8` note: the cast makes it i8
//|   1:30 `ADDI` note: operand `$k` of `ADDI` asks for this
//|   target.td:40:45 `i32imm:$k` note: the operand of `ADDI`

//--- a cast against the class
def : Pat<(sub (f32 GPR:$x), GPR:$y), (ADD $x, $y)>;
//| 1:21 `GPR:$x` error[type-contradiction]: `$x` is f32 because of the cast, but `GPR` is i32
//|   1:17 `f32` note: the cast makes it f32

//--- two casts
def : Pat<(i32 (i64 (sub GPR:$x, GPR:$y))), (ADD $x, $y)>;
//| 1:22 `sub` error[type-contradiction]: the result of `sub` is i64 because of the cast, but it is cast to i32
//|   1:17 `i64` note: the cast makes it i64
//|   1:12 `i32` note: the cast asks for this

//--- a value of the source that does not fit the result
def : Pat<(fadd FPR:$x, (f32 (bitconvert GPR:$y))), (FADD $x, $y)>;
//| 1:63 `$y` error[type-contradiction]: `$y` is f32 because of operand `$b` of `FADD`, but in the source it is i32 because of `GPR`
//|   1:54 `FADD` note: operand `$b` of `FADD` makes it f32
//|   target.td:42:45 `FPR:$b` note: the operand of `FADD`
//|   1:42 `GPR:$y` note: `GPR` makes it i32

//--- a result of another type than the source
def : Pat<(f32 (bitconvert GPR:$x)), (NEG $x)>;
//| 1:39 `NEG` error[type-contradiction]: the result of `NEG` is i32 because of operand `$d` of `NEG`, but it replaces the result of `bitconvert`, which is f32 because of the cast
//|   target.td:38:22 `GPR:$d` note: the operand of `NEG`
//|   1:12 `f32` note: the cast makes it f32

//--- an extension to a narrower type
def : Pat<(i32 (zext PAIR:$x)), (EXTRACT_SUBREG $x, low)>;
//| 1:22 `PAIR:$x` error[type-contradiction]: `$x` is i64 because of `PAIR`, but `zext` needs it to be a narrower type of the same kind as its result, which is i32 because of the cast
//|   1:12 `i32` note: the cast makes it i32
//|   1:17 `zext` note: `zext` asks for this
//|   library `SDTCisOpSmallerThanOp<1, 0>` note: the constraint of `zext`

//--- an extension in a register from a wider type
def : Pat<(sext_inreg GPR:$x, i64), (NEG $x)>;
//| 1:23 `GPR:$x` error[type-contradiction]: `$x` is i32 because of `GPR`, but `sext_inreg` needs a type here that is wider than i64
//|   1:12 `sext_inreg` note: `sext_inreg` asks for this
//|   library `SDTCisVTSmallerThanOp<2, 1>` note: the constraint of `sext_inreg`

//--- an element of the wrong type
def : Pat<(f32 (extractelt (v4i32 VEC:$v), (i32 0))), (COPY_TO_REGCLASS $v, FPR)>;
//| 1:35 `VEC:$v` error[type-contradiction]: `$v` is v4i32 because of the cast, but `extractelt` needs it to be a vector with elements of the type of its result, which is f32 because of the cast
//|   1:29 `v4i32` note: the cast makes it v4i32
//|   1:12 `f32` note: the cast makes it f32
//|   1:17 `extractelt` note: `extractelt` asks for this
//|   library `SDTCisEltOfVec<0, 1>` note: the constraint of `extractelt`

//--- a type that no register holds
def odd : SDNode<"FinchISD::ODD", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCVecEltisVT<1, i8>]>>;
def : Pat<(odd srcvalue), (NEG R0)>;
//| 2:16 `srcvalue` error[type-contradiction]: `srcvalue` can have none of the types that the target's register classes hold: `odd` needs a vector of i8 here
//|   2:12 `odd` note: `odd` asks for this
//|   1:74 `SDTCVecEltisVT<1, i8>` note: the constraint of `odd`

//--- a fragment that contradicts its use
def : Pat<(fadd FPR:$x, small:$k), (FADD $x, imm:$k)>;
//| 1:25 `small:$k` error[type-contradiction]: `$k` is i32 because of the fragment `small`, but `fadd` needs a floating-point type here
//|   target.td:35:5 `small` note: `small` is defined here
//|   1:12 `fadd` note: `fadd` asks for this
//|   library `SDTCisFP<0>` note: the constraint of `fadd`

//--- a fragment that contradicts itself
def mixed : PatFrag<(ops node:$a), (fadd node:$a, (i32 1))>;
def : Pat<(mixed FPR:$x), (FADD $x, $x)>;
//| 2:12 `mixed` error[type-contradiction]: no type of this target fits the fragment `mixed`
//|   1:37 `fadd` note: the result of `fadd` is i32 because of the cast, but `fadd` needs a floating-point type here

//--- an argument of an intrinsic
def : Pat<(int_poke FPR:$x), (NEG $x)>;
//| 1:21 `FPR:$x` error[type-contradiction]: `$x` is f32 because of `FPR`, but `int_poke` needs i32 here
//|   1:12 `int_poke` note: `int_poke` asks for this
//|   target.td:50:5 `int_poke` note: `int_poke` is defined here

//--- the implicit def is of another type
let Defs = [FLAG] in
def SQUARE : Inst<(outs), (ins GPR:$a), [(set R0, (mul GPR:$a, GPR:$a))]>;
//| 2:52 `mul` error[type-contradiction]: the result of `SQUARE` is i1 because of the implicit def `FLAG` of `SQUARE`, but it replaces the result of `mul`, which is i32 because of `GPR`
//|   1:13 `FLAG` note: the first register in `Defs` counts as a result
//|   2:56 `GPR:$a` note: `GPR` makes it i32

//--- the wrong operator for a multiclass
multiclass Binary<SDPatternOperator op, RegisterClass class_ = GPR> {
  def rr : Inst<(outs class_:$d), (ins class_:$a, class_:$b),
                [(set class_:$d, (op class_:$a, class_:$b))]>;
}
defm SUB : Binary<sub>;
defm MUL : Binary<fmul>;
//| 6:19 `fmul` error[type-contradiction]: the result of `fmul` is i32 because of `GPR`, but `fmul` needs a floating-point type here
//|   3:38 `class_:$a` note: `GPR` makes it i32
//|   3:35 `op` note: `fmul` asks for this
//|   library `SDTCisFP<0>` note: the constraint of `fmul`
//|   2:7 `rr` note: in `MULrr`

//--- the wrong class for a multiclass
multiclass Subtract<RegisterClass class_> {
  def rr : Inst<(outs class_:$d), (ins class_:$a, class_:$b),
                [(set class_:$d, (sub class_:$a, class_:$b))]>;
}
defm SUB : Subtract<GPR>;
defm FSUB : Subtract<FPR>;
//| 6:22 `FPR` error[type-contradiction]: the result of `sub` is f32 because of `FPR`, but `sub` needs an integer here
//|   3:39 `class_:$a` note: `FPR` makes it f32
//|   3:35 `sub` note: `sub` asks for this
//|   library `SDTCisInt<0>` note: the constraint of `sub`
//|   2:7 `rr` note: in `FSUBrr`

//--- a mistake in a multiclass is reported once
multiclass Binary<SDPatternOperator op> {
  def : Pat<(op GPR:$a, PAIR:$b), (ADD $a, $b)>;
}
defm : Binary<sub>;
defm : Binary<xor>;
//| 2:25 `PAIR:$b` error[type-contradiction]: `$b` is i64 because of `PAIR`, but `sub` needs it to have the type of `$a`, which is i32 because of `GPR` (and likewise in 1 more record)
//|   2:17 `GPR:$a` note: `GPR` makes it i32
//|   2:14 `op` note: `sub` asks for this
//|   library `SDTCisSameAs<0, 1>` note: the constraint of `sub`
//|   4:1 `defm` note: instantiated by this `defm`

//--- a class of several types
def : Pat<(add VEC:$x, VEC:$y), (VADD $x, $y)>;
//| 1:11 `(add VEC:$x, VEC:$y)` error[uninferred-type]: cannot infer the type of the result of `add`: it could be v4i32 or v2i64; pick one with a cast, as in `(v4i32 ...)`
//|   1:12 `add` note: these candidates come from here
//|   library `SDTCisInt<0>` note: the constraint of `add`
//|   1:11 `(add VEC:$x, VEC:$y)` fix: `(v4i32 (add VEC:$x, VEC:$y))`
//|   1:11 `(add VEC:$x, VEC:$y)` fix: `(v2i64 (add VEC:$x, VEC:$y))`

//--- a literal of several types
def : Pat<(shl GPR:$x, 1), (ADD $x, $x)>;
//| 1:24 `1` error[uninferred-type]: cannot infer the type of `1`: it could be i1, i32, i64, v4i32 or v2i64; pick one with a cast, as in `(i32 ...)`
//|   1:24 `1` fix: `(i32 1)`
//|   1:24 `1` fix: `(i1 1)`
//|   1:24 `1` fix: `(i64 1)`

//--- a named leaf of several types
def : Pat<(shl GPR:$x, imm:$k), (ADDI $x, imm:$k)>;
//| 1:24 `imm:$k` error[uninferred-type]: cannot infer the type of `$k`: it could be i1, i32, i64, v4i32 or v2i64; pick one with a cast, as in `(i32 ...)`
//|   library `SDTCisInt<0>` note: the constraint of `imm`
//|   1:24 `imm:$k` fix: `(i32 imm:$k)`
//|   1:24 `imm:$k` fix: `(i1 imm:$k)`
//|   1:24 `imm:$k` fix: `(i64 imm:$k)`

//--- a type that only a fragment can settle
def doubled : PatFrag<(ops node:$a), (shl node:$a, 1)>;
def : Pat<(doubled GPR:$x), (ADD $x, $x)>;
//| 2:11 `(doubled GPR:$x)` error[uninferred-type]: cannot infer the type of `1` in `doubled`: it could be i1, i32, i64, v4i32 or v2i64; add a cast in `doubled`
//|   1:5 `doubled` note: `doubled` is defined here
//|   2:12 `doubled` note: these candidates come from here

//--- a default operand without a type
def vague : OperandWithDefaultOps<i32, (ops 14)>;
//| 1:45 `14` error[uninferred-type]: cannot infer the type of `14`: it could be i1, i32, i64, v4i32 or v2i64; pick one with a cast, as in `(i1 ...)`
//|   1:45 `14` fix: `(i1 14)`
//|   1:45 `14` fix: `(i32 14)`
//|   1:45 `14` fix: `(i64 14)`

//--- an integer that is too wide
def : Pat<(sub GPR:$x, 0x100000000), (NEG $x)>;
//| 1:24 `0x100000000` error[integer-too-wide]: `4294967296` does not fit in i32, which holds -2147483648 to 4294967295
//|   1:16 `GPR:$x` note: this makes it i32

//--- operand counts of a node, a fragment and an intrinsic
def : Pat<(sub (not GPR:$x, 1), (int_poke), GPR:$y), (ADD $x, $y)>;
//| 1:29 `1` error[pattern-operand-count]: `not` takes 1 operand, but gets 2
//|   library `not` note: `not` is defined here
//| 1:34 `int_poke` error[pattern-operand-count]: `int_poke` takes 1 operand, but gets 0
//|   target.td:50:5 `int_poke` note: `int_poke` is defined here
//| 1:45 `GPR:$y` error[pattern-operand-count]: `sub` takes 2 operands, but gets 3
//|   library `sub` note: `sub` is defined here

//--- too few operands for an instruction
def : Pat<(sub 0, GPR:$x), (MAC $x)>;
//| 1:29 `MAC` error[pattern-operand-count]: `MAC` gets 1 operand, which is too few to fill `$b` and `$c`
//|   target.td:41:44 `GPR:$b` note: the operand is declared here

//--- too many operands for an instruction
def : Pat<(sub 0, GPR:$x), (NEG $x, $x)>;
//| 1:37 `$x` error[pattern-operand-count]: `NEG` takes 1 operand, but gets 2
//|   target.td:38:31 `(ins GPR:$a)` note: its operands are declared here

//--- half a compound operand
def : Pat<(i32 (load GPR:$x)), (LOAD GPR:$x)>;
//| 1:33 `LOAD` error[pattern-operand-count]: `LOAD` gets 1 operand, which is too few to fill the 2 parts of `$m`
//|   target.td:44:37 `memory:$m` note: the operand is declared here

//--- too few operands for a variadic node
def many : SDNode<"FinchISD::MANY", SDTypeProfile<1, -1, [SDTCisVT<0, i32>, SDTCisVT<2, i32>]>>;
def : Pat<(many GPR:$x), (NEG $x)>;
//| 2:12 `many` error[pattern-operand-count]: `many` takes at least 2 operands, but gets 1
//|   1:77 `SDTCisVT<2, i32>` note: because of this constraint

//--- a constraint on an operand that the profile lacks
def one : SDNode<"FinchISD::ONE", SDTypeProfile<1, 1, [SDTCisSameAs<0, 2>]>>;
def : Pat<(one GPR:$x), (NEG $x)>;
//| 1:56 `SDTCisSameAs<0, 2>` error[bad-node]: there is no value 2: the profile has 1 result and 1 operand, counted together from 0
//|   2:12 `one` note: the profile is used here

//--- a vector as an element type
def lanes : SDNode<"FinchISD::LANES", SDTypeProfile<1, 0, [SDTCVecEltisVT<0, v4i32>]>>;
//| 1:60 `SDTCVecEltisVT<0, v4i32>` error[bad-node]: `v4i32` cannot be the element of a vector; use an integer or floating-point scalar

//--- a malformed register sequence
def : Pat<(i64 (zext GPR:$x)), (REG_SEQUENCE PAIR, $x, low, $x)>;
def : Pat<(i64 (sext GPR:$x)), (REG_SEQUENCE PAIR, low, $x)>;
//| 1:33 `REG_SEQUENCE` error[pattern-operand-count]: `REG_SEQUENCE` takes a register class, then pairs of a value and a subregister index, but gets 4 operands
//| 2:57 `$x` error[bad-pattern-leaf]: `REG_SEQUENCE` needs a subregister index here

//--- a misspelt name in the result
def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, $rsh)>;
//| 1:48 `$rsh` error[unbound-pattern-name]: the source does not bind `$rsh`; did you mean `$rhs`?
//|   1:48 `$rsh` fix: `$rhs`

//--- a name that the result ignores
def : Pat<(sub GPR:$x, GPR:$y), (NEG $x)>;
//| 1:28 `$y` error[unused-pattern-name]: the result never uses `$y`; write `srcvalue` to match a value and ignore it

//--- a bare name in the source
def : Pat<(sub GPR:$x, $y), (ADD $x, $y)>;
//| 1:24 `$y` error[bad-pattern-leaf]: in a source, `$y` needs a register class or type, as in `i32:$y`

//--- a class without a name
def : Pat<(sub GPR:$x, GPR), (NEG $x)>;
//| 1:24 `GPR` error[bad-pattern-leaf]: this input needs a name, as in `GPR:$x`

//--- one name with two classes
def : Pat<(sub GPR:$x, i32:$x), (NEG $x)>;
//| 1:24 `i32:$x` error[pattern-operand-mismatch]: `$x` is `i32` here, but `GPR` before; one name is one node, so write it the same way
//|   1:16 `GPR:$x` note: its first use

//--- a named constant
def : Pat<(sub GPR:$x, 1:$k), (ADDI $x, $k)>;
//| 1:24 `1:$k` error[bad-pattern-leaf]: a constant cannot have a name; write `imm:$k` to match any constant

//--- an operand kind in the source
def : Pat<(sub GPR:$x, i32imm:$k), (ADDI $x, $k)>;
//| 1:24 `i32imm:$k` error[bad-pattern-leaf]: `i32imm` is an operand kind, which matches nothing; use `imm`, an `ImmLeaf` or a `ComplexPattern`

//--- a fragment's placeholder in the source
def : Pat<(sub GPR:$x, node:$y), (ADD $x, $y)>;
//| 1:24 `node:$y` error[bad-pattern-leaf]: `node` can only stand in a fragment; use a register class or type

//--- a record that is no leaf
def : Pat<(sub GPR:$x, HasFast), (NEG $x)>;
//| 1:24 `HasFast` error[bad-pattern-leaf]: `HasFast` cannot be an operand of a pattern (its class is `Predicate`); expected a register class, value type, operand, register or constant

//--- a string as a leaf
def : Pat<(sub GPR:$x, "R0"), (NEG $x)>;
//| 1:24 `"R0"` error[bad-pattern-leaf]: a string cannot be an operand of a pattern; `!cast` it to get the record of that name

//--- a register where a value type belongs
def : Pat<(sext_inreg GPR:$x, R0), (NEG $x)>;
//| 1:31 `R0` error[bad-pattern-leaf]: `sext_inreg` needs a value type here, such as `i8`
//|   library `SDTCisVTSmallerThanOp<2, 1>` note: because of this constraint

//--- an instruction without its parentheses
def : Pat<(sub 0, GPR:$x), (ADD $x, IMPLICIT_DEF)>;
//| 1:37 `IMPLICIT_DEF` error[bad-pattern-leaf]: `IMPLICIT_DEF` is an operator; write `(IMPLICIT_DEF ...)`

//--- a leaf that yields nothing in the result
def : Pat<(sub 0, GPR:$x), (ADDI $x, imm)>;
//| 1:38 `imm` error[bad-pattern-leaf]: `imm` has no value to give an instruction; it needs a `$name` from the source

//--- a record that is no operator
def : Pat<(GPR GPR:$x), (NEG $x)>;
//| 1:12 `GPR` error[bad-pattern-operator]: `GPR` is not an operator (its class is `RegisterClass`); expected an `SDNode`, fragment, intrinsic or `ComplexPattern`

//--- an instruction in the source and a node in the result
def : Pat<(NEG GPR:$x), (sub 0, $x)>;
//| 1:12 `NEG` error[bad-pattern-operator]: `NEG` is an instruction, which only a result can hold
//| 1:26 `sub` error[bad-pattern-operator]: `sub` is a DAG node, but a result is made of instructions

//--- a node without a result as an operand
def : Pat<(sub GPR:$x, (store GPR:$x, GPR:$y)), (ADD $x, $y)>;
//| 1:25 `store` error[bad-pattern-operator]: `store` has no result, so it cannot be an operand
//|   library `store` note: `store` is defined here

//--- a set in a standalone pattern
def : Pat<(set GPR:$d, (sub GPR:$x, GPR:$y)), (ADD $x, $y)>;
//| 1:12 `set` error[bad-set]: `set` belongs in the pattern of an instruction; the source of a `Pat` is just the value to match

//--- a cast of nothing
def : Pat<(sub (i32:$x), i32:$y), (ADD $x, $y)>;
//| 1:16 `(i32:$x)` error[bad-pattern-cast]: the parentheses make this a cast with nothing to cast; write `i32:$x`
//|   1:16 `(i32:$x)` fix: `i32:$x`

//--- a named cast
def : Pat<(sub GPR:$x, (i32 imm):$k), (ADDI $x, imm:$k)>;
//| 1:34 `$k` error[bad-pattern-cast]: a cast cannot have a name; put `:$k` on its operand

//--- two results
def : Pattern<(sub 0, GPR:$x), [(NEG $x), (NEG $x)]>;
//| 1:43 `(NEG $x)` error[bad-pattern-result]: a pattern has one result; nest the instructions instead of listing them

//--- a complex pattern without a name
def : Pat<(i32 (load address)), (NEG R0)>;
//| 1:22 `address` error[bad-pattern-leaf]: `address` needs a `$name` for what it yields

//--- a complex pattern as the whole source
def anything : ComplexPattern<i32, 1, "selectAnything">;
def : Pat<(i32 anything:$x), (NEG $x)>;
//| 2:16 `anything:$x` error[bad-pattern-operator]: `anything` is the whole source, so it must list the nodes that it is tried for
//|   1:5 `anything` note: list them here

//--- an operand of a complex pattern without a name
def : Pat<(i32 (load (address GPR:$base, 0))), (LOAD $base, 0)>;
//| 1:42 `0` error[bad-pattern-leaf]: the operands of `address` name what it yields, so each needs a `$name`

//--- an input that the pattern does not use
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$a))]>;
//| 1:54 `(set GPR:$d, (sub GPR:$a, GPR:$a))` error[unused-pattern-name]: the pattern never uses `$b`, so selection has no value to give it
//|   1:44 `GPR:$b` note: the operand is declared here

//--- a misspelt input
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$c))]>;
//| 1:84 `$c` error[unbound-pattern-name]: `$c` is not an operand of this instruction; did you mean `$b`?
//|   1:31 `(ins GPR:$a, GPR:$b)` note: the operands are listed here
//|   1:84 `$c` fix: `$b`

//--- a misspelt output does not break the users of the instruction
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$dst, (sub GPR:$a, GPR:$b))]>;
def : Pat<(xor GPR:$x, GPR:$y), (SUB $x, $y)>;
//| 1:63 `$dst` error[unbound-pattern-name]: `$dst` is not an operand of this instruction; did you mean `$d`?
//|   1:16 `(outs GPR:$d)` note: the operands are listed here
//|   1:63 `$dst` fix: `$d`

//--- an input of another class
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, PAIR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$b))]>;
//| 1:81 `GPR:$b` error[pattern-operand-mismatch]: `$b` is `GPR` here, but `PAIR` in the operand list
//|   1:44 `PAIR:$b` note: the operand is declared here
//|   1:81 `GPR` fix: `PAIR`

//--- an output that is read
def DEC : Inst<(outs GPR:$d), (ins), [(set GPR:$d, (sub GPR:$d, 1))]>;
//| 1:61 `$d` error[unbound-pattern-name]: `$d` is an output, so the pattern cannot read it; add an input that is tied to it

//--- an input that is set
def DEC : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$a, (sub GPR:$a, 1))]>;
//| 1:55 `$a` error[bad-set]: `$a` is an input, so it cannot be set
//|   1:36 `GPR:$a` note: it is declared here

//--- a value that nothing receives
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(sub GPR:$a, GPR:$b)]>;
//| 1:55 `sub` error[bad-set]: nothing receives the value of `sub`; write `(set CLASS:$output, ...)` around it

//--- a set with its operands swapped
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set (sub GPR:$a, GPR:$b), GPR:$d)]>;
//| 1:60 `sub` error[bad-set]: `set` writes to a register, or to an output given as `CLASS:$name`; only its last operand is the value

//--- a fragment with a misspelt operand does not break its users
def twice : PatFrag<(ops node:$value), (add node:$value, node:$valeu)>;
def quadruple : PatFrag<(ops node:$a), (twice (twice node:$a))>;
def : Pat<(quadruple GPR:$x), (NEG $x)>;
//| 1:63 `$valeu` error[unbound-pattern-name]: `$valeu` is not an operand of this fragment; did you mean `$value`?
//|   1:21 `(ops node:$value)` note: the operands are listed here
//|   1:63 `$valeu` fix: `$value`

//--- a fragment with an unused operand
def first : PatFrag<(ops node:$a, node:$b), (add node:$a, 1)>;
//| 1:40 `$b` error[unused-pattern-name]: the fragment never uses its operand `$b`; a use is written `node:$b`

//--- a fragment with a class in its operand list
def next : PatFrag<(ops GPR:$a), (add node:$a, 1)>;
//| 1:25 `GPR:$a` error[bad-fragment]: an operand of a fragment is written `node:$a`

//--- a memory field without an access
def narrow : PatFrag<(ops node:$a), (load node:$a), [{ return true; }]> { let MemoryVT = i8; }
def : Pat<(i32 (narrow address:$m)), (LOAD address:$m)>;
//| 1:90 `i8` error[bad-fragment]: `MemoryVT` needs `IsLoad` or `IsStore` or `IsAtomic` to be set

//--- a load that says it does not load
let mayLoad = 0 in
def PEEK : Inst<(outs GPR:$d), (ins memory:$m), [(set GPR:$d, (load address:$m))]>;
//| 2:50 `(set GPR:$d, (load address:$m))` error[instruction-flag-mismatch]: this pattern may load, but `mayLoad` is 0 for `PEEK`
//|   1:15 `0` note: the flag is set here

//--- a load by an instruction that was inferred not to load
def SUB : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (sub 0, GPR:$a))]>;
def : Pat<(i32 (load GPR:$x)), (SUB $x)>;
//| 2:11 `(i32 (load GPR:$x))` error[instruction-flag-mismatch]: this pattern may load, but `mayLoad` is not set for `SUB`
//|   1:5 `SUB` note: `SUB` is defined here

//--- an intrinsic with side effects
let hasSideEffects = 0 in
def POKE : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (int_poke GPR:$a))]>;
//| 2:47 `(set GPR:$d, (int_poke GPR:$a))` error[instruction-flag-mismatch]: this pattern has side effects, but `hasSideEffects` is 0 for `POKE`
//|   1:22 `0` note: the flag is set here
