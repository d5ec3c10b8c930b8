// Stands in for LLVM's `Triple`, as `Target.td` does for its classes. In a real tree, tdls runs the real one.

#ifndef TOY_TRIPLE_H
#define TOY_TRIPLE_H

namespace llvm {

class Triple {
public:
  enum ArchType { UnknownArch, toy, toyeb };

  explicit Triple(StringRef Text)
      : Arch(getArchTypeForLLVMName(Text.split('-').first)), IsLinux(Text.contains("-linux")) {}

  static ArchType getArchTypeForLLVMName(StringRef Name) {
    return StringSwitch<ArchType>(Name).Case("toy", toy).Case("toyeb", toyeb).Default(UnknownArch);
  }
  static StringRef getArchTypeName(ArchType Kind) {
    return Kind == toy ? "toy" : Kind == toyeb ? "toyeb" : "unknown";
  }

  ArchType getArch() const { return Arch; }
  bool isLittleEndian() const { return Arch == toy; }
  bool isOSLinux() const { return IsLinux; }

private:
  ArchType Arch;
  bool IsLinux;
};

} // namespace llvm

#endif
