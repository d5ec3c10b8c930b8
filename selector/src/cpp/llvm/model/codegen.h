// What surrounds a sample: a function without attributes, compiled at -O2 with default options,
// for a triple that is not known.

enum class CodeGenOptLevel { None, Less, Default, Aggressive };
namespace CodeGenOpt { enum Level { None, Less, Default, Aggressive }; }
namespace CodeModel { enum Model { Tiny, Small, Kernel, Medium, Large }; }
namespace Reloc { enum Model { Static, PIC_, DynamicNoPIC, ROPI, RWPI, ROPI_RWPI }; }
namespace FPOpFusion { enum FPOpFusionMode { Fast, Standard, Strict }; }

struct Triple {};
struct LLVMContext {};

struct DataLayout {
  bool isLittleEndian() const { return __usually(true, "the byte order depends on the target triple"); }
  bool isBigEndian() const { return !isLittleEndian(); }
  unsigned getPointerSizeInBits(unsigned space = 0) const { return __usually(64, "the width of a pointer depends on the target triple"); }
};

struct TargetOptions {
  bool UnsafeFPMath = false;
  bool NoInfsFPMath = false;
  bool NoNaNsFPMath = false;
  bool NoSignedZerosFPMath = false;
  bool ApproxFuncFPMath = false;
  bool HonorSignDependentRoundingFPMath() const { return false; }
  FPOpFusion::FPOpFusionMode AllowFPOpFusion = FPOpFusion::Standard;
};

struct TargetMachine {
  TargetOptions Options;
  Triple TargetTriple;
  Triple getTargetTriple() const { return Triple(); }
  CodeGenOptLevel getOptLevel() const { return CodeGenOptLevel::Default; }
  auto getCodeModel() const { return __usually(CodeModel::Small, "the code model depends on the triple and on options"); }
  auto getRelocationModel() const { return __usually(Reloc::Static, "the relocation model depends on the triple and on options"); }
  bool isPositionIndependent() const { return getRelocationModel() == Reloc::PIC_; }
};

struct Module {
  auto getModuleFlag(StringRef name) const { return nullptr; }
};

struct Attribute {
  bool isValid() const { return false; }
  bool isStringAttribute() const { return false; }
  bool getValueAsBool() const { return false; }
  StringRef getValueAsString() const { return ""; }
};

struct Function {
  Attribute getFnAttribute(auto name) const { return Attribute(); }
  bool hasOptSize() const { return false; }
  bool hasMinSize() const { return false; }
  bool hasOptNone() const { return false; }
  bool hasFnAttribute(auto attribute) const { return false; }
  Module getParent() const { return Module(); }
};

struct MachineFunction {
  TargetSubtargetInfo *__Subtarget;
  Function getFunction() const { return Function(); }
  DataLayout getDataLayout() const { return DataLayout(); }
  TargetMachine getTarget() const { return TargetMachine(); }
  template <class T = void> auto getSubtarget() const { return __Subtarget; }
};

struct MCSubtargetInfo {
  Triple getTargetTriple() const { return Triple(); }
};
struct TargetSubtargetInfo : MCSubtargetInfo {};

struct TargetLoweringBase {
  enum LegalizeAction { Legal, Promote, Expand, LibCall, Custom };
  TargetMachine getTargetMachine() const { return TargetMachine(); }
  bool __isUsable(EVT type) const { return type == MVT::Other || isTypeLegal(type); }
  bool isOperationLegal(unsigned op, EVT type) const { return __isUsable(type) && getOperationAction(op, type) == Legal; }
  bool isOperationCustom(unsigned op, EVT type) const { return getOperationAction(op, type) == Custom; }
  bool isOperationLegalOrCustom(unsigned op, EVT type) const {
    return isOperationLegal(op, type) || __isUsable(type) && isOperationCustom(op, type);
  }
  void setOperationPromotedToType(ArrayRef<unsigned> ops, MVT from, MVT to) { setOperationAction(ops, from, Promote); }
  MVT getPointerTy(auto layout, unsigned space = 0) const { return MVT::getIntegerVT(DataLayout().getPointerSizeInBits()); }
};
struct TargetLowering : TargetLoweringBase {};

struct SelectionDAG {
  static constexpr unsigned MaxRecursionDepth = 6;
  MachineFunction getMachineFunction() const { return MachineFunction(); }
  DataLayout getDataLayout() const { return DataLayout(); }
  TargetMachine getTarget() const { return TargetMachine(); }
  LLVMContext getContext() const { return LLVMContext(); }
  auto getTargetLoweringInfo() const { return __lowering(); }
  template <class T = void> auto getSubtarget() const { return MachineFunction().getSubtarget(); }
  CodeGenOptLevel getOptLevel() const { return CodeGenOptLevel::Default; }
  bool shouldOptForSize() const { return false; }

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
  CodeGenOptLevel OptLevel = CodeGenOptLevel::Default;

  auto getTargetLowering() const { return __lowering(); }
  bool shouldOptForSize(MachineFunction *function) const { return false; }
  bool IsProfitableToFold(SDValue n, SDNode *user, SDNode *root) const { return n.hasOneUse(); }
  bool isOrEquivalentToAdd(SDNode *n) const {
    return isa<FrameIndexSDNode>(n->getOperand(0)) && isa<ConstantSDNode>(n->getOperand(1)) &&
           __usually(false, "the alignment of a stack slot is not in the sample");
  }
};
