// The methods of SelectionDAG and SelectionDAGISel that make nodes and change the DAG. A node lives
// as long as the root reaches it, so there is nothing to delete.

struct __NodeIterator {
  int At;
  __NodeIterator(int at) : At(at) {}
  SDNode *operator*() const { return __dag().__node(At); }
  void operator++() { At = __dag().__step(At, 1); }
  void operator--() { At = __dag().__step(At, -1); }
  bool operator==(__NodeIterator other) const { return At == other.At; }
  bool operator!=(__NodeIterator other) const { return At != other.At; }
};

auto SDNode::getIterator() const { return __NodeIterator(__nodeNumber()); }
auto SelectionDAG::allnodes_begin() const { return __NodeIterator(0); }
auto SelectionDAG::allnodes_end() const { return __NodeIterator(-1); }
auto SelectionDAG::allnodes() const {
  std::vector<SDNode *> all;
  for (int at = 0; at >= 0; at = __step(at, 1)) all.push_back(__node(at));
  return all;
}
size_t SelectionDAG::allnodes_size() const { return allnodes().size(); }
void SelectionDAG::RemoveDeadNode(SDNode *node) {}
void SelectionDAG::RemoveDeadNodes() {}
void SelectionDAG::RemoveDeadNodes(auto nodes) {}
void SelectionDAG::DeleteNode(SDNode *node) {}
void SelectionDAG::AssignTopologicalOrder() {}
void SelectionDAG::setRoot(SDValue root) { if (root != getRoot()) ReplaceAllUsesOfValueWith(getRoot(), root); }

MVT __pointerType() { return MVT::getIntegerVT(DataLayout().getPointerSizeInBits()); }

SDValue SelectionDAG::getConstant(auto value, SDLoc at, EVT type, bool target = false, bool opaque = false) {
  if (type.isVector()) return getSplat(type, at, getConstant(value, at, type.getScalarType(), target));
  return __leaf(target ? ISD::TargetConstant : ISD::Constant, type, value);
}
SDValue SelectionDAG::getSignedConstant(int64_t value, SDLoc at, EVT type, bool target = false) { return getConstant(value, at, type, target); }
SDValue SelectionDAG::getIntPtrConstant(uint64_t value, SDLoc at, bool target = false) { return getConstant(value, at, __pointerType(), target); }
SDValue SelectionDAG::getVectorIdxConstant(uint64_t value, SDLoc at, bool target = false) {
  return getConstant(value, at, __lowering()->getVectorIdxTy(DataLayout()), target);
}
SDValue SelectionDAG::getConstantFP(auto value, SDLoc at, EVT type, bool target = false) {
  if (type.isVector()) return getSplat(type, at, getConstantFP(value, at, type.getScalarType(), target));
  return __leaf(target ? ISD::TargetConstantFP : ISD::ConstantFP, type, __float(value));
}
SDValue SelectionDAG::getTargetConstantFP(auto value, SDLoc at, EVT type) { return getConstantFP(value, at, type, true); }
auto __float(SDNode *constant) { return constant->getValueAPF(); }
auto __float(APFloat value) { return value; }
SDValue SelectionDAG::getUNDEF(EVT type) { return __leaf(ISD::UNDEF, type, nullptr); }
SDValue SelectionDAG::getPOISON(EVT type) { return getUNDEF(type); }
SDValue SelectionDAG::getRegister(unsigned name, EVT type) { return __leaf(ISD::Register, type, name); }
SDValue SelectionDAG::getValueType(EVT type) { return __leaf(ISD::VALUETYPE, MVT::Other, type); }
SDValue SelectionDAG::getBasicBlock(auto block) { return __leaf(ISD::BasicBlock, MVT::Other, block); }
SDValue SelectionDAG::getMCSymbol(auto symbol, EVT type) { return __leaf(ISD::MCSymbol, type, symbol); }
SDValue SelectionDAG::getFrameIndex(int index, EVT type, bool target = false) { return __leaf(target ? ISD::TargetFrameIndex : ISD::FrameIndex, type, index); }
SDValue SelectionDAG::getTargetFrameIndex(int index, EVT type) { return getFrameIndex(index, type, true); }
SDValue SelectionDAG::getTargetJumpTable(int index, EVT type, unsigned flags = 0) { return __leaf(ISD::TargetJumpTable, type, index, 0, flags); }
SDValue SelectionDAG::getTargetExternalSymbol(auto name, EVT type, unsigned flags = 0) { return __leaf(ISD::TargetExternalSymbol, type, name, 0, flags); }
SDValue SelectionDAG::getTargetGlobalAddress(auto global, SDLoc at, EVT type, int64_t offset = 0, unsigned flags = 0) {
  return __leaf(ISD::TargetGlobalAddress, type, global, offset, flags);
}
SDValue SelectionDAG::getTargetBlockAddress(auto block, EVT type, int64_t offset = 0, unsigned flags = 0) {
  return __leaf(ISD::TargetBlockAddress, type, block, offset, flags);
}
SDValue SelectionDAG::getTargetConstantPool(auto constant, EVT type, auto alignment = 0, int offset = 0, unsigned flags = 0) {
  return __leaf(ISD::TargetConstantPool, type, constant, offset, flags);
}
// The frame is not in the sample, so the slot gets a number that no other has.
SDValue SelectionDAG::CreateStackTemporary(auto size, auto alignment = 1) { return getFrameIndex(1000 + __size(), __pointerType()); }

SDValue SelectionDAG::getCopyToReg(SDValue chain, SDLoc at, unsigned to, SDValue value) {
  return __plain(ISD::CopyToReg, MVT::Other, chain, getRegister(to, value.getValueType()), value);
}
SDValue SelectionDAG::getCopyToReg(SDValue chain, SDLoc at, auto to, SDValue value, SDValue glue) {
  return __plain(ISD::CopyToReg, MVT::Other, MVT::Glue, chain, __is_node(to) ? to : getRegister(to, value.getValueType()), value, glue);
}
SDValue SelectionDAG::getCopyFromReg(SDValue chain, SDLoc at, unsigned from, EVT type) {
  return __plain(ISD::CopyFromReg, type, MVT::Other, chain, getRegister(from, type));
}
SDValue SelectionDAG::getCopyFromReg(SDValue chain, SDLoc at, unsigned from, EVT type, SDValue glue) {
  return __plain(ISD::CopyFromReg, type, MVT::Other, MVT::Glue, chain, getRegister(from, type), glue);
}

SDValue SelectionDAG::getBuildVector(EVT type, SDLoc at, ArrayRef<SDValue> lanes) { return getNode(ISD::BUILD_VECTOR, at, type, lanes); }
SDValue SelectionDAG::getSplatBuildVector(EVT type, SDLoc at, SDValue lane) {
  return getBuildVector(type, at, SmallVector<SDValue>(type.getVectorNumElements(), lane));
}
SDValue SelectionDAG::getSplat(EVT type, SDLoc at, SDValue lane) {
  return type.isScalableVector() ? getNode(ISD::SPLAT_VECTOR, at, type, lane) : getSplatBuildVector(type, at, lane);
}
SDValue SelectionDAG::getBitcast(EVT type, SDValue v) { return getNode(ISD::BITCAST, SDLoc(), type, v); }
SDValue SelectionDAG::getNOT(SDLoc at, SDValue v, EVT type) { return getNode(ISD::XOR, at, type, v, getAllOnesConstant(at, type)); }
SDValue SelectionDAG::__resize(unsigned extension, SDValue v, EVT type) {
  return getNode(type.bitsGT(v.getValueType()) ? extension : ISD::TRUNCATE, SDLoc(), type, v);
}
SDValue SelectionDAG::getZExtOrTrunc(SDValue v, SDLoc at, EVT type) { return __resize(ISD::ZERO_EXTEND, v, type); }
SDValue SelectionDAG::getSExtOrTrunc(SDValue v, SDLoc at, EVT type) { return __resize(ISD::SIGN_EXTEND, v, type); }
SDValue SelectionDAG::getAnyExtOrTrunc(SDValue v, SDLoc at, EVT type) { return __resize(ISD::ANY_EXTEND, v, type); }
SDValue SelectionDAG::getSelect(SDLoc at, EVT type, SDValue condition, SDValue a, SDValue b) {
  return getNode(condition.getValueType().isVector() ? ISD::VSELECT : ISD::SELECT, at, type, condition, a, b);
}
SDValue SelectionDAG::getMemBasePlusOffset(SDValue base, uint64_t offset, SDLoc at) {
  return getNode(ISD::ADD, at, base.getValueType(), base, getConstant(offset, at, base.getValueType()));
}

// The memory operand of a new access is that of another node, or else a slot on the stack.
struct __Slot {
  auto getWithOffset(int64_t offset) const { return __Slot(); }
};
namespace MachinePointerInfo {
auto getFixedStack(auto function, int index, int64_t offset = 0) { return __Slot(); }
}
SDValue SelectionDAG::getExtLoad(int extension, SDLoc at, EVT type, SDValue chain, SDValue address, auto memory, EVT stored, auto alignment = 0) {
  return __access(ISD::LOAD, {type, MVT::Other}, {chain, address, getUNDEF(address.getValueType())}, stored, memory,
                  type == stored ? ISD::NON_EXTLOAD : extension, false);
}
SDValue SelectionDAG::getLoad(EVT type, SDLoc at, SDValue chain, SDValue address, auto memory, auto alignment = 0) {
  return getExtLoad(ISD::NON_EXTLOAD, at, type, chain, address, memory, type);
}
SDValue SelectionDAG::getTruncStore(SDValue chain, SDLoc at, SDValue v, SDValue address, auto memory, EVT stored, auto alignment = 0) {
  return __access(ISD::STORE, MVT::Other, {chain, v, address, getUNDEF(address.getValueType())}, stored, memory, ISD::NON_EXTLOAD,
                  stored != v.getValueType());
}
SDValue SelectionDAG::getStore(SDValue chain, SDLoc at, SDValue v, SDValue address, auto memory, auto alignment = 0) {
  return getTruncStore(chain, at, v, address, memory, v.getValueType());
}
SDValue SelectionDAG::getMemIntrinsicNode(unsigned op, SDLoc at, SDVTList types, ArrayRef<SDValue> operands, EVT stored, auto memory,
                                          auto alignment = 0, auto flags = 0) {
  return __access(op, types, operands, stored, memory, ISD::NON_EXTLOAD, false);
}

// What getNode gives in place of a new node, if anything. Where LLVM may fold more, it is unknown.
SDValue __mayFold() { return __usually(SDValue(), "LLVM may simplify a new node in a way that is not modelled"); }
bool __isFixed(SDValue v) {
  return v.isUndef() || isIntOrFPConstant(v) || ISD::__isVectorMaker(v.getNode()) && all_of(v->ops(), __isFixed);
}

SDValue __foldConversion(unsigned op, EVT type, SDValue v) {
  unsigned inner = v.getOpcode();
  if (v.getValueType() == type) return v;
  if (isa<ConstantSDNode>(v) && op != ISD::BITCAST) {
    unsigned bits = type.getSizeInBits();
    bool is_signed = op == ISD::SIGN_EXTEND || op == ISD::ANY_EXTEND && __lowering()->isSExtCheaperThanZExt(v.getValueType(), type);
    return __dag().getConstant(is_signed ? v->getAPIntValue().sextOrTrunc(bits) : v->getAPIntValue().zextOrTrunc(bits), SDLoc(), type);
  }
  if (v.isUndef() && op != ISD::ZERO_EXTEND && op != ISD::SIGN_EXTEND) return __dag().getUNDEF(type);
  if (op == ISD::BITCAST) {
    if (inner == ISD::BITCAST) return __dag().getBitcast(type, v.getOperand(0));
    return isIntOrFPConstant(v) && !type.isVector() ? __mayFold() : SDValue();
  }
  if (__isFixed(v)) return __mayFold();
  if (op == ISD::TRUNCATE && (inner == ISD::TRUNCATE || ISD::isExtOpcode(inner))) return __dag().__resize(inner, v.getOperand(0), type);
  if (op == ISD::TRUNCATE) return SDValue();
  if (inner == op || inner == ISD::ZERO_EXTEND || op == ISD::ANY_EXTEND && inner == ISD::SIGN_EXTEND)
    return __dag().getNode(inner, SDLoc(), type, v.getOperand(0));
  if (inner != ISD::TRUNCATE || v.getOperand(0).getValueType() != type || op == ISD::SIGN_EXTEND) return SDValue();
  if (op == ISD::ANY_EXTEND) return v.getOperand(0);
  APInt dropped = APInt::getBitsSetFrom(type.getScalarSizeInBits(), v.getScalarValueSizeInBits());
  bool is_clear = v.getOperand(0).getOpcode() != ISD::AND && __dag().MaskedValueIsZero(v.getOperand(0), dropped);
  return is_clear ? v.getOperand(0) : SDValue();
}

SDValue __foldArithmetic(unsigned op, EVT type, SDValue a, SDValue b) {
  bool is_shift = op == ISD::SHL || op == ISD::SRL || op == ISD::SRA;
  if (a.isUndef() || b.isUndef()) return __mayFold();
  if (isa<ConstantSDNode>(a) && isa<ConstantSDNode>(b)) {
    APInt x = a->getAPIntValue(), y = b->getAPIntValue();
    if (is_shift && y.uge(x.getBitWidth())) return __mayFold();
    APInt z = op == ISD::ADD ? x + y : op == ISD::SUB ? x - y : op == ISD::MUL ? x * y : op == ISD::AND ? x & y : op == ISD::OR ? x | y
            : op == ISD::XOR ? x ^ y : op == ISD::SHL ? x.shl(y) : op == ISD::SRL ? x.lshr(y) : x.ashr(y);
    return __dag().getConstant(z, SDLoc(), type);
  }
  if (__isFixed(a) && __isFixed(b) || type.getScalarType() == MVT::i1) return __mayFold();
  if (__isFixed(a) && !is_shift && op != ISD::SUB) return __dag().getNode(op, SDLoc(), type, b, a);
  if (is_shift && isNullConstant(a)) return a;
  SDNode *constant = isConstOrConstSplat(b);
  if (!constant || op == ISD::MUL) return SDValue();
  if (constant->isZero()) return op == ISD::AND ? b : a;
  if (op == ISD::AND && constant->isAllOnes()) return a;
  return is_shift && constant->getAPIntValue().uge(type.getScalarSizeInBits()) ? __dag().getUNDEF(type) : SDValue();
}

SDValue SelectionDAG::FoldConstantArithmetic(unsigned op, SDLoc at, EVT type, ArrayRef<SDValue> operands) {
  if (!all_of(operands, __isFixed)) return SDValue();
  SDValue folded = __fold(op, type, operands);
  return folded ? folded : __mayFold();
}
bool SelectionDAG::isConstantValueOfAnyType(SDValue v) const {
  if (v.getOpcode() == ISD::GlobalAddress) return __usually(false, "whether a global counts as a constant is not modelled");
  return !v.isUndef() && __isFixed(v);
}

SDValue __fold(unsigned op, EVT type, ArrayRef<SDValue> operands) {
  if (operands.empty()) return SDValue();
  SDValue first = operands[0];
  switch (op) {
  case ISD::TokenFactor:
    if (operands.size() > 2) return SDValue();
    if (operands.size() == 1 || operands[1] == first || operands[1].getOpcode() == ISD::EntryToken) return first;
    return first.getOpcode() == ISD::EntryToken ? operands[1] : SDValue();
  case ISD::BITCAST: case ISD::TRUNCATE: case ISD::ANY_EXTEND: case ISD::ZERO_EXTEND: case ISD::SIGN_EXTEND:
    return __foldConversion(op, type, first);
  case ISD::ADD: case ISD::SUB: case ISD::MUL: case ISD::AND: case ISD::OR: case ISD::XOR: case ISD::SHL: case ISD::SRL: case ISD::SRA:
    return __foldArithmetic(op, type, first, operands[1]);
  case ISD::BUILD_VECTOR:
    if (all_of(operands, [](SDValue v) { return v.isUndef(); })) return __dag().getUNDEF(type);
    return all_of(operands, [](SDValue v) { return v.getOpcode() == ISD::EXTRACT_VECTOR_ELT; }) ? __mayFold() : SDValue();
  case ISD::SCALAR_TO_VECTOR:
    if (first.isUndef()) return __dag().getUNDEF(type);
    if (first.getOpcode() == ISD::EXTRACT_VECTOR_ELT && isNullConstant(first.getOperand(1)) && first.getOperand(0).getValueType() == type)
      return first.getOperand(0);
    return SDValue();
  case ISD::EXTRACT_VECTOR_ELT: case ISD::EXTRACT_SUBVECTOR: case ISD::INSERT_SUBVECTOR:
    if (op == ISD::EXTRACT_SUBVECTOR && first.getValueType() == type) return first;
    if (op == ISD::INSERT_SUBVECTOR) first = operands[1];
    switch (first.getOpcode()) {
    case ISD::UNDEF: case ISD::BUILD_VECTOR: case ISD::SPLAT_VECTOR: case ISD::CONCAT_VECTORS:
    case ISD::INSERT_VECTOR_ELT: case ISD::INSERT_SUBVECTOR: case ISD::EXTRACT_SUBVECTOR:
      return __mayFold();
    }
    return SDValue();
  case ISD::SELECT: case ISD::VSELECT:
    return __isFixed(first) || operands[1].isUndef() || operands[2].isUndef() || operands[1] == operands[2] ? __mayFold() : SDValue();
  }
  return all_of(operands, __isFixed) || first.isUndef() ? __mayFold() : SDValue();
}

bool SelectionDAGISel::runOnMachineFunction(MachineFunction &function) { return __start(); }
void SelectionDAGISel::ReplaceUses(auto old, auto with) { CurDAG->ReplaceAllUsesWith(old, with); }
void SelectionDAGISel::ReplaceUses(auto old, auto with, unsigned count) { CurDAG->ReplaceAllUsesOfValuesWith(old, with, count); }
void SelectionDAGISel::ReplaceNode(SDNode *old, SDNode *with) { CurDAG->ReplaceAllUsesWith(old, with); }
void SelectionDAGISel::InvalidateNodeId(SDNode *node) {}
void SelectionDAGISel::EnforceNodeIdInvariant(SDNode *node) {}
int SelectionDAGISel::getUninvalidatedNodeId(SDNode *node) { return node->getNodeId(); }
bool SelectionDAGISel::IsLegalToFold(SDValue v, SDNode *user, SDNode *root, CodeGenOptLevel level, bool skips_chains = false) {
  return level != CodeGenOptLevel::None && __dag().__canFold(v.getNode(), user, root, skips_chains);
}
bool SelectionDAGISel::mayRaiseFPException(SDNode *node) const {
  if (node->isMachineOpcode()) return __field(node->getMachineOpcode(), "mayRaiseFPException");
  return node->isStrictFPOpcode() || node->isTargetStrictFPOpcode();
}
bool SelectionDAGISel::__relaxes(SDNode *node) const {
  EVT type = node->getValueType(0);
  switch (node->getOpcode()) {
  case ISD::STRICT_FSETCC: case ISD::STRICT_FSETCCS: case ISD::STRICT_SINT_TO_FP: case ISD::STRICT_UINT_TO_FP:
  case ISD::STRICT_LRINT: case ISD::STRICT_LLRINT: case ISD::STRICT_LROUND: case ISD::STRICT_LLROUND:
    type = node->getOperand(1).getValueType();
  }
  return !TLI->isStrictFPEnabled() && TLI->getOperationAction(node->getOpcode(), type) == TargetLoweringBase::Expand;
}
