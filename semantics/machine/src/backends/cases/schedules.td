// llvm-tblgen -gen-subtarget
// llvm-tblgen -gen-instr-info

def WriteAlu : SchedWrite;
def ReadAlu : SchedRead;
def ADD : Op<[WriteAlu, ReadAlu]>;
def ADDI : Op<[WriteAlu]>;
def SUB : Op<[WriteAlu]>;
let CompleteModel = false in def M : SchedMachineModel;
def : ProcessorModel<"m", M, []>;
def Short : SchedPredicate<[{ isShort(MI) }]>;
class InM { SchedMachineModel SchedModel = M; }
let SchedModel = M in {
  def Alu : ProcResource<1>;
  def Slow : SchedWriteRes<[Alu]> { let Latency = 4; }
  def : WriteRes<WriteAlu, [Alu]>;
  def : ReadAdvance<ReadAlu, 1>;
}

//--- a sound model
let SchedModel = M in {
  def V : SchedWriteVariant<[SchedVar<Short, [WriteAlu]>, SchedVar<NoSchedPred, [Slow, Slow]>]>;
  def : InstRW<[V, ReadDefault], (sub (instregex "^ADD", "S[A-Z]B$"), ADDI)>;
}

//--- a dead expression
def : InstRW<[Slow], (instregex "^ADD$", "^SUBB$")>, InM;
//| 1:42 `"^SUBB$"` error[dead-instregex]: no instruction has a name that starts like `^SUBB$`; did you mean `"^SUB$"`?
//|   1:42 `"^SUBB$"` fix: `"^SUB$"`

//--- an empty alternative
def : InstRW<[Slow], (instregex "ADD(I|)")>, InM;
//| 1:33 `"ADD(I|)"` error[dead-instregex]: this regular expression matches nothing, because an alternative is empty; write `(A)?` for `(A|)`

//--- an instruction in instregex
def : InstRW<[Slow], (instregex ADD)>, InM;
//| 1:33 `ADD` error[bad-instruction-set]: `instregex` takes strings, not `ADD`; `instrs` takes instructions

//--- a register in instrs
def : InstRW<[Slow], (instrs ADD, R0)>, InM;
//| 1:35 `R0` error[bad-instruction-set]: `R0` is not an instruction

//--- no instructions
def : InstRW<[Slow], (instrs)>, InM;
//| 1:22 `(instrs)` error[bad-instruction-set]: an `InstRW` needs at least one instruction, and this has none

//--- overlapping rules
def : InstRW<[Slow], (instregex "SUB", "ADD")>, InM;
def : InstRW<[WriteAlu], (instrs ADDI)>, InM;
//| 2:34 `ADDI` error[sched-overlap]: `M` already has an `InstRW` for `ADDI`
//|   1:40 `"ADD"` note: this also matches `ADDI`

//--- a lenient model may repeat a whole class
let CompleteModel = false, FullInstRWOverlapCheck = false in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
let SchedModel = N in foreach i = [0, 1] in def : InstRW<[WriteAlu], (instrs ADDI, SUB)>;

//--- a lenient model may not repeat a part of a class
let CompleteModel = false, FullInstRWOverlapCheck = false in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
let SchedModel = N in def : InstRW<[WriteAlu], (instrs ADDI, SUB)>;
let SchedModel = N in def : InstRW<[WriteAlu], (instrs SUB)>;
//| 4:56 `SUB` error[sched-overlap]: `N` already has an `InstRW` for `SUB`
//|   3:62 `SUB` note: this also matches `SUB`

//--- a forgotten let is one mistake
def : InstRW<[Slow], (instrs ADD)>;
def : InstRW<[Slow], (instrs SUB)>;
//| 1:1 `def` error[no-sched-model]: this `InstRW` belongs to no model, nor do 1 more after it; put it under `let SchedModel = ... in`

//--- a complete model without COPY
def N : SchedMachineModel { let CompleteModel = true; }
def : ProcessorModel<"n", N, []>;
//| 1:49 `true` error[incomplete-sched-model]: `N` claims to be complete, but does not schedule `COPY`; add an `InstRW`, or set `CompleteModel = false`

//--- a forgotten instruction
def Rare : Predicate<"rare">;
def N : SchedMachineModel { let UnsupportedFeatures = [Rare]; }
def : ProcessorModel<"n", N, []>;
let SchedModel = N in def : InstRW<[WriteAlu], (instrs COPY)>;
def MUL : Bare;
def DIV : Bare { let Predicates = [Rare]; }
def REM : Op<[]>;
//| 5:5 `MUL` error[incomplete-sched-model]: `MUL` is not scheduled by `N`; give it `Sched<[...]>`, an `InstRW`, or `hasNoSchedulingInfo`
//|   2:5 `N` note: this model claims to be complete

//--- a write without resources
def WriteMul : SchedWrite;
def MUL : Op<[WriteMul]>;
//| shared.td:9:34 `M` error[missing-sched-resources]: `M` has no `WriteRes` or `SchedAlias` for `WriteMul`
//|   2:15 `WriteMul` note: this needs `WriteMul`

//--- a write needs resources even if every instruction overrides it
def WriteMul : SchedWrite;
def MUL : Op<[WriteMul]>;
def : InstRW<[Slow], (instrs MUL)>, InM;
//| shared.td:9:34 `M` error[missing-sched-resources]: `M` has no `WriteRes` or `SchedAlias` for `WriteMul`
//|   2:15 `WriteMul` note: this needs `WriteMul`

//--- a rule with an undefined read
def ReadMul : SchedRead;
def : InstRW<[Slow, ReadMul], (instrs ADD)>, InM;
//| 2:21 `ReadMul` error[missing-sched-resources]: `M` has no `ReadAdvance` or `SchedAlias` for `ReadMul`
//|   1:5 `ReadMul` note: it is defined here
//|   shared.td:9:34 `M` note: the model is here

//--- a write that is defined twice
def : WriteRes<WriteAlu, []>, InM;
//| 1:16 `WriteAlu` error[sched-overlap]: `M` already has a `WriteRes` for `WriteAlu`
//|   shared.td:16:18 `WriteAlu` note: the first is here

//--- forwarding from an unused write
def WriteMul : SchedWrite;
def : ReadAdvance<ReadDefault, 1, [WriteAlu, WriteMul]>, InM;
//| 2:46 `WriteMul` error[unused-valid-write]: no instruction has the write `WriteMul`, so nothing can be forwarded from it

//--- cycles for too many resources
let SchedModel = M in def W : SchedWriteRes<[Alu]> { let ReleaseAtCycles = [1, 2]; }
def : InstRW<[W], (instrs ADD)>, InM;
//| 1:76 `[1, 2]` error[bad-resource-cycles]: `ReleaseAtCycles` needs one entry for each resource, but has 2 for 1 resource
//|   1:45 `[Alu]` note: the resources are here

//--- the cycles of an unused write do not matter
let SchedModel = M in def W : SchedWriteRes<[Alu]> { let ReleaseAtCycles = [1, 2]; }

//--- acquired after release
let SchedModel = M in def W : SchedWriteRes<[Alu]> { let AcquireAtCycles = [2]; }
def : InstRW<[W], (instrs ADD)>, InM;
//| 1:77 `2` error[bad-resource-cycles]: this resource is acquired at cycle 2, but released at 1

//--- a write of another model
let CompleteModel = false in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
let SchedModel = N in {
  def : WriteRes<WriteAlu, []>;
  def : ReadAdvance<ReadAlu, 0>;
  def : InstRW<[Slow], (instrs ADD)>;
}
//| 6:17 `Slow` error[bad-sched-resource]: `Alu` is not a resource of `N`
//|   shared.td:14:7 `Alu` note: it is defined here
//|   shared.td:15:28 `[Alu]` note: the write uses it here

//--- a variant brings in a write of another model
let CompleteModel = false in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
let SchedModel = N in {
  def : WriteRes<WriteAlu, []>;
  def : ReadAdvance<ReadAlu, 0>;
  def V : SchedWriteVariant<[SchedVar<NoSchedPred, [Slow]>]>;
  def : InstRW<[V], (instrs ADD)>;
}

//--- resources without writes
let CompleteModel = false in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
let SchedModel = N in def Unit : ProcResource<1>;
//| 1:34 `N` error[bad-sched-resource]: `N` has resources, but no `WriteRes` or `SchedWriteRes`
//|   3:27 `Unit` note: this resource belongs to it

//--- groups that overlap
let SchedModel = M in {
  foreach name = ["A", "B"] in def name : ProcResource<1>;
  def Left : ProcResGroup<[Alu, A]>;
  def Right : ProcResGroup<[Alu, B]>;
}
//| 4:28 `[Alu, B]` error[bad-sched-resource]: `Right` shares a unit with `Left`, so some group must hold all units of both
//|   3:27 `[Alu, A]` note: the other group is here

//--- a group as Super
let SchedModel = M in {
  def Group : ProcResGroup<[Alu]>;
  def Part : ProcResource<1> { let Super = Group; }
}
//| 3:44 `Group` error[bad-sched-resource]: `Super` must be a `ProcResource`, and `Group` is not

//--- a kind without units
def Kind : ProcResourceKind;
let SchedModel = M in def W : SchedWriteRes<[Kind]>;
//| 2:46 `Kind` error[bad-sched-resource]: `M` has no units of `Kind`; make it a `ProcResource`
//|   1:5 `Kind` note: it is defined here

//--- an alias of the wrong kind
def : SchedAlias<WriteAlu, ReadAlu>, InM;
//| 1:28 `ReadAlu` error[bad-sched-alias]: `WriteAlu` is a write, so its alias must be one, but `ReadAlu` is not

//--- two aliases
let SchedModel = M in def Slower : SchedWriteRes<[Alu]>;
def : SchedAlias<WriteAlu, Slow>, InM;
def : SchedAlias<WriteAlu, Slower>, InM;
//| 3:18 `WriteAlu` error[sched-overlap]: `M` already has an alias for `WriteAlu`
//|   2:18 `WriteAlu` note: the other is here

//--- an alias of an alias
def : SchedAlias<WriteAlu, Slow>, InM;
def : SchedAlias<Slow, WriteAlu>, InM;
//| 2:18 `Slow` error[bad-sched-alias]: `Slow` is itself an alias, so it cannot have one
//|   1:28 `Slow` note: it is made an alias here

//--- an alias without a model
def : SchedAlias<WriteAlu, Slow>;
//| 1:1 `def` error[no-sched-model]: this alias of `WriteAlu` belongs to no model; put it under `let SchedModel = ... in`

//--- a variant that leads back to itself
let SchedModel = M in def V : SchedWriteVariant<[SchedVar<Short, [WriteAlu]>]>;
def : SchedAlias<WriteAlu, V>, InM;
//| shared.td:4:5 `WriteAlu` error[bad-sched-variant]: `WriteAlu` leads back to itself, or stands for more reads and writes than LLVM can list

//--- an arm that an outer variant excludes needs nothing
def WriteMul : SchedWrite;
let SchedModel = M in {
  def Inner : SchedWriteVariant<[SchedVar<Short, [Slow]>, SchedVar<NoSchedPred, [WriteMul]>]>;
  def Outer : SchedWriteVariant<[SchedVar<Short, [Inner]>, SchedVar<NoSchedPred, [Slow]>]>;
  def : InstRW<[Outer], (instrs ADD)>;
}

//--- an arm with two reads
let SchedModel = M in def V : SchedReadVariant<[SchedVar<Short, [ReadAlu, ReadAlu]>]>;
def : InstRW<[Slow, V], (instrs ADD)>, InM;
//| 1:65 `[ReadAlu, ReadAlu]` error[bad-sched-variant]: one operand has one read; set `Variadic` to give these an operand each

//--- an empty sequence
def Nothing : WriteSequence<[Slow], 0>;
def : InstRW<[Nothing], (instrs ADD)>, InM;
//| 1:5 `Nothing` error[bad-sched-variant]: `Nothing` stands for no write at all

//--- an itinerary class that is mapped twice
def Load : InstrItinClass;
def LD : Bare { let Itinerary = Load; }
def : ItinRW<[Slow], [Load]>, InM;
def : ItinRW<[WriteAlu], [Load]>, InM;
//| 4:27 `Load` error[sched-overlap]: `M` already has an `ItinRW` for `Load`
//|   3:22 `[Load]` note: it is also listed here

//--- a stage without its unit
def Load : InstrItinClass;
def LD : Bare { let Itinerary = Load; }
def Stages : ProcessorItineraries<[], [], [InstrItinData<Load, [InstrStage<1, [?]>]>]>;
let CompleteModel = false, Itineraries = Stages in def N : SchedMachineModel;
def : ProcessorModel<"n", N, []>;
//| 3:80 `?` error[unset-field]: `Units` cannot hold a `?`

//--- what llvm-mca reads
def : RegisterFile<0>, InM;
def : RetireControlUnit<8, 2>, InM;
def : RetireControlUnit<16, 2>, InM;
//| 3:1 `def` error[bad-sched-resource]: `M` already has a `RetireControlUnit`
//|   2:1 `def` note: the first is here
//| 1:20 `0` error[bad-sched-resource]: a register file needs at least one physical register

//--- a function that is declared twice
def A : TIIPredicate<"isShort", MCReturnStatement<TruePred>>;
def B : TIIPredicate<"isShort", MCReturnStatement<TruePred>>;
//| 2:22 `"isShort"` error[bad-instruction-predicate]: there is already a `TIIPredicate` named `isShort`
//|   1:22 `"isShort"` note: the first is here

//--- a predicate without its operand
def A : TIIPredicate<"isShort", MCReturnStatement<CheckNot<?>>>;
//| 1:60 `?` error[unset-field]: `Pred` needs a value

//--- an instruction in two classes
def IsFree : STIPredicateDecl<"isFree">;
def : STIPredicate<IsFree, [InstructionEquivalenceClass<[ADD, SUB], TruePred>,
                            InstructionEquivalenceClass<[SUB], TruePred>]>, InM;
//| 3:58 `SUB` error[bad-instruction-predicate]: `SUB` is already in a class of `isFree` for `M`
//|   2:63 `SUB` note: it is also listed here
