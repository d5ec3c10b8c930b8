// What surrounds a sample: the target machine as `llc` makes it, and a function in a module
// without flags. Where no triple is known, what hangs on it is unknown.

enum class CodeGenOptLevel { None, Less, Default, Aggressive };
namespace CodeGenOpt { enum Level { None, Less, Default, Aggressive }; }
namespace CodeModel { enum Model { Tiny, Small, Kernel, Medium, Large }; }
namespace Reloc { enum Model { Static, PIC_, DynamicNoPIC, ROPI, RWPI, ROPI_RWPI }; }
namespace FPOpFusion { enum FPOpFusionMode { Fast, Standard, Strict }; }
namespace FloatABI { enum ABIType { Default, Soft, Hard }; }
enum class EABI { Unknown, Default, EABI4, EABI5, GNU };

struct LLVMContext {
  void emitError(auto message) const {}
};

struct DataLayout {
  bool isLittleEndian() const { return __is_little_endian(); }
  bool isBigEndian() const { return !isLittleEndian(); }
  unsigned getPointerSizeInBits(unsigned space = 0) const { return __pointer_bits(space); }
  unsigned getPointerSize(unsigned space = 0) const { return __pointer_bits(space) / 8; }
  // Selection never sees how names are mangled.
  static StringRef getManglingComponent(auto triple) { return ""; }
};

struct Attribute {
  std::optional<StringRef> Value;
  Attribute() {}
  Attribute(auto name) : Value(__attribute(name)) {}
  bool isValid() const { return Value.has_value(); }
  bool isStringAttribute() const { return isValid(); }
  StringRef getValueAsString() const { return Value.value_or(""); }
  bool getValueAsBool() const { return getValueAsString() == "true"; }
  unsigned getVScaleRangeMin() const { return __number(getValueAsString().split(',').first, 1); }
  std::optional<unsigned> getVScaleRangeMax() const {
    unsigned most = __number(getValueAsString().split(',').second, getVScaleRangeMin());
    if (most) return most;
    return std::nullopt;
  }
  // It also serves as the range that `getVScaleRange` gives.
  APInt getUnsignedMin() const { return APInt(64, getVScaleRangeMin()); }
  APInt getUnsignedMax() const { return getVScaleRangeMax() ? APInt(64, *getVScaleRangeMax()) : ~APInt(64, 0); }
};

uint64_t __number(StringRef text, uint64_t otherwise) {
  text.trim().getAsInteger(0, otherwise);
  return otherwise;
}

auto getVScaleRange(auto function, unsigned width) { return Attribute("vscale_range"); }

struct Module {
  auto getModuleFlag(StringRef name) const { return nullptr; }
  auto getOverrideStackAlignment() const { return nullptr; }
  DataLayout getDataLayout() const { return DataLayout(); }
  auto getTargetTriple() const { return __machine()->TargetTriple; }
};

struct DenormalMode {
  enum DenormalModeKind { Invalid = -1, IEEE, PreserveSign, PositiveZero, Dynamic };
  DenormalModeKind Output, Input;
  DenormalMode() : Output(Invalid), Input(Invalid) {}
  DenormalMode(DenormalModeKind output, DenormalModeKind input) : Output(output), Input(input) {}
  static auto __kind(StringRef name) {
    return StringSwitch<int>(name).Cases("", "ieee", IEEE).Case("preserve-sign", PreserveSign)
        .Case("positive-zero", PositiveZero).Case("dynamic", Dynamic).Default(Invalid);
  }
  static auto getIEEE() { return DenormalMode(IEEE, IEEE); }
  static auto getPreserveSign() { return DenormalMode(PreserveSign, PreserveSign); }
  static auto getPositiveZero() { return DenormalMode(PositiveZero, PositiveZero); }
  bool operator==(DenormalMode other) const { return Output == other.Output && Input == other.Input; }
  bool operator!=(DenormalMode other) const { return !(*this == other); }
};

// It also serves as its own list of attributes.
struct Function {
  auto getAttributes() const { return Function(); }
  auto getFnAttribute(auto name) const { return Attribute(name); }
  auto getFnAttr(auto name) const { return Attribute(name); }
  bool hasFnAttribute(auto name) const { return __attribute(name).has_value(); }
  bool hasFnAttr(auto name) const { return hasFnAttribute(name); }
  uint64_t getFnAttributeAsParsedInteger(StringRef name, uint64_t otherwise = 0) const {
    return __number(Attribute(name).getValueAsString(), otherwise);
  }
  bool hasOptSize() const { return hasFnAttribute("optsize") || hasMinSize(); }
  bool hasMinSize() const { return hasFnAttribute("minsize"); }
  bool hasOptNone() const { return hasFnAttribute("optnone"); }
  auto getDenormalMode(auto format) const {
    bool is_own = format == APFloat::IEEEsingle() && hasFnAttribute("denormal-fp-math-f32");
    auto names = Attribute(is_own ? "denormal-fp-math-f32" : "denormal-fp-math").getValueAsString().split(',');
    return DenormalMode(DenormalMode::__kind(names.first), DenormalMode::__kind(names.second.empty() ? names.first : names.second));
  }
  unsigned getCallingConv() const { return __calling_convention(); }
  Module getParent() const { return Module(); }
  DataLayout getDataLayout() const { return DataLayout(); }
  LLVMContext getContext() const { return LLVMContext(); }
};

struct MCTargetOptions {
  StringRef ABIName;
  MCTargetOptions() : ABIName(__option("target-abi")) {}
  StringRef getABIName() const { return ABIName; }
};

struct TargetOptions {
  bool UnsafeFPMath, NoInfsFPMath, NoNaNsFPMath, NoSignedZerosFPMath, ApproxFuncFPMath;
  bool EmulatedTLS = false, EnableTLSDESC = false, TrapUnreachable = false, NoTrapAfterNoreturn = false;
  FPOpFusion::FPOpFusionMode AllowFPOpFusion = FPOpFusion::Standard;
  FloatABI::ABIType FloatABIType;
  EABI EABIVersion = EABI::Default;
  auto MCOptions = MCTargetOptions();
  TargetOptions()
      : UnsafeFPMath(Attribute("unsafe-fp-math").getValueAsBool()),
        NoInfsFPMath(Attribute("no-infs-fp-math").getValueAsBool()),
        NoNaNsFPMath(Attribute("no-nans-fp-math").getValueAsBool()),
        NoSignedZerosFPMath(Attribute("no-signed-zeros-fp-math").getValueAsBool()),
        ApproxFuncFPMath(Attribute("approx-func-fp-math").getValueAsBool()),
        FloatABIType(__choice("float-abi").value_or(0)) {}
  bool HonorSignDependentRoundingFPMath() const { return false; }
};

// There is only one, so its methods hold for any object of the class.
struct TargetMachine {
  StringRef __Layout, TargetCPU, TargetFS;
  Triple TargetTriple;
  TargetOptions Options;
  Reloc::Model RM;
  CodeModel::Model CMModel;
  CodeGenOptLevel OptLevel;
  auto getTargetTriple() const { return __machine()->TargetTriple; }
  StringRef getTargetCPU() const { return __machine()->TargetCPU; }
  StringRef getTargetFeatureString() const { return __machine()->TargetFS; }
  CodeGenOptLevel getOptLevel() const { return __machine()->OptLevel; }
  auto getCodeModel() const {
    return __has_triple() ? __machine()->CMModel : __usually(CodeModel::Small, "the code model depends on the triple and on options");
  }
  auto getRelocationModel() const {
    return __has_triple() ? __machine()->RM : __usually(Reloc::Static, "the relocation model depends on the triple and on options");
  }
  bool isPositionIndependent() const { return getRelocationModel() == Reloc::PIC_; }
  DataLayout createDataLayout() const { return DataLayout(); }
  unsigned getPointerSizeInBits(unsigned space) const { return __pointer_bits(space); }
  unsigned getPointerSize(unsigned space) const { return __pointer_bits(space) / 8; }
  bool useEmulatedTLS() const { return __machine()->Options.EmulatedTLS; }
  // The options hold the function's attributes from the start.
  void resetTargetOptions(auto function) const {}
  void __initialize(auto layout, auto triple, auto cpu, auto features, auto options, auto relocation, auto code, auto level) {
    __Layout = layout; TargetTriple = triple; TargetCPU = cpu; TargetFS = features;
    Options = options; RM = relocation; CMModel = code; OptLevel = level;
  }
};

struct CodeGenTargetMachineImpl : TargetMachine {
  CodeGenTargetMachineImpl(auto target, auto layout, auto triple, auto cpu, auto features, auto options, auto relocation, auto code, auto level) {
    __initialize(layout, triple, cpu, features, options, relocation, code, level);
  }
};

// Its name before LLVM 20.
struct LLVMTargetMachine : TargetMachine {
  LLVMTargetMachine(auto target, auto layout, auto triple, auto cpu, auto features, auto options, auto relocation, auto code, auto level) {
    __initialize(layout, triple, cpu, features, options, relocation, code, level);
  }
};

auto getEffectiveCodeModel(auto given, auto otherwise) { return given.value_or(otherwise); }

auto __optimization() { return Function().hasOptNone() ? CodeGenOptLevel::None : __machine()->OptLevel; }

struct MCSubtargetInfo {
  auto getTargetTriple() const { return __machine()->TargetTriple; }
  StringRef getCPU() const { return __machine()->TargetCPU; }
};
struct TargetSubtargetInfo : MCSubtargetInfo {};

struct SubtargetFeatures {
  std::vector<StringRef> Features;
  SubtargetFeatures(StringRef text = "") { text.split(Features, ',', -1, false); }
  auto getFeatures() const { return Features; }
  StringRef getString() const { return join(Features, ","); }
  void AddFeature(StringRef name, bool enable = true) {
    if (name.starts_with("+") || name.starts_with("-")) Features.push_back(name.lower());
    else if (!name.empty()) Features.push_back((enable ? "+" : "-") + name.lower());
  }
};

StringRef join(auto pieces, StringRef separator) {
  StringRef text;
  for (size_t i = 0; i < pieces.size(); ++i) text += i ? separator + pieces[i] : pieces[i];
  return text;
}
size_t strlen(StringRef text) { return text.size(); }
bool isDigit(int c) { return '0' <= c && c <= '9'; }
namespace std {
bool isdigit(int c) { return isDigit(c); }
}
