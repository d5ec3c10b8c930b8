// Valid patterns, with what they become in rank order. See `mod.rs` for the format.

//--- a commuted variant loses a tie
def : Pat<(add (mul GPR:$x, GPR:$y), GPR:$z), (MAC $x, $y, $z)>;
def : Pat<(add GPR:$z, (sub GPR:$x, GPR:$y)), (MAC $x, $y, $z)>;
//= (add:i32 (mul:i32 GPR:i32:$x, GPR:i32:$y), GPR:i32:$z) - Complexity = 6 => (MAC:i32 ?:i32:$x, ?:i32:$y, ?:i32:$z)
//= (add:i32 GPR:i32:$z, (sub:i32 GPR:i32:$x, GPR:i32:$y)) - Complexity = 6 => (MAC:i32 ?:i32:$x, ?:i32:$y, ?:i32:$z)
//= (add:i32 GPR:i32:$z, (mul:i32 GPR:i32:$x, GPR:i32:$y)) - Complexity = 6 => (MAC:i32 ?:i32:$x, ?:i32:$y, ?:i32:$z)
//= (add:i32 (sub:i32 GPR:i32:$x, GPR:i32:$y), GPR:i32:$z) - Complexity = 6 => (MAC:i32 ?:i32:$x, ?:i32:$y, ?:i32:$z)

//--- a variant that is written out is not made again
def : Pat<(and (not GPR:$x), GPR:$y), (ADD $x, $y)>;
def : Pat<(and GPR:$y, (not GPR:$x)), (ADD $y, $x)>;
//= (and:i32 (xor:i32 GPR:i32:$x, -1:i32), GPR:i32:$y) - Complexity = 11 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (and:i32 GPR:i32:$y, (xor:i32 GPR:i32:$x, -1:i32)) - Complexity = 11 => (ADD:i32 ?:i32:$y, ?:i32:$x)

//--- three terms are regrouped, and a constant stays on the right
def : Pat<(add (add GPR:$x, 1), GPR:$y), (ADD $x, $y)>;
//= (add:i32 (add:i32 GPR:i32:$x, 1:i32), GPR:i32:$y) - Complexity = 11 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (add:i32 (add:i32 GPR:i32:$x, GPR:i32:$y), 1:i32) - Complexity = 11 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (add:i32 GPR:i32:$y, (add:i32 GPR:i32:$x, 1:i32)) - Complexity = 11 => (ADD:i32 ?:i32:$x, ?:i32:$y)

//--- a repeated name makes variants differ
def : Pat<(or (and GPR:$x, GPR:$y), GPR:$x), (ADD $x, $y)>;
//= (or:i32 (and:i32 GPR:i32:$x, GPR:i32:$y), GPR:i32:$x) - Complexity = 6 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (or:i32 (and:i32 GPR:i32:$y, GPR:i32:$x), GPR:i32:$x) - Complexity = 6 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (or:i32 GPR:i32:$x, (and:i32 GPR:i32:$x, GPR:i32:$y)) - Complexity = 6 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (or:i32 GPR:i32:$x, (and:i32 GPR:i32:$y, GPR:i32:$x)) - Complexity = 6 => (ADD:i32 ?:i32:$x, ?:i32:$y)

//--- a physical register is not commuted
def : Pat<(mul R0, (ineg GPR:$x)), (NEG $x)>;
//= (mul:i32 R0:i32, (sub:i32 0:i32, GPR:i32:$x)) - Complexity = 11 => (NEG:i32 ?:i32:$x)

//--- a commutative intrinsic of any integer
def : Pat<(i32 (int_mix (ineg GPR:$x), GPR:$y)), (ADD $x, $y)>;
//= (intrinsic_wo_chain:i32 (sub:i32 0:i32, GPR:i32:$x), GPR:i32:$y) - Complexity = 16 => (ADD:i32 ?:i32:$x, ?:i32:$y)
//= (intrinsic_wo_chain:i32 GPR:i32:$y, (sub:i32 0:i32, GPR:i32:$x)) - Complexity = 16 => (ADD:i32 ?:i32:$x, ?:i32:$y)

//--- alternatives, predicates and transforms
def either : PatFrags<(ops node:$a, node:$b), [(sub node:$a, node:$b), (xor node:$a, node:$b)],
                      [{ return N->hasOneUse(); }]>;
def negative : ImmLeaf<i32, [{ return Imm < 0; }], negate>;
def : Pat<(either GPR:$x, negative:$k), (ADDI $x, negative:$k)>;
//= (sub:i32 GPR:i32:$x, (imm:i32)<<P:negative>><<X:negate>>:$k)<<P:either>> - Complexity = 8 => (ADDI:i32 ?:i32:$x, (negate:i32 (imm:i32)<<P:negative>>:$k))
//= (xor:i32 GPR:i32:$x, (imm:i32)<<P:negative>><<X:negate>>:$k)<<P:either>> - Complexity = 8 => (ADDI:i32 ?:i32:$x, (negate:i32 (imm:i32)<<P:negative>>:$k))

//--- the transform of an instruction's own pattern
def offset : Operand<i32>, ImmLeaf<i32, [{ return Imm < 0; }], negate>;
def SUBI : Inst<(outs GPR:$d), (ins GPR:$a, offset:$k), [(set GPR:$d, (add GPR:$a, offset:$k))]>;
//= (add:i32 GPR:i32:$a, (imm:i32)<<P:offset>><<X:negate>>:$k) - Complexity = 7 => (SUBI:i32 GPR:i32:$a, (negate:i32 (imm:i32):$k))

//--- a fragment for results
def twice : OutPatFrag<(ops node:$a), (ADD $a, $a)>;
def : Pat<(shl GPR:$x, (i32 2)), (twice (twice $x))>;
//= (shl:i32 GPR:i32:$x, 2:i32) - Complexity = 8 => (ADD:i32 (ADD:i32 ?:i32:$x, ?:i32:$x), (ADD:i32 ?:i32:$x, ?:i32:$x))

//--- a compound operand, whole and in parts
def : Pat<(i32 (load address:$m)), (LOAD address:$m)>;
def : Pat<(i32 (zextloadi8 (address GPR:$base, i32:$offset))), (LOAD $base, $offset)>;
//= (ld:i32 address:i32:$m)<<P:unindexedload>><<P:load>> - Complexity = 13 => (LOAD:i32 address:i32:$m)
//= (ld:i32 (address:i32 GPR:i32:$base, i32:i32:$offset))<<P:unindexedload>><<P:zextload>><<P:zextloadi8>> - Complexity = 13 => (LOAD:i32 ?:i32:$base, ?:i32:$offset)

//--- a default operand may be given only at the end
def LAST : Inst<(outs GPR:$d), (ins GPR:$a, condition:$c)>;
def FIRST : Inst<(outs GPR:$d), (ins condition:$c, GPR:$a)>;
def : Pat<(ineg GPR:$x), (LAST $x)>;
def : Pat<(not GPR:$x), (LAST $x, 3)>;
def : Pat<(sub GPR:$x, 1), (FIRST $x)>;
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (LAST:i32 ?:i32:$x)
//= (xor:i32 GPR:i32:$x, -1:i32) - Complexity = 8 => (LAST:i32 ?:i32:$x, 3:i32)
//= (sub:i32 GPR:i32:$x, 1:i32) - Complexity = 8 => (FIRST:i32 ?:i32:$x)

//--- two results, one of them implicit
def carrying : SDNode<"FinchISD::CARRY", SDTypeProfile<2, 1, [SDTCisSameAs<0, 2>]>>;
let Defs = [FLAG] in
def INC : Inst<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, FLAG, (carrying GPR:$a))]>;
//= (carrying:i32:i1 GPR:i32:$a) - Complexity = 3 => (INC:i32:i1 GPR:i32:$a)

//--- a bitconvert to the same type is dropped
def : Pat<(add (v4i32 (bitconvert v4i32:$x)), (bitconvert v2i64:$y)), (VADD $x, $y)>;
//= (add:v4i32 v4i32:v4i32:$x, (bitconvert:v4i32 v2i64:v2i64:$y)) - Complexity = 6 => (VADD:v4i32 ?:v4i32:$x, ?:v2i64:$y)
//= (add:v4i32 (bitconvert:v4i32 v2i64:v2i64:$y), v4i32:v4i32:$x) - Complexity = 6 => (VADD:v4i32 ?:v4i32:$x, ?:v2i64:$y)

//--- a result that only changes the type
def : Pat<(v4f32 (bitconvert v4i32:$x)), (v4f32 VEC:$x)>;
//= (bitconvert:v4f32 v4i32:v4i32:$x) - Complexity = 3 => VEC:v4f32:$x

//--- an inner instruction takes the first type of its class
def : Pat<(v2i64 (sub VEC:$x, VEC:$y)), (VADD (VADD $x, $x), $y)>;
//= (sub:v2i64 VEC:v2i64:$x, VEC:v2i64:$y) - Complexity = 3 => (VADD:v2i64 (VADD:v4i32 ?:v2i64:$x, ?:v2i64:$x), ?:v2i64:$y)

//--- the constraints between vectors
def widen : SDNode<"FinchISD::WIDEN", SDTypeProfile<1, 2, [SDTCisSameSizeAs<0, 1>,
    SDTCVecEltisVT<1, i32>, SDTCisSameNumEltsAs<1, 2>, SDTCisFP<2>, SDTCisOpSmallerThanOp<1, 0>]>>;
def : Pat<(widen VEC:$x, VEC:$y), (VADD $x, $y)>;
//= (widen:v2i64 VEC:v4i32:$x, VEC:v4f32:$y) - Complexity = 3 => (VADD:v2i64 ?:v4i32:$x, ?:v4f32:$y)

//--- a pattern by mode loses a tie, and drops the modes in which it cannot hold
def Wide : HwMode<"+wide", [HasFast]>;
def word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
def WORD : RegisterClass<"Finch", [word], 32, (add R0)>;
def WNEG : Inst<(outs WORD:$d), (ins WORD:$a), [(set WORD:$d, (ineg WORD:$a))]>;
def : Pat<(ineg GPR:$x), (NEG $x)>;
def : Pat<(i64 (not WORD:$x)), (WNEG $x)>;
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (NEG:i32 ?:i32:$x)
//= (sub:i64 0:i64, WORD:i64:$a) - Complexity = 8 => (WNEG:i64 WORD:i64:$a)
//= (sub:i32 0:i32, WORD:i32:$a) - Complexity = 8 => (WNEG:i32 WORD:i32:$a)
//= (xor:i64 WORD:i64:$x, -1:i64) - Complexity = 8 => (WNEG:i64 ?:i64:$x)

//--- null_frag switches a pattern off
def : Pat<(null_frag FPR:$x, 1, 2), (NEG $y)>;
def OFF : Inst<(outs GPR:$d), (ins), [(set GPR:$d, (add null_frag, 1))]>;
def : Pat<(ineg GPR:$x), (NEG $x)>;
//= (sub:i32 0:i32, GPR:i32:$x) - Complexity = 8 => (NEG:i32 ?:i32:$x)

//--- a pointer counts as wider than any integer
def : Pat<(i32 (trunc iPTR:$p)), (COPY_TO_REGCLASS $p, GPR)>;
//= (trunc:i32 iPTR:iPTR:$p) - Complexity = 3 => (COPY_TO_REGCLASS:i32 ?:iPTR:$p, GPR:i32)
