// Valid patterns, with what they become in rank order. See `mod.rs` for the format.

//--- a commuted variant loses a tie
def : Pat<(add (mul GPR:$x, GPR:$y), GPR:$z), (MAC $x, $y, $z)>;
def : Pat<(add GPR:$z, (sub GPR:$x, GPR:$y)), (MAC $x, $y, $z)>;

//--- a variant that is written out is not made again
def : Pat<(and (not GPR:$x), GPR:$y), (ADD $x, $y)>;
def : Pat<(and GPR:$y, (not GPR:$x)), (ADD $y, $x)>;

//--- three terms are regrouped, and a constant stays on the right
def : Pat<(add (add GPR:$x, 1), GPR:$y), (ADD $x, $y)>;

//--- a repeated name makes variants differ
def : Pat<(or (and GPR:$x, GPR:$y), GPR:$x), (ADD $x, $y)>;

//--- a physical register is not commuted
def : Pat<(mul R0, (ineg GPR:$x)), (NEG $x)>;

//--- a commutative intrinsic of any integer
def : Pat<(i32 (int_mix (ineg GPR:$x), GPR:$y)), (ADD $x, $y)>;

//--- alternatives, predicates and transforms
def either : PatFrags<(ops node:$a, node:$b), [(sub node:$a, node:$b), (xor node:$a, node:$b)],
                      [{ return N->hasOneUse(); }]>;
def negative : ImmLeaf<i32, [{ return Imm < 0; }], negate>;
def : Pat<(either GPR:$x, negative:$k), (ADDI $x, negative:$k)>;

//--- the transform of an instruction's own pattern
def offset : Operand<i32>, ImmLeaf<i32, [{ return Imm < 0; }], negate>;
def SUBI : Inst<(outs GPR:$d), (ins GPR:$a, offset:$k), [(set GPR:$d, (add GPR:$a, offset:$k))]>;

//--- a fragment for results
def twice : OutPatFrag<(ops node:$a), (ADD $a, $a)>;
def : Pat<(shl GPR:$x, (i32 2)), (twice (twice $x))>;

//--- a compound operand, whole and in parts
def : Pat<(i32 (load address:$m)), (LOAD address:$m)>;
def : Pat<(i32 (zextloadi8 (address GPR:$base, i32:$offset))), (LOAD $base, $offset)>;

//--- a default operand may be given only at the end
def LAST : Inst<(outs GPR:$d), (ins GPR:$a, condition:$c)>;
def FIRST : Inst<(outs GPR:$d), (ins condition:$c, GPR:$a)>;
def : Pat<(ineg GPR:$x), (LAST $x)>;
def : Pat<(not GPR:$x), (LAST $x, 3)>;
def : Pat<(sub GPR:$x, 1), (FIRST $x)>;

//--- two results, one of them implicit
def carrying : SDNode<"FinchISD::CARRY", SDTypeProfile<2, 1, [SDTCisSameAs<0, 2>]>>;
let Defs = [FLAG] in
def INC : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, FLAG, (carrying GPR:$a))]>;

//--- a bitconvert to the same type is dropped
def : Pat<(add (v4i32 (bitconvert v4i32:$x)), (bitconvert v2i64:$y)), (VADD $x, $y)>;

//--- a result that only changes the type
def : Pat<(v4f32 (bitconvert v4i32:$x)), (v4f32 VEC:$x)>;

//--- an inner instruction takes the first type of its class
def : Pat<(v2i64 (sub VEC:$x, VEC:$y)), (VADD (VADD $x, $x), $y)>;

//--- the constraints between vectors
def widen : SDNode<"FinchISD::WIDEN", SDTypeProfile<1, 2, [SDTCisSameSizeAs<0, 1>,
    SDTCVecEltisVT<1, i32>, SDTCisSameNumEltsAs<1, 2>, SDTCisFP<2>, SDTCisOpSmallerThanOp<1, 0>]>>;
def : Pat<(widen VEC:$x, VEC:$y), (VADD $x, $y)>;

//--- a pattern by mode loses a tie, and drops the modes in which it cannot hold
def Wide : HwMode<"+wide", [HasFast]>;
def word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
def WORD : RegisterClass<"Finch", [word], 32, (add R0)>;
def WNEG : Inst<(outs WORD:$d), (ins WORD:$a), [(set WORD:$d, (ineg WORD:$a))]>;
def : Pat<(ineg GPR:$x), (NEG $x)>;
def : Pat<(i64 (not WORD:$x)), (WNEG $x)>;

//--- null_frag switches a pattern off
def : Pat<(null_frag FPR:$x, 1, 2), (NEG $y)>;
def OFF : Inst<(outs GPR:$d), (ins), [(set GPR:$d, (add null_frag, 1))]>;
def : Pat<(ineg GPR:$x), (NEG $x)>;
