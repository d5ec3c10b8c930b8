// What llvm-tblgen generates for instructions and register classes, read from their records.

// An instruction is also its own MCInstrDesc, and a register class its own number.
struct __Record {
  auto id() const { return *this; }
  bool isValid() const { return true; }
  auto asMCReg() const { return *this; }
  auto getID() const { return *this; }
  auto getOpcode() const { return *this; }
  uint64_t __TSFlags() const { return __field(*this, "TSFlags"); }
  unsigned getNumDefs() const { return __field(*this, "OutOperandList").size(); }
  unsigned getNumOperands() const { return __operands(*this).size(); }
  auto operands() const { return __operands(*this); }
  // Of an operand, which is its own MCOperandInfo.
  int __RegClass() const {
    if (__isA(*this, "RegisterOperand")) return __field(*this, "RegClass");
    if (__isA(*this, "RegisterClass")) return *this;
    return -1;
  }
  bool contains(unsigned name) const { return __members(*this).contains(name); }
  unsigned getRegister(unsigned index) const { return __members(*this)[index]; }
  unsigned getNumRegs() const { return __members(*this).size(); }
  unsigned getSize() const { return __field(*this, "Size"); }
  bool mayLoad() const { return __field(*this, "mayLoad"); }
  bool mayStore() const { return __field(*this, "mayStore"); }
  bool isCommutable() const { return __field(*this, "isCommutable"); }
  bool isPseudo() const { return __field(*this, "isPseudo"); }
};

int16_t getNamedOperandIdx(unsigned opcode, auto name) { return __operandIndex(opcode, name); }

auto TargetRegisterInfo::getRegClass(unsigned number) const { return number; }
unsigned TargetRegisterInfo::composeSubRegIndices(unsigned outer, unsigned inner) const {
  return !outer ? inner : !inner ? outer : __composed(outer, inner);
}
uint16_t MCRegisterInfo::getEncodingValue(unsigned name) const { return __field(name, "HWEncoding"); }
auto TargetRegisterInfo::getPhysRegBaseClass(unsigned name) const {
  auto best = nullptr;
  for (auto each : __classes(name))
    if (__has(each, "BaseClassOrder") && (!best || __field(each, "BaseClassOrder") < __field(best, "BaseClassOrder"))) best = each;
  return best;
}

struct MCInstrInfo {
  auto get(unsigned opcode) const { return opcode; }
};

// A global, a constant of the pool, a symbol or a basic block. The DAG gives only its name. It is
// taken to lack the rare marks that change how its address is formed.
struct __Entity {
  auto getAbsoluteSymbolRange() const { return std::nullopt; }
  bool isAbsoluteSymbolRef() const { return false; }
  auto getCodeModel() const { return std::nullopt; }
  auto stripPointerCastsAndAliases() const { return *this; }
  Align getPointerAlignment(auto layout) const { return __usually(16, "the alignment of a global is not in the sample"); }
  Module getParent() const { return Module(); }
  DataLayout getDataLayout() const { return DataLayout(); }
};

bool TargetMachine::isLargeGlobalValue(auto global) const { return getCodeModel() >= CodeModel::Medium && __usually(false, "the size of a global is not in the sample"); }

bool TargetMachine::shouldAssumeDSOLocal(auto global) const { return global && __usually(false, "the linkage of a global is not in the sample"); }

Align MachineFrameInfo::getObjectAlign(int index) const { return __usually(16, "the alignment of a stack slot is not in the sample"); }
unsigned MachineFrameInfo::getStackID(int index) const { return __usually(0, "the kind of a stack slot is not in the sample"); }
bool MachineFrameInfo::hasVarSizedObjects() const { return __usually(false, "the stack frame is not in the sample"); }

struct MachineRegisterInfo {
  auto getRegClass(unsigned name) const { return __usually(nullptr, "the class of a virtual register is not in the sample"); }
  Register createVirtualRegister(auto registers, StringRef name = "") const { return __usually(0, "a new register has no number yet"); }
};
