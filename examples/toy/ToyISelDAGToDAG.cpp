// The class in which the code of Toy.td runs.

#include "ToySubtarget.h"
#include "llvm/CodeGen/SelectionDAGISel.h"

using namespace llvm;

namespace {

class ToyDAGToDAGISel : public SelectionDAGISel {
  const ToySubtarget *Subtarget = nullptr;

public:
  explicit ToyDAGToDAGISel(TargetMachine &TM) : SelectionDAGISel(TM) {}

  bool runOnMachineFunction(MachineFunction &Function) override {
    Subtarget = &Function.getSubtarget<ToySubtarget>();
    return SelectionDAGISel::runOnMachineFunction(Function);
  }

  void PreprocessISelDAG() override;
  void Select(SDNode *N) override;
  bool selectAddress(SDValue Address, SDValue &Base, SDValue &Offset);

#include "ToyGenDAGISel.inc"
};

} // namespace

void ToyDAGToDAGISel::Select(SDNode *N) {
  switch (N->getOpcode()) {
  case ISD::FrameIndex: {
    SDValue Slot, Offset;
    selectAddress(SDValue(N, 0), Slot, Offset);
    CurDAG->SelectNodeTo(N, Toy::ADDri, MVT::i32, Slot, Offset);
    return;
  }
  case ISD::SHL:
    // Doubling is faster in the adder than in the shifter.
    if (isOneConstant(N->getOperand(1))) {
      SDValue Value = N->getOperand(0);
      ReplaceNode(N, CurDAG->getMachineNode(Toy::ADDrr, SDLoc(N), MVT::i32, Value, Value));
      return;
    }
    break;
  }
  SelectCode(N);
}

// No instruction subtracts a constant, but one adds it.
void ToyDAGToDAGISel::PreprocessISelDAG() {
  for (SDNode &N : make_early_inc_range(CurDAG->allnodes())) {
    if (N.getOpcode() != ISD::SUB || !isa<ConstantSDNode>(N.getOperand(1)))
      continue;
    SDLoc DL(&N);
    SDValue Negated = CurDAG->getConstant(-N.getConstantOperandAPInt(1), DL, MVT::i32);
    SDValue Sum = CurDAG->getNode(ISD::ADD, DL, MVT::i32, N.getOperand(0), Negated);
    CurDAG->ReplaceAllUsesOfValueWith(SDValue(&N, 0), Sum);
  }
  CurDAG->RemoveDeadNodes();
}

// Every address matches: at worst as itself, with an offset of 0.
bool ToyDAGToDAGISel::selectAddress(SDValue Address, SDValue &Base, SDValue &Offset) {
  int64_t Distance = 0;
  Base = Address;
  if (CurDAG->isBaseWithConstantOffset(Address)) {
    int64_t Constant = cast<ConstantSDNode>(Address.getOperand(1))->getSExtValue();
    if (isIntN(Subtarget->getOffsetBits(), Constant)) {
      Base = Address.getOperand(0);
      Distance = Constant;
    }
  }
  if (auto *Slot = dyn_cast<FrameIndexSDNode>(Base))
    Base = CurDAG->getTargetFrameIndex(Slot->getIndex(), MVT::i32);
  Offset = CurDAG->getSignedTargetConstant(Distance, SDLoc(Address), MVT::i32);
  return true;
}
