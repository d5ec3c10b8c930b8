//! Selection by the target's `PreprocessISelDAG` and `Select`.

use std::fmt::Write;
use std::path::PathBuf;

use expect_test::expect;
use semantics::fixture::Editor;
use semantics::{Database, RootSettings};

use crate::matcher::{Detail, Selection, Selector, Settings};
use crate::sample::Question;

macro_rules! example {
    ($name:literal) => {
        include_str!(concat!("../../../../examples/toy/", $name))
    };
}

struct Backend(Database);

impl Backend {
    fn new(tablegen: &str, cpp: &str) -> Backend {
        let includes = example!("include/llvm/Target/Target.td");
        let files = format!("{tablegen}\n//- llvm/Target/Target.td\n{includes}\n{cpp}");
        let files = evaluate::fixture::split(&files);
        let root = RootSettings {
            path: "demo/Demo.td".into(),
            include_folders: vec![PathBuf::new(), "include".into()],
            ..RootSettings::default()
        };
        let mut files: Vec<_> = files.into_iter().map(|(path, text)| (path.into(), text)).collect();
        files[0].0 = root.path.clone();
        let database = Editor::new(files, root).database;
        let world = database.world();
        assert_eq!(evaluate::fixture::render(world, world.diagnostics()), "");
        Backend(database)
    }

    /// The example target, with one piece of its selector replaced.
    fn toy(old: &str, new: &str) -> Backend {
        let selector = example!("ToyISelDAGToDAG.cpp");
        assert!(selector.contains(old));
        let files = [
            ("ToyISelDAGToDAG.cpp", &*selector.replacen(old, new, 1)),
            ("ToySubtarget.h", example!("ToySubtarget.h")),
            ("ToySubtarget.cpp", example!("ToySubtarget.cpp")),
        ];
        let cpp = files.map(|(name, text)| format!("//- demo/{name}\n{text}")).concat();
        Backend::new(example!("Toy.td"), &cpp)
    }

    fn selector(&self) -> Selector<'_> {
        Selector::new(&self.0).unwrap()
    }

    fn select(&self, assumptions: &[(&str, bool)], text: &str) -> Selection {
        let assumptions = assumptions.iter().map(|&(name, holds)| (name.to_owned(), holds));
        let settings = Settings { assumptions: assumptions.collect(), ..Settings::default() };
        let subtarget = self.selector().subtarget(&settings).unwrap();
        let (subtarget, Question::Dags(samples)) =
            self.selector().read_question(&subtarget, text).unwrap()
        else {
            panic!("no DAG")
        };
        let [quick, full] = [Detail::Winner, Detail::Reasons]
            .map(|detail| self.selector().select(&subtarget, &samples[0], detail));
        assert!(
            quick.instructions().eq(full.instructions()),
            "asking for reasons changes no answer"
        );
        assert_eq!(quick.is_certain(), full.is_certain());
        full
    }

    fn report(&self, text: &str) -> String {
        let (selector, selection) = (self.selector(), self.select(&[], text));
        let main = selection.main().unwrap();
        let certainty = if selection.is_certain() { "certain" } else { "not certain" };
        let mut out = format!("{}; {certainty}\n", main.summary(selector));
        for line in &selection.lines {
            let place = line.by_hand.iter().map(|place| format!(" ; {place}")).collect::<String>();
            _ = writeln!(out, "    {}{place}", line.text);
        }
        for candidate in main.notable() {
            _ = writeln!(out, "  {}: {}", selector.title_of(candidate.pattern), candidate.reason);
        }
        for rewrite in &selection.rewrites {
            _ = writeln!(out, "  rewritten by {} at {}", rewrite.hook, rewrite.place);
        }
        for doubt in selection.decisions.iter().flat_map(|decision| decision.doubts()) {
            let place = doubt.place.as_ref().map(ToString::to_string).unwrap_or_default();
            _ = writeln!(out, "  {}: {} at {place}", doubt.name, doubt.reason);
        }
        out
    }
}

const DOUBLING: &str = "(shl i32:$a, (i32 1))";
const IS_DOUBLING: &str = "isOneConstant(N->getOperand(1))";

#[test]
fn select_gets_there_before_the_patterns() {
    let toy = Backend::toy("", "");
    expect![[r#"
        ADDrr, selected by hand; certain
            %0:gpr = ADDrr %a, %a ; ToyISelDAGToDAG.cpp:42
          SHLri: matches, but the target's `Select` gets there first
          SHLrr: matches, but the target's `Select` gets there first
    "#]]
    .assert_eq(&toy.report(DOUBLING));
    assert!(toy.select(&[], "(shl i32:$a, (i32 2))").instructions().eq(["SHLri"]));
    assert!(toy.select(&[("Select", false)], DOUBLING).instructions().eq(["SHLri"]));
}

#[test]
fn preprocessing_changes_what_the_patterns_see() {
    expect![[r#"
        ADDri; certain
            %0:gpr = ADDri %a, -5
          ADDri: wins
          ADDrr: matches, but complexity 3 is below 7
          rewritten by PreprocessISelDAG at ToyISelDAGToDAG.cpp:58
    "#]]
    .assert_eq(&Backend::toy("", "").report("(sub i32:$a, (i32 5))"));
}

#[test]
fn a_change_that_hangs_on_something_unknown_is_conditional() {
    let toy = Backend::toy(IS_DOUBLING, &format!("{IS_DOUBLING} && isAdderIdle()"));
    expect![[r#"
        SHLri, unless `Select` takes it; not certain
            %0:gpr = SHLri %a, 1
          SHLri: wins unless `Select` takes the node
          SHLrr: matches, but complexity 3 is below 7
          Select: `isAdderIdle` is not in the C++ that tdls reads at ToyISelDAGToDAG.cpp:40
    "#]]
    .assert_eq(&toy.report(DOUBLING));
    assert!(toy.select(&[], "(shl i32:$a, (i32 2))").is_certain());
    let assumed = toy.select(&[("isAdderIdle", true)], DOUBLING);
    assert!(assumed.is_certain() && assumed.instructions().eq(["ADDrr"]));
}

#[test]
fn something_unknown_that_changes_nothing_leaves_the_answer_certain() {
    let toy = Backend::toy("  SelectCode(N);", "  if (isVerbose()) report(N);\n  SelectCode(N);");
    assert!(toy.select(&[], "(add i32:$a, i32:$b)").is_certain());
}

#[test]
fn a_hook_that_cannot_be_followed_makes_no_answer_certain() {
    let sum = "(add i32:$a, i32:$b)";
    for (old, new) in [
        ("  CurDAG->RemoveDeadNodes();", "  asm(\"\" : : );"),
        ("  SelectCode(N);", "  while (true) {}"),
        ("  SelectCode(N);", ""),
        ("  SelectCode(N);", "  SelectCode(CurDAG->getMystery(N));"),
        ("  SelectCode(N);", "  llvm_unreachable(\"\");"),
    ] {
        let selection = Backend::toy(old, new).select(&[], sum);
        assert!(!selection.is_certain() && selection.instructions().eq(["ADDrr"]), "{new}");
    }
}

#[test]
fn a_hook_that_makes_a_cycle_or_never_rests_does_no_harm() {
    let doubling =
        "ReplaceNode(N, CurDAG->getMachineNode(Toy::ADDrr, SDLoc(N), MVT::i32, Value, Value));";
    let again = "ReplaceNode(N, CurDAG->getNode(ISD::SHL, SDLoc(N), MVT::i32, \
        CurDAG->getNOT(SDLoc(N), Value, MVT::i32), N->getOperand(1)).getNode());";
    assert!(!Backend::toy(doubling, again).select(&[], DOUBLING).is_certain());
    let cycle = "CurDAG->UpdateNodeOperands(N, SDValue(N, 0), Value);";
    assert!(!Backend::toy(doubling, cycle).select(&[], DOUBLING).is_certain());
}

const SMALL_RISC: &str = r#"
include "llvm/Target/Target.td"
def X0 : Register<"x0"> { let Namespace = "Small"; }
def GPR : RegisterClass<"Small", [i32], 32, (add X0)>;
def simm12 : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
class I<SDPatternOperator operator, DAGOperand kind> : Instruction {
  let Namespace = "Small";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$a, kind:$b);
  let Pattern = [(set GPR:$d, (operator GPR:$a, kind:$b))];
}
def ADD : I<add, GPR>; def ADDI : I<add, simm12>; def AND : I<and, GPR>; def ANDI : I<and, simm12>;
def SLLI : I<shl, simm12>; def SRLI : I<srl, simm12>;
def LUI : I<null_frag, simm12> { let InOperandList = (ins simm12:$b); let Pattern = []; }
def Info : InstrInfo;
def Small : Target { let InstructionSet = Info; }
"#;

const SMALL_RISC_SELECTOR: &str = r#"//- demo/Small.cpp
#define IMMEDIATE(VALUE) CurDAG->getSignedTargetConstant(VALUE, SDLoc(), MVT::i32)
#define STEP(NAME, ...) SDValue(CurDAG->getMachineNode(Small::NAME, SDLoc(), MVT::i32, __VA_ARGS__), 0)
struct SmallISel : SelectionDAGISel {
  SDValue build(int32_t Number) {
    if (!Number) return CurDAG->getCopyFromReg(CurDAG->getEntryNode(), SDLoc(), Small::X0, MVT::i32);
    int32_t Low = SignExtend32<12>(Number), High = uint32_t(Number - Low) >> 12;
    SDValue Upper = High ? STEP(LUI, IMMEDIATE(High)) : CurDAG->getRegister(Small::X0, MVT::i32);
    return Low ? STEP(ADDI, Upper, IMMEDIATE(Low)) : Upper;
  }
  SDValue field(SDValue Shift, SDValue Mask) {
    if (Shift.getOpcode() != ISD::SRL || !isa<ConstantSDNode>(Mask) || !isMask_32(Mask->getAsZExtVal())) return {};
    int Spare = countl_zero<uint32_t>(Mask->getAsZExtVal());
    return STEP(SRLI, STEP(SLLI, Shift.getOperand(0), IMMEDIATE(Spare - Shift.getConstantOperandVal(1))), IMMEDIATE(Spare));
  }
  void Select(SDNode *N) override {
    SDValue New;
    if (auto *Number = dyn_cast<ConstantSDNode>(N)) New = build(Number->getSExtValue());
    if (N->getOpcode() == ISD::AND) New = field(N->getOperand(0), N->getOperand(1));
    New ? ReplaceUses(SDValue(N, 0), New) : SelectCode(N);
  }
};
"#;

/// The code is that of `llc -mtriple=riscv32 -stop-after=finalize-isel` 21.1.0 for the same operations.
#[test]
fn constants_and_bit_fields_are_selected_as_by_llc() {
    let backend = Backend::new(SMALL_RISC, SMALL_RISC_SELECTOR);
    for (sample, code) in [
        ("(i32 0)", "COPY $x0"),
        ("(i32 -2048)", "ADDI $x0, -2048"),
        ("(i32 4096)", "LUI 1"),
        ("(i32 305419896)", "LUI 74565; ADDI %0, 1656"),
        ("(and (srl i32:$a, (i32 8)), (i32 255))", "SLLI %a, 16; SRLI %0, 24"),
        ("(and (srl i32:$a, (i32 8)), (i32 1))", "SLLI %a, 23; SRLI %0, 31"),
        ("(and (srl i32:$a, (i32 4)), (i32 65535))", "SLLI %a, 12; SRLI %0, 16"),
        ("(and i32:$a, (i32 255))", "ANDI %a, 255"),
        ("(add i32:$a, (i32 305419896))", "LUI 74565; ADDI %0, 1656; ADD %a, %1"),
    ] {
        let selection = backend.select(&[], sample);
        let lines = selection.lines.iter().map(|line| line.text.split_once(" = ").unwrap().1);
        assert_eq!(
            (&*lines.collect::<Vec<_>>().join("; "), selection.is_certain()),
            (code, true),
            "{sample}"
        );
    }
}
