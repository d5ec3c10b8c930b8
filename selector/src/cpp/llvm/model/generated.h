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
  unsigned getSize() const { return __field(*this, "Size"); }
  bool mayLoad() const { return __field(*this, "mayLoad"); }
  bool mayStore() const { return __field(*this, "mayStore"); }
  bool isCommutable() const { return __field(*this, "isCommutable"); }
  bool isPseudo() const { return __field(*this, "isPseudo"); }
};

struct MCInstrInfo {
  auto get(unsigned opcode) const { return opcode; }
};

// A global, a constant of the pool, a symbol or a basic block. The DAG gives only its name. It is
// taken to lack the rare marks that change how its address is formed.
struct __Entity {
  auto getAbsoluteSymbolRange() const { return std::nullopt; }
  bool isAbsoluteSymbolRef() const { return false; }
  auto getCodeModel() const { return std::nullopt; }
  Module getParent() const { return Module(); }
  DataLayout getDataLayout() const { return DataLayout(); }
};

struct MachineRegisterInfo {
  Register createVirtualRegister(auto registers, StringRef name = "") const { return __usually(0, "a new register has no number yet"); }
};
