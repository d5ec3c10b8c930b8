// What `-mtriple` chooses, and what makes the subtarget of each function.

#include "ToySubtarget.h"
#include "llvm/CodeGen/CodeGenTargetMachineImpl.h"

using namespace llvm;

namespace {

class ToyTargetMachine : public CodeGenTargetMachineImpl {
  mutable std::unique_ptr<ToySubtarget> Subtarget;

public:
  ToyTargetMachine(const Target &T, const Triple &TT, StringRef CPU, StringRef Features,
                   const TargetOptions &Options, std::optional<Reloc::Model> Relocation,
                   std::optional<CodeModel::Model> Code, CodeGenOptLevel Level, bool JIT)
      : CodeGenTargetMachineImpl(T, TT.isLittleEndian() ? "e-p:32:32" : "E-p:32:32", TT, CPU, Features,
                                 Options, Relocation.value_or(Reloc::Static),
                                 getEffectiveCodeModel(Code, CodeModel::Small), Level) {}

  const ToySubtarget *getSubtargetImpl(const Function &F) const override {
    std::string Features = TargetFS;
    if (F.hasFnAttribute("no-vectors"))
      Features += ",-vector";
    Subtarget = std::make_unique<ToySubtarget>(TargetTriple, TargetCPU, Features, *this);
    return Subtarget.get();
  }
};

} // namespace

extern "C" void LLVMInitializeToyTarget() {
  static Target Little, Big;
  RegisterTarget<Triple::toy> A(Little, "toy", "Toy", "Toy");
  RegisterTarget<Triple::toyeb> B(Big, "toyeb", "Toy (big endian)", "Toy");
  RegisterTargetMachine<ToyTargetMachine> C(Little);
  RegisterTargetMachine<ToyTargetMachine> D(Big);
}
