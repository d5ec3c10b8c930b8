// Value types and nodes, as the interpreter runs them.

namespace ISD {
// From the lowest bit: equal, greater, less, unordered, and "NaN does not matter".
enum CondCode {
  SETFALSE, SETOEQ, SETOGT, SETOGE, SETOLT, SETOLE, SETONE, SETO,
  SETUO, SETUEQ, SETUGT, SETUGE, SETULT, SETULE, SETUNE, SETTRUE,
  SETFALSE2, SETEQ, SETGT, SETGE, SETLT, SETLE, SETNE, SETTRUE2, SETCC_INVALID
};
enum LoadExtType { NON_EXTLOAD, EXTLOAD, SEXTLOAD, ZEXTLOAD };
enum MemIndexedMode { UNINDEXED, PRE_INC, PRE_DEC, POST_INC, POST_DEC, LAST_INDEXED_MODE };
enum MemIndexType { SIGNED_SCALED, UNSIGNED_SCALED };

bool isSignedIntSetCC(CondCode c) { return SETGT <= c && c <= SETLE; }
bool isUnsignedIntSetCC(CondCode c) { return SETUGT <= c && c <= SETULE; }
bool isIntEqualitySetCC(CondCode c) { return c == SETEQ || c == SETNE; }
CondCode getSetCCSwappedOperands(CondCode c) { return (c & 6) == 2 || (c & 6) == 4 ? c ^ 6 : c; }
CondCode getSetCCInverse(CondCode c, EVT type) { return type.isInteger() || c >= SETFALSE2 ? c ^ 7 : c ^ 15; }

bool __isLoad(SDNode *n, LoadExtType kind) { return isa<LoadSDNode>(n) && n->getExtensionType() == kind; }
bool isBitwiseLogicOp(unsigned op) { return op == ISD::AND || op == ISD::OR || op == ISD::XOR; }
bool isExtOpcode(unsigned op) { return op == ISD::ANY_EXTEND || op == ISD::ZERO_EXTEND || op == ISD::SIGN_EXTEND; }
bool isBuildVectorOfConstantSDNodes(SDNode *n) {
  return n->getOpcode() == ISD::BUILD_VECTOR && all_of(n->ops(), [](SDValue v) { return v.isUndef() || isa<ConstantSDNode>(v); });
}
bool isBuildVectorOfConstantFPSDNodes(SDNode *n) {
  return n->getOpcode() == ISD::BUILD_VECTOR && all_of(n->ops(), [](SDValue v) { return v.isUndef() || isa<ConstantFPSDNode>(v); });
}
bool isNON_EXTLoad(SDNode *n) { return __isLoad(n, NON_EXTLOAD); }
bool isEXTLoad(SDNode *n) { return __isLoad(n, EXTLOAD); }
bool isSEXTLoad(SDNode *n) { return __isLoad(n, SEXTLOAD); }
bool isZEXTLoad(SDNode *n) { return __isLoad(n, ZEXTLOAD); }
bool isUNINDEXEDLoad(SDNode *n) { return isa<LoadSDNode>(n) && n->isUnindexed(); }
bool isUNINDEXEDStore(SDNode *n) { return isa<StoreSDNode>(n) && n->isUnindexed(); }
bool isNormalLoad(SDNode *n) { return isNON_EXTLoad(n) && n->isUnindexed(); }
bool isNormalStore(SDNode *n) { return isUNINDEXEDStore(n) && !n->isTruncatingStore(); }

bool __isVectorMaker(SDNode *n) { return n->getOpcode() == ISD::BUILD_VECTOR || n->getOpcode() == ISD::SPLAT_VECTOR; }
bool __allLanesAre(SDNode *n, int64_t wanted, bool splat_too) {
  while (n->getOpcode() == ISD::BITCAST) n = n->getOperand(0).getNode();
  if (!(splat_too ? __isVectorMaker(n) : n->getOpcode() == ISD::BUILD_VECTOR)) return false;
  bool any = false;
  for (SDValue lane : n->ops()) {
    if (lane.isUndef()) continue;
    if (!isIntOrFPConstant(lane)) return false;
    if (lane->__bits().trunc(n->getValueType(0).getScalarSizeInBits()).getSExtValue() != wanted) return false;
    any = true;
  }
  return any;
}
bool isBuildVectorAllOnes(SDNode *n) { return __allLanesAre(n, -1, false); }
bool isBuildVectorAllZeros(SDNode *n) { return __allLanesAre(n, 0, false); }
bool isConstantSplatVectorAllOnes(SDNode *n, bool build_only = false) { return __allLanesAre(n, -1, !build_only); }
bool isConstantSplatVectorAllZeros(SDNode *n, bool build_only = false) { return __allLanesAre(n, 0, !build_only); }
bool isConstantSplatVector(SDNode *n, APInt &value) {
  if (!__isVectorMaker(n)) return false;
  SDValue lane = n->getSplatValue();
  if (!lane || lane.isUndef()) return __usually(false, "a vector whose lanes differ is not modelled as a splat");
  if (!isIntOrFPConstant(lane)) return false;
  value = lane->__bits().trunc(n->getValueType(0).getScalarSizeInBits());
  return true;
}
}

struct EVT {
  auto __size(uint64_t least) const { if (isScalableVector()) return ElementCount(least, true); return least; }
  auto getSizeInBits() const { return __size(__leastSize()); }
  auto getStoreSize() const { return __size(divideCeil(__leastSize(), 8)); }
  auto getStoreSizeInBits() const { return __size(alignTo(__leastSize(), 8)); }
  uint64_t getFixedSizeInBits() const { return __leastSize(); }
  uint64_t getScalarStoreSize() const { return divideCeil(getScalarSizeInBits(), 8); }
  ElementCount getVectorElementCount() const { return ElementCount(getVectorMinNumElements(), isScalableVector()); }
  bool isRISCVVectorTuple() const { return __field(*this, "isRISCVVecTuple"); }
  unsigned getRISCVVectorTupleNumFields() const { return __field(*this, "NF"); }
  bool isExtended() const { return !isSimple(); }
  bool isScalarInteger() const { return isInteger() && !isVector(); }
  bool isFixedLengthVector() const { return isVector() && !isScalableVector(); }
  bool isByteSized() const { return __leastSize() % 8 == 0; }
  bool isPow2VectorType() const { return isPowerOf2_32(getVectorMinNumElements()); }
  bool __isVectorOf(unsigned bits) const { return isFixedLengthVector() && __leastSize() == bits; }
  bool is16BitVector() const { return __isVectorOf(16); }
  bool is32BitVector() const { return __isVectorOf(32); }
  bool is64BitVector() const { return __isVectorOf(64); }
  bool is128BitVector() const { return __isVectorOf(128); }
  bool is256BitVector() const { return __isVectorOf(256); }
  bool is512BitVector() const { return __isVectorOf(512); }
  bool bitsEq(EVT other) const { return __leastSize() == other.__leastSize(); }
  bool bitsLT(EVT other) const { return __leastSize() < other.__leastSize(); }
  bool bitsGT(EVT other) const { return other.bitsLT(*this); }
  bool bitsLE(EVT other) const { return !bitsGT(other); }
  bool bitsGE(EVT other) const { return !bitsLT(other); }
  EVT changeVectorElementType(EVT element) const { return EVT::getVectorVT(element, getVectorElementCount()); }
  EVT changeVectorElementTypeToInteger() const { return changeVectorElementType(EVT::getIntegerVT(getScalarSizeInBits())); }
  EVT changeTypeToInteger() const { return isVector() ? changeVectorElementTypeToInteger() : EVT::getIntegerVT(__leastSize()); }
  EVT getHalfNumVectorElementsVT() const { return EVT::getVectorVT(getScalarType(), getVectorMinNumElements() / 2, isScalableVector()); }
  EVT getDoubleNumVectorElementsVT() const { return EVT::getVectorVT(getScalarType(), getVectorMinNumElements() * 2, isScalableVector()); }
};

// Any other method of an SDValue is that of its node.
struct SDValue {
  bool isOperandOf(SDNode *user) const { return is_contained(user->ops(), *this); }
  auto getValueSizeInBits() const { return getValueType().getSizeInBits(); }
  uint64_t getScalarValueSizeInBits() const { return getValueType().getScalarSizeInBits(); }
};

// With the methods of all its subclasses.
struct SDNode {
  auto use_begin() const { return uses().begin(); }
  static auto use_end() { return nullptr; }
  auto user_begin() const { return users().begin(); }
  auto user_end() const { return users().end(); }
  auto op_begin() const { return ops().begin(); }
  auto op_end() const { return ops().end(); }
  bool isOnlyUserOf(SDNode *used) const {
    for (SDNode *user : used->users()) if (user != *this) return false;
    return !used->use_empty();
  }
  bool isUndef() const { return getOpcode() == ISD::UNDEF || getOpcode() == ISD::POISON; }
  bool isAnyAdd() const { return getOpcode() == ISD::ADD || getOpcode() == ISD::PTRADD; }
  auto getValueSizeInBits(unsigned result) const { return getValueType(result).getSizeInBits(); }
  uint64_t getConstantOperandVal(unsigned i) const { return getOperand(i)->getZExtValue(); }
  APInt getConstantOperandAPInt(unsigned i) const { return getOperand(i)->getAPIntValue(); }
  SDLoc getDebugLoc() const { return SDLoc(); }
  SDNodeFlags getFlags() const { return SDNodeFlags(__flags(), __hasMemory() && __hasTargetFlags()); }
  auto getSize() const { return getMemoryVT().getStoreSize(); }
  auto getSizeInBits() const { return getMemoryVT().getStoreSizeInBits(); }
  bool isIndexScaled() const { return !isOneConstant(getScale()); }
  SDValue getVal() const { return getOperand(getOpcode() == ISD::ATOMIC_STORE ? 1 : 2); }
  int64_t getSrcValueOffset() const { return __usually(0, "the offset of a memory operand is not in the sample"); }
  int getSplatIndex() const { for (int lane : getMask()) if (lane >= 0) return lane; return 0; }
  bool isSplat() const {
    int first = -1;
    for (int lane : getMask()) if (lane >= 0) { if (first >= 0 && lane != first) return false; first = lane; }
    return true;
  }
  void setFlags(SDNodeFlags flags) { __setFlags(flags.Bits); }
  void setNodeId(int id) {}
  int getNodeId() const { return __usually(-1, "the numbers of nodes are not modelled"); }
  auto value_begin() const { return values().begin(); }
  auto value_end() const { return values().end(); }
  SDNode *getGluedNode() const {
    if (getNumOperands() && ops().back().getValueType() == MVT::Glue) return ops().back().getNode();
    return nullptr;
  }
  bool isOperandOf(SDNode *user) const { return is_contained(users(), user); }
  bool hasPredecessor(SDNode *earlier) const { return earlier != *this && __reaches(earlier); }
  bool isPredecessorOf(SDNode *later) const { return later->hasPredecessor(*this); }
  // A search that later calls take up again. The nodes too low to reach the goal wait for them.
  static bool hasPredecessorHelper(SDNode *goal, auto &seen, auto &pending, unsigned most = 0, bool prunes = false) {
    SmallVector<SDNode *> waiting;
    while (!pending.empty() && !seen.contains(goal)) {
      SDNode *node = pending.pop_back_val();
      if (node->__height() <= goal->__height()) waiting.push_back(node);
      else for (SDValue operand : node->ops()) if (seen.insert(operand.getNode()).second) pending.push_back(operand.getNode());
    }
    pending.append(waiting);
    return seen.contains(goal);
  }
  auto getConstantIntValue() const { return *this; }
  auto getConstantFPValue() const { return *this; }
  Align getAlignValue() const { return getZExtValue(); }
  bool isMachineConstantPoolEntry() const { return __usually(false, "the kind of a constant in the pool is not in the sample"); }

  APInt __bits() const { return __isFloat() ? getValueAPF().bitcastToAPInt() : getAPIntValue(); }
  bool isZero() const { return __isFloat() ? getValueAPF().isZero() : getAPIntValue().isZero(); }
  bool isOne() const { return getAPIntValue().isOne(); }
  bool isAllOnes() const { return getAPIntValue().isAllOnes(); }
  bool isMinSignedValue() const { return getAPIntValue().isMinSignedValue(); }
  bool isMaxSignedValue() const { return getAPIntValue().isMaxSignedValue(); }
  uint64_t getLimitedValue(uint64_t limit = ~0ull) const { return getAPIntValue().getLimitedValue(limit); }
  bool isNegative() const { return getValueAPF().isNegative(); }
  bool isNaN() const { return getValueAPF().isNaN(); }
  bool isInfinity() const { return getValueAPF().isInfinity(); }
  bool isExactlyValue(auto value) const { return getValueAPF().isExactlyValue(value); }

  int getMaskElt(unsigned lane) const { return getMask()[lane]; }
  SDValue getSplatValue() const {
    SDValue found;
    for (SDValue lane : ops()) {
      if (lane.isUndef()) continue;
      if (found && found != lane) return SDValue();
      found = lane;
    }
    return found ? found : getOperand(0);
  }
  bool __repeatsAfter(unsigned lanes) const {
    for (unsigned i = lanes; i < getNumOperands(); ++i) if (getOperand(i) != getOperand(i - lanes)) return false;
    return true;
  }
  // Finds the shortest run of bits, of at least 8 and at least `least`, that fills the vector.
  bool isConstantSplat(APInt &value, APInt &undefined, unsigned &width, bool &has_undefined,
                       unsigned least = 0, bool big_endian = false) const {
    unsigned lanes = getNumOperands(), lane_bits = getValueType(0).getScalarSizeInBits();
    if (least > lanes * lane_bits) return false;
    for (SDValue lane : ops()) if (!lane.isUndef() && !isIntOrFPConstant(lane)) return false;
    if (least < 8) least = 8;
    while (lanes % 2 == 0 && lanes / 2 * lane_bits >= least && __repeatsAfter(lanes / 2)) lanes /= 2;
    value = APInt(lanes * lane_bits, 0);
    for (unsigned i = 0; i < lanes; ++i) {
      APInt lane = getOperand(big_endian ? lanes - 1 - i : i)->__bits().trunc(lane_bits);
      value |= lane.zext(lanes * lane_bits).shl(i * lane_bits);
    }
    for (width = lanes * lane_bits; width / 2 >= least && value.rotl(width / 2) == value; width /= 2)
      value = value.trunc(width / 2);
    undefined = APInt(width, 0);
    has_undefined = false;
    return true;
  }
  SDNode *getConstantSplatNode() const { return dyn_cast_or_null<ConstantSDNode>(getSplatValue()); }
  SDNode *getConstantFPSplatNode() const { return dyn_cast_or_null<ConstantFPSDNode>(getSplatValue()); }

  bool __stores() const { return getOpcode() == ISD::STORE || getOpcode() == ISD::MSTORE || getOpcode() == ISD::ATOMIC_STORE; }
  SDValue getChain() const { return getOperand(0); }
  auto getValue() const {
    if (isa<ConstantSDNode>(*this)) return getAPIntValue();
    return __stores() ? getOperand(1) : __usually(SDValue(), "a sample has no IR values");
  }
  bool __isScattered() const { return isa<MaskedGatherScatterSDNode>(*this) || isTargetOpcode() && getNumOperands() == 6; }
  SDValue getPassThru() const { return getOperand(__isScattered() ? 1 : 4); }
  SDValue getScale() const { return getOperand(5); }
  auto getIndex() const { return __isScattered() ? getOperand(4) : __usually(0, "the index is not in the sample"); }
  auto getMask() const { return getOperand(__isScattered() ? 2 : __stores() ? 4 : 3); }
  unsigned __AddrSpace() const { return getAddressSpace(); }
  auto memoperands() const { return __hasMemory() ? std::make_tuple(*this) : __usually(std::make_tuple(), "the memory of a machine node is not known"); }
  bool readMem() const { return getOpcode() != ISD::STORE && __isLoad(); }
  bool writeMem() const { return getOpcode() != ISD::LOAD && __isStore(); }
  bool __isLoad() const { return getOpcode() == ISD::LOAD || getOpcode() == ISD::ATOMIC_LOAD || __usually(false, "the sample does not say whether the node reads"); }
  bool __isStore() const { return __stores() || getOpcode() != ISD::ATOMIC_LOAD && __usually(false, "the sample does not say whether the node writes"); }
  SDValue getBasePtr() const { return getOperand(isa<MaskedGatherScatterSDNode>(*this) ? 3 : __stores() ? 2 : 1); }
  SDValue getOffset() const { return isa<LSBaseSDNode, MaskedLoadStoreSDNode>(*this) ? getOperand(__stores() ? 3 : 2) : __usually(0, "the offset is not in the sample"); }
  bool isUnindexed() const { return getAddressingMode() == ISD::UNINDEXED; }
  bool isIndexed() const { return !isUnindexed(); }
  bool isAtomic() const { return getSuccessOrdering() != AtomicOrdering::NotAtomic; }
  bool isUnordered() const { return !isVolatile() && getSuccessOrdering() <= AtomicOrdering::Unordered; }
  bool isSimple() const { return !isVolatile() && !isAtomic(); }
};

struct SDUse {
  SDNode *User;
  unsigned Number;
  SDUse(SDNode *user, unsigned number) : User(user), Number(number) {}
  SDNode *getUser() const { return User; }
  unsigned getOperandNo() const { return Number; }
  SDValue get() const { return User->getOperand(Number); }
  bool operator==(SDValue other) const { return get() == other; }
  bool operator!=(SDValue other) const { return get() != other; }
};

struct HandleSDNode {
  // A user of its own follows the value when that is replaced.
  SDValue Holder;
  HandleSDNode(SDValue held) : Holder(__dag().__plain(ISD::HANDLENODE, MVT::Glue, held)) {}
  SDValue getValue() const { return Holder.getOperand(0); }
};

// The bits are in the order in which the DAG keeps them.
struct SDNodeFlags {
  enum { None = 0,
         NoUnsignedWrap = 1 << 0,
         NoSignedWrap = 1 << 1,
         Exact = 1 << 2,
         Disjoint = 1 << 3,
         SameSign = 1 << 4,
         NonNeg = 1 << 5,
         InBounds = 1 << 6,
         NoNaNs = 1 << 7,
         NoInfs = 1 << 8,
         NoSignedZeros = 1 << 9,
         AllowReciprocal = 1 << 10,
         AllowContract = 1 << 11,
         ApproximateFuncs = 1 << 12,
         AllowReassociation = 1 << 13,
         NoFPExcept = 1 << 14,
  };
  unsigned Bits;
  bool __OfTarget;
  SDNodeFlags(unsigned bits = 0, bool of_target = false) : Bits(bits), __OfTarget(of_target) {}
  // A node is its own memory operand, whose flags are asked for so. Those of LLVM take 6 bits.
  unsigned operator&(unsigned flag) const {
    if (flag >= 64 && !__OfTarget) return 0;
    return __usually(flag >= 64 ? flag : 0, "the flags of a memory operand are not in the sample");
  }
  void __set(unsigned flag, bool on) { Bits = on ? Bits | flag : Bits & ~flag; }
  bool hasNoUnsignedWrap() const { return Bits & NoUnsignedWrap; }
  bool hasNoSignedWrap() const { return Bits & NoSignedWrap; }
  bool hasExact() const { return Bits & Exact; }
  bool hasDisjoint() const { return Bits & Disjoint; }
  bool hasSameSign() const { return Bits & SameSign; }
  bool hasNonNeg() const { return Bits & NonNeg; }
  bool hasInBounds() const { return Bits & InBounds; }
  bool hasNoNaNs() const { return Bits & NoNaNs; }
  bool hasNoInfs() const { return Bits & NoInfs; }
  bool hasNoSignedZeros() const { return Bits & NoSignedZeros; }
  bool hasAllowReciprocal() const { return Bits & AllowReciprocal; }
  bool hasAllowContract() const { return Bits & AllowContract; }
  bool hasApproximateFuncs() const { return Bits & ApproximateFuncs; }
  bool hasAllowReassociation() const { return Bits & AllowReassociation; }
  bool hasNoFPExcept() const { return Bits & NoFPExcept; }
  void setNoUnsignedWrap(bool on) { __set(NoUnsignedWrap, on); }
  void setNoSignedWrap(bool on) { __set(NoSignedWrap, on); }
  void setDisjoint(bool on) { __set(Disjoint, on); }
  void setNoFPExcept(bool on) { __set(NoFPExcept, on); }
};

bool isIntOrFPConstant(SDValue v) { return isa<ConstantSDNode, ConstantFPSDNode>(v); }
bool isNullConstant(SDValue v) { return isa<ConstantSDNode>(v) && v->isZero(); }
bool isOneConstant(SDValue v) { return isa<ConstantSDNode>(v) && v->isOne(); }
bool isAllOnesConstant(SDValue v) { return isa<ConstantSDNode>(v) && v->isAllOnes(); }
bool isMinSignedConstant(SDValue v) { return isa<ConstantSDNode>(v) && v->isMinSignedValue(); }
bool isNullFPConstant(SDValue v) { return isa<ConstantFPSDNode>(v) && v->getValueAPF().isPosZero(); }
bool isNullConstantOrUndef(SDValue v) { return v.isUndef() || isNullConstant(v); }
SDValue peekThroughBitcasts(SDValue v) { return v.getOpcode() == ISD::BITCAST ? peekThroughBitcasts(v.getOperand(0)) : v; }
SDNode *isConstOrConstSplat(SDValue v) {
  if (!ISD::__isVectorMaker(v.getNode())) return dyn_cast<ConstantSDNode>(v);
  for (SDValue lane : v->ops())
    if (lane != v.getOperand(0) || lane.getValueType() != v.getValueType().getScalarType()) return nullptr;
  return dyn_cast<ConstantSDNode>(v.getOperand(0));
}
SDValue peekThroughOneUseBitcasts(SDValue v) {
  return v.getOpcode() == ISD::BITCAST && v.getOperand(0).hasOneUse() ? peekThroughOneUseBitcasts(v.getOperand(0)) : v;
}
bool isBitwiseNot(SDValue v) {
  if (v.getOpcode() != ISD::XOR) return false;
  SDValue mask = peekThroughBitcasts(v.getOperand(1));
  return isAllOnesConstant(mask) || ISD::isConstantSplatVectorAllOnes(mask.getNode());
}
