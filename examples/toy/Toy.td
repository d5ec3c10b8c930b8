// Toy: a 32-bit load-store machine with an optional multiplier and vector unit.
//
// Each `@sample` comment asks which instruction is selected for a DAG. An editor shows the answer
// as a hint, and `tdls select` prints it. With `=> NAME`, any other answer is an error.

include "llvm/Target/Target.td"

//===--- Subtargets ----------------------------------------------------------------------------===//

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Integer multiplication">;
def FeatureMac : SubtargetFeature<"mac", "HasMac", "true", "Multiply and add in one step",
                                  [FeatureMul]>;
def FeatureVector : SubtargetFeature<"vector", "HasVector", "true", "Four lanes, with masks">;

def HasMul : Predicate<"Subtarget->hasMul()">;
def HasMac : Predicate<"Subtarget->hasMac()">;
def HasVector : Predicate<"Subtarget->hasVector()">;

def : ProcessorModel<"generic", NoSchedModel, []>;
def : ProcessorModel<"toy1", NoSchedModel, [FeatureMul]>;
def : ProcessorModel<"toy2", NoSchedModel, [FeatureMac, FeatureVector]>;

//===--- Registers -----------------------------------------------------------------------------===//

let Namespace = "Toy" in {
  def sub_lo : SubRegIndex<32>;
  def sub_hi : SubRegIndex<32, 32>;

  foreach lane = 0...3 in
    def sub_lane#lane : SubRegIndex<32, !mul(lane, 32)>;
}

class ToyReg<string name, int number> : Register<name> {
  let Namespace = "Toy";
  let HWEncoding = number;
}

// R0 is always zero.
foreach i = 0...15 in
  def R#i : ToyReg<"r"#i, i>;

foreach i = 0...3 in
  def M#i : ToyReg<"m"#i, i>;

def GPR : RegisterClass<"Toy", [i32], 32, (add (sequence "R%u", 1, 15), R0)>;

// An even register and the next one hold a 64-bit value.
def Pairs : RegisterTuples<[sub_lo, sub_hi], [(decimate (sequence "R%u", 2, 15), 2),
                                              (decimate (sequence "R%u", 3, 15), 2)]>;
def PAIR : RegisterClass<"Toy", [i64], 64, (add Pairs)>;

// The lanes of a vector register can be read as scalars.
foreach i = 0...31 in
  def L#i : ToyReg<"l"#i, i>;

foreach i = 0...7 in
  def V#i : ToyReg<"v"#i, i> {
    let SubRegs = !foreach(lane, [0, 1, 2, 3], !cast<Register>("L"#!add(!mul(i, 4), lane)));
    let SubRegIndices = [sub_lane0, sub_lane1, sub_lane2, sub_lane3];
    let CoveredBySubRegs = true;
  }

def LANE : RegisterClass<"Toy", [i32], 32, (sequence "L%u", 0, 31)>;
def VR : RegisterClass<"Toy", [v4i32], 128, (sequence "V%u", 0, 7)>;

// One bit for each lane.
def MASK : RegisterClass<"Toy", [v4i1], 8, (sequence "M%u", 0, 3)> {
  let Size = 8;
}

//===--- Operands ------------------------------------------------------------------------------===//

def simm16 : Operand<i32>, ImmLeaf<i32, [{ return isInt<16>(Imm); }]>;
def uimm16 : Operand<i32>, ImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;
def uimm5 : Operand<i32>, ImmLeaf<i32, [{ return isUInt<5>(Imm); }]>;
def label : Operand<OtherVT>;

def High16 : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant((N->getZExtValue() >> 16) & 0xffff, SDLoc(N), MVT::i32);
}]>;

def Low16 : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() & 0xffff, SDLoc(N), MVT::i32);
}]>;

// A base register and a 16-bit offset. C++ takes the address apart.
def Address : ComplexPattern<i32, 2, "selectAddress", [frameindex]>;

def memory : Operand<i32> {
  let MIOperandInfo = (ops GPR, simm16);
}

//===--- Formats -------------------------------------------------------------------------------===//

class ToyInst<bits<8> opcode, dag outputs, dag inputs, string text, list<dag> pattern>
    : Instruction {
  let Namespace = "Toy";
  let Size = 4;
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let AsmString = text;
  let Pattern = pattern;

  field bits<32> Inst;
  let Inst{31...24} = opcode;
}

// Three registers.
class FormatR<bits<8> opcode, dag outputs, dag inputs, string text, list<dag> pattern = []>
    : ToyInst<opcode, outputs, inputs, text, pattern> {
  bits<4> rd;
  bits<4> ra;
  bits<4> rb;
  let Inst{23...20} = rd;
  let Inst{19...16} = ra;
  let Inst{15...12} = rb;
  let Inst{11...0} = 0;
}

// Two registers and a 16-bit value.
class FormatI<bits<8> opcode, dag outputs, dag inputs, string text, list<dag> pattern = []>
    : ToyInst<opcode, outputs, inputs, text, pattern> {
  bits<4> rd;
  bits<4> ra;
  bits<16> value;
  let Inst{23...20} = rd;
  let Inst{19...16} = ra;
  let Inst{15...0} = value;
}

//===--- Arithmetic ----------------------------------------------------------------------------===//

class RegReg<bits<8> opcode, string mnemonic, SDPatternOperator operator>
    : FormatR<opcode, (outs GPR:$rd), (ins GPR:$ra, GPR:$rb), mnemonic#" $rd, $ra, $rb",
              [(set GPR:$rd, (operator GPR:$ra, GPR:$rb))]>;

// An operation on two registers, and on a register and a constant.
multiclass Arithmetic<int opcode, string mnemonic, SDPatternOperator operator, Operand constant> {
  def rr : RegReg<opcode, mnemonic, operator>;
  def ri : FormatI<!add(opcode, 0x10), (outs GPR:$rd), (ins GPR:$ra, constant:$value),
                   mnemonic#"i $rd, $ra, $value",
                   [(set GPR:$rd, (operator GPR:$ra, constant:$value))]>;
}

defm ADD : Arithmetic<0x00, "add", add, simm16>;
defm AND : Arithmetic<0x01, "and", and, uimm16>;
defm OR : Arithmetic<0x02, "or", or, uimm16>;
defm XOR : Arithmetic<0x03, "xor", xor, uimm16>;
defm SHL : Arithmetic<0x04, "shl", shl, uimm5>;
defm SRL : Arithmetic<0x05, "srl", srl, uimm5>;
def SUBrr : RegReg<0x06, "sub", sub>;

let isCompare = true in
defm SLT : Arithmetic<0x07, "slt", setlt, simm16>;

def : Pat<(i32 (setgt GPR:$a, GPR:$b)), (SLTrr GPR:$b, GPR:$a)>;

// @subtarget -mcpu=generic
// @sample (add i32:$a, i32:$b) => ADDrr
// @sample (add i32:$a, (i32 100)) => ADDri
// @sample (i32 (setcc i32:$a, i32:$b, SETGT)) => SLTrr

let ra = 0, hasSideEffects = false in
def LUI : FormatI<0x20, (outs GPR:$rd), (ins uimm16:$value), "lui $rd, $value">;

def : Pat<(simm16:$k), (ADDri R0, imm:$k)>;
def : Pat<(i32 imm:$k), (ORri (LUI (High16 imm:$k)), (Low16 imm:$k))>;

// This constant is too wide for ADDri, so it is built in a register.
// @sample (add i32:$a, (i32 100000)) => ADDrr

let Predicates = [HasMul], isCommutable = true in
def MULrr : RegReg<0x21, "mul", mul>;

let Predicates = [HasMac], Constraints = "$sum = $rd" in
def MAC : FormatR<0x22, (outs GPR:$rd), (ins GPR:$sum, GPR:$ra, GPR:$rb), "mac $rd, $ra, $rb",
                  [(set GPR:$rd, (add GPR:$sum, (mul GPR:$ra, GPR:$rb)))]>;

// The larger pattern wins, in either order of the operands, where the processor has it.
// @subtarget -mcpu=toy2
// @sample (add (mul i32:$a, i32:$b), i32:$c) => MAC
// @subtarget -mcpu=toy2 -mattr=-mac
// @sample (add (mul i32:$a, i32:$b), i32:$c) => ADDrr

// Lowering, in ToyISelLowering.cpp, turns a rotation by 16 into this node.
def toy_swap : SDNode<"ToyISD::SWAP", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisSameAs<0, 1>]>>;

let rb = 0 in
def SWAP : FormatR<0x23, (outs GPR:$rd), (ins GPR:$ra), "swap $rd, $ra",
                   [(set GPR:$rd, (toy_swap GPR:$ra))]>;

// There is no conditional move, so C++ expands this into arithmetic.
let isPseudo = true, usesCustomInserter = true in
def SELECT : ToyInst<0, (outs GPR:$rd), (ins GPR:$test, GPR:$a, GPR:$b), "",
                     [(set GPR:$rd, (select GPR:$test, GPR:$a, GPR:$b))]>;

// Changing between 32 and 64 bits only names a half of a pair.
def : Pat<(i32 (trunc PAIR:$pair)), (EXTRACT_SUBREG PAIR:$pair, sub_lo)>;
def : Pat<(i64 (zext GPR:$low)), (REG_SEQUENCE PAIR, GPR:$low, sub_lo, (ADDri R0, 0), sub_hi)>;

// @sample (i64 (zext i32:$a)) => REG_SEQUENCE

//===--- Memory and branches -------------------------------------------------------------------===//

class Load<bits<8> opcode, string mnemonic, PatFrag access>
    : FormatI<opcode, (outs GPR:$rd), (ins (memory $ra, $value):$address),
              mnemonic#" $rd, $address", [(set GPR:$rd, (access Address:$address))]>;

class Store<bits<8> opcode, string mnemonic, PatFrag access>
    : FormatI<opcode, (outs), (ins GPR:$rd, (memory $ra, $value):$address),
              mnemonic#" $rd, $address", [(access GPR:$rd, Address:$address)]>;

def LW : Load<0x30, "lw", load>;
def LB : Load<0x31, "lb", sextloadi8>;
def LBU : Load<0x32, "lbu", zextloadi8>;
def SW : Store<0x38, "sw", store>;
def SB : Store<0x39, "sb", truncstorei8>;

// @sample (i32 (load (add i32:$base, (i32 8))))
// @sample (truncstorei8 i32:$byte, i32:$pointer)

let isBranch = true, isTerminator = true, rd = 0 in {
  def BNZ : FormatI<0x40, (outs), (ins GPR:$ra, label:$value), "bnz $ra, $value",
                    [(brcond GPR:$ra, bb:$value)]>;

  let isBarrier = true, ra = 0 in
  def JUMP : FormatI<0x41, (outs), (ins label:$value), "j $value", [(br bb:$value)]>;
}

//===--- Vectors -------------------------------------------------------------------------------===//

let Predicates = [HasVector] in {
  def VADD : FormatR<0x50, (outs VR:$rd), (ins VR:$ra, VR:$rb), "vadd $rd, $ra, $rb",
                     [(set VR:$rd, (add VR:$ra, VR:$rb))]>;

  let isCompare = true in
  def VSLT : FormatR<0x51, (outs MASK:$rd), (ins VR:$ra, VR:$rb), "vslt $rd, $ra, $rb",
                     [(set MASK:$rd, (setlt VR:$ra, VR:$rb))]>;

  // Copies the lanes that the mask chooses, and keeps the others.
  let Constraints = "$old = $rd" in
  def VMOV : FormatR<0x52, (outs VR:$rd), (ins VR:$old, VR:$ra, MASK:$rb), "vmov $rd, $ra, $rb",
                     [(set VR:$rd, (vselect MASK:$rb, VR:$ra, VR:$old))]>;

  foreach lane = 0...3 in
    def : Pat<(i32 (extractelt VR:$vector, lane)),
              (EXTRACT_SUBREG VR:$vector, !cast<SubRegIndex>("sub_lane"#lane))>;
}

// @subtarget -mcpu=generic -mattr=+vector
// @sample (vselect (v4i1 (setcc v4i32:$a, v4i32:$b, SETLT)), v4i32:$a, v4i32:$b) => VMOV

def ToyInstrInfo : InstrInfo;

def Toy : Target {
  let InstructionSet = ToyInstrInfo;
}
