//! Navigation between the halves of the example target.

use expect_test::{Expect, expect};

use super::*;
use crate::analysis::fixture::Fixture;
use crate::selection;

const EXAMPLE: [(&str, &str); 6] = [
    ("Toy.td", include_str!("../../../../examples/toy/Toy.td")),
    ("ToyISelDAGToDAG.cpp", include_str!("../../../../examples/toy/ToyISelDAGToDAG.cpp")),
    ("ToyISelLowering.cpp", include_str!("../../../../examples/toy/ToyISelLowering.cpp")),
    ("ToyISelLowering.h", include_str!("../../../../examples/toy/ToyISelLowering.h")),
    ("ToySubtarget.cpp", include_str!("../../../../examples/toy/ToySubtarget.cpp")),
    ("ToySubtarget.h", include_str!("../../../../examples/toy/ToySubtarget.h")),
];

const MORE: &str = r#"
def HasDivide : Predicate<"Subtarget->hasDivideRoutines()">;
def offset : ImmLeaf<i32, [{ return isIntN(Subtarget->getOffsetBits(), Imm) && Toy::R3; }]>;
class Helper; multiclass Twins { def a; } def Lonely : Helper;
class Spare; def ONLY_IN_CPP : Instruction { let Namespace = "Toy"; let isPseudo = true; }
//- Extra.cpp
// Toy::ONLY_IN_CPP in a comment, and "Toy::ONLY_IN_CPP" in a string, are no uses.
unsigned First = Toy::ONLY_IN_CPP, Second = Other::ONLY_IN_CPP, Third = Toy::sub_lane2;
//- ToyGenInstrInfo.inc
enum { ONLY_IN_CPP = 7 };
"#;

/// The example with some more, and a cursor where `marked` has one.
fn example(marked: &str) -> Fixture {
    let files = EXAMPLE.map(|(name, text)| {
        format!("//- {name}\n{text}{}", if name == "Toy.td" { MORE } else { "" })
    });
    let (text, plain) = (files.concat(), marked.replace("<|>", ""));
    assert!(text.contains(&plain), "the example has no `{plain}`");
    Fixture::new(&text.replacen(&plain, marked, 1))
}

/// The file and the line, without numbers that an edit of the example would move.
fn show(fixture: &Fixture, destination: Destination) -> String {
    let location = match destination {
        Destination::Cpp(location) => location,
        Destination::TableGen(place) => {
            CppLocation { path: fixture.snapshot.path(place.file).to_owned(), range: place.range }
        }
    };
    let text = fixture.snapshot.read(&location.path).unwrap();
    let start = text[..location.range.start().into()].rfind('\n').map_or(0, |end| end + 1);
    let line: String = text[start..].lines().next().unwrap().trim().chars().take(60).collect();
    format!(
        "  {} `{}` in {line}\n",
        location.path.file_name().unwrap().display(),
        &text[location.range]
    )
}

fn check_definitions(cursors: &[&str], expected: Expect) {
    let mut out = String::new();
    for marked in cursors {
        let fixture = example(marked);
        let (name, offset) = &fixture.markers[0];
        let found = if name.ends_with(".td") {
            definition(&fixture.snapshot, fixture.cursor())
        } else {
            let places = definition_in_cpp(&fixture.snapshot, &fixture.path(name), *offset);
            places.into_iter().map(Destination::TableGen).collect()
        };
        out += &format!("{marked}\n");
        out.extend(found.into_iter().map(|destination| show(&fixture, destination)));
    }
    expected.assert_eq(&out);
}

#[test]
fn from_tablegen_to_cpp() {
    let cursors = [
        "\"select<|>Address\"",
        "\"ToyISD::SW<|>AP\"",
        "usesCustom<|>Inserter = true",
        "->hasDivide<|>Routines()\"",
        "->getOffset<|>Bits(), Imm",
        "->has<|>Mul()\"",
        "Toy::R<|>3",
        "\"sw<|>ap $rd",
    ];
    check_definitions(
        &cursors,
        expect![[r##"
        "select<|>Address"
          ToyISelDAGToDAG.cpp `selectAddress` in bool ToyDAGToDAGISel::selectAddress(SDValue Address, SDValue
        "ToyISD::SW<|>AP"
          ToyISelLowering.h `SWAP` in SWAP,
          ToyISelLowering.cpp `ToyISD::SWAP` in case ToyISD::SWAP:
        usesCustom<|>Inserter = true
          ToyISelLowering.cpp `Toy::SELECT` in case Toy::SELECT:
        ->hasDivide<|>Routines()"
          ToySubtarget.h `hasDivideRoutines` in bool hasDivideRoutines() const { return getTargetTriple().is
        ->getOffset<|>Bits(), Imm
          ToySubtarget.h `getOffsetBits` in unsigned getOffsetBits() const { return OffsetBits; }
        ->has<|>Mul()"
          Toy.td `FeatureMul` in def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "
        Toy::R<|>3
          Toy.td `R#i` in def R#i : ToyReg<"r"#i, i>;
        "sw<|>ap $rd
    "##]],
    );
}

#[test]
fn from_cpp_to_tablegen() {
    let cursors = [
        "MVT::v4<|>i1",
        "Toy::sub_<|>lane2",
        "Toy::ADD<|>ri",
        "Toy::GPR<|>RegClass",
        "case ToyISD::SW<|>AP",
        "Other::ONLY_<|>IN_CPP",
        "// Toy::ONLY_<|>IN_CPP",
        "compute<|>RegisterProperties",
    ];
    check_definitions(
        &cursors,
        expect![[r#"
        MVT::v4<|>i1
          Target.td `v4i1` in def v4i1 : VTVec<4, i1, 9>;
        Toy::sub_<|>lane2
          Toy.td `sub_lane#lane` in def sub_lane#lane : SubRegIndex<32, !mul(lane, 32)>;
        Toy::ADD<|>ri
          Toy.td `ADD` in defm ADD : Arithmetic<0x00, "add", add, simm16>;
          Toy.td `ri` in def ri : FormatI<!add(opcode, 0x10), (outs GPR:$rd), (ins GP
        Toy::GPR<|>RegClass
          Toy.td `GPR` in def GPR : RegisterClass<"Toy", [i32], 32, (add (sequence "R%
        case ToyISD::SW<|>AP
          Toy.td `toy_swap` in def toy_swap : SDNode<"ToyISD::SWAP", SDTypeProfile<1, 1, [S
        Other::ONLY_<|>IN_CPP
        // Toy::ONLY_<|>IN_CPP
        compute<|>RegisterProperties
    "#]],
    );
}

#[test]
fn uses_of_records() {
    let fixture = example("");
    let mut out = String::new();
    for name in ["ONLY_IN_CPP", "MASK", "FeatureVector", "Address", "rotl"] {
        let record = fixture.snapshot.world().def(name).unwrap().id();
        let found = uses(&fixture.snapshot, record).into_iter().chain(generated_uses(
            &fixture.snapshot,
            record,
            &[],
        ));
        out += &format!("{name}\n");
        out.extend(found.map(|location| show(&fixture, Destination::Cpp(location))));
    }
    expect![[r#"
        ONLY_IN_CPP
          Extra.cpp `ONLY_IN_CPP` in unsigned First = Toy::ONLY_IN_CPP, Second = Other::ONLY_IN_C
          ToyGenInstrInfo.inc `ONLY_IN_CPP` in enum { ONLY_IN_CPP = 7 };
        MASK
          ToyISelLowering.cpp `MASKRegClass` in addRegisterClass(MVT::v4i1, &Toy::MASKRegClass);
        FeatureVector
          ToyISelLowering.cpp `hasVector` in if (Subtarget.hasVector()) {
          ToySubtarget.cpp `hasVector` in if (hasVector() && !getTargetTriple().isLittleEndian())
        Address
          ToyISelDAGToDAG.cpp `selectAddress` in bool selectAddress(SDValue Address, SDValue &Base, SDValue &
          ToyISelDAGToDAG.cpp `selectAddress` in selectAddress(SDValue(N, 0), Slot, Offset);
          ToyISelDAGToDAG.cpp `selectAddress` in bool ToyDAGToDAGISel::selectAddress(SDValue Address, SDValue
        rotl
          ToyISelLowering.cpp `ROTL` in setOperationAction(ISD::ROTL, MVT::i32, Custom);
          ToyISelLowering.cpp `ROTL` in case ISD::ROTL: {
    "#]].assert_eq(&out);
}

#[test]
fn what_nothing_uses() {
    let fixture = example("");
    let places = unused(&fixture.snapshot).into_iter();
    let names: Vec<&str> =
        places.map(|place| &fixture.snapshot.text(place.file)[place.range]).collect();
    assert_eq!(names, ["LANE", "HasDivide", "offset", "Twins", "Lonely", "Spare"]);
}

#[test]
fn cpp_in_a_subfolder_alone_is_not_the_targets() {
    let fixture = Fixture::new("//- main.td\ndef A;\n//- elsewhere/B.cpp\nint b;\n");
    assert!(library(&fixture.snapshot).index().is_none());
}

#[test]
fn samples_follow_the_cpp_and_say_what_happens_before_the_matcher() {
    let fixture = example("");
    let mut out = String::new();
    for (subtarget, dag) in [
        ("-mcpu=generic", "(i32 (load (add i32:$a, (i32 4000))))"),
        ("-mcpu=toy1", "(i32 (load (add i32:$a, (i32 4000))))"),
        ("-mcpu=generic", "(rotl i32:$a, i32:$b)"),
        ("-mcpu=generic", "(mul i32:$a, i32:$b)"),
        ("-mcpu=generic", "(sdiv i32:$a, i32:$b)"),
        ("-mcpu=generic", "(xor i32:$a, i32:$b)"),
        ("-mcpu=generic", "(sra i32:$a, i32:$b)"),
        ("-mcpu=generic", "(select i32:$a, i32:$b, i32:$c)"),
    ] {
        let explanations =
            selection::explain_text(&fixture.snapshot, dag, Some(subtarget)).unwrap();
        // The candidates have the line numbers of Toy.td.
        let text = explanations[0].plain();
        out.extend(
            text.lines().filter(|line| !line.contains("Toy.td")).map(|line| format!("{line}\n")),
        );
    }
    expect![[r#"
        (i32 (load (add i32:$a, (i32 4000))))  (Toy -mcpu=generic)
          => LW
             %0:gpr = LW %a, 4000 :: (load (s32))
        (i32 (load (add i32:$a, (i32 4000))))  (Toy -mcpu=toy1)
          => LW
             %0:gpr = ADDri %a, 4000
             %1:gpr = LW %0, 0 :: (load (s32))
        (rotl i32:$a, i32:$b)  (Toy -mcpu=generic)
          => no pattern matches
          note: `rotl` on `i32` is custom-lowered here, so it may not reach the selector (ToyISelLowering.cpp:23)
          note: the target's `LowerOperation` has a case for `rotl`, which runs before any pattern (ToyISelLowering.cpp:31)
        (mul i32:$a, i32:$b)  (Toy -mcpu=generic)
          => no pattern matches; `+mul` would give MULrr
          note: `mul` on `i32` is Expand here, so it does not reach the selector (ToyISelLowering.cpp:22)
        (sdiv i32:$a, i32:$b)  (Toy -mcpu=generic)
          => no pattern matches
          note: `sdiv` on `i32` is Expand here, so it does not reach the selector (ToyISelLowering.cpp:19)
          note: `sdiv` on `i32` may be LibCall here; that is not decided: `isOSLinux` depends on the target triple (ToyISelLowering.cpp:21)
        (xor i32:$a, i32:$b)  (Toy -mcpu=generic)
          => XORrr
             %0:gpr = XORrr %a, %b
             and 1 pattern of other shapes or types
          note: the target's `PerformDAGCombine` has a case for `xor`, which runs before any pattern (ToyISelLowering.cpp:45)
        (sra i32:$a, i32:$b)  (Toy -mcpu=generic)
          => no pattern matches
          note: `sra` on `i32` is Legal here, and no C++ selects it: a likely "Cannot select"
        (select i32:$a, i32:$b, i32:$c)  (Toy -mcpu=generic)
          => SELECT
             %0:gpr = SELECT %a, %b, %c  ; expanded by a custom inserter
          note: a custom inserter expands SELECT (ToyISelLowering.cpp:81)
    "#]].assert_eq(&out);
}

#[test]
fn the_matrix_shows_the_actions() {
    let fixture = example("");
    let session = selection::Session::new(&fixture.snapshot).unwrap();
    let selector = session.selector();
    let matrix = selector.matrix(&selector.subtarget(&session.defaults).ok().unwrap());
    let column = matrix.types.iter().position(|ty| ty.name() == "i32").unwrap();
    let cell = |name: &str| {
        let (_, cells) = matrix.rows.iter().find(|(row, _)| row == name).unwrap();
        let cell = cells[column].as_ref().unwrap();
        format!(
            "{name}: {:?}{}",
            cell.treatment(),
            if cell.is_undecided() { ", undecided" } else { "" }
        )
    };
    expect![[r#"
        add: Matched(Pattern)
        rotl: Lowered(Custom)
        rotr: Lowered(Expand)
        sdiv: Lowered(Expand), undecided
        sra: Unselectable"#]]
    .assert_eq(&["add", "rotl", "rotr", "sdiv", "sra"].map(cell).join("\n"));
}
