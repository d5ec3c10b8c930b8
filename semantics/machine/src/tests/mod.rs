//! The model, through text. What it must hold, and what must be an error, is what `llvm-tblgen`
//! says of the same text with LLVM's own `Target.td`.

mod encodings;
mod instructions;
mod registers;
mod subtargets;
mod verdicts;

use expect_test::Expect;

use super::Target;
use crate::backends::{Build, Check};
use evaluate::{World, fixture};

const LIBRARY: &str = include_str!("../../../../examples/toy/include/llvm/Target/Target.td");

const PRELUDE: &str = r#"
include "Target.td"
def Info : InstrInfo;
def Test : Target { let InstructionSet = Info; }
class Reg<list<Register> parts = [], list<SubRegIndex> indices = []> : Register<NAME> {
  let SubRegs = parts;
  let SubRegIndices = indices;
}
foreach i = 0...7 in def R#i : Reg;
def GPR : RegisterClass<"T", [i32], 32, (sequence "R%u", 0, 7)>;
class Op<dag outputs, dag inputs> : Instruction {
  let Namespace = "T";
  let OutOperandList = outputs;
  let InOperandList = inputs;
}
"#;

/// A fixture in which `text` follows a small target, and keeps its line numbers.
fn program(text: &str) -> String {
    format!("include \"prelude.td\" {text}\n//- prelude.td\n{PRELUDE}\n//- Target.td\n{LIBRARY}")
}

#[track_caller]
fn read(fixture: &str) -> (World, Target) {
    let world = fixture::world(fixture);
    assert_eq!(fixture::render(&world, world.diagnostics()), "");
    let target = Target::new(&world).expect("the fixture has a target");
    (world, target)
}

/// The mistakes in the model, its encodings and its assembly strings, with no known build.
fn diagnostics(world: &World, target: &Target) -> String {
    let checks = [Check::Encodings, Check::Assembly, Check::Aliases];
    let findings = checks.map(|it| it.run(world, Some(target), &Build::Unknown)).concat();
    let placed = crate::place_all(world, findings.iter());
    fixture::render(world, &[target.diagnostics(world), placed].concat())
}

/// The model of a text that has no mistakes.
#[track_caller]
fn model(text: &str) -> (World, Target) {
    let (world, target) = read(&program(text));
    assert_eq!(diagnostics(&world, &target), "");
    (world, target)
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    let (world, target) = read(&program(text));
    expected.assert_eq(&diagnostics(&world, &target));
    // The rest of the model must still be there for the editor.
    assert!(!target.registers().pressure().sets().is_empty());
}

#[test]
fn the_example_has_no_mistakes() {
    let example = include_str!("../../../../examples/toy/Toy.td");
    let (world, target) = read(&format!("{example}\n//- llvm/Target/Target.td\n{LIBRARY}"));
    assert_eq!(target.name(), "Toy");
    assert_eq!(diagnostics(&world, &target), "");
}

#[test]
fn a_program_without_a_target_has_no_model() {
    assert!(Target::new(&fixture::world(LIBRARY)).is_none());
}

#[test]
fn a_target_needs_instructions_and_integer_registers() {
    let diagnostics = |text: &str| {
        let (world, target) =
            read(&format!("include \"Target.td\"\n{text}\n//- Target.td\n{LIBRARY}"));
        fixture::render(&world, &target.diagnostics(&world))
    };
    expect_test::expect![[r#"
        main.td:2:5 `A` error[bad-target]: `A` has no `InstructionSet`
        main.td:2:21 `B` error[bad-target]: `B` is a second `Target`; a program has one
          main.td:2:5 `A` note: the first is here
    "#]]
    .assert_eq(&diagnostics("def A : Target; def B : Target;"));
    expect_test::expect![[r#"
        main.td:3:55 `[f32]` error[no-legal-integer-type]: no register class holds an integer type, so the target has no legal one and patterns cannot be typed
    "#]].assert_eq(&diagnostics(
        r#"def A : Target { let InstructionSet = InstrInfo<>; }
def F0 : Register<"f0">; def FPR : RegisterClass<"T", [f32], 32, (add F0)>;"#,
    ));
}

#[test]
fn old_value_types_are_read_from_their_names() {
    let (_, target) = read(
        "class Target; def T : Target;
         class ValueType<int size, int value> { int Size = size; int Value = value; }
         def nxv4bf16 : ValueType<64, 9>; def OtherVT : ValueType<0, 1>; def bf16 : ValueType<16, 3>;
         def i64x8 : ValueType<512, 10>; def v2i1 : ValueType<2, 8>; def i1 : ValueType<1, 2>;",
    );
    let types = target.value_types();
    let names: Vec<_> = types.iter().map(|(_, it)| it.name.as_str()).collect();
    assert_eq!(names, ["Other", "i1", "bf16", "v2i1", "nxv4bf16", "i64x8"]);
    let named = |name| &types[types.named(name).unwrap()];
    assert_eq!(types.vector_of(types.named("bf16").unwrap(), 4, true), types.named("nxv4bf16"));
    assert!(named("nxv4bf16").is_float && named("v2i1").is_integer && !named("v2i1").is_scalable);
    assert!(!named("i64x8").is_integer && !named("i64x8").is_vector);
}

#[test]
fn value_types_without_numbers_are_told_apart_by_name() {
    let (world, target) = read(
        "class Target; def T : Target;
         class ValueType<string name = NAME> { string LLVMName = name; }
         def i32 : ValueType; def i8 : ValueType;
         def p3 : ValueType<i32.LLVMName> { int AddrSpace = 3; }",
    );
    let (types, pointer) = (target.value_types(), world.def("p3").unwrap().id());
    assert_eq!(types.len(), 2);
    assert_eq!(types.of_record(pointer).unwrap().simple().copied(), types.named("i32"));
    assert_eq!(types.address_space(pointer), Some(3));
}
