#ifndef TOY_ISEL_LOWERING_H
#define TOY_ISEL_LOWERING_H

#include "llvm/CodeGen/TargetLowering.h"

namespace llvm {

class ToySubtarget;

namespace ToyISD {
enum NodeType : unsigned {
  FIRST_NUMBER = ISD::BUILTIN_OP_END,
  // Exchanges the halves of a word.
  SWAP,
};
} // namespace ToyISD

class ToyTargetLowering : public TargetLowering {
public:
  ToyTargetLowering(const TargetMachine &TM, const ToySubtarget &Subtarget);

  SDValue LowerOperation(SDValue Op, SelectionDAG &DAG) const override;
  SDValue PerformDAGCombine(SDNode *N, DAGCombinerInfo &Info) const override;
  MachineBasicBlock *EmitInstrWithCustomInserter(MachineInstr &MI,
                                                 MachineBasicBlock *Block) const override;
};

} // namespace llvm

#endif
