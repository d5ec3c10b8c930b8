include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

def Info : InstrInfo;
def Test : Target { let InstructionSet = Info; }
def R0 : Register<"r0"> { let Namespace = "Test"; }
def GPR : RegisterClass<"Test", [i32], 32, (add R0)>;

class Bare : Instruction {
  let Namespace = "Test";
  let OutOperandList = (outs);
  let InOperandList = (ins);
  let hasSideEffects = false;
}
class Op<list<SchedReadWrite> accesses> : Bare { let SchedRW = accesses; }
def NOP : Bare { let hasNoSchedulingInfo = true; }
