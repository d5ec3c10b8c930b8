// One instruction for each way in which a model gives a timing.

def WriteAlu : SchedWrite; def WriteMul : SchedWrite; def WriteDiv : SchedWrite;
def ReadAlu : SchedRead;
def Load : InstrItinClass; def Port : FuncUnit;
def Short : SchedPredicate<[{ isShort(MI) }]>;

def ADD : Op<[WriteAlu, ReadDefault, ReadAlu]>;
def MUL : Op<[WriteMul]>;
def DIV : Op<[WriteDiv]>;
def DIVMOD : Op<[WriteDiv, WriteMul]>;
def MAC : Op<[WriteAlu]>;
def SHL : Op<[WriteAlu]>;
def LD : Bare { let Itinerary = Load; }

def Stages : ProcessorItineraries<[Port], [], [InstrItinData<Load, [InstrStage<2, [Port]>], [3, 1]>]>;
let CompleteModel = false, Itineraries = Stages in def M : SchedMachineModel;
def Core : ProcessorModel<"core", M, []>;
let SchedModel = M in {
  def Alu : ProcResource<2>;
  def Mul : ProcResource<1> { let Super = Alu; }
  def Memory : ProcResource<1>;
  def Both : ProcResGroup<[Alu, Memory]>;
  def : WriteRes<WriteAlu, [Alu]>;
  def : WriteRes<WriteDiv, []> { let Unsupported = true; }
  def : ReadAdvance<ReadAlu, 2>;
  def Slow : SchedWriteRes<[Mul]> { let Latency = 4; let NumMicroOps = 2; let ReleaseAtCycles = [3]; }
  def Fetch : SchedWriteRes<[Memory]> { let Latency = 3; }
  def : SchedAlias<WriteMul, Slow>;
  def : InstRW<[WriteSequence<[WriteMul, WriteAlu], 2>, WriteAlu], (instrs MAC)>;
  def Shift : SchedWriteVariant<[SchedVar<NoSchedPred, [Slow]>, SchedVar<Short, [WriteAlu]>]>;
  def : InstRW<[Shift], (instregex "SH")>;
  def : ItinRW<[Fetch], [Load]>;
}
