//! Predicates and modes, with and without the subtarget's C++.

use expect_test::expect;

use super::{Demo, show};

const FEATURES: &str = r#"
def Fast : SubtargetFeature<"fast", "HasFast", "true">;
def NoSlow : SubtargetFeature<"no-slow", "UsesSlow", "false">;
def Wide : SubtargetFeature<"wide", "IsWideMode", "true">;
def Level1 : SubtargetFeature<"l1", "Level", "L1">;
def Level2 : SubtargetFeature<"l2", "Level", "L2">;
def IsNarrow : Predicate<"!Subtarget->isWide()", (all_of (not Wide))>;
def WideMode : HwMode<"+wide,-fast", []>;
def NarrowMode : HwMode<"", [IsNarrow]>;
"#;

const SUBTARGET: &str = "//- demo/DemoSubtarget.h
class DemoSubtarget : public DemoGenSubtargetInfo {
  enum Levels { L0, L1, L2 } Level = L0;
  bool IsLittle, IsTuned = false;
  unsigned Width;
public:
  DemoSubtarget(const Triple &TT, StringRef CPU, StringRef FS, unsigned W)
      : IsLittle(TT.isLittleEndian()), Width(W) {
    ParseSubtargetFeatures(CPU, CPU, FS);
    IsTuned = CPU == \"big\";
    if (Level >= L2)
      HasFast = true;
    if (TT.isOSDarwin())
      UsesSlow = false;
    if (IsWideMode != TT.isArch64Bit())
      report_fatal_error(\"the triple does not suit the features\");
  }
  Levels getLevel() const { return Level; }
  bool isTuned() const { return IsTuned && hasFeature(Demo::Wide); }
  bool isLittleEndian() const { return IsLittle; }
  bool hasLongPointers() const { return getTargetTriple().isArch64Bit(); }
  unsigned getWidth() const { return Width; }
  unsigned Depth = 1;
  void setDepth(unsigned D) { Depth = D; }
};
class DemoMachine : public TargetMachine {
  const DemoSubtarget *getSubtargetImpl(const Function &F) const {
    unsigned Width = F.hasFnAttribute(\"width\") ? 0 : 128;
    auto &Cached = Map[F];
    if (!Cached)
      Cached = std::make_unique<DemoSubtarget>(TargetTriple, CPU, FS, Width);
    Cached->setDepth(2);
    return Cached.get();
  }
};
";

fn answers(cpp: &str, questions: &[(&str, &str)]) -> String {
    let answers = questions.iter().map(|(settings, condition)| {
        let demo = Demo::new(&format!("{FEATURES} def P : Predicate<\"{condition}\">;"), cpp);
        format!(
            "{condition} [{settings}]: {}\n",
            show(&demo.interpreter(settings).predicate(demo.record("P")))
        )
    });
    answers.collect()
}

#[test]
fn getters_follow_from_the_features_without_cpp() {
    let questions = [
        ("Fast", "Subtarget->hasFast()"),
        ("", "Subtarget->hasFast()"),
        ("Fast", "ST->hasFast()"),
        ("", "Subtarget->usesSlow()"),
        ("NoSlow", "Subtarget->usesSlow()"),
        ("Level1", "Subtarget->hasL1() && !Subtarget->hasL2()"),
        ("Wide", "Subtarget->isWide()"),
        ("", "Subtarget->isTuned() && Subtarget->hasFast()"),
        ("", "Subtarget->isTuned()"),
        ("isTuned=true", "Subtarget->isTuned()"),
        ("P=false", "Subtarget->isTuned()"),
        ("", "Subtarget->isLittleEndian()"),
        ("", "shouldOptForSize(MF) || MF->getFunction().hasMinSize()"),
        ("shouldOptForSize=true", "shouldOptForSize(MF)"),
        ("", "TM.getCodeModel() == CodeModel::Small"),
        ("", "MF->getDataLayout().isLittleEndian()"),
        ("", "MF->getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE()"),
    ];
    expect![[r#"
        Subtarget->hasFast() [Fast]: yes
        Subtarget->hasFast() []: no
        ST->hasFast() [Fast]: yes
        Subtarget->usesSlow() []: yes
        Subtarget->usesSlow() [NoSlow]: no
        Subtarget->hasL1() && !Subtarget->hasL2() [Level1]: yes
        Subtarget->isWide() [Wide]: yes
        Subtarget->isTuned() && Subtarget->hasFast() []: no
        Subtarget->isTuned() []: P: `isTuned` needs the target's C++ files, which were not found
        Subtarget->isTuned() [isTuned=true]: yes
        Subtarget->isTuned() [P=false]: no
        Subtarget->isLittleEndian() []: P, likely yes: `isLittleEndian` needs the target's C++ files, which were not found
        shouldOptForSize(MF) || MF->getFunction().hasMinSize() []: no
        shouldOptForSize(MF) [shouldOptForSize=true]: yes
        TM.getCodeModel() == CodeModel::Small []: P, likely yes: the code model depends on the triple and on options
        MF->getDataLayout().isLittleEndian() []: P, likely yes: the byte order depends on the target triple
        MF->getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() []: yes
    "#]].assert_eq(&answers("", &questions));
}

#[test]
fn the_constructor_of_the_subtarget_runs() {
    let questions = [
        ("Level1 Level2", "Subtarget->getLevel() == DemoSubtarget::L2"),
        ("Level2", "Subtarget->hasFast()"),
        ("Level1", "Subtarget->hasFast()"),
        ("big Wide", "Subtarget->isTuned()"),
        ("small Wide", "Subtarget->isTuned()"),
        ("", "Subtarget->getWidth() == 128"),
        ("", "Subtarget->Depth == 2"),
        ("Wide", "Subtarget->hasLongPointers()"),
        ("", "Subtarget->usesSlow()"),
        ("", "Subtarget->isLittleEndian()"),
        ("isLittleEndian=false", "Subtarget->isLittleEndian()"),
    ];
    expect![[r#"
        Subtarget->getLevel() == DemoSubtarget::L2 [Level1 Level2]: yes at DemoSubtarget.h:17
        Subtarget->hasFast() [Level2]: yes
        Subtarget->hasFast() [Level1]: no
        Subtarget->isTuned() [big Wide]: yes at DemoSubtarget.h:18
        Subtarget->isTuned() [small Wide]: no at DemoSubtarget.h:18
        Subtarget->getWidth() == 128 []: yes at DemoSubtarget.h:21
        Subtarget->Depth == 2 []: yes
        Subtarget->hasLongPointers() [Wide]: yes at DemoSubtarget.h:20
        Subtarget->usesSlow() []: yes
        Subtarget->isLittleEndian() []: P, likely yes: `isLittleEndian` depends on the target triple (DemoSubtarget.h:6)
        Subtarget->isLittleEndian() [isLittleEndian=false]: no
    "#]].assert_eq(&answers(SUBTARGET, &questions));
}

#[test]
fn a_mode_needs_its_features_and_its_predicates() {
    let demo = Demo::new(FEATURES, "");
    let holds = |settings| {
        ["WideMode", "NarrowMode"]
            .map(|mode| demo.interpreter(settings).mode(demo.record(mode)).truth())
    };
    assert_eq!(holds("Wide"), [Some(true), Some(false)]);
    assert_eq!(holds("Wide Fast"), [Some(false), Some(false)]);
    assert_eq!(holds(""), [Some(false), Some(true)]);
}
