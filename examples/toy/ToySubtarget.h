// The C++ half of Toy. tdls reads it as it stands: nothing here is compiled.

#ifndef TOY_SUBTARGET_H
#define TOY_SUBTARGET_H

#include "ToyISelLowering.h"
#include "llvm/TargetParser/Triple.h"

#define GET_SUBTARGETINFO_HEADER
#include "ToyGenSubtargetInfo.inc"

namespace llvm {

class ToySubtarget : public ToyGenSubtargetInfo {
#define GET_SUBTARGETINFO_MACRO(FIELD, DEFAULT, GETTER) bool FIELD = DEFAULT;
#include "ToyGenSubtargetInfo.inc"

  unsigned OffsetBits = 16;
  ToyTargetLowering Lowering;

  ToySubtarget &applyFeatures(StringRef CPU, StringRef Features);

public:
  ToySubtarget(const Triple &TT, StringRef CPU, StringRef Features, const TargetMachine &TM);

  void ParseSubtargetFeatures(StringRef CPU, StringRef TuneCPU, StringRef Features);

#define GET_SUBTARGETINFO_MACRO(FIELD, DEFAULT, GETTER) bool GETTER() const { return FIELD; }
#include "ToyGenSubtargetInfo.inc"

  unsigned getOffsetBits() const { return OffsetBits; }
  bool hasDivideRoutines() const { return getTargetTriple().isOSLinux(); }

  const ToyTargetLowering *getTargetLowering() const override { return &Lowering; }
};

} // namespace llvm

#endif
