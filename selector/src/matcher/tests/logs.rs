//! What `llc` prints, in the forms that its `SelectionDAGDumper.cpp` gives it, and as users paste it.

use expect_test::expect;

use super::fixture::{instructions, report, selector};
use crate::dag::{Node, Payload};
use crate::matcher::Settings;
use crate::sample::{Question, Sample, pasted_settings};

const START: &str = "\
Optimized legalized selection DAG: %bb.0 'f:entry'
t0: ch,glue = EntryToken
t1: i32,ch = CopyFromReg t0, Register:i32 %0
";

fn sample(nodes: &str) -> Sample {
    let subtarget = selector().subtarget(&Settings::default().with_features("+mac")).unwrap();
    match selector().read_question(&subtarget, &format!("{START}{nodes}")).unwrap().1 {
        Question::Dags(mut samples) => samples.remove(0),
        Question::Intrinsic(_) => panic!("no DAG"),
    }
}

/// The node `t9` of a block.
fn node(nodes: &str) -> Node {
    let sample = sample(nodes);
    let (&id, _) = sample.labels.iter().find(|(_, label)| *label == "t9").unwrap();
    sample.dag[id].clone()
}

fn code(nodes: &str) -> String {
    instructions("", &format!("{START}{nodes}"))
}

#[test]
fn prefixes_colours_and_other_output_change_nothing() {
    let log = format!(
        "{START}t2: i32 = sub t1, Constant:i32<3>, a.c:6 @[ a.c:21 ]\nsomething else\n\
         t3: i32 = \u{1b}[01;31m\u{1b}[Kor\u{1b}[m\u{1b}[K [ORD=2] # D:0 t2, t1\n\n\
         Combining: t4: i32 = mul t1, t1\n"
    );
    for prefix in ["", "2025-03-01T12:00:01.1234567Z ", "> > ", "# | ", "[12/40] test: "] {
        let pasted: String = log.lines().map(|line| format!("{prefix}{line}\r\n")).collect();
        assert_eq!(instructions("", &pasted), "ADDI OR", "{prefix}");
    }
    assert_eq!(instructions("", &log.replace(' ', "\u{a0}")), "ADDI OR");
}

#[test]
fn a_node_may_run_over_several_lines() {
    let nodes = "t2: ch,glue = inlineasm t0, TargetExternalSymbol:i32'cmp 'a', $0\n\n\t1: nop', MDNode:ch<null>, t1\n\
                 t3: i32 = MISD::WRAPPER TargetConstantPool:i32<declare i32 @g(<2 x i8>)\n> 0 [TF=3]\n\
                 t9: ch = store<(store (s32))> t2, t3, t1, undef:i32";
    assert_eq!(node(nodes).operands.len(), 4);
    assert!(code(nodes).contains("INLINEASM"));
}

#[test]
fn symbols_that_differ_anywhere_are_different_nodes() {
    let are_one = |first: &str, second: &str| {
        let sum = node(&format!("t9: i32 = add {first}, {second}"));
        sum.operands[0] == sum.operands[1]
    };
    let global = "TargetGlobalAddress:i32<ptr @g> 0";
    assert!(are_one(global, global) && !are_one(global, &format!("{global} [TF=1]")));
    assert!(!are_one(
        "TargetConstantPool:i32<<2 x i8> <i8 0, i8 1>> 0",
        "TargetConstantPool:i32<<2 x i8> <i8 1, i8 1>> 0"
    ));
    assert!(!are_one("BasicBlock:ch< 0x10>", "BasicBlock:ch< 0x20>"));
    assert!(!are_one("Constant:i32<1>", "OpaqueConstant:i32<1>"));
}

#[test]
fn the_count_of_nodes_tells_of_twins_and_of_missing_lines() {
    let read = |count: usize| {
        let log = format!(
            "Optimized legalized selection DAG: %bb.0\nSelectionDAG has {count} nodes:\nt9: i32 = add MCSymbol:i32, MCSymbol:i32"
        );
        let subtarget = selector().subtarget(&Settings::default()).unwrap();
        let Question::Dags(samples) = selector().read_question(&subtarget, &log).unwrap().1 else {
            panic!("no DAG")
        };
        let Sample { dag, labels, gaps, .. } = &samples[0];
        let operands = &dag[*labels.keys().next().unwrap()].operands;
        (operands[0] == operands[1], gaps.len())
    };
    assert_eq!([2, 3, 4].map(read), [(true, 0), (false, 0), (false, 1)]);
}

#[test]
fn a_name_is_generic_or_the_targets_or_an_instruction() {
    assert_eq!(node("t9: v4i32 = BUILD_VECTOR t1").opcode.name(), "ISD::BUILD_VECTOR");
    assert_eq!(node("t9: i32 = CARRY t1").opcode.name(), "MISD::CARRY");
    assert_eq!(node("t9: i32 = AssertAlign<16> t1").opcode.name(), "ISD::AssertAlign");
    assert_eq!(code("t2: i32 = sub t1, Constant:i32<3>\nt3: i32 = ZEXTB t2"), "ADDI ZEXTB");
}

#[test]
fn the_details_of_a_node_are_read() {
    let load = "t9: v4i32,ch = masked_load<(non-temporal \"own\" load syncscope(\"a\") acquire (s64) from \
                `ptr getelementptr ({ i8, i8 }, ptr @\"align 1\")` + 8, align 2, !range !3, addrspace 5), \
                zext from v4i16, <post-inc>, expanding> t0, t1";
    let memory = node(load).memory.unwrap();
    assert_eq!((memory.ty.name(), memory.alignment, memory.address_space), ("v4i16", 2, 5));
    assert!(
        memory.is_packed
            && memory.has_range
            && memory.is_non_temporal
            && memory.ordering.acquires()
    );
    let cast = node("t9: i32 = addrspacecast[1 -> 0] t1");
    assert_eq!(cast.payload, Payload::AddressSpaces { from: 1, to: 0 });
}

#[test]
fn a_rounded_constant_is_not_exact() {
    let gaps = |text: &str| {
        sample(&format!("t9: ch = CopyToReg t0, Register:f32 %1, ConstantFP:f32<{text}>"))
            .gaps
            .len()
    };
    // The `float` after 1 prints like it too.
    assert_eq!(["0.000000e+00", "1.000000e+00", "1.500000e+00"].map(gaps), [0, 1, 0]);
    let large = sample("t9: f32 = ConstantFP<2.147484e+09>");
    assert_eq!(
        large.dag[*large.labels.iter().find(|it| it.1 == "t9").unwrap().0].float(),
        Some(2147483648.0)
    );
}

#[test]
fn a_type_in_memory_that_is_not_printed_is_one_that_can_be_selected() {
    let nodes = "t9: f32,ch = MISD::CONVERT<(load (s32) from %ir.p)> t0, t1";
    assert_eq!((code(nodes).as_str(), sample(nodes).gaps.len()), ("CVT", 0));
}

#[test]
fn text_that_is_not_understood_is_an_error() {
    let lines = [
        "t2: i32 = add t1 t1",
        "t2: i32 = add t1, <null>",
        "t2: i32 = add sometimes t1, t1",
        "t2: i32 = add t1,",
        "t2: i32",
        "t2: i32 add t1, t1",
        "t2: i32 = add t1\n, t1",
        "t2: i32 = add\n t1, t1",
        "t2: i32 = add t1, Constant:i32<12",
        "t2: i32 = add t1, Constant:i32<x>",
        "t2: i32 = add<7> t1, t1",
        "t2: i32,ch = load<(lazy load (s32))> t0, t1, undef:i32",
        "t2: ch = inlineasm t0, TargetExternalSymbol:i32'nop",
    ];
    expect![[r#"
        `t2: i32 = add t1 t1`: expected an operand, found `t1 t1`
        `t2: i32 = add t1, <null>`: expected an operand, found `<null>`
        `t2: i32 = add sometimes t1, t1`: expected an operand, found `sometimes t1, t1`
        `t2: i32 = add t1,`: expected an operand, found the end of the line
        `t2: i32`: expected `=`, found the end of the line
        `t2: i32 add t1, t1`: expected `=`, found `add t1, t1`
        `, t1`: these operands belong to the line above; join the two lines
        `t1, t1`: these operands belong to the line above; join the two lines
        `t2: i32 = add t1, Constant:i32<12`: expected a closing `>`, found `<12`
        `t2: i32 = add t1, Constant:i32<x>`: cannot read `x` as the details of `Constant`
        `t2: i32 = add<7> t1, t1`: cannot read `7` as the details of `add`
        `t2: i32,ch = load<(lazy load (s32))> t0, t1, undef:i32`: cannot read `lazy` in the memory operand
        `t2: ch = inlineasm t0, TargetExternalSymbol:i32'nop`: expected a closing `'`, found `'nop`
    "#]].assert_eq(&lines.map(|line| report("", &format!("{START}{line}"))).concat());
}

#[test]
fn a_command_line_is_read_as_llc_would() {
    let read =
        |text: &str| pasted_settings(text).map(|written| Settings::from(&written).to_string());
    let command = "In function: smallcopy\n0.\tProgram arguments: \"C:\\bin\\llc.exe\" -mcpu one --mcpu=two \
                   -mattr=+a -mattr '-b' -O1 -o - -march x -target-abi=y f.ll | tool -mcpu=three";
    assert_eq!(read(command).unwrap(), "-mcpu=two -mattr=+a,-b -O1 -march=x -target-abi=y");
    assert_eq!(read("llc -code-model=own -mcpu=one -mattr").unwrap(), "-mcpu=one");
    assert_eq!(read("smallc -mcpu=one\nllc f.ll"), None);
}
