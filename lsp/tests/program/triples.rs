//! The subtarget that a triple gives: on the example target, and against answers of `llc`.

use serde_json::{Value, json};

use crate::selection::{json_lines, run};
use crate::tree::Tree;

const PRODUCT: &str = "(mul i32:$a, i32:$b)";

fn answers(tree: &Tree, questions: &[Value]) -> Vec<Value> {
    let input: String = questions.iter().map(|question| format!("{question}\n")).collect();
    let (status, output, errors) = run(tree, &["select", "--batch"], &input);
    assert_eq!((status, &*errors), (0, ""));
    json_lines(&output)
}

fn ask(question: Value) -> Value {
    answers(&Tree::example(), &[question]).remove(0)
}

#[test]
fn the_constructor_adds_the_features_of_a_triple() {
    let roots = |questions: &[Value]| -> Vec<Value> {
        answers(&Tree::example(), questions).iter().map(|answer| answer["root"].clone()).collect()
    };
    let sum = "(add v4i32:$a, v4i32:$b)";
    let found = roots(&[
        json!({ "triple": "toy-unknown-linux", "dag": PRODUCT }),
        json!({ "triple": "toy-unknown-linux", "features": "-mul", "dag": PRODUCT }),
        json!({ "triple": "toy", "cpu": "", "features": "", "dag": PRODUCT }),
        json!({ "triple": "toy", "cpu": "toy2", "attributes": { "no-vectors": "" }, "dag": sum }),
    ]);
    assert_eq!(found, [json!("MULrr"), Value::Null, Value::Null, Value::Null]);
    assert!(roots(&[json!({ "triple": "toy", "cpu": "toy2", "dag": sum })])[0].is_string());
}

#[test]
fn without_flags_a_triple_is_taken_and_named() {
    assert_eq!(ask(json!({ "dag": "(add i32:$a, i32:$b)" }))["subtarget"], "-mtriple=toy");
    assert_eq!(ask(json!({ "cpu": "toy1", "dag": PRODUCT }))["subtarget"], "-mcpu=toy1");
}

#[test]
fn an_illegal_type_is_named_first() {
    let answer = ask(json!({ "triple": "toy", "dag": "(add v4i32:$a, v4i32:$b)" }));
    for text in [&answer["summary"], &answer["notes"][0]["text"]] {
        assert!(text.as_str().unwrap().starts_with("`v4i32` is not a legal type"), "{answer}");
    }
    assert_eq!(answer["decisions"][0]["remedies"][0]["features"], "+vector");
}

#[test]
fn what_llc_would_refuse_is_an_error_at_its_place() {
    let tree = Tree::example();
    tree.write(
        "own.td",
        "// @subtarget -mtriple=other-linux\n// @subtarget -mtriple=toyeb -mcpu=toy2\n",
    );
    let (status, _, errors) = run(&tree, &["select", "--samples", "own.td"], "");
    assert_eq!(status, 1);
    for message in [
        "own.td:1:24: error: `other-linux` is no architecture of this target, which has `toy`, `toyeb`",
        "own.td:2:15: error: llc would refuse this subtarget: the vector unit is little-endian (ToySubtarget.cpp:",
    ] {
        assert!(errors.contains(message), "{errors}");
    }
}

#[test]
fn the_triple_comes_from_flags_settings_and_pasted_commands() {
    let tree = Tree::example();
    let brief = |arguments: &[&str], input: &str| {
        run(&tree, &[&["select", "--brief"], arguments].concat(), input).1
    };
    assert_eq!(brief(&["--mtriple=toy-linux", "--dag", PRODUCT], ""), "MULrr\n");
    let log = "$ bin/llc-21 -mtriple toy-linux f.ll\nt3: i32 = mul t1, t1\nt1: i32,ch = CopyFromReg t0, Register:i32 %0";
    assert_eq!(brief(&["--dag-file", "-"], log), "MULrr\n");
    tree.write("tdls.toml", "subtarget = \"-mtriple=toy-linux\"\n");
    assert_eq!(brief(&["--dag", PRODUCT], ""), "MULrr\n");
}

#[test]
fn a_triple_that_cannot_be_applied_leaves_the_answer_uncertain() {
    let tree = Tree::example();
    tree.write("include/llvm/TargetParser/Triple.h", "");
    let answer = &answers(&tree, &[json!({ "triple": "toy", "dag": "(sub i32:$a, i32:$b)" })])[0];
    assert_eq!((&answer["root"], &answer["certain"]), (&json!("SUBrr"), &json!(false)));
    assert!(answer["notes"][0]["text"].as_str().unwrap().starts_with("the triple is not applied"));
}

/// As much of RISC-V as the questions below need.
const DESCRIPTION: &str = r#"
include "llvm/Target/Target.td"
def Narrow : SubtargetFeature<"32bit", "IsNarrow", "true", "">;
def Wide : SubtargetFeature<"64bit", "IsWide", "true", "">;
def Zmmul : SubtargetFeature<"zmmul", "HasZmmul", "true", "">;
def M : SubtargetFeature<"m", "HasM", "true", "", [Zmmul]>;
def : ProcessorModel<"generic-rv32", NoSchedModel, [Narrow]>;
def : ProcessorModel<"generic-rv64", NoSchedModel, [Wide]>;
def : ProcessorModel<"sifive-e31", NoSchedModel, [Narrow, M]>;
def IsWide : Predicate<"Subtarget->isWide()">;
def HasZmmul : Predicate<"Subtarget->hasZmmul()">;
def RV64 : HwMode<"+64bit", [IsWide]>;
def XLen : ValueTypeByHwMode<[DefaultMode, RV64], [i32, i64]>;
def X1 : Register<"x1"> { let Namespace = "RV"; }
def GPR : RegisterClass<"RV", [XLen, i32], 32, (add X1)>;
class I<dag outputs, dag source, list<Predicate> needs = []> : Instruction {
  let Namespace = "RV";
  let OutOperandList = outputs;
  let InOperandList = (ins GPR:$a, GPR:$b);
  let Pattern = [source];
  let Predicates = needs;
}
def MUL : I<(outs GPR:$d), (set GPR:$d, (XLen (mul GPR:$a, GPR:$b))), [HasZmmul]>;
def SW : I<(outs), (store (i32 GPR:$a), (XLen GPR:$b))>;
def SD : I<(outs), (store (i64 GPR:$a), (i64 GPR:$b)), [IsWide]>;
def Info : InstrInfo;
def RV : Target { let InstructionSet = Info; }
"#;

const CODE: &str = r#"
#include "llvm/TargetParser/Triple.h"
class RVLowering : public TargetLowering {
  RVLowering(const TargetMachine &TM, const RVSubtarget &ST) {
    addRegisterClass(ST.isWide() ? MVT::i64 : MVT::i32, &RV::GPRRegClass);
  }
};
class RVSubtarget : public RVGenSubtargetInfo {
  RVLowering Lowering;
  RVSubtarget(const Triple &TT, StringRef CPU, StringRef Tune, StringRef FS) {
    bool Wide = TT.getArch() == Triple::riscv64;
    ParseSubtargetFeatures(!CPU.empty() ? CPU : Wide ? "generic-rv64" : "generic-rv32", Tune, FS);
    if (Wide && !getFeatureBits()[RV::Wide])
      report_fatal_error("the processor is too narrow");
  }
};
class RVMachine : public CodeGenTargetMachineImpl {
  RVMachine(const Target &T, const Triple &TT, StringRef CPU, StringRef FS, const TargetOptions &O,
            std::optional<Reloc::Model> RM, std::optional<CodeModel::Model> CM, CodeGenOptLevel OL, bool JIT)
      : CodeGenTargetMachineImpl(T, TT.getArch() == Triple::riscv64 ? "e" : "e-p:32:32", TT, CPU, FS, O,
                                 Reloc::Static, CodeModel::Small, OL) {}
  const RVSubtarget *getSubtargetImpl(const Function &F) const {
    auto Text = [&](StringRef Name) { return F.getFnAttribute(Name).getValueAsString(); };
    auto Made = std::make_unique<RVSubtarget>(TargetTriple, Text("target-cpu"), Text("tune-cpu"), Text("target-features"));
    return Made.get();
  }
};
void initialize() {
  RegisterTarget<Triple::riscv32> A(narrow(), "riscv32", "", "");
  RegisterTarget<Triple::riscv64> B(wide(), "riscv64", "", "");
  RegisterTargetMachine<RVMachine> C(narrow());
  RegisterTargetMachine<RVMachine> D(wide());
}
"#;

/// Each was recorded from `llc` 21.1.0 for RISC-V, with `-stop-before=finalize-isel`, on a function
/// that stores a pointer or multiplies two `i32`. `none` stands for a call to the library.
#[test]
fn subtargets_are_those_of_llc() {
    const STORE: &str = "(store GPR:$a, GPR:$p)";
    let recorded = [
        ("-mtriple=riscv32", STORE, "SW"),
        ("-mtriple=riscv64-linux", STORE, "SD"),
        ("-mtriple=riscv32 -march=riscv64", STORE, "SD"),
        ("-mtriple=riscv32", PRODUCT, "none"),
        ("-mtriple=riscv32 -mattr=+m", PRODUCT, "MUL"),
        ("-mtriple=riscv32 -mattr=+m,-zmmul", PRODUCT, "none"),
        ("-mtriple=riscv32 -mattr=+zmmul,-m", PRODUCT, "MUL"),
        ("-mtriple=riscv32 -mcpu=sifive-e31", PRODUCT, "MUL"),
        ("-mtriple=riscv32 -attribute=target-features=+m", PRODUCT, "MUL"),
        ("-mtriple=riscv32 -mattr=-zmmul -attribute=target-features=+m", PRODUCT, "none"),
        ("-mtriple=riscv32 -mcpu=sifive-e31 -attribute=target-cpu=generic-rv32", PRODUCT, "none"),
        ("-mtriple=riscv32 -attribute=tune-cpu=sifive-e31", PRODUCT, "none"),
    ];
    let example = Tree::example();
    let (classes, triple) = ("include/llvm/Target/Target.td", "include/llvm/TargetParser/Triple.h");
    let samples = recorded
        .map(|(flags, dag, root)| format!("// @subtarget {flags}\n// @sample {dag} => {root}\n"));
    let tree = Tree::new(&[
        ("Toy.td", &format!("{DESCRIPTION}{}", samples.concat())),
        ("RV.cpp", CODE),
        (classes, &example.read(classes)),
        (triple, &example.read(triple).replace("toyeb", "riscv64").replace("toy", "riscv32")),
    ]);
    let (status, output, errors) = run(&tree, &["select"], "");
    assert_eq!((status, &*errors), (0, ""));
    assert!(output.ends_with("12 samples: 7 selected, 5 without a pattern.\n"), "{output}");

    let [ignored, refused, wide, narrow] = <[Value; 4]>::try_from(answers(
        &tree,
        &[
            json!({ "triple": "riscv32", "features": "+nonesuch,+m", "dag": PRODUCT }),
            json!({ "triple": "riscv64", "cpu": "generic-rv32", "dag": STORE }),
            json!({ "dag": "(store i64:$a, i64:$p)" }),
            json!({ "triple": "riscv64", "features": "+m", "dag": PRODUCT }),
        ],
    ))
    .unwrap();
    assert_eq!((&ignored["root"], &refused["verdict"]), (&json!("MUL"), &json!("error")));
    assert_eq!(wide["subtarget"], "-mtriple=riscv64");
    // `-64bit` would turn the pattern on, but makes another architecture.
    assert_eq!(narrow["decisions"][0]["remedies"], json!([]));
    assert!(
        narrow["notes"][0]["text"].as_str().unwrap().ends_with("`-mtriple=riscv32`"),
        "{narrow}"
    );
}
