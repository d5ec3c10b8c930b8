// What LLVM knows of the bits of a value, for the operations that the DAG itself does not model.

KnownBits __unmodelled(SDValue v) {
  return __usually(KnownBits(v.getScalarValueSizeInBits()), "LLVM may know more about the bits of a node than tdls does");
}
APInt __allLanes(SDValue v) { return APInt::getAllOnes(v.getValueType().isFixedLengthVector() ? v.getValueType().getVectorNumElements() : 1); }
bool __isOfTarget(SDValue v) {
  return v->isTargetOpcode() || v.getOpcode() == ISD::INTRINSIC_WO_CHAIN || v.getOpcode() == ISD::INTRINSIC_W_CHAIN;
}

void TargetLowering::computeKnownBitsForTargetNode(SDValue v, KnownBits &known, APInt lanes, auto dag, unsigned depth = 0) const {
  known = __has_lowering() ? KnownBits(known.getBitWidth()) : __unmodelled(v);
}
auto TargetLowering::getTargetConstantFromLoad(SDNode *load) const { return nullptr; }
unsigned TargetLowering::ComputeNumSignBitsForTargetNode(SDValue v, APInt lanes, auto dag, unsigned depth = 0) const {
  return __has_lowering() ? 1 : __usually(1, "LLVM may know more sign bits of a node than tdls does");
}

// Whether nothing is known of any part of a value.
bool __isBlind(SDValue v) {
  if (v.getOpcode() == ISD::BITCAST || v.getOpcode() == ISD::EXTRACT_SUBVECTOR) return __isBlind(v.getOperand(0));
  return v.getOpcode() == ISD::CopyFromReg || ISD::isNormalLoad(v.getNode()) && __dag().computeKnownBits(v).isUnknown();
}

KnownBits __otherKnownBits(SDValue v, unsigned depth) {
  unsigned width = v.getScalarValueSizeInBits();
  KnownBits known(width);
  auto operand = [=](unsigned i) { return __dag().computeKnownBits(v.getOperand(i), depth + 1); };
  if (v->isMachineOpcode()) return known;
  if (__isOfTarget(v)) {
    if (!v.getValueType().isScalableVector()) __lowering()->computeKnownBitsForTargetNode(v, known, __allLanes(v), __dag(), depth);
    return known;
  }
  switch (v.getOpcode()) {
  case ISD::ConstantFP:
    return KnownBits::makeConstant(v->__bits());
  case ISD::LOAD:
    if (v.getResNo() == 0 && __lowering()->getTargetConstantFromLoad(v.getNode())) break;
    if (v.getResNo() == 0 && ISD::isZEXTLoad(v.getNode())) known.Zero.setBitsFrom(v->getMemoryVT().getScalarSizeInBits());
    return known;
  case ISD::STORE: case ISD::CopyFromReg: case ISD::Register: case ISD::FP_TO_SINT: case ISD::FP_TO_UINT:
  case ISD::GlobalAddress: case ISD::TargetGlobalAddress: case ISD::TargetGlobalTLSAddress: case ISD::TargetExternalSymbol:
  case ISD::TargetConstantPool: case ISD::TargetJumpTable: case ISD::TargetBlockAddress: case ISD::MCSymbol:
  case ISD::FADD: case ISD::FSUB: case ISD::FMUL: case ISD::FDIV: case ISD::FP_ROUND: case ISD::FP_EXTEND:
    return known;
  case ISD::FrameIndex: case ISD::TargetFrameIndex:
    known.Zero.setLowBits(4);
    return __usually(known, "the alignment of a stack slot is not in the sample");
  case ISD::AssertAlign:
    known = __dag().computeKnownBits(v.getOperand(0), depth);
    known.Zero.setLowBits(Log2(v->getAlign()));
    return known;
  case ISD::SETCC:
    if (__lowering()->getBooleanContents(v.getOperand(0).getValueType()) == TargetLoweringBase::ZeroOrOneBooleanContent) known.Zero.setBitsFrom(1);
    return known;
  case ISD::BITCAST:
    if (v.getOperand(0).getScalarValueSizeInBits() == width) return operand(0);
    [[fallthrough]];
  case ISD::EXTRACT_SUBVECTOR:
    return __isBlind(v.getOperand(0)) ? known : __unmodelled(v);
  case ISD::EXTRACT_VECTOR_ELT: {
    SDValue vector = v.getOperand(0);
    if (__isBlind(vector) || depth + 1 >= SelectionDAG::MaxRecursionDepth) return known;
    if (!isa<ConstantSDNode>(v.getOperand(1)) || vector.getScalarValueSizeInBits() != width) break;
    unsigned lane = v.getConstantOperandVal(1), lanes = vector.getValueType().getVectorMinNumElements();
    if (lane >= lanes) break;
    if (vector.getOpcode() == ISD::BUILD_VECTOR) return __dag().computeKnownBits(vector.getOperand(lane), depth + 2).trunc(width);
    if (vector.getOpcode() != ISD::BITCAST || !vector.getOperand(0).getValueType().isScalarInteger()) break;
    known = __dag().computeKnownBits(vector.getOperand(0), depth + 2);
    unsigned low = width * (DataLayout().isLittleEndian() ? lane : lanes - 1 - lane);
    return KnownBits(known.Zero.extractBits(width, low), known.One.extractBits(width, low));
  }
  case ISD::BUILD_PAIR:
    return operand(1).concat(operand(0));
  case ISD::BSWAP:
    known = operand(0);
    return KnownBits(known.Zero.byteSwap(), known.One.byteSwap());
  case ISD::ROTL: case ISD::ROTR:
    if (SDNode *amount = isConstOrConstSplat(v.getOperand(1))) {
      unsigned left = amount->getZExtValue() % width;
      if (v.getOpcode() == ISD::ROTR) left = width - left;
      known = operand(0);
      return KnownBits(known.Zero.rotl(left), known.One.rotl(left));
    }
    return known;
  case ISD::CTLZ: case ISD::CTLZ_ZERO_UNDEF: case ISD::CTTZ: case ISD::CTTZ_ZERO_UNDEF: case ISD::CTPOP:
    if (!operand(0).isUnknown()) break;
    known.Zero.setBitsFrom(bit_width(width));
    return known;
  }
  return __unmodelled(v);
}

unsigned SelectionDAG::ComputeNumSignBits(SDValue v, unsigned depth = 0) const {
  unsigned width = v.getScalarValueSizeInBits(), least = 1;
  if (isa<ConstantSDNode>(v)) return v->getAPIntValue().getNumSignBits();
  if (depth >= MaxRecursionDepth) return 1;
  auto operand = [=](unsigned i) { return __dag().ComputeNumSignBits(v.getOperand(i), depth + 1); };
  auto named = [=]() { return v.getOperand(1)->getVT().getScalarSizeInBits(); };
  switch (v.getOpcode()) {
  case ISD::AssertSext: return width - named() + 1;
  case ISD::AssertZext: return width - named();
  case ISD::SIGN_EXTEND_INREG: return std::max<unsigned>(width - named() + 1, operand(0));
  case ISD::SIGN_EXTEND: return width - v.getOperand(0).getScalarValueSizeInBits() + operand(0);
  case ISD::SELECT: case ISD::VSELECT: return std::min(operand(1), operand(2));
  case ISD::SELECT_CC: return std::min(operand(2), operand(3));
  case ISD::AND: case ISD::OR: case ISD::XOR:
    least = std::min(operand(0), operand(1));
    break;
  case ISD::SRA:
    if (SDNode *amount = isConstOrConstSplat(v.getOperand(1))) return std::min<uint64_t>(width, operand(0) + amount->getZExtValue());
    if (!computeKnownBits(v.getOperand(1), depth + 1).One.isZero()) return __usually(1, "the least amount of a shift is not modelled");
    return operand(0);
  case ISD::SHL:
    if (operand(0) == 1 && !ISD::isExtOpcode(v.getOperand(0).getOpcode())) break;
    if (SDNode *amount = isConstOrConstSplat(v.getOperand(1)); amount && !ISD::isExtOpcode(v.getOperand(0).getOpcode())) {
      if (amount->getZExtValue() < operand(0)) return operand(0) - amount->getZExtValue();
      break;
    }
    return __usually(1, "the sign bits of this shift are not modelled");
  case ISD::ADD: case ISD::SUB:
    if (operand(0) == 1 || operand(1) == 1) return 1;
    if (v.getOpcode() == ISD::ADD ? isAllOnesConstant(v.getOperand(1)) : isNullConstant(v.getOperand(0)))
      return __usually(1, "the sign bits of a decrement or negation are not modelled");
    return std::min(operand(0), operand(1)) - 1;
  case ISD::MUL:
    least = operand(0) + operand(1);
    return operand(0) == 1 || operand(1) == 1 || least < width + 2 ? 1 : least - width - 1;
  case ISD::TRUNCATE:
    least = v.getOperand(0).getScalarValueSizeInBits() - width;
    if (operand(0) > least) return operand(0) - least;
    least = 1;
    break;
  case ISD::SETCC:
    if (__lowering()->getBooleanContents(v.getOperand(0).getValueType()) == TargetLoweringBase::ZeroOrNegativeOneBooleanContent) return width;
    break;
  case ISD::LOAD:
    if (v.getResNo() == 0 && v->getExtensionType() == ISD::SEXTLOAD) return width - v->getMemoryVT().getScalarSizeInBits() + 1;
    break;
  case ISD::CopyFromReg: case ISD::UNDEF: case ISD::ZERO_EXTEND: case ISD::ANY_EXTEND: case ISD::SRL: case ISD::BSWAP:
  case ISD::CTLZ: case ISD::CTTZ: case ISD::CTPOP: case ISD::FrameIndex: case ISD::FP_TO_SINT: case ISD::FP_TO_UINT:
    break;
  default:
    if (!__isOfTarget(v)) return __usually(1, "LLVM may know more sign bits of a node than tdls does");
    if (!v.getValueType().isScalableVector()) least = std::max(1u, __lowering()->ComputeNumSignBitsForTargetNode(v, __allLanes(v), __dag(), depth));
  }
  return std::max(least, computeKnownBits(v, depth).countMinSignBits());
}
unsigned SelectionDAG::ComputeNumSignBits(SDValue v, APInt lanes, unsigned depth = 0) const {
  return lanes.isAllOnes() ? ComputeNumSignBits(v, depth) : __usually(1, "the sign bits of single lanes are not modelled");
}
