// What the examples on scheduling, combiners, intrinsics and the small backends follow.
include "Backends.td"

def Info : InstrInfo;
def T : Target { let InstructionSet = Info; }
def R0 : Register<"r0"> { let Namespace = "T"; }
def GPR : RegisterClass<"T", [i32], 32, (add R0)>;

class Op<list<SchedReadWrite> accesses> : Instruction {
  let Namespace = "T";
  let hasSideEffects = false;
  let SchedRW = accesses;
}
def WriteAlu : SchedWrite;
def ReadAlu : SchedRead;
def ADD : Op<[WriteAlu, ReadAlu]>;
let CompleteModel = false in def M : SchedMachineModel;
def : ProcessorModel<"m", M, []>;
class InM { SchedMachineModel SchedModel = M; }
let SchedModel = M in {
  def Alu : ProcResource<1>;
  def Slow : SchedWriteRes<[Alu]> { let Latency = 4; }
  def : WriteRes<WriteAlu, [Alu]>;
  def : ReadAdvance<ReadAlu, 1>;
}

class Feature<string text> : SubtargetFeature<text, "Has" # NAME, "true", "">;
class ArgIndex<int index> { int Value = !add(index, 1); }
class ImmArg<ArgIndex index> : IntrinsicProperty { int ArgNo = index.Value; }
def Counters : ProcPfmCounters;
def : PfmCountersDefaultBinding<Counters>;
