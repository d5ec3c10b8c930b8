#include "ToySubtarget.h"

using namespace llvm;

#define GET_SUBTARGETINFO_TARGET_DESC
#define GET_SUBTARGETINFO_CTOR
#include "ToyGenSubtargetInfo.inc"

ToySubtarget &ToySubtarget::applyFeatures(StringRef CPU, StringRef Features) {
  // Linux needs a multiplier.
  std::string Implied = getTargetTriple().isOSLinux() ? "+mul," : "";
  ParseSubtargetFeatures(CPU, CPU, Implied + Features.str());
  if (hasVector() && !getTargetTriple().isLittleEndian())
    report_fatal_error("the vector unit is little-endian");
  // The address adder of the first chip is narrower than the field.
  if (CPU == "toy1")
    OffsetBits = 12;
  return *this;
}

ToySubtarget::ToySubtarget(const Triple &TT, StringRef CPU, StringRef Features,
                           const TargetMachine &TM)
    : ToyGenSubtargetInfo(TT, CPU, CPU, Features), Lowering(TM, applyFeatures(CPU, Features)) {}
