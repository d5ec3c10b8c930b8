// The operands of inline assembly.

namespace InlineAsm {
// From the lowest bit: the kind in 3, the number of registers in 13, a detail in 15, and whether
// that detail is the operand to which this one is tied.
struct Flag {
  unsigned Bits;
  Flag(unsigned bits = 0) : Bits(bits) {}
  Flag(unsigned kind, unsigned count) : Bits(kind | count << 3) {}
  operator unsigned() const { return Bits; }
  unsigned getKind() const { return Bits & 7; }
  bool isRegUseKind() const { return getKind() == 1; }
  bool isRegDefKind() const { return getKind() == 2; }
  bool isRegDefEarlyClobberKind() const { return getKind() == 3; }
  bool isClobberKind() const { return getKind() == 4; }
  bool isImmKind() const { return getKind() == 5; }
  bool isMemKind() const { return getKind() == 6; }
  bool isFuncKind() const { return getKind() == 7; }
  unsigned getNumOperandRegisters() const { return Bits >> 3 & 0x1fff; }
  unsigned getMemoryConstraintID() const { return Bits >> 16 & 0x7fff; }
  bool isUseOperandTiedToDef(unsigned &index) const {
    if (Bits >> 31) index = getMemoryConstraintID();
    return Bits >> 31;
  }
  bool hasRegClassConstraint(unsigned &number) const {
    unsigned stored = Bits >> 31 ? 0 : Bits >> 16 & 0x3fff;
    if (stored) number = stored - 1;
    return stored;
  }
  void setMatchingOp(unsigned index) { Bits |= 1u << 31 | index << 16; }
  void setRegClass(unsigned number) { Bits |= (number + 1) << 16; }
};
}

bool SelectionDAGISel::SelectInlineAsmMemoryOperand(SDValue address, unsigned constraint, std::vector<SDValue> &parts) { return true; }

// Each address becomes the operands that the target makes of it.
void SelectionDAGISel::SelectInlineAsmMemoryOperands(std::vector<SDValue> &operands, SDLoc location) {
  std::vector<InlineAsm::Flag> groups;
  for (unsigned at = 4; at < operands.size() && operands[at].getValueType() != MVT::Glue;) {
    InlineAsm::Flag flag(operands[at]->getZExtValue());
    groups.push_back(flag);
    if (flag.isMemKind() || flag.isFuncKind()) {
      unsigned tied;
      unsigned constraint = (flag.isUseOperandTiedToDef(tied) ? groups[tied] : flag).getMemoryConstraintID();
      std::vector<SDValue> parts;
      if (SelectInlineAsmMemoryOperand(operands[at + 1], constraint, parts)) report_fatal_error("no address fits");
      flag = InlineAsm::Flag(flag.getKind() | parts.size() << 3 | constraint << 16);
      operands[at] = CurDAG->getTargetConstant(flag.Bits, location, MVT::i32);
      operands.__splice(at + 1, 1, parts);
    }
    at += 1 + flag.getNumOperandRegisters();
  }
}

void SelectionDAGISel::__selectMemoryOperands(SDNode *node) {
  std::vector<SDValue> operands = node->ops();
  SelectInlineAsmMemoryOperands(operands, SDLoc());
  CurDAG->UpdateNodeOperands(node, operands);
}
