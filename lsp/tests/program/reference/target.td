// What the examples on registers, instructions, assembly and patterns follow.
include "Assembly.td"
include "Toy.td"

class CCIfType<list<ValueType> types, CCAction action> : CCPredicateAction<action> { list<ValueType> VTs = types; }
class CCAssignToStack<int size, int alignment> : CCAction { int Size = size; int Align = alignment; }
class GINodeEquiv<SDNode original> { SDNode Node = original; }
class Alias<string text, dag result> : InstAlias<text, result> { list<Predicate> Predicates = []; }

def Info : InstrInfo;
def Parser : AsmParser;
def Syntax : AsmParserVariant;
def T : Target {
  let InstructionSet = Info;
  list<AsmParser> AssemblyParsers = [Parser];
  list<AsmParserVariant> AssemblyParserVariants = [Syntax];
}

class Reg<string text, list<Register> parts = [], list<SubRegIndex> indices = []> : Register<text> {
  let Namespace = "T";
  let SubRegs = parts;
  let SubRegIndices = indices;
  bit isArtificial = false;
}
foreach i = 0...3 in def R#i : Reg<"r"#i> { let HWEncoding = i; }
def low : SubRegIndex<32>;
def high : SubRegIndex<32, 32>;
def D0 : Reg<"d0", [R0, R1], [low, high]>;
def GPR : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 3)>;
def PAIR : RegisterClass<"T", [i64], 64, (add D0)>;

class Feature<string name> : SubtargetFeature<!tolower(name), "Has" # name, "true", "">;
def FeatureMul : Feature<"Mul">;
def FeatureDsp : Feature<"Dsp">;
def HasMul : Predicate<"Subtarget->hasMul()">, AssemblerPredicate<(all_of FeatureMul)>;
def HasDsp : Predicate<"Subtarget->hasDsp()">, AssemblerPredicate<(all_of FeatureDsp)>;
def Wide : HwMode<"+dsp", []>;

class Immediate<code test> : Operand<i32>, ImmLeaf<i32, test> { AsmOperandClass ParserMatchClass = ImmAsmOperand; }
def uimm4 : Immediate<[{ return Imm >= 0 && Imm < 16; }]>;
def uimm8 : Immediate<[{ return Imm >= 0 && Imm < 256; }]>;

class I<string text, dag inputs = (ins), dag outputs = (outs), list<dag> pattern = []> : Instruction {
  let Namespace = "T";
  let AsmString = text;
  let InOperandList = inputs;
  let OutOperandList = outputs;
  let Pattern = pattern;
  let hasSideEffects = false;
}
class Byte<string text, dag inputs = (ins)> : I<text, inputs> {
  let Size = 1;
  field bits<8> Inst;
}
// They have no encodings, which the examples on encodings must not hear of.
class Hidden<string text, dag inputs> : I<text, inputs, (outs GPR:$d)> { let isPseudo = true; }
def ADD : Hidden<"add $d, $a, $b", (ins GPR:$a, GPR:$b)>;
def MUL : Hidden<"mul $d, $a, $b", (ins GPR:$a, GPR:$b)>, Requires<[HasMul]>;
def ADDI : Hidden<"addi $d, $a, $k", (ins GPR:$a, uimm4:$k)>;
def NEG : Hidden<"neg $d, $a", (ins GPR:$a)>;

class Row<bits<8> number> { string Name = NAME; bits<8> Number = number; }
class Rows : GenericTable {
  let FilterClass = "Row";
  let Fields = ["Name", "Number"];
  let PrimaryKeyName = "find";
}
class Kin<string family, string form> : I<NAME> { string Family = family; string Form = form; }
class Map : InstrMapping {
  let FilterClass = "Kin";
  let RowFields = ["Family"];
  let ColFields = ["Form"];
  let KeyCol = ["long"];
  let ValueCols = [["short"]];
}
