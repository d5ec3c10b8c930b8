// The target that every case adds to. It is valid with LLVM's `Target.td` and with the example's.

include "llvm/Target/Target.td"

def FinchInstrInfo : InstrInfo;
def Finch : Target { let InstructionSet = FinchInstrInfo; }

let Namespace = "Finch" in {
  def low : SubRegIndex<32>;
  def high : SubRegIndex<32, 32>;
  foreach name = ["R0", "R1", "F0", "V0", "FLAG"] in
    def "" # name : Register<name>;
  def D0 : Register<"D0"> {
    let SubRegs = [R0, R1];
    let SubRegIndices = [low, high];
  }
}
def GPR : RegisterClass<"Finch", [i32], 32, (add R0, R1)>;
def PAIR : RegisterClass<"Finch", [i64], 64, (add D0)>;
def FPR : RegisterClass<"Finch", [f32], 32, (add F0)>;
def VEC : RegisterClass<"Finch", [v4i32, v2i64, v4f32], 128, (add V0)>;
def FLAGS : RegisterClass<"Finch", [i1], 8, (add FLAG)>;

class Inst<dag outputs, dag inputs, list<dag> pattern = []> : Instruction {
  let Namespace = "Finch";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Pattern = pattern;
}

def memory : Operand<i32> { let MIOperandInfo = (ops GPR, i32imm); }
def address : ComplexPattern<i32, 2, "selectAddress", [frameindex]>;
def condition : OperandWithDefaultOps<i32, (ops (i32 14))>;
def negate : SDNodeXForm<imm, [{ return negated(N); }]>;
def small : ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;
def HasFast : Predicate<"Subtarget->hasFast()">;

def NEG : Inst<(outs GPR:$d), (ins GPR:$a)>;
def ADD : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;
def ADDI : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$k)>;
def MAC : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$c)>;
def FADD : Inst<(outs FPR:$d), (ins FPR:$a, FPR:$b)>;
def VADD : Inst<(outs VEC:$d), (ins VEC:$a, VEC:$b)>;
def LOAD : Inst<(outs GPR:$d), (ins memory:$m)>;

def int_mix : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, LLVMMatchType<0>],
                        [IntrNoMem, Commutative]>;
def int_shift : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty],
                          [IntrNoMem, ImmArg<ArgIndex<1>>]>;
def int_poke : Intrinsic<[llvm_i32_ty], [llvm_i32_ty]>;
