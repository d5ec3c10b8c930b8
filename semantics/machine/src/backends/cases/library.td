// A stand-in for LLVM's library, with only the fields that the cases need.

class ValueType<int width> { int Size = width; bit isInteger = true; }
def i32 : ValueType<32>; def i64 : ValueType<64>;
def add; def ins; def outs; def not; def variable_ops;
class Predicate<string text> { string CondString = text; }
class Register<string text> { string Namespace = ""; string AsmName = text; }
class RegisterClass<string space, list<ValueType> types, int alignment, dag members> {
  list<ValueType> RegTypes = types;
  dag MemberList = members;
}
class RegisterBank<string text, list<RegisterClass> members> {
  string Name = text;
  list<RegisterClass> RegisterClasses = members;
}

class SchedReadWrite; class SchedWrite : SchedReadWrite; class SchedRead : SchedReadWrite;
class InstrItinClass; def NoItinerary : InstrItinClass; def ReadDefault : SchedRead;
class Instruction {
  string Namespace = "TargetOpcode";
  dag OutOperandList = (outs); dag InOperandList = (ins);
  bit hasSideEffects = ?; bit hasNoSchedulingInfo = false;
  InstrItinClass Itinerary = NoItinerary;
  list<SchedReadWrite> SchedRW = ?;
  list<Predicate> Predicates = [];
}
class InstrInfo; class Target { InstrInfo InstructionSet = ?; }

class Operand<string kind> { string OperandType = kind; }
def type0 : Operand<"OPERAND_GENERIC_0">; def type1 : Operand<"OPERAND_GENERIC_1">;
def untyped : Operand<"OPERAND_UNKNOWN">;
class Standard<dag outputs, dag inputs> : Instruction {
  let OutOperandList = outputs; let InOperandList = inputs; let hasNoSchedulingInfo = true;
}
let hasNoSchedulingInfo = false in def COPY : Standard<(outs untyped:$d), (ins untyped:$a)>;
def G_CONSTANT : Standard<(outs type0:$d), (ins untyped:$a)>;
def G_FNEG : Standard<(outs type0:$d), (ins type0:$a)>;
def G_ZEXT : Standard<(outs type0:$d), (ins type1:$a)>;
def G_SUB : Standard<(outs type0:$d), (ins type0:$a, type0:$b)>;
def G_STORE : Standard<(outs), (ins type0:$a, type1:$b)>;
def G_BUILD_VECTOR : Standard<(outs type0:$d), (ins type1:$a, variable_ops)>;
def G_UNMERGE_VALUES : Standard<(outs type0:$d, variable_ops), (ins type1:$a)>;

class FuncUnit; class Bypass;
class InstrStage<int length, list<FuncUnit> choices> { int Cycles = length; list<FuncUnit> Units = choices; }
class InstrItinData<InstrItinClass subject, list<InstrStage> steps, list<int> cycles = []> {
  InstrItinClass TheClass = subject; list<InstrStage> Stages = steps; list<int> OperandCycles = cycles;
}
class ProcessorItineraries<list<FuncUnit> units, list<Bypass> bypasses, list<InstrItinData> entries> {
  list<FuncUnit> FU = units; list<InstrItinData> IID = entries;
}
def NoItineraries : ProcessorItineraries<[], [], []>;
class ComboFuncData<FuncUnit whole, list<FuncUnit> parts> { FuncUnit TheComboFunc = whole; list<FuncUnit> FuncList = parts; }
class ComboFuncUnits<list<ComboFuncData> entries> { list<ComboFuncData> CFD = entries; }

class SchedMachineModel {
  ProcessorItineraries Itineraries = NoItineraries;
  bit CompleteModel = true; bit FullInstRWOverlapCheck = true;
  list<Predicate> UnsupportedFeatures = [];
}
let CompleteModel = false in def NoSchedModel : SchedMachineModel;
class SubtargetFeature<string text, string member, string setting, string description> { string Name = text; }
class Processor { string Name; SchedMachineModel SchedModel; }
class ProcessorModel<string text, SchedMachineModel model, list<SubtargetFeature> features> : Processor {
  let Name = text; let SchedModel = model;
}
class Owned { SchedMachineModel SchedModel = ?; }
class ProcResourceKind;
class ProcResourceUnits : Owned { int NumUnits; ProcResourceKind Super = ?; }
class ProcResource<int count> : ProcResourceKind, ProcResourceUnits { let NumUnits = count; }
class ProcResGroup<list<ProcResource> members> : ProcResourceKind, Owned { list<ProcResource> Resources = members; }
class Costs<list<ProcResourceKind> used> : Owned {
  list<ProcResourceKind> ProcResources = used;
  list<int> AcquireAtCycles = []; list<int> ReleaseAtCycles = [];
  int Latency = 1; int NumMicroOps = 1; bit Unsupported = false;
}
class WriteRes<SchedWrite subject, list<ProcResourceKind> used> : Costs<used> { SchedWrite WriteType = subject; }
class SchedWriteRes<list<ProcResourceKind> used> : SchedWrite, Costs<used>;
class Lead<int length, list<SchedWrite> sources> : Owned { int Cycles = length; list<SchedWrite> ValidWrites = sources; }
class ReadAdvance<SchedRead subject, int length, list<SchedWrite> sources = []> : Lead<length, sources> {
  SchedRead ReadType = subject;
}
class SchedReadAdvance<int length> : SchedRead, Lead<length, []>;
class WriteSequence<list<SchedWrite> steps, int times = 1> : SchedWrite, Owned {
  list<SchedWrite> Writes = steps; int Repeat = times;
}
class SchedAlias<SchedReadWrite from, SchedReadWrite to> : Owned { SchedReadWrite MatchRW = from; SchedReadWrite AliasRW = to; }
def instrs; def instregex; def sub;
class InstRW<list<SchedReadWrite> accesses, dag members> : Owned {
  list<SchedReadWrite> OperandReadWrites = accesses; dag Instrs = members;
}
class ItinRW<list<SchedReadWrite> accesses, list<InstrItinClass> members> : Owned {
  list<SchedReadWrite> OperandReadWrites = accesses; list<InstrItinClass> MatchedItinClasses = members;
}
class RegisterFile<int count> : Owned { int NumPhysRegs = count; }
class RetireControlUnit<int size, int rate> : Owned;

class MCInstPredicate; class MCTrue : MCInstPredicate; def TruePred : MCTrue;
class CheckOpcode<list<Instruction> members> : MCInstPredicate { list<Instruction> ValidOpcodes = members; }
class CheckNot<MCInstPredicate inner> : MCInstPredicate { MCInstPredicate Pred = inner; }
class MCStatement; class MCReturnStatement<MCInstPredicate inner> : MCStatement { MCInstPredicate Pred = inner; }
class TIIPredicate<string text, MCStatement statement> : MCInstPredicate {
  string FunctionName = text; MCStatement Body = statement;
}
class InstructionEquivalenceClass<list<Instruction> members, MCInstPredicate test> {
  list<Instruction> Opcodes = members; MCInstPredicate Predicate = test;
}
class STIPredicateDecl<string text> { string Name = text; }
class STIPredicate<STIPredicateDecl function, list<InstructionEquivalenceClass> members> : Owned {
  STIPredicateDecl Declaration = function; list<InstructionEquivalenceClass> Classes = members;
}
class SchedPredicateBase;
class SchedPredicate<code text> : SchedPredicateBase, Owned { code Predicate = text; }
class MCSchedPredicate<MCInstPredicate test> : SchedPredicateBase, Owned { MCInstPredicate Pred = test; }
def NoSchedPred : MCSchedPredicate<TruePred>;
class SchedVar<SchedPredicateBase test, list<SchedReadWrite> accesses> {
  SchedPredicateBase Predicate = test; list<SchedReadWrite> Selected = accesses;
}
class SchedVariant<list<SchedVar> arms> : Owned { list<SchedVar> Variants = arms; bit Variadic = false; }
class SchedWriteVariant<list<SchedVar> arms> : SchedWrite, SchedVariant<arms>;
class SchedReadVariant<list<SchedVar> arms> : SchedRead, SchedVariant<arms>;

class FusionTarget; def first_fusion_target : FusionTarget; def second_fusion_target : FusionTarget;
class FusionPredicate<FusionTarget side> { FusionTarget Target = side; }
class OneUsePred : FusionPredicate<first_fusion_target>;
class Fusion<string text, string member, string description, list<FusionPredicate> tests> {
  list<FusionPredicate> Predicates = tests;
}
class PfmIssueCounter<string resource, string event> { string ResourceName = resource; string Counter = event; }
class ProcPfmCounters { list<PfmIssueCounter> IssueCounters = []; }
class PfmCountersDefaultBinding<ProcPfmCounters set>;

class SDNodeProperty; def SDNPCommutative : SDNodeProperty;
class SDTypeProfile; def SDTNone : SDTypeProfile;
class SDNode<string text, SDTypeProfile profile, list<SDNodeProperty> listed = []> {
  string Opcode = text; list<SDNodeProperty> Properties = listed; bits<32> TSFlags = 0;
}
class GINodeEquiv<Instruction generic, SDNode original> { SDNode Node = original; }

class LLVMType<bit overloaded = false> { bit isAny = overloaded; int Number = ?; }
class LLVMMatchType<int index> : LLVMType { let Number = index; }
def llvm_i32_ty : LLVMType; def llvm_any_ty : LLVMType<true>;
defvar IIT_RetNumbers = !range(10);
class IntrinsicProperty;
foreach suffix = ["NoMem", "ReadMem", "WriteMem", "ArgMemOnly"] in def Intr#suffix : IntrinsicProperty;
class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [], list<IntrinsicProperty> listed = [], string text = ""> {
  list<LLVMType> RetTypes = results; list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = listed;
  string LLVMName = text; string TargetPrefix = "";
  bit isOverloaded = !not(!empty(!filter(each, results # parameters, each.isAny)));
}
class ClangBuiltin<string text> { string ClangBuiltinName = text; }

def root; def defs; def match; def apply; def combine; def empty_action; def pattern;
def wip_match_opcode; def gi_imm; def gi_mo; def MIFlags; def GIReplaceReg; def GIEraseRoot;
class MIFlagEnum; def FmNoNans : MIFlagEnum;
class GIDefMatchData<string text>;
class GITypeOf<string text> { string OpName = text; }
class GIVariadic<int least = 1, int most = 0> { int MinArgs = least; int MaxArgs = most; }
class GICombine { list<GICombine> Rules = ?; }
class GICombiner<string text, list<GICombine> members> : GICombine { let Rules = members; }
class GICombineRule<dag names, dag first, dag second = (empty_action)> : GICombine {
  dag Defs = names; dag Action0 = first; dag Action1 = second; int MaxPermutations = 16;
}
class GICombinePatFrag<dag outputs, dag inputs, list<dag> choices> {
  dag OutOperands = outputs; dag InOperands = inputs; list<dag> Alternatives = choices;
}
