//! After any edits, an updated set equals a new one, and only what they reach is compiled again.

use std::fmt::Write;
use std::path::Path;

use evaluate::{Evaluator, Root, World, fixture};
use machine::Target;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{diagnostics, program};
use crate::PatternSet;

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

struct Session {
    files: fixture::Texts,
    root: Root,
    evaluator: Evaluator,
    choices: Vec<usize>,
    world: World,
    target: Target,
    set: PatternSet,
}

fn text(choices: &[usize]) -> String {
    STATEMENTS
        .iter()
        .zip(choices)
        .map(|(forms, choice)| format!("{}\n", forms[choice % forms.len()]))
        .collect()
}

impl Session {
    fn new() -> Self {
        let choices = vec![0; STATEMENTS.len()];
        let (files, root) = fixture::files(&program(&text(&choices)));
        let mut evaluator = Evaluator::default();
        let world = evaluator.evaluate(&evaluate::load(&files, &root), &mut ()).unwrap();
        let target = Target::new(&world).unwrap();
        let set = PatternSet::new(&world, &target);
        Self { files, root, evaluator, choices, world, target, set }
    }

    /// Gives a statement another form. Returns how many records that compiles.
    fn edit(&mut self, statement: usize, form: usize) -> usize {
        self.choices[statement] = form;
        self.files.set(Path::new("case.td"), format!("{}\n", text(&self.choices)));
        let world =
            self.evaluator.evaluate(&evaluate::load(&self.files, &self.root), &mut ()).unwrap();
        let changed = world.changed_since(&self.world).expect("no class is edited");
        self.target = self.target.updated(&world, &changed).unwrap();
        self.set = self.set.updated(&world, &self.target, &changed);
        self.world = world;
        self.set.compiled_count
    }
}

fn summary(world: &World, set: &PatternSet) -> String {
    let mut out = diagnostics(world, set) + &super::patterns(world, set);
    for pattern in set.patterns() {
        let record = world.record(pattern.record()).name();
        writeln!(out, "{record} {:?} {} {}", pattern.mode(), pattern.cost(), pattern.code_size())
            .unwrap();
    }
    out
}

#[test]
fn compiles_only_what_an_edit_reaches() {
    let mut session = Session::new();
    // Four patterns, and the default operand of the target.
    assert_eq!(session.set.compiled_count, 5);
    assert_eq!(session.edit(10, 1), 1, "a new pattern, which renumbers those after it");
    assert_eq!(session.edit(8, 1), 0, "a predicate that nothing uses");
    assert_eq!(session.edit(6, 1), 1, "a fragment within a fragment");
    assert_eq!(session.edit(4, 1), 2, "the profile of a node");
    assert_eq!(session.edit(3, 1), 3, "an operand of an instruction");
    assert_eq!(session.edit(13, 1), 0, "a pattern is removed");
}

proptest! {
    #![proptest_config(Config { cases: 4, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_updated_set_equals_a_new_one(edits in prop::collection::vec((0..STATEMENTS.len(), 0..60usize), 12)) {
        let mut session = Session::new();
        for (statement, form) in edits {
            session.edit(statement, form);
            let cold = fixture::world(&program(&text(&session.choices)));
            let set = PatternSet::new(&cold, &Target::new(&cold).unwrap());
            prop_assert_eq!(summary(&session.world, &session.set), summary(&cold, &set));
        }
    }
}
