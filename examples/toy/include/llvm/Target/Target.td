// A small stand-in for LLVM's Target.td, so that the example runs without LLVM.
//
// A target is written against these class, field and record names, so they are LLVM's. Only what
// a small target needs is here.

//===--- Value types ---------------------------------------------------------------------------===//

// A machine value type. Its number orders the types.
class ValueType<int width, int number> {
  string LLVMName = NAME;
  int Size = width;
  int Value = number;
  int nElem = 1;
  ValueType ElementType;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
  bit isOverloaded = false;
}

let isInteger = true in
class VTInt<int width, int number> : ValueType<width, number>;

let isFP = true in
class VTFP<int width, int number> : ValueType<width, number>;

class VTVec<int count, ValueType element, int number>
    : ValueType<!mul(count, element.Size), number> {
  let isVector = true;
  let nElem = count;
  let ElementType = element;
  let isInteger = element.isInteger;
  let isFP = element.isFP;
}

// The type of whatever is not a value: blocks, condition codes and chains.
let LLVMName = "Other" in
def OtherVT : ValueType<0, 1>;

def i1 : VTInt<1, 2>;
def i8 : VTInt<8, 3>;
def i16 : VTInt<16, 4>;
def i32 : VTInt<32, 5>;
def i64 : VTInt<64, 6>;
def f32 : VTFP<32, 7>;
def f64 : VTFP<64, 8>;

def v4i1 : VTVec<4, i1, 9>;
def v8i1 : VTVec<8, i1, 10>;
def v8i16 : VTVec<8, i16, 11>;
def v2i32 : VTVec<2, i32, 12>;
def v4i32 : VTVec<4, i32, 13>;
def v2i64 : VTVec<2, i64, 14>;
def v4f32 : VTVec<4, f32, 15>;

def Glue : ValueType<0, 16>;
def isVoid : ValueType<0, 17>;

// For register classes whose contents no type describes.
let LLVMName = "Untyped" in
def untyped : ValueType<8, 18>;

// An integer as wide as a pointer.
def iPTR : ValueType<0, 19>;

//===--- Subtargets ----------------------------------------------------------------------------===//

// A C++ condition on the subtarget.
class Predicate<string condition> {
  string CondString = condition;
}

// Guards an instruction or a pattern.
class Requires<list<Predicate> conditions> {
  list<Predicate> Predicates = conditions;
}

// `-mattr=+name` sets the subtarget's `member` to `value`.
class SubtargetFeature<string name, string member, string value, string description,
                       list<SubtargetFeature> implied = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implied;
}

class SchedMachineModel;
def NoSchedModel : SchedMachineModel;

class Processor<string name, list<SubtargetFeature> features, list<SubtargetFeature> tuning> {
  string Name = name;
  list<SubtargetFeature> Features = features;
  list<SubtargetFeature> TuneFeatures = tuning;
}

// What `-mcpu=name` chooses.
class ProcessorModel<string name, SchedMachineModel model, list<SubtargetFeature> features,
                     list<SubtargetFeature> tuning = []> : Processor<name, features, tuning> {
  SchedMachineModel SchedModel = model;
}

// A variant of the hardware in which types and register sizes may differ.
class HwMode<string features, list<Predicate> conditions> {
  string Features = features;
  list<Predicate> Predicates = conditions;
}

def DefaultMode : HwMode<"", []>;

class HwModeSelect<list<HwMode> modes> {
  list<HwMode> Modes = modes;
}

class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types>
    : HwModeSelect<modes>, ValueType<0, 0> {
  list<ValueType> Objects = types;
}

//===--- Registers -----------------------------------------------------------------------------===//

// Names `width` bits of a register, starting at bit `first`.
class SubRegIndex<int width, int first = 0> {
  string Namespace = "";
  int Size = width;
  int Offset = first;
  list<SubRegIndex> ComposedOf = [];
  list<SubRegIndex> CoveringSubRegIndices = [];
}

// The `inner` part of the `outer` part.
class ComposedSubRegIndex<SubRegIndex outer, SubRegIndex inner>
    : SubRegIndex<inner.Size, !add(outer.Offset, inner.Offset)> {
  let ComposedOf = [outer, inner];
}

class Register<string spelling> {
  string Namespace = "";
  string AsmName = spelling;
  bits<16> HWEncoding = 0;
  // Each subregister has the index at the same position.
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit CoveredBySubRegs = false;
  list<Register> Aliases = [];
  list<int> CostPerUse = [0];
  bit isConstant = false;
}

// Makes one register of each row of `columns`.
class RegisterTuples<list<SubRegIndex> indices, list<dag> columns> {
  list<SubRegIndex> SubRegIndices = indices;
  list<dag> SubRegs = columns;
}

// Set operators. `add`, `sub`, `and`, `shl`, `trunc`, `rotl` and `rotr` are also nodes, below.
def sequence;
def decimate;
def interleave;

class RegInfo<int width, int spillWidth, int spillAlignment> {
  int RegSize = width;
  int SpillSize = spillWidth;
  int SpillAlignment = spillAlignment;
}

class RegInfoByHwMode<list<HwMode> modes, list<RegInfo> sizes> : HwModeSelect<modes> {
  list<RegInfo> Objects = sizes;
}

// Whatever can stand in an operand list.
class DAGOperand;

// Registers that can replace one another, in the order in which they are allocated.
class RegisterClass<string space, list<ValueType> types, int alignment, dag members> : DAGOperand {
  string Namespace = space;
  list<ValueType> RegTypes = types;
  dag MemberList = members;
  list<dag> AltOrders = [];
  // 0 means the size of the first type.
  int Size = 0;
  int Alignment = alignment;
  RegInfoByHwMode RegInfos;
  bit isAllocatable = true;
}

//===--- Instructions --------------------------------------------------------------------------===//

def ops;
def ins;
def outs;
def variable_ops;

// An operand that takes its type from the pattern.
class unknown_class;
def unknown : unknown_class;

// An operand that is not a register, or that has the several parts in `MIOperandInfo`.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  dag MIOperandInfo = (ops);
  string PrintMethod = "";
  string EncoderMethod = "";
}

// An operand that patterns may leave out.
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

class RegisterOperand<RegisterClass registers> : DAGOperand {
  RegisterClass RegClass = registers;
}

foreach type = ["i1", "i8", "i16", "i32", "i64"] in
  def type#"imm" : Operand<!cast<ValueType>(type)>;

// The absence of a register.
def zero_reg;

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  // Ties, as in "$input = $output", and "@earlyclobber $output".
  string Constraints = "";
  // Registers that it writes and reads besides its operands.
  list<Register> Defs = [];
  list<Register> Uses = [];
  string AsmString = "";

  // In bytes. Encodings of one size and namespace share a decoder.
  int Size = 0;
  string DecoderNamespace = "";

  list<dag> Pattern;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  int CodeSize = 0;

  // If these are left unset, the pattern decides.
  bit mayLoad;
  bit mayStore;
  bit hasSideEffects;

  bit isBarrier = false;
  bit isBranch = false;
  bit isCall = false;
  bit isCodeGenOnly = false;
  bit isCommutable = false;
  bit isCompare = false;
  bit isPseudo = false;
  bit isReturn = false;
  bit isTerminator = false;
  bit usesCustomInserter = false;
}

// An instruction that every target has.
class StandardPseudoInstruction<dag inputs> : Instruction {
  let Namespace = "TargetOpcode";
  let OutOperandList = (outs unknown:$result);
  let InOperandList = inputs;
  let isPseudo = true;
  let mayLoad = false;
  let mayStore = false;
  let hasSideEffects = false;
}

def IMPLICIT_DEF : StandardPseudoInstruction<(ins)>;
def COPY : StandardPseudoInstruction<(ins unknown:$value)>;
def COPY_TO_REGCLASS : StandardPseudoInstruction<(ins unknown:$value, i32imm:$class)>;
def EXTRACT_SUBREG : StandardPseudoInstruction<(ins unknown:$whole, i32imm:$index)>;
def INSERT_SUBREG : StandardPseudoInstruction<(ins unknown:$whole, unknown:$part, i32imm:$index)>;
def SUBREG_TO_REG : StandardPseudoInstruction<(ins unknown:$rest, unknown:$part, i32imm:$index)>;
def REG_SEQUENCE : StandardPseudoInstruction<(ins unknown:$class, variable_ops)>;

class InstrInfo {
  bit guessInstructionProperties = true;
}

class Target {
  InstrInfo InstructionSet;
}

//===--- Nodes ---------------------------------------------------------------------------------===//

// A rule for the type at one position of a node. Results are counted first, then operands.
class SDTypeConstraint<int at> {
  int OperandNum = at;
}

class SDTCisInt<int at> : SDTypeConstraint<at>;
class SDTCisFP<int at> : SDTypeConstraint<at>;
class SDTCisVec<int at> : SDTypeConstraint<at>;
class SDTCisPtrTy<int at> : SDTypeConstraint<at>;
class SDTCisVT<int at, ValueType type> : SDTypeConstraint<at> { ValueType VT = type; }
class SDTCisSameAs<int at, int other> : SDTypeConstraint<at> { int OtherOperandNum = other; }
class SDTCisSameNumEltsAs<int at, int other> : SDTypeConstraint<at> { int OtherOperandNum = other; }
class SDTCisVTSmallerThanOp<int at, int big> : SDTypeConstraint<at> { int OtherOperandNum = big; }
class SDTCisOpSmallerThanOp<int at, int big> : SDTypeConstraint<at> { int BigOperandNum = big; }
class SDTCisEltOfVec<int at, int vector> : SDTypeConstraint<at> { int OtherOpNum = vector; }

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> rules> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = rules;
}

class SDNodeProperty;
foreach property = ["Commutative", "Associative", "HasChain", "InGlue", "OptInGlue", "OutGlue",
                    "MayLoad", "MayStore", "SideEffect", "MemOperand", "Variadic"] in
  def SDNP#property : SDNodeProperty;

// Whatever can be the operator of a pattern.
class SDPatternOperator {
  list<SDNodeProperty> Properties = [];
}

// A kind of SelectionDAG node. `cppClass` is the type of `N` in predicates on it.
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = [],
             string cppClass = "SDNode"> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  string SDClass = cppClass;
  let Properties = properties;
}

defvar AllAlike = [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>];
defvar Resizing = [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameNumEltsAs<0, 1>];
defvar AnyOrder = [SDNPCommutative, SDNPAssociative];

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTIntLeaf : SDTypeProfile<1, 0, [SDTCisInt<0>]>;
def SDTPtrLeaf : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;
def SDTUnaryOp : SDTypeProfile<1, 1, []>;
def SDTIntBinOp : SDTypeProfile<1, 2, AllAlike # [SDTCisInt<0>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, AllAlike # [SDTCisFP<0>]>;
def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisInt<2>]>;
def SDTIntExtendOp : SDTypeProfile<1, 1, Resizing # [SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntTruncOp : SDTypeProfile<1, 1, Resizing # [SDTCisOpSmallerThanOp<0, 1>]>;

def imm : SDNode<"ISD::Constant", SDTIntLeaf, [], "ConstantSDNode">;
def timm : SDNode<"ISD::TargetConstant", SDTIntLeaf, [], "ConstantSDNode">;
def frameindex : SDNode<"ISD::FrameIndex", SDTPtrLeaf, [], "FrameIndexSDNode">;
def bb : SDNode<"ISD::BasicBlock", SDTypeProfile<1, 0, [SDTCisVT<0, OtherVT>]>>;
def undef : SDNode<"ISD::UNDEF", SDTypeProfile<1, 0, []>>;

def add : SDNode<"ISD::ADD", SDTIntBinOp, AnyOrder>;
def mul : SDNode<"ISD::MUL", SDTIntBinOp, AnyOrder>;
def and : SDNode<"ISD::AND", SDTIntBinOp, AnyOrder>;
def or : SDNode<"ISD::OR", SDTIntBinOp, AnyOrder>;
def xor : SDNode<"ISD::XOR", SDTIntBinOp, AnyOrder>;
def sub : SDNode<"ISD::SUB", SDTIntBinOp>;
def sdiv : SDNode<"ISD::SDIV", SDTIntBinOp>;
def udiv : SDNode<"ISD::UDIV", SDTIntBinOp>;
def shl : SDNode<"ISD::SHL", SDTIntShiftOp>;
def srl : SDNode<"ISD::SRL", SDTIntShiftOp>;
def sra : SDNode<"ISD::SRA", SDTIntShiftOp>;
def rotl : SDNode<"ISD::ROTL", SDTIntShiftOp>;
def rotr : SDNode<"ISD::ROTR", SDTIntShiftOp>;
def fadd : SDNode<"ISD::FADD", SDTFPBinOp, [SDNPCommutative]>;
def fmul : SDNode<"ISD::FMUL", SDTFPBinOp, [SDNPCommutative]>;
def fsub : SDNode<"ISD::FSUB", SDTFPBinOp>;

def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntExtendOp>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntExtendOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntExtendOp>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntTruncOp>;
def bitconvert : SDNode<"ISD::BITCAST", SDTUnaryOp>;
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTypeProfile<1, 2,
    [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, OtherVT>, SDTCisVTSmallerThanOp<2, 1>]>>;

def splat_vector : SDNode<"ISD::SPLAT_VECTOR", SDTUnaryOp>;
def build_vector : SDNode<"ISD::BUILD_VECTOR", SDTypeProfile<1, -1, []>>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT",
    SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>>;

// The third operand of `setcc`.
class CondCode;
foreach test = ["EQ", "NE", "LT", "LE", "GT", "GE", "ULT", "ULE", "UGT", "UGE"] in
  def SET#test : CondCode;

defvar Choosing = [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>];

def setcc : SDNode<"ISD::SETCC",
    SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>>;
def select : SDNode<"ISD::SELECT", SDTypeProfile<1, 3, Choosing>>;
def vselect : SDNode<"ISD::VSELECT",
    SDTypeProfile<1, 3, Choosing # [SDTCisVec<0>, SDTCisSameNumEltsAs<0, 1>]>>;

def br : SDNode<"ISD::BR", SDTypeProfile<0, 1, [SDTCisVT<0, OtherVT>]>, [SDNPHasChain]>;
def brcond : SDNode<"ISD::BRCOND",
    SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisVT<1, OtherVT>]>, [SDNPHasChain]>;

// Every kind of load and store. Patterns use the fragments further down.
def ld : SDNode<"ISD::LOAD", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>,
                [SDNPHasChain, SDNPMemOperand, SDNPMayLoad]>;
def st : SDNode<"ISD::STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>,
                [SDNPHasChain, SDNPMemOperand, SDNPMayStore]>;

//===--- Patterns ------------------------------------------------------------------------------===//

// `(set Class:$output, ...)` is the form of an instruction's own pattern.
def set;
// Any value: `node:$name`.
def node;
def srcvalue;
// Drops every pattern that mentions it.
def null_frag : SDPatternOperator;
def immAllOnesV : SDPatternOperator;
def immAllZerosV : SDPatternOperator;

// C++ that turns a matched node into an operand.
class SDNodeXForm<SDNode kind, code body> {
  SDNode Opcode = kind;
  code XFormFunction = body;
}

def NOOP_SDNodeXForm : SDNodeXForm<imm, "">;

// Named pieces of patterns, any of which may match if the C++ `test` agrees.
class PatFrags<dag parameters, list<dag> alternatives, code test = "",
               SDNodeXForm transform = NOOP_SDNodeXForm> : SDPatternOperator {
  dag Operands = parameters;
  list<dag> Fragments = alternatives;
  SDNodeXForm OperandTransform = transform;
  code PredicateCode = test;
  bit PredicateCodeUsesOperands = false;
  // A test of `Imm`.
  code ImmediateCode = "";

  // Tests that need no C++. Those left unset are not made.
  bit HasOneUse;
  bit IsLoad;
  bit IsStore;
  bit IsUnindexed;
  bit IsNonExtLoad;
  bit IsAnyExtLoad;
  bit IsSignExtLoad;
  bit IsZeroExtLoad;
  bit IsTruncStore;
  ValueType MemoryVT;
  int MinAlignment;
}

class PatFrag<dag parameters, dag body, code test = "", SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<parameters, [body], test, transform>;

class PatLeaf<dag body, code test = "", SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), body, test, transform>;

// A named piece of a result.
class OutPatFrag<dag parameters, dag body> : PatFrag<parameters, body>;

// A constant whose value, `Imm`, passes `test`.
class ImmLeaf<ValueType type, code test, SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), (type imm), "", transform> {
  let ImmediateCode = test;
}

def not : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;

foreach test = ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"] in
  def "set"#test : PatFrag<(ops node:$x, node:$y),
                           (setcc node:$x, node:$y, !cast<CondCode>("SET"#!toupper(test)))>;

let IsLoad = true in
class LoadOf<SDPatternOperator wider> : PatFrag<(ops node:$address), (wider node:$address)>;

let IsStore = true in
class StoreOf<SDPatternOperator wider>
    : PatFrag<(ops node:$value, node:$address), (wider node:$value, node:$address)>;

def unindexedload : LoadOf<ld> { let IsUnindexed = true; }
def load : LoadOf<unindexedload> { let IsNonExtLoad = true; }
def extload : LoadOf<unindexedload> { let IsAnyExtLoad = true; }
def sextload : LoadOf<unindexedload> { let IsSignExtLoad = true; }
def zextload : LoadOf<unindexedload> { let IsZeroExtLoad = true; }

def unindexedstore : StoreOf<st> { let IsUnindexed = true; }
def store : StoreOf<unindexedstore> { let IsTruncStore = false; }
def truncstore : StoreOf<unindexedstore> { let IsTruncStore = true; }

foreach type = ["i8", "i16", "i32"] in
  let MemoryVT = !cast<ValueType>(type) in {
    def "extload"#type : LoadOf<extload>;
    def "sextload"#type : LoadOf<sextload>;
    def "zextload"#type : LoadOf<zextload>;
    def "truncstore"#type : StoreOf<truncstore>;
  }

// A leaf that the C++ `function` matches and splits into `outputs` operands.
class ComplexPattern<ValueType type, int outputs, string function, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = outputs;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  // -1 means three for each output.
  int Complexity = complexity;
}

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

// Selects `result` where the DAG has `source`.
class Pat<dag source, dag result> : Pattern<source, [result]>;
