//! What the constructor of the lowering sets.

use std::fmt::Write;

use expect_test::expect;

use super::{Demo, show};
use crate::dag::Type;

const LOWERING: &str = "//- include/llvm/ISDOpcodes.h
namespace ISD { enum NodeType { DELETED_NODE, ADD, SUB, MUL, ROTL, SMIN, BUILTIN_OP_END }; }
//- demo/DemoLowering.cpp
#include \"llvm/ISDOpcodes.h\"
class DemoLowering : public TargetLowering {
  void expandAll(MVT VT) {
    for (unsigned Op = 0; Op < ISD::BUILTIN_OP_END; ++Op)
      setOperationAction(Op, VT, Expand);
  }
public:
  DemoLowering(const TargetMachine &TM, const TargetSubtargetInfo &STI) {
    addRegisterClass(MVT::i32, &Demo::WordsRegClass);
    if (TM.getTargetTriple().isOSLinux())
      addRegisterClass(MVT::i64, &Demo::PairsRegClass);
    for (MVT VT : MVT::fixedlen_vector_valuetypes())
      expandAll(VT);
    auto Allow = [&](MVT VT) { setOperationAction({ISD::ADD, ISD::SUB}, VT, Legal); };
    Allow(MVT::v4i32);
    setOperationAction(ISD::ROTL, {MVT::i32, MVT::i64}, STI.hasFast() ? Custom : Expand);
    setOperationAction(ISD::MUL, getPointerTy(Layout), Promote);
    if (isTypeLegal(MVT::i32))
      setOperationAction(ISD::MUL, MVT::i64, LibCall);
    setTargetDAGCombine({ISD::ADD});
  }
  SDValue LowerOperation(SDValue Op, SelectionDAG &DAG) const {
    switch (Op.getOpcode()) {
    case ISD::ROTL:
      switch (Op.getOperand(0).getOpcode()) { case ISD::ADD: return Op; }
    }
  }
};
";

#[test]
fn actions_come_with_their_lines_and_their_doubts() {
    let demo = Demo::new(r#"def Fast : SubtargetFeature<"fast", "HasFast", "true">;"#, LOWERING);
    let interpreter = demo.interpreter("Fast");
    let questions = [
        ("ADD", "i32"),
        ("SMIN", "i32"),
        ("ROTL", "i32"),
        ("MUL", "i32"),
        ("MUL", "i64"),
        ("SUB", "v4i32"),
        ("ROTL", "v4i32"),
    ];
    let mut out = String::new();
    for (opcode, ty) in questions {
        let lowering =
            interpreter.lowering(&demo.world, &format!("ISD::{opcode}"), Type::named(ty)).unwrap();
        let line = lowering.setting.place.as_ref().map(|place| place.line);
        let (legal, combined) = (show(&lowering.is_type_legal), show(&lowering.is_combined));
        writeln!(
            out,
            "{opcode} {ty}: {} {line:?}; type {legal}; combined {combined}",
            lowering.setting.action
        )
        .unwrap();
        for (setting, why) in &lowering.undecided {
            writeln!(out, "  or {}: {why}", setting.action).unwrap();
        }
        for (hook, place) in &lowering.cases {
            writeln!(out, "  {hook} {place}").unwrap();
        }
        assert_eq!(lowering.needs_pattern(), (opcode, ty) == ("ADD", "i32"));
    }
    expect![[r#"
        ADD i32: Legal None; type yes at DemoLowering.cpp:9; combined yes at DemoLowering.cpp:20
        SMIN i32: Expand None; type yes at DemoLowering.cpp:9; combined no
        ROTL i32: Custom Some(16); type yes at DemoLowering.cpp:9; combined no
          LowerOperation DemoLowering.cpp:24
        MUL i32: Legal None; type yes at DemoLowering.cpp:9; combined no
          or Promote: the width of a pointer depends on the target triple (DemoLowering.cpp:17)
        MUL i64: LibCall Some(19); type addRegisterClass: `isOSLinux` depends on the target triple (DemoLowering.cpp:10); combined no
        SUB v4i32: Legal Some(14); type no; combined no
        ROTL v4i32: Expand Some(5); type no; combined no
          LowerOperation DemoLowering.cpp:24
    "#]].assert_eq(&out);
}

#[test]
fn without_cpp_nothing_is_said() {
    let demo = Demo::new("", "");
    assert!(demo.interpreter("").lowering(&demo.world, "ISD::ADD", Type::I32).is_none());
}
