// What each case follows. It reads the same with LLVM's own library.
class Reg<string text, list<string> others = []> : Register<text> {
  let Namespace = "T";
  let AltNames = others;
}
foreach i = 0...3 in def R#i : Reg<"r"#i>;
def GPR : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 3)>;
def Low : RegisterClass<"T", [i32], 32, (add R0, R1)>;
def Wide : RegisterClass<"T", [i64], 64, (add R0, R1)>;
def Wrapped : RegisterOperand<GPR>;
def Pair : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def MemoryClass : AsmOperandClass { let Name = "Memory"; }
def Memory : Operand<i32> {
  let MIOperandInfo = (ops GPR:$base, i32imm:$offset);
  let ParserMatchClass = MemoryClass;
}
def Small : Operand<i32>, ImmLeaf<i32, "return true;"> { let MCOperandPredicate = "return true;"; }
def F : SubtargetFeature<"f", "HasF", "true", "">;
def G : SubtargetFeature<"g", "HasG", "true", "">;
class Has<dag condition> : Predicate<"true">, AssemblerPredicate<condition>;
class I<string text, dag inputs = (ins), dag outputs = (outs)> : Instruction {
  let Namespace = "T";
  let AsmString = text;
  let InOperandList = inputs;
  let OutOperandList = outputs;
  let hasSideEffects = false;
}
class Byte<bits<8> value, dag inputs = (ins)> : I<"byte", inputs> {
  let Size = 1;
  field bits<8> Inst = value;
}
class Long<dag value, dag inputs = (ins)> : I<"long", inputs> { dag Inst = value; }
class Pseudo<dag inputs, dag result> : I<"", inputs>, PseudoInstExpansion<result>;
class Row<string name, bits<8> number> { string Name = name; bits<8> Number = number; }
class Rows<list<string> columns = ["Name", "Number"]> : GenericTable {
  let FilterClass = "Row";
  let Fields = columns;
}
class Kin<string family, string form> : I<"kin"> { string Family = family; string Form = form; }
class Map : InstrMapping {
  let FilterClass = "Kin";
  let RowFields = ["Family"];
  let ColFields = ["Form"];
  let KeyCol = ["a"];
  let ValueCols = [["b"]];
}
#ifndef ENCODED
let Size = 4 in {
  def ADD : I<"add $d, $a, $b", (ins GPR:$a, GPR:$b), (outs GPR:$d)>;
  def LI : I<"li $d, $k", (ins i32imm:$k), (outs GPR:$d)>;
  def LIS : I<"lis $d, $k", (ins Small:$k), (outs GPR:$d)>;
  def LDP : I<"ldp $d, $p", (ins Pair:$p), (outs GPR:$d)>;
  def LDM : I<"ldm $d, $m", (ins Memory:$m), (outs GPR:$d)>;
}
let Size = 2 in {
  def ACC : I<"acc $d, $b", (ins Low:$a, Low:$b), (outs Low:$d)> { let Constraints = "$a = $d"; }
  def CLI : I<"cli $d, $k", (ins Small:$k), (outs Low:$d)>;
}
#endif
