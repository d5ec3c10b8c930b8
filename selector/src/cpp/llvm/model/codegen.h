// The function that is compiled, its DAG, and the classes that select for it.

struct MachineFunction {
  TargetSubtargetInfo *__Subtarget;
  Function getFunction() const { return Function(); }
  DataLayout getDataLayout() const { return DataLayout(); }
  auto getTarget() const { return __machine(); }
  auto getDenormalMode(auto format) const { return Function().getDenormalMode(format); }
  MachineRegisterInfo getRegInfo() const { return MachineRegisterInfo(); }
  template <class T = void> auto getSubtarget() const { return __Subtarget; }
};

struct TargetLoweringBase {
  enum LegalizeAction { Legal, Promote, Expand, LibCall, Custom };
  enum BooleanContent { UndefinedBooleanContent, ZeroOrOneBooleanContent, ZeroOrNegativeOneBooleanContent };
  bool IsStrictFPEnabled = false;
  BooleanContent __Integers = UndefinedBooleanContent, __Floats = UndefinedBooleanContent, __Vectors = UndefinedBooleanContent;
  bool isStrictFPEnabled() const { return IsStrictFPEnabled; }
  void setBooleanContents(BooleanContent both) { __Integers = __Floats = both; }
  void setBooleanContents(BooleanContent integers, BooleanContent floats) { __Integers = integers; __Floats = floats; }
  void setBooleanVectorContents(BooleanContent vectors) { __Vectors = vectors; }
  BooleanContent getBooleanContents(EVT type) const { return type.isVector() ? __Vectors : type.isFloatingPoint() ? __Floats : __Integers; }
  MVT getVectorIdxTy(auto layout) const { return getPointerTy(layout); }
  auto getTargetMachine() const { return __machine(); }
  bool __isUsable(EVT type) const { return type == MVT::Other || isTypeLegal(type); }
  bool isOperationLegal(unsigned op, EVT type) const { return __isUsable(type) && getOperationAction(op, type) == Legal; }
  bool isOperationCustom(unsigned op, EVT type) const { return getOperationAction(op, type) == Custom; }
  bool isOperationLegalOrCustom(unsigned op, EVT type) const {
    return isOperationLegal(op, type) || __isUsable(type) && isOperationCustom(op, type);
  }
  void setOperationPromotedToType(ArrayRef<unsigned> ops, MVT from, MVT to) { setOperationAction(ops, from, Promote); }
  MVT getPointerTy(auto layout, unsigned space = 0) const { return MVT::getIntegerVT(DataLayout().getPointerSizeInBits(space)); }
};
struct TargetLowering : TargetLoweringBase {};

struct SelectionDAG {
  static constexpr unsigned MaxRecursionDepth = 6;
  MachineFunction getMachineFunction() const { return MachineFunction(); }
  DataLayout getDataLayout() const { return DataLayout(); }
  auto getTarget() const { return __machine(); }
  LLVMContext getContext() const { return LLVMContext(); }
  auto getTargetLoweringInfo() const { return __lowering(); }
  template <class T = void> auto getSubtarget() const { return MachineFunction().getSubtarget(); }
  CodeGenOptLevel getOptLevel() const { return __optimization(); }
  bool shouldOptForSize() const { return Function().hasOptSize(); }

  SDValue getAllOnesConstant(SDLoc at, EVT type, bool target = false) { return getConstant(-1, at, type, target); }
  SDValue getTargetExtractSubreg(int index, SDLoc at, EVT type, SDValue whole) {
    return SDValue(getMachineNode(TargetOpcode::EXTRACT_SUBREG, at, type, whole, getTargetConstant(index, at, MVT::i32)), 0);
  }
  SDValue getTargetInsertSubreg(int index, SDLoc at, EVT type, SDValue whole, SDValue part) {
    return SDValue(getMachineNode(TargetOpcode::INSERT_SUBREG, at, type, whole, part, getTargetConstant(index, at, MVT::i32)), 0);
  }
  void RepositionNode(auto position, SDNode *node) {}

  bool SignBitIsZero(SDValue v) const { return MaskedValueIsZero(v, APInt::getSignMask(v.getScalarValueSizeInBits())); }
  unsigned ComputeMaxSignificantBits(SDValue v) const { return v.getScalarValueSizeInBits() + 1 - ComputeNumSignBits(v); }
  bool __masksOut(SDValue v) const { return v.getOpcode() == ISD::AND && (v.getOperand(0).getOpcode() == ISD::XOR || v.getOperand(1).getOpcode() == ISD::XOR); }
  bool haveNoCommonBitsSet(SDValue a, SDValue b) const {
    if (isa<ConstantSDNode>(b)) return MaskedValueIsZero(a, b->getAPIntValue());
    if (KnownBits::haveNoCommonBitsSet(computeKnownBits(a), computeKnownBits(b))) return true;
    return (__masksOut(a) || __masksOut(b)) && __usually(false, "LLVM may see that one operand masks out the other");
  }
  bool isKnownNeverNaN(SDValue v) const {
    if (v->getFlags().hasNoNaNs()) return true;
    if (isa<ConstantFPSDNode>(v)) return !v->isNaN();
    return v.getOpcode() != ISD::CopyFromReg && __usually(false, "LLVM may know that a value is not NaN");
  }
  bool isADDLike(SDValue v, bool no_wrap = false) const {
    if (v.getOpcode() == ISD::XOR) return !no_wrap && isMinSignedConstant(v.getOperand(1));
    return v.getOpcode() == ISD::OR && (v->getFlags().hasDisjoint() || haveNoCommonBitsSet(v.getOperand(0), v.getOperand(1)));
  }
  bool isBaseWithConstantOffset(SDValue v) const {
    if (v.getNumOperands() != 2 || !isa<ConstantSDNode>(v.getOperand(1))) return false;
    return v->isAnyAdd() || isADDLike(v);
  }
};

struct SelectionDAGISel {
  SelectionDAG *CurDAG;
  MachineFunction *MF;
  TargetMachine &TM;
  TargetLowering *TLI;
  // Targets declare it themselves. This one serves where their C++ is missing.
  TargetSubtargetInfo *Subtarget;
  CodeGenOptLevel OptLevel;

  auto getTargetLowering() const { return __lowering(); }
  bool shouldOptForSize(MachineFunction *function) const { return Function().hasOptSize(); }
  bool IsProfitableToFold(SDValue n, SDNode *user, SDNode *root) const { return OptLevel != CodeGenOptLevel::None && n.hasOneUse(); }
  bool isOrEquivalentToAdd(SDNode *n) const {
    return isa<FrameIndexSDNode>(n->getOperand(0)) && isa<ConstantSDNode>(n->getOperand(1)) &&
           __usually(true, "the alignment of a stack slot is not in the sample");
  }
};

// What a calling convention asks of an argument without attributes, and of its C function.
struct __ArgumentFlags {
  bool isByRef() const { return false; }
  bool isByVal() const { return false; }
  bool isCFGuardTarget() const { return false; }
  bool isHva() const { return false; }
  bool isHvaStart() const { return false; }
  bool isInAlloca() const { return false; }
  bool isInConsecutiveRegs() const { return false; }
  bool isInConsecutiveRegsLast() const { return false; }
  bool isInReg() const { return false; }
  bool isNest() const { return false; }
  bool isPointer() const { return false; }
  bool isPreallocated() const { return false; }
  bool isReturned() const { return false; }
  bool isSExt() const { return false; }
  bool isSRet() const { return false; }
  bool isSecArgPass() const { return false; }
  bool isSplit() const { return false; }
  bool isSplitEnd() const { return false; }
  bool isSwiftAsync() const { return false; }
  bool isSwiftError() const { return false; }
  bool isSwiftSelf() const { return false; }
  bool isVarArg() const { return false; }
  bool isZExt() const { return false; }
};
struct __CallState {
  bool isVarArg() const { return false; }
  MachineFunction getMachineFunction() const { return MachineFunction(); }
};
