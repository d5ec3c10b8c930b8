#include "ToySubtarget.h"

using namespace llvm;

#define GET_SUBTARGETINFO_TARGET_DESC
#define GET_SUBTARGETINFO_CTOR
#include "ToyGenSubtargetInfo.inc"

ToySubtarget &ToySubtarget::applyFeatures(StringRef CPU, StringRef Features) {
  ParseSubtargetFeatures(CPU, CPU, Features);
  // The address adder of the first chip is narrower than the field.
  if (CPU == "toy1")
    OffsetBits = 12;
  return *this;
}

ToySubtarget::ToySubtarget(const Triple &TT, StringRef CPU, StringRef Features,
                           const TargetMachine &TM)
    : ToyGenSubtargetInfo(TT, CPU, CPU, Features), Lowering(TM, applyFeatures(CPU, Features)) {}
