// Which operations reach the matcher, and what becomes of the others.

#include "ToyISelLowering.h"
#include "ToySubtarget.h"

using namespace llvm;

ToyTargetLowering::ToyTargetLowering(const TargetMachine &TM, const ToySubtarget &Subtarget)
    : TargetLowering(TM) {
  addRegisterClass(MVT::i32, &Toy::GPRRegClass);
  addRegisterClass(MVT::i64, &Toy::PAIRRegClass);
  if (Subtarget.hasVector()) {
    addRegisterClass(MVT::v4i32, &Toy::VRRegClass);
    addRegisterClass(MVT::v4i1, &Toy::MASKRegClass);
  }
  computeRegisterProperties(Subtarget.getRegisterInfo());

  for (MVT VT : {MVT::i32, MVT::v4i32})
    setOperationAction({ISD::ROTR, ISD::SDIV, ISD::UDIV}, VT, Expand);
  if (Subtarget.hasDivideRoutines())
    setOperationAction({ISD::SDIV, ISD::UDIV}, MVT::i32, LibCall);
  setOperationAction(ISD::MUL, MVT::i32, Subtarget.hasMul() ? Legal : Expand);
  setOperationAction(ISD::ROTL, MVT::i32, Custom);
  // ISD::SRA is legal and has no pattern, which `tdls coverage --matrix` points out.

  setTargetDAGCombine(ISD::XOR);
}

SDValue ToyTargetLowering::LowerOperation(SDValue Op, SelectionDAG &DAG) const {
  switch (Op.getOpcode()) {
  case ISD::ROTL: {
    auto *Amount = dyn_cast<ConstantSDNode>(Op.getOperand(1));
    if (!Amount || Amount->getZExtValue() != 16)
      return SDValue();
    return DAG.getNode(ToyISD::SWAP, SDLoc(Op), MVT::i32, Op.getOperand(0));
  }
  default:
    llvm_unreachable("this operation is not custom");
  }
}

SDValue ToyTargetLowering::PerformDAGCombine(SDNode *N, DAGCombinerInfo &Info) const {
  SDValue First = N->getOperand(0);
  switch (N->getOpcode()) {
  case ISD::XOR:
    // One swap of the result does for a swap of each operand.
    if (First.getOpcode() == ToyISD::SWAP && N->getOperand(1).getOpcode() == ToyISD::SWAP) {
      SDValue Mixed = Info.DAG.getNode(ISD::XOR, SDLoc(N), MVT::i32, First.getOperand(0),
                                       N->getOperand(1).getOperand(0));
      return Info.DAG.getNode(ToyISD::SWAP, SDLoc(N), MVT::i32, Mixed);
    }
    break;
  case ToyISD::SWAP:
    if (First.getOpcode() == ToyISD::SWAP)
      return First.getOperand(0);
    break;
  }
  return SDValue();
}

// The condition is 0 or 1, so the result is `no ^ ((yes ^ no) & -condition)`.
static void expandSelect(MachineInstr &MI, MachineBasicBlock &Block) {
  MachineFunction &MF = *Block.getParent();
  auto Emit = [&](unsigned Opcode, Register A, Register B, Register Result = Register()) {
    if (!Result)
      Result = MF.getRegInfo().createVirtualRegister(&Toy::GPRRegClass);
    const MCInstrDesc &Description = MF.getSubtarget().getInstrInfo()->get(Opcode);
    BuildMI(Block, MI, MI.getDebugLoc(), Description, Result).addReg(A).addReg(B);
    return Result;
  };
  Register Yes = MI.getOperand(2).getReg(), No = MI.getOperand(3).getReg();
  Register Mask = Emit(Toy::SUBrr, Toy::R0, MI.getOperand(1).getReg());
  Register Change = Emit(Toy::ANDrr, Emit(Toy::XORrr, Yes, No), Mask);
  Emit(Toy::XORrr, No, Change, MI.getOperand(0).getReg());
  MI.eraseFromParent();
}

MachineBasicBlock *ToyTargetLowering::EmitInstrWithCustomInserter(MachineInstr &MI,
                                                                  MachineBasicBlock *Block) const {
  switch (MI.getOpcode()) {
  case Toy::SELECT:
    expandSelect(MI, *Block);
    return Block;
  default:
    llvm_unreachable("this instruction has no custom inserter");
  }
}
