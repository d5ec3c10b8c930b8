//! Reading DAG text and dumps, and what is said about their mistakes.

use expect_test::expect;
use proptest::prelude::*;

use super::fixture::{instructions, report, select};

#[test]
fn types_come_from_profiles_classes_and_patterns() {
    assert_eq!(instructions("", "(add GPR:$a, 1)"), "ADDI");
    // Every shift of this machine takes a byte.
    assert_eq!(instructions("", "(shl i32:$a, 3)"), "LIB SHL");
    assert_eq!(instructions("", "(setlt $a, $b)"), "SLT");
    // With no pattern to ask, the answer is that there is none, and not a question about types.
    assert_eq!(report("", "(rotl i32:$a, 3)"), "no pattern matches\n");
}

#[test]
fn mistakes_are_marked_and_mended() {
    let samples = [
        "add i32:$a",
        "(add i32:$a, i32:$b",
        "(add i32:$a i32:$b)",
        "(add i32:$a, i32:$b))",
        "(ad i32:$a, i32:$b)",
        "(sign_extend i8:$a)",
        "(add i23:$a, $b)",
        "(add i32:$a)",
        "(add i32:$a, $b, $c)",
        "(add i32:$a, i8:$b)",
        "(add f32:$a, $b)",
        "(add i8:$a, 300)",
        "(add i32:$a, 1.5)",
        "(add i32:$a, imm)",
        "(add i32:$a, simm8:$k)",
        "(add i32:$a, (simm8 1000))",
        "(add GPR, i32:$b)",
        "(ADD i32:$a, i32:$b)",
        "(load i32:$p)",
        "(i32 (sextload i32:$p))",
        "(add[nws] i32:$a, $b)",
        "(add[volatile] i32:$a, $b)",
        "(i32 (load[align=3] i32:$p))",
        "(add (sub[uses=1] i32:$a, $b):$d, $d)",
        "(add (sub i32:$a, $b).1, $a)",
        "(add $d, i32:$a):$d",
        "(add i32:$a, (store $a, i32:$p))",
    ];
    expect![[r#"
        `add`: expected a dag, such as `(add i32:$a, i32:$b)`, found `add`
        `(add`: this `(` is never closed
        `i32`: expected `,` or `)`, found `i32`
        `)`: this `)` closes nothing
        `ad`: no record is named `ad`; did you mean `add`?
        `sign_extend`: no record is named `sign_extend`; did you mean `sext`?
        `i23`: no record is named `i23`; did you mean `i32`?
        `(add i32:$a)`: `add` takes 2 operands, but has 1
        `(add i32:$a, $b, $c)`: `add` takes 2 operands, but has 3
        `(add i32:$a, i8:$b)`: `$b` is i8, but `add` needs it to have the type of `$a`, which is i32
        `(add f32:$a, $b)`: the result of `add` is f32, but `add` needs an integer here
        `300`: `300` does not fit in `i8`
        `1.5`: `1.5` is no `i32`
        `imm`: `imm` needs a value, as in `(imm 4)`
        `simm8:$k`: `simm8` stands for many constants; a sample needs one, such as `4`
        `(simm8 1000)`: the C++ of `simm8` rejects this node
        `GPR`: a value in a register needs a name; did you mean `GPR:$x`?
        `ADD`: `ADD` is an instruction, but a sample is the DAG before selection
        `(load i32:$p)`: nothing decides the type of the result of `ld` among i8, i32, f32, v4i32; give it, as in `(i32 ...)`
        `(sextload i32:$p)`: give the type in memory, as in `[mem=i8]`
        `nws`: `nws` is not an attribute; did you mean `nsw`?
        `volatile`: `volatile` needs a node with a memory operand
        `3`: `align=` takes a power of two
        `(sub[uses=1] i32:$a, $b):$d`: `uses=1`, but the sample itself uses this node 2 times
        `(sub i32:$a, $b).1`: this node has no result 1; its results are counted from 0, and it has 1
        `$d`: `$d` is used inside the node that it names
        `(store $a, i32:$p)`: this is no value, and `add` takes no chain or glue here
    "#]].assert_eq(&samples.map(|sample| report("", sample)).concat());
}

#[test]
fn runaway_samples_are_errors() {
    let deep = format!("{}i32:$a{}", "(not ".repeat(5000), ")".repeat(5000));
    assert!(select("", &deep).unwrap_err().message.contains("levels deep"));
    let wide = format!("(build_vector {}(i32 1))", "(i32 1), ".repeat(5000));
    assert!(select("", &wide).unwrap_err().message.contains("nodes"));
}

#[test]
fn a_cannot_select_message_is_read() {
    let message = "\
LLVM ERROR: Cannot select: 0x55a0: i32 = mul nsw 0x55b0, 0x55c0, file.c:3:12
  0x55b0: i32,ch = load<(volatile load (s8) from %ir.p, align 4), sext from i8> 0x5510, 0x55d0, undef:i32
    0x55d0: i32,ch = CopyFromReg 0x5510, Register:i32 %0
  0x55c0: i32 = WRAPPER TargetGlobalAddress:i32<ptr @table> + 8 [TF=1]
In function: f";
    expect![[r#"
        no pattern matches; `+mul` would give MUL
          MUL: needs `+mul` (`HasMul`)
    "#]]
    .assert_eq(&report("", message));
}

#[test]
fn a_debug_log_gives_the_last_stage_of_each_block() {
    let log = "\
Initial selection DAG: %bb.0 'f:entry'
SelectionDAG has 2 nodes:
  t0: ch,glue = EntryToken
  t1: i32 = udiv t0, t0

Optimized legalized selection DAG: %bb.0 'f:entry'
SelectionDAG has 9 nodes:
  \u{1b}[0;34mt0\u{1b}[0m: ch,glue = EntryToken
  t2: i32,ch = CopyFromReg t0, Register:i32 %0
      t4: i32 = sign_extend_inreg t2, ValueType:ch:i8
    t6: i32 = setcc t4, Constant:i32<-7>, setlt:ch
  t8: ch,glue = CopyToReg t0, Register:i32 $r1, t6
  t9: ch = store<(store (s32) into %ir.p)> t8, t2, t2, undef:i32


===== Instruction selection begins: %bb.0 'entry'
Optimized legalized selection DAG: %bb.1 'f:exit'
SelectionDAG has 4 nodes:
    t0: ch,glue = EntryToken
  t3: ch = CopyToReg t0, Register:f32 %4, ConstantFP:f32<0.000000e+00>
";
    expect![[r#"
        ST
            %1:gpr = SEXTB %0
            %2:gpr = LI -7
            %3:gpr = SLT %1, %2
            $r1 = COPY %3
            ST %0, %0 :: (store (s32))
          ST: wins
        FZERO
            %5:fpr = FZERO
            %4 = COPY %5
          FZERO: wins
          FONE: 0.0 fails `fone`
          FLI: needs `+mac` (`HasMac`)
    "#]]
    .assert_eq(&report("", log));
}

#[test]
fn operands_that_were_not_pasted_leave_the_answer_open() {
    let selections = select("+mac", "t3: i32 = add t1, t2").unwrap();
    assert_eq!(
        selections[0].main().unwrap().possible(super::fixture::selector()),
        ["ADDI", "MAC", "ADD"]
    );
}

#[test]
fn a_dump_with_a_cycle_is_an_error() {
    assert!(report("", "t1: i32 = add t2, t2\nt2: i32 = add t1, t1").contains("depends on itself"));
}

const PIECES: [&str; 36] = [
    "(",
    "(",
    ")",
    ")",
    ", ",
    ", ",
    "(add ",
    "(store ",
    "(load ",
    "(i32 ",
    "(!seq ",
    "(adde ",
    "(addc ",
    "(Msubflags ",
    "i32:$a",
    "$a",
    ":$a",
    "$b",
    ".1",
    "[uses=0]",
    "[",
    "7",
    "-1.5",
    "i8",
    "SETLT",
    "undef",
    "R0",
    "é",
    "t1: i32 = ",
    "t2: i32,ch = load<(",
    "add t1",
    " t2:1",
    "\n",
    "Cannot select: ",
    "Constant:i32<1>",
    "ch = CopyToReg ",
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn any_text_gets_an_answer_or_a_placed_error(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12)) {
        let text = pieces.concat();
        if let Err(problem) = select("", &text) {
            prop_assert!(text.get(problem.range).is_some());
        }
    }
}
