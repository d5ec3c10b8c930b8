//! After any edits the patterns equal those of a new database, and only what an edit reaches is
//! compiled again.

use std::fmt::Write;

use evaluate::fixture;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use semantics::fixture::Editor;

use super::program;

/// The forms that each statement of a program can take. Some are mistakes, and some are absent.
const STATEMENTS: &[&[&str]] = &[
    &[r#"def Wide : HwMode<"+wide", []>;"#, r#"def Wide : HwMode<"+wider", [HasFast]>;"#],
    &[
        "def word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;",
        "def word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i32]>;",
    ],
    &[
        r#"def WORD : RegisterClass<"Finch", [i32], 32, (add R0)>;"#,
        r#"def WORD : RegisterClass<"Finch", [word], 32, (add R0)>;"#,
        r#"def WORD : RegisterClass<"Finch", [i32], 32, (add R0, FLAG)>;"#,
        r#"def WORD : RegisterClass<"Finch", [f32], 32, (add F0)>;"#,
        "",
    ],
    &["def operand : RegisterOperand<WORD>;", "def operand : RegisterOperand<PAIR>;"],
    &[
        "def Profile : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;",
        "def Profile : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisFP<2>]>;",
        "def Profile : SDTypeProfile<1, 1, []>;",
    ],
    &[
        r#"def blend : SDNode<"FinchISD::BLEND", Profile>;"#,
        r#"def blend : SDNode<"FinchISD::BLEND", Profile, [SDNPCommutative]>;"#,
        r#"def blend : SDNode<"ISD::SUB", Profile, [SDNPMayLoad]>;"#,
        "",
    ],
    &[
        "def inner : PatFrag<(ops node:$a, node:$b), (blend node:$a, node:$b)>;",
        "def inner : PatFrag<(ops node:$a, node:$b), (blend node:$a, node:$b), [{ f(); }]>;",
        "def inner : PatFrags<(ops node:$a, node:$b), [(add $a, $b), (sub $a, $b)]>;",
        "def inner : PatFrag<(ops node:$a, node:$b), (blend node:$a, node:$c)>;",
    ],
    &[
        "def around : PatFrag<(ops node:$a, node:$b), (inner (not node:$a), node:$b)>;",
        "def around : PatFrag<(ops node:$a, node:$b), (inner node:$a, node:$b)>;",
    ],
    &[r#"def Slow : Predicate<"slow()">;"#, r#"def Slow : Predicate<"!Subtarget->hasFast()">;"#],
    &[
        "def BLEND : Inst<(outs operand:$d), (ins operand:$a, operand:$b)>;",
        "def BLEND : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (inner GPR:$a, GPR:$b))]>;",
        "let Defs = [FLAG] in def BLEND : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;",
        "let CodeSize = 4, mayLoad = 0 in def BLEND : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;",
        "def BLEND : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$a)>;",
    ],
    &["", "def : Pat<(sub GPR:$x, GPR:$y), (ADD $x, $y)>;", "def : Pat<(sub GPR:$x"],
    &[
        "def : Pat<(around WORD:$x, WORD:$y), (BLEND $x, $y)>;",
        "def : Pat<(around WORD:$x, WORD:$y), (BLEND $x, $y)>, Requires<[HasFast, Slow]>;",
        "",
    ],
    &[
        "def : Pat<(blend GPR:$y, (not GPR:$x)), (BLEND $x, $y)>;",
        "let AddedComplexity = 30 in def : Pat<(blend GPR:$x, GPR:$y), (ADD $x, $y)>;",
        "def : Pat<(i32 (zext FLAG)), (NEG R0)>;",
    ],
    &["def : Pat<(sub i32:$a, i32:$b), (BLEND $a, $b)>;", ""],
    &["def : Pat<(mul GPR:$x, GPR:$y), (ADD $x, $y)>;"],
];

fn text(choices: &[usize]) -> String {
    let forms = STATEMENTS.iter().zip(choices).map(|(forms, choice)| forms[choice % forms.len()]);
    forms.collect::<Vec<_>>().join("\n")
}

fn summary(editor: &Editor) -> String {
    let (world, set) = (editor.database.world(), crate::pattern_set(&editor.database).unwrap());
    let mut out = fixture::render(world, &super::all_diagnostics(&editor.database));
    out += &super::patterns(world, set);
    for pattern in set.patterns() {
        let record = world.record(pattern.record()).name();
        writeln!(out, "{record} {:?} {} {}", pattern.mode(), pattern.cost(), pattern.code_size())
            .unwrap();
    }
    out
}

#[test]
fn an_edit_compiles_only_the_shards_that_it_reaches() {
    let many = |operator| {
        format!("foreach n = 1...3000 in def : Pat<({operator} GPR:$x, (i32 n)), (NEG $x)>;\n")
    };
    let mut text = format!("{}{}\n{}", many("xor"), text(&[0; STATEMENTS.len()]), many("or"));
    let mut editor = Editor::of(&program(&text));
    let mut edit = |old: &str, new: &str| {
        assert!(text.contains(old));
        text = text.replacen(old, new, 1);
        editor.edit("case.td", &text);
        super::all_diagnostics(&editor.database);
        editor.executed().get("compiled_shard").copied().unwrap_or(0)
    };
    let all = edit("", "");
    assert!(all > 4, "{all} shards show nothing");
    assert_eq!(edit("(mul GPR:$x, GPR:$y)", "(mul GPR:$y, GPR:$x)"), 1, "a pattern");
    assert_eq!(edit("", "def : Pat<(and GPR:$x, GPR:$x), (NEG $x)>;\n"), 1, "a new one, first");
    assert_eq!(edit("slow()", "slower()"), 0, "a predicate that nothing uses");
    assert_eq!(
        edit("(blend node:$a, node:$b)", "(blend node:$b, node:$a)"),
        1,
        "an inner fragment"
    );
    assert_eq!(edit("def BLEND", "let CodeSize = 2 in def BLEND"), 1, "an instruction");
    assert_eq!(edit("", "def R99 : Register<\"r\">;\n"), 0, "a register in no class");
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_edited_set_equals_a_new_one(edits in prop::collection::vec((0..STATEMENTS.len(), 0..60usize), 12)) {
        let mut choices = [0; STATEMENTS.len()];
        let mut editor = Editor::of(&program(&text(&choices)));
        for (statement, form) in edits {
            choices[statement] = form;
            editor.edit("case.td", &text(&choices));
            prop_assert_eq!(summary(&editor), summary(&editor.reopened()));
        }
    }
}
