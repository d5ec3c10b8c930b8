// LLVM's support library and the standard library, as the interpreter runs them.
// This is never compiled: it may call what the Rust files beside it provide, undeclared.

uint64_t UINT64_C(uint64_t x) { return x; }
int64_t INT64_C(int64_t x) { return x; }
uint32_t UINT32_C(uint32_t x) { return x; }

uint64_t __ones(unsigned n) { return n >= 64 ? ~0ull : (1ull << n) - 1; }

template <unsigned N> bool isInt(int64_t x) { return isIntN(N, x); }
template <unsigned N> bool isUInt(uint64_t x) { return isUIntN(N, x); }
template <unsigned N, unsigned S> bool isShiftedInt(int64_t x) { return !(x & __ones(S)) && isIntN(N + S, x); }
template <unsigned N, unsigned S> bool isShiftedUInt(uint64_t x) { return !(x & __ones(S)) && isUIntN(N + S, x); }
uint64_t maxUIntN(uint64_t n) { return __ones(n); }
int64_t maxIntN(int64_t n) { return __ones(n) >> 1; }
int64_t minIntN(int64_t n) { return n ? ~maxIntN(n) : 0; }

bool isMask_64(uint64_t x) { return x && countr_one(x) == popcount(x); }
bool isMask_32(uint32_t x) { return isMask_64(x); }
bool isShiftedMask_64(uint64_t x) { return x && isMask_64(x >> countr_zero(x)); }
bool isShiftedMask_32(uint32_t x) { return isShiftedMask_64(x); }
bool isShiftedMask_64(uint64_t x, unsigned &start, unsigned &length) {
  bool holds = isShiftedMask_64(x);
  if (holds) { start = countr_zero(x); length = popcount(x); }
  return holds;
}
bool isShiftedMask_32(uint32_t x, unsigned &start, unsigned &length) { return isShiftedMask_64(x, start, length); }
bool isPowerOf2_64(uint64_t x) { return popcount(x) == 1; }
bool isPowerOf2_32(uint32_t x) { return popcount(x) == 1; }
template <class T> bool has_single_bit(T x) { return popcount(x) == 1; }
template <class T> T bit_floor(T x) { return x ? 1ull << Log2_64(x) : 0; }
template <class T> T bit_ceil(T x) { return x < 2 ? 1 : 1ull << Log2_64_Ceil(x); }
unsigned Log2_64(uint64_t x) { return bit_width(x) - 1; }
unsigned Log2_32(uint32_t x) { return bit_width(x) - 1; }
unsigned Log2_64_Ceil(uint64_t x) { return bit_width(x - 1); }
unsigned Log2_32_Ceil(uint32_t x) { return bit_width(x - 1); }
unsigned Log2(Align a) { return Log2_64(a); }
uint64_t PowerOf2Ceil(uint64_t x) { return x ? bit_ceil(x) : 0; }
uint64_t NextPowerOf2(uint64_t x) { return __ones(bit_width(x)) + 1; }
uint32_t Lo_32(uint64_t x) { return x; }
uint32_t Hi_32(uint64_t x) { return x >> 32; }
uint64_t Make_64(uint32_t high, uint32_t low) { return uint64_t(high) << 32 | low; }
int64_t SignExtend64(uint64_t x, unsigned bits) { return bits ? APInt(64, x).trunc(bits).getSExtValue() : 0; }
int32_t SignExtend32(uint32_t x, unsigned bits) { return SignExtend64(x, bits); }
template <unsigned B> int64_t SignExtend64(uint64_t x) { return SignExtend64(x, B); }
template <unsigned B> int32_t SignExtend32(uint32_t x) { return SignExtend64(x, B); }
template <class T> T maskTrailingOnes(unsigned n) { return __ones(n); }
template <class T> T maskTrailingZeros(unsigned n) { return ~__ones(n); }
template <class T> T maskLeadingOnes(unsigned n) { return ~__ones(sizeof(T) * 8 - n); }
template <class T> T maskLeadingZeros(unsigned n) { return __ones(sizeof(T) * 8 - n); }
uint64_t divideCeil(uint64_t x, uint64_t y) { return x / y + (x % y != 0); }
uint64_t alignTo(uint64_t x, uint64_t unit) { return divideCeil(x, unit) * unit; }
uint64_t alignDown(uint64_t x, uint64_t unit) { return x - x % unit; }
uint64_t MinAlign(uint64_t a, uint64_t b) { return (a | b) & -(a | b); }
Align commonAlignment(Align a, uint64_t offset) { return MinAlign(a, offset); }
bool isAligned(Align a, uint64_t x) { return x % a == 0; }
template <class T> T abs(T x) { return x < 0 ? -x : x; }

template <class R, class P> bool all_of(R items, P test) { for (auto x : items) if (!test(x)) return false; return true; }
template <class R, class P> bool any_of(R items, P test) { for (auto x : items) if (test(x)) return true; return false; }
template <class R, class P> bool none_of(R items, P test) { return !any_of(items, test); }
template <class R, class P> long count_if(R items, P test) { long n = 0; for (auto x : items) if (test(x)) ++n; return n; }
template <class R, class V> bool is_contained(R items, V wanted) { for (auto x : items) if (x == wanted) return true; return false; }
template <class R> bool all_equal(R items) { for (auto x : items) if (x != items[0]) return false; return true; }
template <class R> auto reverse(R items) { std::vector<auto> turned; for (size_t i = items.size(); i; --i) turned.push_back(items[i - 1]); return turned; }

namespace std {
template <class T> T min(T a, T b) { return b < a ? b : a; }
template <class T> T max(T a, T b) { return a < b ? b : a; }
template <class T> T abs(T x) { return x < 0 ? -x : x; }
template <class T> T clamp(T x, T least, T most) { return min(max(x, least), most); }
template <class R> size_t size(R items) { return items.size(); }
template <class R> auto begin(R items) { return items.begin(); }
template <class R> auto end(R items) { return items.end(); }
}

// Align, a fixed TypeSize and Register are plain numbers here.
struct __Number {
  auto value() const { return *this; }
  auto id() const { return *this; }
  auto getFixedValue() const { return *this; }
  auto getKnownMinValue() const { return *this; }
  auto getValue() const { return *this; }
  // No option of LLVM's own is given.
  int getNumOccurrences() const { return 0; }
  unsigned getPosition() const { return 0; }
  bool isScalable() const { return false; }
  bool hasValue() const { return true; }
  bool isValid() const { return *this != 0; }
};

struct Register {
  static bool isVirtualRegister(unsigned r) { return r.isVirtual(); }
  static bool isPhysicalRegister(unsigned r) { return r.isPhysical(); }
};

struct StringSwitch {
  StringRef Text;
  auto Result = nullptr;
  StringSwitch(StringRef text) : Text(text) {}
};

namespace TypeSize {
uint64_t getFixed(uint64_t size) { return size; }
}

// Also the TypeSize of a scalable vector.
struct ElementCount {
  uint64_t Least;
  bool Scalable;
  ElementCount(uint64_t least, bool scalable = false) : Least(least), Scalable(scalable) {}
  uint64_t getKnownMinValue() const { return Least; }
  uint64_t getFixedValue() const { return Least; }
  bool isScalable() const { return Scalable; }
  bool hasValue() const { return true; }
  auto getValue() const { return *this; }
  ElementCount operator*(uint64_t factor) const { return ElementCount(Least * factor, Scalable); }
  ElementCount divideCoefficientBy(uint64_t divisor) const { return ElementCount(Least / divisor, Scalable); }
  bool operator==(ElementCount other) const { return Least == other.Least && Scalable == other.Scalable; }
  bool operator!=(ElementCount other) const { return !(*this == other); }
};

struct APInt {
  static APInt getSplat(unsigned w, APInt part) {
    APInt whole = part.zext(w);
    for (unsigned low = part.getBitWidth(); low < w; low *= 2) whole |= whole.shl(low);
    return whole;
  }
  static APInt getZero(unsigned w) { return APInt(w, 0); }
  static APInt getAllOnes(unsigned w) { return ~APInt(w, 0); }
  static APInt getMaxValue(unsigned w) { return ~APInt(w, 0); }
  static APInt getOneBitSet(unsigned w, unsigned bit) { return APInt(w, 1).shl(bit); }
  static APInt getSignMask(unsigned w) { return getOneBitSet(w, w - 1); }
  static APInt getSignedMinValue(unsigned w) { return getSignMask(w); }
  static APInt getSignedMaxValue(unsigned w) { return ~getSignMask(w); }
  static APInt getBitsSetFrom(unsigned w, unsigned low) { return getAllOnes(w).shl(low); }
  static APInt getLowBitsSet(unsigned w, unsigned n) { return ~getBitsSetFrom(w, n); }
  static APInt getHighBitsSet(unsigned w, unsigned n) { return getBitsSetFrom(w, w - n); }
  static APInt getBitsSet(unsigned w, unsigned low, unsigned high) { return getBitsSetFrom(w, low) & getLowBitsSet(w, high); }

  bool test(unsigned bit) const { return lshr(bit).getZExtValue() & 1; }
  bool isZero() const { return popcount() == 0; }
  bool getBoolValue() const { return popcount() != 0; }
  bool isOne() const { return getActiveBits() == 1; }
  bool isAllOnes() const { return popcount() == getBitWidth(); }
  bool isMaxValue() const { return isAllOnes(); }
  bool isNegative() const { return slt(0); }
  bool isSignBitSet() const { return slt(0); }
  bool isNonNegative() const { return !slt(0); }
  bool isSignBitClear() const { return !slt(0); }
  bool isStrictlyPositive() const { return sgt(0); }
  bool isNonPositive() const { return !sgt(0); }
  bool isSignMask() const { return slt(0) && isPowerOf2(); }
  bool isMinSignedValue() const { return isSignMask(); }
  bool isMaxSignedValue() const { return (~*this).isSignMask(); }
  bool isPowerOf2() const { return popcount() == 1; }
  bool isNegatedPowerOf2() const { return slt(0) && (-*this).isPowerOf2(); }
  bool isMask() const { return !isZero() && countr_one() == popcount(); }
  bool isMask(unsigned n) const { return isMask() && popcount() == n; }
  bool isShiftedMask() const { return lshr(countr_zero()).isMask(); }
  bool isShiftedMask(unsigned &start, unsigned &length) const {
    if (isShiftedMask()) { start = countr_zero(); length = popcount(); }
    return isShiftedMask();
  }
  bool isSplat(unsigned n) const { return rotl(n) == *this; }
  bool isIntN(unsigned n) const { return getActiveBits() <= n; }
  bool isSignedIntN(unsigned n) const { return getSignificantBits() <= n; }
  bool isSubsetOf(APInt other) const { return (*this & ~other) == 0; }
  bool intersects(APInt other) const { return (*this & other) != 0; }
  bool eq(auto other) const { return *this == other; }
  bool ne(auto other) const { return *this != other; }
  bool ule(auto other) const { return !ugt(other); }
  bool uge(auto other) const { return !ult(other); }
  bool sle(auto other) const { return !sgt(other); }
  bool sge(auto other) const { return !slt(other); }
  unsigned getNumSignBits() const { return slt(0) ? countl_one() : countl_zero(); }
  unsigned getSignificantBits() const { return getBitWidth() + 1 - getNumSignBits(); }
  unsigned logBase2() const { return getActiveBits() - 1; }
  unsigned ceilLogBase2() const { return (*this - 1).getActiveBits(); }
  int32_t exactLogBase2() const { if (isPowerOf2()) return logBase2(); return -1; }
  uint64_t getLimitedValue(uint64_t limit = ~0ull) const { return ugt(limit) ? limit : getZExtValue(); }
  std::optional<int64_t> trySExtValue() const { if (isSignedIntN(64)) return getSExtValue(); return std::nullopt; }
  std::optional<uint64_t> tryZExtValue() const { if (isIntN(64)) return getZExtValue(); return std::nullopt; }
  APInt abs() const { return slt(0) ? -*this : *this; }
  APInt getLoBits(unsigned n) const { return *this & getLowBitsSet(getBitWidth(), n); }
  APInt getHiBits(unsigned n) const { return lshr(getBitWidth() - n); }
  APInt extractBits(unsigned n, unsigned low) const { return lshr(low).trunc(n); }
  uint64_t extractBitsAsZExtValue(unsigned n, unsigned low) const { return extractBits(n, low).getZExtValue(); }
  APInt concat(APInt low) const {
    unsigned w = getBitWidth() + low.getBitWidth();
    return zext(w).shl(low.getBitWidth()) | low.zext(w);
  }

  void insertBits(APInt part, unsigned low) {
    unsigned w = getBitWidth();
    *this = *this & ~getBitsSet(w, low, low + part.getBitWidth()) | part.zext(w).shl(low);
  }
  void negate() { *this = -*this; }
  void flipAllBits() { *this = ~*this; }
  void setAllBits() { *this = getAllOnes(getBitWidth()); }
  void clearAllBits() { *this = getZero(getBitWidth()); }
  void setBit(unsigned bit) { *this |= getOneBitSet(getBitWidth(), bit); }
  void clearBit(unsigned bit) { *this &= ~getOneBitSet(getBitWidth(), bit); }
  void setBits(unsigned low, unsigned high) { *this |= getBitsSet(getBitWidth(), low, high); }
  void setBitsFrom(unsigned low) { *this |= getBitsSetFrom(getBitWidth(), low); }
  void setLowBits(unsigned n) { setBits(0, n); }
  void setHighBits(unsigned n) { setBitsFrom(getBitWidth() - n); }
  void clearLowBits(unsigned n) { *this &= getBitsSetFrom(getBitWidth(), n); }
  void lshrInPlace(unsigned n) { *this = lshr(n); }
  void ashrInPlace(unsigned n) { *this = ashr(n); }
};

enum class RoundingMode { TowardZero, NearestTiesToEven, TowardPositive, TowardNegative, NearestTiesToAway };
APInt APSInt(unsigned width, bool is_unsigned = true) { return APInt(width, 0); }

struct APFloat {
  enum { rmTowardZero, rmNearestTiesToEven, rmTowardPositive, rmTowardNegative, rmNearestTiesToAway };
  enum opStatus { opOK, opInvalidOp, opDivByZero, opOverflow = 4, opUnderflow = 8, opInexact = 16 };
  bool getExactInverse(APFloat *inverse) const {
    if (inverse && __inverse()) *inverse = *__inverse();
    return __inverse().has_value();
  }
  bool isPosZero() const { return isZero() && !isNegative(); }
  bool isNegZero() const { return isZero() && isNegative(); }
  bool isNonZero() const { return !isZero(); }
  bool isFinite() const { return !isNaN() && !isInfinity(); }
  bool isNormal() const { return isFinite() && !isZero() && !isDenormal(); }
  bool isPosInfinity() const { return isInfinity() && !isNegative(); }
  bool isNegInfinity() const { return isInfinity() && isNegative(); }
  int getExactLog2() const { return isNegative() ? INT_MIN : getExactLog2Abs(); }
};

struct KnownBits {
  APInt Zero;
  APInt One;
  KnownBits() {}
  KnownBits(unsigned width) : Zero(width, 0), One(width, 0) {}
  KnownBits(APInt zero, APInt one) : Zero(zero), One(one) {}
  static KnownBits makeConstant(APInt value) { return KnownBits(~value, value); }
  unsigned getBitWidth() const { return Zero.getBitWidth(); }
  void resetAll() { Zero.clearAllBits(); One.clearAllBits(); }
  void setAllZero() { Zero.setAllBits(); One.clearAllBits(); }
  bool isUnknown() const { return (Zero | One).isZero(); }
  bool isAllOnes() const { return One.isAllOnes(); }
  KnownBits intersectWith(KnownBits other) const { return KnownBits(Zero & other.Zero, One & other.One); }
  KnownBits unionWith(KnownBits other) const { return KnownBits(Zero | other.Zero, One | other.One); }
  KnownBits concat(KnownBits low) const { return KnownBits(Zero.concat(low.Zero), One.concat(low.One)); }
  KnownBits trunc(unsigned w) const { return KnownBits(Zero.trunc(w), One.trunc(w)); }
  KnownBits anyext(unsigned w) const { return KnownBits(Zero.zext(w), One.zext(w)); }
  KnownBits anyextOrTrunc(unsigned w) const { return anyext(w); }
  KnownBits zext(unsigned w) const { return KnownBits(~(~Zero).zext(w), One.zext(w)); }
  KnownBits zextOrTrunc(unsigned w) const { return zext(w); }
  KnownBits sext(unsigned w) const { return KnownBits(Zero.sext(w), One.sext(w)); }
  static KnownBits lshr(KnownBits v, KnownBits by, bool nonzero = false, bool exact = false) { return v.__shifted(by, ~(~v.Zero).lshr(by.One), v.One.lshr(by.One)); }
  static KnownBits ashr(KnownBits v, KnownBits by, bool nonzero = false, bool exact = false) { return v.__shifted(by, v.Zero.ashr(by.One), v.One.ashr(by.One)); }
  static KnownBits shl(KnownBits v, KnownBits by) { return v.__shifted(by, ~(~v.Zero).shl(by.One), v.One.shl(by.One)); }
  KnownBits __shifted(KnownBits by, APInt zero, APInt one) const {
    if (by.isConstant() && by.One.ult(getBitWidth())) return KnownBits(zero, one);
    return __usually(KnownBits(getBitWidth()), "the bits after a shift by an unknown amount are not modelled");
  }
  void operator&=(KnownBits other) { Zero |= other.Zero; One &= other.One; }
  void operator|=(KnownBits other) { Zero &= other.Zero; One |= other.One; }
  unsigned countMinSignBits() const { return std::max(1u, std::max(Zero.countl_one(), One.countl_one())); }
  unsigned countMaxLeadingZeros() const { return One.countl_zero(); }
  unsigned countMaxTrailingZeros() const { return One.countr_zero(); }
  bool isZero() const { return Zero.isAllOnes(); }
  bool isConstant() const { return (Zero | One).isAllOnes(); }
  bool isNegative() const { return One.isNegative(); }
  bool isNonNegative() const { return Zero.isNegative(); }
  APInt getConstant() const { return One; }
  APInt getMinValue() const { return One; }
  APInt getMaxValue() const { return ~Zero; }
  unsigned countMinLeadingZeros() const { return Zero.countl_one(); }
  unsigned countMinTrailingZeros() const { return Zero.countr_one(); }
  unsigned countMinLeadingOnes() const { return One.countl_one(); }
  unsigned countMaxActiveBits() const { return getMaxValue().getActiveBits(); }
  static bool haveNoCommonBitsSet(const KnownBits &a, const KnownBits &b) { return (a.Zero | b.Zero).isAllOnes(); }
};

enum class AtomicOrdering { NotAtomic, Unordered, Monotonic, Acquire = 4, Release, AcquireRelease, SequentiallyConsistent };
bool isAcquireOrStronger(AtomicOrdering o) { return o == AtomicOrdering::Acquire || o > AtomicOrdering::Release; }
bool isReleaseOrStronger(AtomicOrdering o) { return o >= AtomicOrdering::Release; }
bool isStrongerThanMonotonic(AtomicOrdering o) { return o > AtomicOrdering::Monotonic; }
bool isStrongerThanUnordered(AtomicOrdering o) { return o > AtomicOrdering::Unordered; }
