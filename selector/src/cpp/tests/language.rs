//! C++ itself, and LLVM's support library. The values follow from the C++ standard for LP64, and
//! from the documentation in LLVM's headers.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Demo, show};
use crate::cpp::Answer;
use crate::dag::{Dag, Type};

/// Runs each body as the code of a fragment, beside this C++ file.
fn run(cpp: &str, bodies: &[String]) -> Vec<Answer> {
    let records = bodies
        .iter()
        .enumerate()
        .map(|(number, body)| format!("def p{number} : PatFrag<[{{ {body} }}]>;\n"));
    let demo = Demo::new(&records.collect::<String>(), &format!("//- demo/Demo.h\n{cpp}"));
    let (interpreter, mut dag) = (demo.interpreter(""), Dag::default());
    let value = dag.constant(0, Type::I32);
    (0..bodies.len())
        .map(|number| {
            interpreter.node_predicate(
                None,
                demo.record(&format!("p{number}")),
                &mut dag,
                value,
                &[],
            )
        })
        .collect()
}

/// Each line is a body or an expression. It must give `truth`, and its negation the opposite.
#[track_caller]
fn check(cpp: &str, truth: Option<bool>, lines: &str) {
    let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    let bodies = lines.map(|line| {
        if line.contains("return") { line.to_owned() } else { format!("return {line};") }
    });
    let bodies: Vec<String> = bodies
        .flat_map(|body| [format!("return !([&]() -> bool {{ {body} }})();"), body])
        .collect();
    let expected = [truth.map(|truth| !truth), truth].into_iter().cycle();
    let answers = run(cpp, &bodies);
    let wrong = bodies
        .iter()
        .zip(&answers)
        .zip(expected)
        .filter(|((_, answer), truth)| answer.truth() != *truth);
    let wrong: Vec<String> =
        wrong.map(|((body, answer), _)| format!("{body} gives {}", show(answer))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn integers_convert_as_in_cpp() {
    check("", Some(true), "
        !(-1 < 1u)
        -1l < 1u
        (uint32_t)-1 == 4294967295
        -0x80000000 == 0x80000000
        -2147483648 < 0
        ~0u == 0xffffffff && ~0ull != 0xffffffff
        (uint8_t)200 + (uint8_t)100 == 300
        (int8_t)200 == -56 && int16_t(0x18000) == -32768
        static_cast<unsigned short>(-1) == 65535
        -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4
        1ull << 63 >> 63 == 1
        010 == 8 && 0b101 == 5 && 1'000 == 1000
        (true ? -1 : 1u) > 0
        INT32_MIN == -2147483648 && UINT16_MAX == 65535 && std::numeric_limits<int8_t>::min() == -128
        unsigned x = -1; x += 2; return x == 1;
        uint8_t x = 255; ++x; return x == 0;
        bool b = 2; return b == 1;
        int x = 5; int y = x++; return y == 5 && --x == 5;
        int64_t x = -5; return x < 0 && isInt<33>(x);
        int x = 3; return x < 5 && x > (1);
    ");
}

#[test]
fn support_functions() {
    check("", Some(true), "
        isInt<12>(2047) && !isInt<12>(2048) && isInt<12>(-2048) && !isInt<12>(-2049) && isInt<64>(INT64_MIN)
        isUInt<5>(31) && !isUInt<5>(32) && !isUInt<5>(-1) && isUInt<64>(-1) && isUInt<0>(0)
        (isShiftedInt<4, 2>(-32)) && !(isShiftedInt<4, 2>(30)) && !(isShiftedUInt<4, 2>(64))
        isMask_32(0xff) && !isMask_32(0) && isShiftedMask_64(0xff00) && !isShiftedMask_64(0xf0f0)
        isPowerOf2_64(1ull << 63) && !isPowerOf2_32(1ull << 32) && Log2_32(9) == 3 && Log2_64_Ceil(9) == 4
        countl_zero(1u) == 31 && countl_zero<uint64_t>(1) == 63 && countr_zero(0u) == 32 && countr_one(7u) == 3
        llvm::rotr<uint32_t>(1, 1) == 0x80000000 && llvm::rotl<uint8_t>(0x81, 9) == 3
        SignExtend64<12>(0xfff) == -1 && SignExtend32(0x7f, 8) == 127 && Hi_32(-1) == UINT32_MAX
        maskLeadingOnes<uint32_t>(4) == 0xf0000000 && maskTrailingOnes<uint64_t>(64) == ~0ull
        std::max<int64_t>(-1, 2) == 2 && std::abs(-3) == 3 && alignTo(9, 8) == 16
        unsigned at, length; return isShiftedMask_32(0x70, at, length) && at == 4 && length == 3;
        APInt(8, 255).isAllOnes() && APInt(8, 255).getSExtValue() == -1 && (APInt(8, 255) + 1).isZero()
        APInt(8, 0x80).sext(16) == 0xff80 && APInt(8, 0x80).ashr(7).isAllOnes() && APInt(8, 0x80).slt(0)
        APInt(32, -128, true).isSignedIntN(8) && !APInt(32, 128).isSignedIntN(8) && APInt(32, -8, true).isNegatedPowerOf2()
        APInt::getHighBitsSet(16, 4) == 0xf000 && APInt::getBitsSet(16, 4, 8).isShiftedMask()
        APInt x(128, 1); x <<= 100; x.setBit(0); return x.popcount() == 2 && x.getActiveBits() == 101;
        APFloat(APFloat::IEEEhalf(), APInt(16, 0x3c00)).isExactlyValue(1.0)
        APFloat(1.5f).bitcastToAPInt() == 0x3fc00000 && APFloat(-0.0).isNegZero() && !APFloat(-0.0).isExactlyValue(0.0)
        MVT(MVT::v4i32).getSizeInBits() == 128 && MVT::getVectorVT(MVT::i32, 4) == MVT::v4i32 && MVT::i8 < MVT::i32
        EVT(MVT::nxv2i64).getSizeInBits().isScalable() && EVT(MVT::f32).changeTypeToInteger() == MVT::i32
        ISD::getSetCCSwappedOperands(ISD::SETULT) == ISD::SETUGT && ISD::getSetCCInverse(ISD::SETOLT, MVT::f32) == ISD::SETUGE
        std::optional<unsigned> x; bool was = !x; x = 0; return was && x && *x == 0;
        SmallVector<int, 4> v; v.push_back(2); v.push_back(4); return all_of(v, [](int x) { return x % 2 == 0; });
        std::map<int, unsigned> m; m[3] = -1; m[4] += 2; return m.at(3) > 0 && m[4] == 2;
    ");
}

#[test]
fn statements() {
    check("", Some(true), "
        int sum = 0; for (int i = 0; i < 10; ++i) { if (i == 2) continue; if (i == 5) break; sum += i; } return sum == 8;
        int n = 0; do ++n; while (false); while (n < 4) n *= 2; return n == 4;
        int x = 0; switch (2) { case 1: x = 9; case 2: x += 1; [[fallthrough]]; case 3: x += 2; break; default: x = 7; } return x == 3;
        switch (5) { default: return true; case 1: return false; }
        int x = 1; { int x = 2; } if (int y = x - 1) return false; return x == 1;
        int a[4] = {1, 2}; for (int &x : a) ++x; return a[0] + a[1] + a[3] == 6;
        int x = 1; auto copy = [=] { return x; }; auto alias = [&] { return x; }; x = 2; return copy() == 1 && alias() == 2;
        auto [a, b] = std::make_pair(1, 2); std::swap(a, b); int c, d; std::tie(c, d) = std::make_pair(a, b); return c == 2 && d == 1;
        enum { A = 4, B } kind = B; using Byte = uint8_t; return Byte(kind + 256) == 5;
        assert(false && \"a release build\"); LLVM_DEBUG(dbgs() << 1); return true;
    ");
}

const DECLARATIONS: &str = "
    namespace llvm { namespace Demo {
    enum Level { Low, Middle = 10, High };
    constexpr unsigned Limit = 1u << High;
    template <unsigned Bits, bool Signed = false> bool fits(int64_t V);
    template <unsigned Bits, bool Signed> bool fits(int64_t V) { return Signed ? isInt<Bits>(V) : isUInt<Bits>(V); }
    inline int kind(unsigned) { return 1; }
    inline int kind(const APInt &) { return 2; }
    LLVM_READONLY inline int factorial(int N) { return N < 2 ? 1 : N * factorial(N - 1); }
    inline void twice(int &X, int *Y = nullptr) { X *= 2; if (Y) *Y = X; }
    } }
    static cl::opt<bool> Tuned(\"tuned\", cl::init(true), cl::Hidden);
    struct Mode {
      enum { Plain, Scaled } Kind = Plain;
      struct { int Low = 1; } Range;
      unsigned Scale;
      Mode(unsigned S = 1) : Scale(S) {}
      void scale() { Kind = Scaled; Scale <<= 1; }
    };
    int Counter = 0;
    void elsewhere(int &X, const int &Y);
    inline void jumps(int &X) { Again: if (++X < 2) goto Again; }
    inline bool hides() { LEAVE(false); return true; }
    inline bool defines() {
    #define ONE 1
    #define QUIT(X) return X
      if (ONE == 2) QUIT(false);
      return true;
    }
    inline bool labels(int X) { switch (X) { case 0: return false; ARM(1); } return false; }
    inline bool endless() { for (;;) {} }
    inline bool bottomless(int N) { return bottomless(N + 1); }
    //- demo/Macros.h
    #define LEAVE(X) return X
    #define ARM(X) case X: return true
";

#[test]
fn calls_into_files() {
    check(DECLARATIONS, Some(true), "
        Demo::High == 11 && llvm::Demo::Limit == 2048 && Demo::Level::Low == 0
        Demo::fits<4>(15) && !(Demo::fits<4, true>(15))
        Demo::kind(1) == 1 && Demo::kind(APInt(8, 1)) == 2
        Demo::factorial(5) == 120
        Tuned && defines()
        int x = 2, y = 0; Demo::twice(x); Demo::twice(x, &y); return x == 8 && y == 8;
        Mode a, b(4); Mode c = b; b.scale(); return a.Scale == 1 && b.Scale == 8 && c.Kind == Mode::Plain && a.Range.Low == 1;
        int x = 1, y = 1; elsewhere(x, y); return y == 1;
    ");
}

#[test]
fn an_unknown_condition_does_not_spoil_what_all_its_arms_agree_on() {
    check(
        "",
        Some(true),
        "
        mystery() || true
        !(mystery() && false)
        (mystery() ? 4 : 4) == 4
        if (mystery()) return true; return true;
        int x = 1, y = 1; if (mystery()) x = 2; return y == 1;
        if (mystery()) llvm_unreachable(\"never\"); return true;
        int x = 0; switch (mystery()) { case 1: x = 3; break; default: x = 3; } return x == 3;
        int x = 7; while (mystery()) x = 7; return x == 7;
        int x = 7, n = 0; for (auto item : mystery()) { if (item) break; ++n; } return x == 7;
        int n = 0; for (int i = 0; i < 3; ++i) { ++n; if (mystery()) continue; } return n == 3;
    ",
    );
}

#[test]
fn what_cannot_be_followed_is_unknown() {
    check(
        DECLARATIONS,
        None,
        "
        mystery() && true
        if (mystery()) return false; return true;
        int x = 1; if (mystery()) x = 2; return x == 1;
        int x = 1; mystery() && (x = 2); return x == 1;
        int x = 1; mystery(x); return x == 1;
        int x = 1; mystery(&x); return x == 1;
        int x = 1; mystery([&] { x = 2; }); return x == 1;
        int x = 1, y = 1; elsewhere(x, y); return x == 1;
        int x = 0; jumps(x); return x == 1;
        int x = 0; while (mystery()) ++x; return x < 100;
        int x = 0, y = 0; while (mystery()) { y = x; x = 1; } return y == 0;
        int n = 0; for (int i = 0; i < 3; ++i) { if (mystery()) break; ++n; } return n == 3;
        for (int i = 0; i < 3; ++i) if (mystery()) return false; return true;
        int x = 0; switch (mystery()) { case 1: x = 3; } return x == 3;
        int a[2] = {0, 0}; a[mystery()] = 1; return a[0] == 0;
        int a = 0, b = 0; (mystery() ? a : b) = 1; return b == 0;
        Mode a[2]; a[mystery()].Scale = 2; return a[0].Scale == 1;
        int a = 0, b = 0; int *p = mystery() ? &a : &b; *p = 1; return a == 0;
        int a = 0, b = 0; int &r = mystery() ? a : b; r = 1; return a == 0;
        APInt x(8, 1); x.unheardOf(); return x == 1;
        int x; return x == 0;
        int x = 2; return (x) - 1 * 2 == 1;
        Counter == 0
        hides()
        labels(1)
        endless()
        bottomless(0)
        1 / 0 == 0
        1 << 32 == 0
    ",
    );
}

#[test]
fn macros_operators_references_and_containers() {
    let cpp = r#"
    #define TWICE(X) (2 * (X))
    #define GLUED(A, B) A##B
    #define CASES(N) case N: case N + 10:
    #define Gone 7
    #undef Gone
    inline int glued() { int Gone = 1, ab = 4; return TWICE(GLUED(a, b) + Gone); }
    inline bool listed(int X) { switch (X) { CASES(1) CASES(2) return true; default: return false; } }
    inline int released() {
    #ifndef NDEBUG
      return 1;
    #else
      return 2;
    #endif
    }
    inline int skips(int X) { if (X) goto End; X = 5; End: return X; }
    inline int local() { struct Pair { int A, B; }; Pair P{1, 2}; return P.A + P.B; }
    struct Rank {
      int Value;
      bool operator<(const Rank &Other) const { return Value > Other.Value; }
      int &operator[](int) { return Value; }
      explicit operator bool() const { return Value != 0; }
    };
    inline bool operator==(Rank A, Rank B) { return A.Value == B.Value; }
    struct Counter { int &Count; Counter(int &C) : Count(C) {} void bump() { ++Count; } };
    inline void fill(int *Out) { Out[1] = 9; }
    "#;
    check(cpp, Some(true), "
        glued() == 10 && listed(12) && !listed(3) && released() == 2
        skips(0) == 5 && skips(3) == 3 && local() == 3
        Rank A{1}, B{2}, C{0}; return B < A && !(A == B) && A && !C;
        Rank A{1}; A[0] = 4; return A.Value == 4;
        int N = 0; Counter C(N); C.bump(); C.bump(); return N == 2;
        int Three[3] = {1, 2, 3}; fill(Three); return Three[1] == 9;
        SmallVector<Rank> All = {{1}, {3}, {2}}; llvm::sort(All); return All[0].Value == 3 && All[2].Value == 1;
        SmallVector<int> V = {1, 2, 3}; V.erase(V.begin()); V.insert(V.end(), 7); *V.begin() = 5; return V.size() == 3 && V[0] == 5 && V.back() == 7;
        DenseMap<int, int> M; M[4] = 1; return M.count(4) && !M.count(0) && M.find(4)->second == 1 && !M.try_emplace(4, 2).second;
        SmallSet<int, 4> S; return S.insert(1).second && !S.insert(1).second && S.size() == 1;
        std::unique_ptr<Rank> P; P.reset(new Rank{3}); Rank *Q = P.get(); Q->Value = 6; return P->Value == 6;
        std::optional<int> O = 1; *O = 2; return O == 2;
        APFloat F(0.1); bool Loses; F.convert(APFloat::IEEEsingle(), APFloat::rmNearestTiesToEven, &Loses); return Loses && F.bitcastToAPInt() == 0x3dcccccd;
    ");
}

#[test]
fn deep_nesting_is_unknown() {
    let deep = format!("return {}1{};", "(1 + ".repeat(5000), ")".repeat(5000));
    assert_eq!(run("", &[deep])[0].truth(), None);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Half-typed code gives some answer, and a broken file leaves the declarations before it alone.
    #[test]
    fn broken_code_does_no_harm(cut in 0..DECLARATIONS.len(), length in 0..40usize, noise in "[(){}<>;:,#\"'/*&a1é \n]{0,8}") {
        let broken = format!("{}{noise}{}", &DECLARATIONS[..cut], DECLARATIONS.get(cut + length..).unwrap_or_default());
        let bodies = [
            "return early();".to_owned(),
            "Mode m; m.scale(); return Demo::fits<4>(Demo::factorial(Demo::Limit & 3)) && Tuned;".to_owned(),
            broken.replace("}]", ""),
        ];
        let answers = run(&format!("inline bool early() {{ return true; }}\n{broken}"), &bodies);
        prop_assert_eq!(answers[0].truth(), Some(true));
    }
}
