// A machine with one of each thing that the matcher knows.

include "Target.td"

def FeatureWide : SubtargetFeature<"wide", "IsWide", "true", "64-bit mode">;
def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplication">;
def FeatureMac : SubtargetFeature<"mac", "HasMac", "true", "Multiply and add", [FeatureMul]>;
def HasMul : Predicate<"Subtarget->hasMul()">;
def HasMac : Predicate<"Subtarget->hasMac()">;
def IsFast : Predicate<"Subtarget->isFastOn(MF)">;
def : ProcessorModel<"small", NoSchedModel, []>;

let Namespace = "M" in {
  foreach name = ["R0", "R1", "F0", "V0", "FLAGS"] in
    def "" # name : Register<name>;
}
def GPR : RegisterClass<"M", [i32], 32, (add R0, R1)>;
def BYTE : RegisterClass<"M", [i8], 8, (add R1)>;
def FPR : RegisterClass<"M", [f32], 32, (add F0)>;
def VR : RegisterClass<"M", [v4i32], 128, (add V0)>;
def CCR : RegisterClass<"M", [i32], 32, (add FLAGS)>;

class I<dag outputs, dag inputs, list<dag> pattern = []> : Instruction {
  let Namespace = "M";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Pattern = pattern;
}
class Binary<SDPatternOperator operator>
    : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (operator GPR:$a, GPR:$b))]>;
class Unary<dag source> : I<(outs GPR:$d), (ins GPR:$a), [(set GPR:$d, source)]>;

def simm8 : Operand<i32>, ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;
def always : OperandWithDefaultOps<i32, (ops (i32 14))>;
def Negate : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32);
}]>;
def Scaled : ComplexPattern<i32, 1, "selectScaled">;

def fpimm : SDNode<"ISD::ConstantFP", SDTypeProfile<1, 0, [SDTCisFP<0>]>>;
def tglobaladdr : SDNode<"ISD::TargetGlobalAddress", SDTPtrLeaf>;
def addc : SDNode<"ISD::ADDC", SDTIntBinOp, [SDNPOutGlue]>;
def adde : SDNode<"ISD::ADDE", SDTIntBinOp, [SDNPOutGlue, SDNPInGlue]>;
def Mwrapper : SDNode<"MISD::WRAPPER", SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>]>>;
def Msubflags : SDNode<"MISD::SUB", SDTypeProfile<2, 2,
    [SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisVT<1, i32>]>>;
def Mcarry : SDNode<"MISD::CARRY", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>>;
def or_disjoint : PatFrag<(ops node:$a, node:$b), (or node:$a, node:$b),
                          [{ return N->getFlags().hasDisjoint(); }]>;
let HasOneUse = true in
def mul_once : PatFrag<(ops node:$a, node:$b), (mul node:$a, node:$b)>;
let IsLoad = true, MinAlignment = 16 in
def alignedload : PatFrag<(ops node:$p), (load node:$p)>;

def ADD : Binary<add>;
def SUB : Binary<sub>;
def AND : Binary<and>;
def OR : Binary<or>;
def XOR : Binary<xor>;
def ADDC : Binary<addc>;
def ADDE : Binary<adde>;
def DOUBLE : Unary<(add GPR:$a, GPR:$a)> { let AddedComplexity = 1; }
def ZEXTB : Unary<(and GPR:$a, 255)>;
def SEXTB : Unary<(sext_inreg GPR:$a, i8)>;
def ADDI : I<(outs GPR:$d), (ins GPR:$a, simm8:$k, always:$p), [(set GPR:$d, (add GPR:$a, simm8:$k))]>;
def SHL : I<(outs GPR:$d), (ins GPR:$a, BYTE:$n), [(set GPR:$d, (shl GPR:$a, BYTE:$n))]>;
def LI : I<(outs GPR:$d), (ins i32imm:$k), [(set GPR:$d, imm:$k)]>;
def LIB : I<(outs BYTE:$d), (ins i8imm:$k), [(set BYTE:$d, imm:$k)]>;
def : Pat<(sub GPR:$a, simm8:$k), (ADDI GPR:$a, (Negate imm:$k))>;
def : Pat<(or_disjoint GPR:$a, GPR:$b), (ADD GPR:$a, GPR:$b)>;
def : Pat<(i32 (Mwrapper tglobaladdr:$g)), (LI tglobaladdr:$g)>;
def SLT : Binary<setlt>;

let Predicates = [HasMul] in def MUL : Binary<mul>;
let Predicates = [HasMac], Constraints = "$c = $d" in
def MAC : I<(outs GPR:$d), (ins GPR:$c, GPR:$a, GPR:$b),
            [(set GPR:$d, (add GPR:$c, (mul_once GPR:$a, GPR:$b)))]>;
let Predicates = [IsFast], usesCustomInserter = true in def DIV : Binary<sdiv>;

def XORS : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (xor GPR:$a, Scaled:$b))]>;
def XORT : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (xor GPR:$a, Scaled:$b))]>;

def LD : Unary<(load GPR:$a)>;
def LDSB : Unary<(sextloadi8 GPR:$a)>;
def ST : I<(outs), (ins GPR:$v, GPR:$p), [(store GPR:$v, GPR:$p)]>;
def SUBM : I<(outs GPR:$d), (ins GPR:$a, GPR:$p), [(set GPR:$d, (sub GPR:$a, (load GPR:$p)))]>;
def ORTO : I<(outs), (ins GPR:$p, GPR:$b), [(store (or (load GPR:$p), GPR:$b), GPR:$p)]>;

let Defs = [FLAGS] in
def SUBS : I<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, FLAGS, (Msubflags GPR:$a, GPR:$b))]>;
let Uses = [FLAGS] in def SETC : I<(outs GPR:$d), (ins), [(set GPR:$d, (Mcarry FLAGS))]>;

def fzero : PatLeaf<(fpimm), [{ return N->isExactlyValue(0.0); }]>;
def FZERO : I<(outs FPR:$d), (ins), [(set FPR:$d, fzero)]>;
def fone : PatLeaf<(fpimm), [{ return N->isExactlyValue(1.0); }]>;
def FONE : I<(outs FPR:$d), (ins), [(set FPR:$d, fone)]>;
let Predicates = [HasMac] in def FLI : I<(outs FPR:$d), (ins), [(set FPR:$d, fpimm)]>;

def Mconvert : SDNode<"MISD::CONVERT", SDTypeProfile<1, 1, [SDTCisVT<0, f32>, SDTCisVT<1, i32>]>,
                      [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
def convert_word : PatFrag<(ops node:$p), (Mconvert node:$p),
                           [{ return cast<MemSDNode>(N)->getMemoryVT() == MVT::i32; }]>;
def CVT : I<(outs FPR:$d), (ins GPR:$p), [(set FPR:$d, (convert_word GPR:$p))]>;
def Mbuild : SDNode<"MISD::BUILD_VECTOR", SDTypeProfile<1, 1, [SDTCisVT<0, v4i32>, SDTCisVT<1, i32>]>>;
def SPLAT : I<(outs VR:$d), (ins GPR:$a), [(set VR:$d, (Mbuild GPR:$a))]>;
def VLDA : I<(outs VR:$d), (ins GPR:$p), [(set VR:$d, (alignedload GPR:$p))]>;
def VLDU : I<(outs VR:$d), (ins GPR:$p), [(set VR:$d, (load GPR:$p))]>;
def VNOT : I<(outs VR:$d), (ins VR:$a), [(set VR:$d, (xor VR:$a, immAllOnesV))]>;

def MInstrInfo : InstrInfo;
def M : Target { let InstructionSet = MInstrInfo; }
