// Patterns that llvm-tblgen refuses, or crashes on. See `mod.rs` for the format.

//--- an operand of the wrong kind
def : Pat<(add GPR:$x, FPR:$y), (ADD $x, $y)>;

//--- the first operand of the wrong kind
def : Pat<(add FPR:$x, GPR:$y), (ADD $x, $y)>;

//--- two operands of different types
def : Pat<(add GPR:$x, PAIR:$y), (ADD $x, $y)>;

//--- a cast against the instruction
def : Pat<(sub GPR:$x, -1), (ADDI GPR:$x, (i8 1))>;

//--- a cast against the class
def : Pat<(sub (f32 GPR:$x), GPR:$y), (ADD $x, $y)>;

//--- two casts
def : Pat<(i32 (i64 (sub GPR:$x, GPR:$y))), (ADD $x, $y)>;

//--- a value of the source that does not fit the result
def : Pat<(fadd FPR:$x, (f32 (bitconvert GPR:$y))), (FADD $x, $y)>;

//--- a result of another type than the source
def : Pat<(f32 (bitconvert GPR:$x)), (NEG $x)>;

//--- an extension to a narrower type
def : Pat<(i32 (zext PAIR:$x)), (EXTRACT_SUBREG $x, low)>;

//--- an extension in a register from a wider type
def : Pat<(sext_inreg GPR:$x, i64), (NEG $x)>;

//--- an element of the wrong type
def : Pat<(f32 (extractelt (v4i32 VEC:$v), (i32 0))), (COPY_TO_REGCLASS $v, FPR)>;

//--- a type that no register holds
def odd : SDNode<"FinchISD::ODD", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCVecEltisVT<1, i8>]>>;
def : Pat<(odd srcvalue), (NEG R0)>;

//--- a fragment that contradicts its use
def : Pat<(fadd FPR:$x, small:$k), (FADD $x, imm:$k)>;

//--- a fragment that contradicts itself
def mixed : PatFrag<(ops node:$a), (fadd node:$a, (i32 1))>;
def : Pat<(mixed FPR:$x), (FADD $x, $x)>;

//--- an argument of an intrinsic
def : Pat<(int_poke FPR:$x), (NEG $x)>;

//--- the implicit def is of another type
let Defs = [FLAG] in
def SQUARE : Inst<(outs), (ins GPR:$a), [(set R0, (mul GPR:$a, GPR:$a))]>;

//--- the wrong operator for a multiclass
multiclass Binary<SDPatternOperator op, RegisterClass class_ = GPR> {
  def rr : Inst<(outs class_:$d), (ins class_:$a, class_:$b),
                [(set class_:$d, (op class_:$a, class_:$b))]>;
}
defm SUB : Binary<sub>;
defm MUL : Binary<fmul>;

//--- the wrong class for a multiclass
multiclass Subtract<RegisterClass class_> {
  def rr : Inst<(outs class_:$d), (ins class_:$a, class_:$b),
                [(set class_:$d, (sub class_:$a, class_:$b))]>;
}
defm SUB : Subtract<GPR>;
defm FSUB : Subtract<FPR>;

//--- a mistake in a multiclass is reported once
multiclass Binary<SDPatternOperator op> {
  def : Pat<(op GPR:$a, PAIR:$b), (ADD $a, $b)>;
}
defm : Binary<sub>;
defm : Binary<xor>;

//--- a class of several types
def : Pat<(add VEC:$x, VEC:$y), (VADD $x, $y)>;

//--- a literal of several types
def : Pat<(shl GPR:$x, 1), (ADD $x, $x)>;

//--- a named leaf of several types
def : Pat<(shl GPR:$x, imm:$k), (ADDI $x, imm:$k)>;

//--- a type that only a fragment can settle
def doubled : PatFrag<(ops node:$a), (shl node:$a, 1)>;
def : Pat<(doubled GPR:$x), (ADD $x, $x)>;

//--- a default operand without a type
def vague : OperandWithDefaultOps<i32, (ops 14)>;

//--- an integer that is too wide
def : Pat<(sub GPR:$x, 0x100000000), (NEG $x)>;

//--- operand counts of a node, a fragment and an intrinsic
def : Pat<(sub (not GPR:$x, 1), (int_poke), GPR:$y), (ADD $x, $y)>;

//--- too few operands for an instruction
def : Pat<(sub 0, GPR:$x), (MAC $x)>;

//--- too many operands for an instruction
def : Pat<(sub 0, GPR:$x), (NEG $x, $x)>;

//--- half a compound operand
def : Pat<(i32 (load GPR:$x)), (LOAD GPR:$x)>;

//--- too few operands for a variadic node
def many : SDNode<"FinchISD::MANY", SDTypeProfile<1, -1, [SDTCisVT<0, i32>, SDTCisVT<2, i32>]>>;
def : Pat<(many GPR:$x), (NEG $x)>;

//--- a constraint on an operand that the profile lacks
def one : SDNode<"FinchISD::ONE", SDTypeProfile<1, 1, [SDTCisSameAs<0, 2>]>>;
def : Pat<(one GPR:$x), (NEG $x)>;

//--- a vector as an element type
def lanes : SDNode<"FinchISD::LANES", SDTypeProfile<1, 0, [SDTCVecEltisVT<0, v4i32>]>>;

//--- a malformed register sequence
def : Pat<(i64 (zext GPR:$x)), (REG_SEQUENCE PAIR, $x, low, $x)>;
def : Pat<(i64 (sext GPR:$x)), (REG_SEQUENCE PAIR, low, $x)>;

//--- a misspelt name in the result
def : Pat<(sub GPR:$lhs, GPR:$rhs), (ADD $lhs, $rsh)>;

//--- a name that the result ignores
def : Pat<(sub GPR:$x, GPR:$y), (NEG $x)>;

//--- a bare name in the source
def : Pat<(sub GPR:$x, $y), (ADD $x, $y)>;

//--- a class without a name
def : Pat<(sub GPR:$x, GPR), (NEG $x)>;

//--- one name with two classes
def : Pat<(sub GPR:$x, i32:$x), (NEG $x)>;

//--- a named constant
def : Pat<(sub GPR:$x, 1:$k), (ADDI $x, $k)>;

//--- an operand kind in the source
def : Pat<(sub GPR:$x, i32imm:$k), (ADDI $x, $k)>;

//--- a fragment's placeholder in the source
def : Pat<(sub GPR:$x, node:$y), (ADD $x, $y)>;

//--- a record that is no leaf
def : Pat<(sub GPR:$x, HasFast), (NEG $x)>;

//--- a string as a leaf
def : Pat<(sub GPR:$x, "R0"), (NEG $x)>;

//--- a register where a value type belongs
def : Pat<(sext_inreg GPR:$x, R0), (NEG $x)>;

//--- an instruction without its parentheses
def : Pat<(sub 0, GPR:$x), (ADD $x, IMPLICIT_DEF)>;

//--- a leaf that yields nothing in the result
def : Pat<(sub 0, GPR:$x), (ADDI $x, imm)>;

//--- a record that is no operator
def : Pat<(GPR GPR:$x), (NEG $x)>;

//--- an instruction in the source and a node in the result
def : Pat<(NEG GPR:$x), (sub 0, $x)>;

//--- a node without a result as an operand
def : Pat<(sub GPR:$x, (store GPR:$x, GPR:$y)), (ADD $x, $y)>;

//--- a set in a standalone pattern
def : Pat<(set GPR:$d, (sub GPR:$x, GPR:$y)), (ADD $x, $y)>;

//--- a cast of nothing
def : Pat<(sub (i32:$x), i32:$y), (ADD $x, $y)>;

//--- a named cast
def : Pat<(sub GPR:$x, (i32 imm):$k), (ADDI $x, imm:$k)>;

//--- two results
def : Pattern<(sub 0, GPR:$x), [(NEG $x), (NEG $x)]>;

//--- a complex pattern without a name
def : Pat<(i32 (load address)), (NEG R0)>;

//--- a complex pattern as the whole source
def anything : ComplexPattern<i32, 1, "selectAnything">;
def : Pat<(i32 anything:$x), (NEG $x)>;

//--- an operand of a complex pattern without a name
def : Pat<(i32 (load (address GPR:$base, 0))), (LOAD $base, 0)>;

//--- an input that the pattern does not use
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$a))]>;

//--- a misspelt input
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$c))]>;

//--- a misspelt output does not break the users of the instruction
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$dst, (sub GPR:$a, GPR:$b))]>;
def : Pat<(xor GPR:$x, GPR:$y), (SUB $x, $y)>;

//--- an input of another class
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, PAIR:$b), [(set GPR:$d, (sub GPR:$a, GPR:$b))]>;

//--- an output that is read
def DEC : Inst<(outs GPR:$d), (ins), [(set GPR:$d, (sub GPR:$d, 1))]>;

//--- an input that is set
def DEC : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$a, (sub GPR:$a, 1))]>;

//--- a value that nothing receives
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(sub GPR:$a, GPR:$b)]>;

//--- a set with its operands swapped
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set (sub GPR:$a, GPR:$b), GPR:$d)]>;

//--- a fragment with a misspelt operand does not break its users
def twice : PatFrag<(ops node:$value), (add node:$value, node:$valeu)>;
def quadruple : PatFrag<(ops node:$a), (twice (twice node:$a))>;
def : Pat<(quadruple GPR:$x), (NEG $x)>;

//--- a fragment with an unused operand
def first : PatFrag<(ops node:$a, node:$b), (add node:$a, 1)>;

//--- a fragment with a class in its operand list
def next : PatFrag<(ops GPR:$a), (add node:$a, 1)>;

//--- a fragment that uses itself
def again : PatFrag<(ops node:$a), (add (again node:$a), 1)>;

//--- a memory field without an access
def narrow : PatFrag<(ops node:$a), (load node:$a), [{ return true; }]> { let MemoryVT = i8; }
def : Pat<(i32 (narrow address:$m)), (LOAD address:$m)>;

//--- a load that says it does not load
let mayLoad = 0 in
def PEEK : Inst<(outs GPR:$d), (ins memory:$m), [(set GPR:$d, (load address:$m))]>;

//--- a load by an instruction that was inferred not to load
def SUB : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (sub 0, GPR:$a))]>;
def : Pat<(i32 (load GPR:$x)), (SUB $x)>;

//--- an intrinsic with side effects
let hasSideEffects = 0 in
def POKE : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, (int_poke GPR:$a))]>;
