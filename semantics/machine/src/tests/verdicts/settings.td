// What follows each case, which may define any of the first three itself.
if !not(!exists<AsmParser>("Parser")) then def Parser : AsmParser;
if !not(!exists<AsmParserVariant>("Syntax")) then def Syntax : AsmParserVariant;
if !not(!exists<AsmWriter>("Writer")) then def Writer : AsmWriter { let PassSubtarget = 1; }
def Info : InstrInfo;
def T : Target {
  let InstructionSet = Info;
  let AssemblyParsers = [Parser];
  let AssemblyParserVariants = [Syntax];
  let AssemblyWriters = [Writer];
}
