use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::program;
use crate::Target;
use evaluate::{Evaluator, Root, World, fixture};

/// Each statement, in the forms that an edit may give it.
const STATEMENTS: &[&[&str]] = &[
    &["def lo : SubRegIndex<32>;", "def lo : SubRegIndex<32, 64>;", ""],
    &["def W : Reg<[R0], [lo]>;", "def W : Reg<[R0, R1], [lo]>;", "def W;", ""],
    &[
        r#"def WIDE : RegisterClass<"T", [i64], 64, (add W)>;"#,
        r#"def WIDE : RegisterClass<"T", [f64], 64, (add W)>;"#,
        "",
    ],
    &[
        "def at : Operand<i32>;",
        "def at : Operand<i32> { let MIOperandInfo = (ops GPR, GPR); }",
        "def at;",
        "",
    ],
    &[
        r#"def A : Op<(outs GPR:$d), (ins at:$a)> { let Constraints = "$a = $d"; }"#,
        "def A : Op<(outs), (ins WIDE:$a)>;",
        "",
    ],
    &["def B : Op<(outs), (ins)> { let Size = 1; bits<8> Inst = 1; }", ""],
    &[
        "def C : Op<(outs), (ins)> { let Size = 1; bits<8> Inst = 1; }",
        "def C : Op<(outs), (ins)> { let Size = 1; bits<8> Inst = 2; }",
    ],
    &[
        r#"def F : SubtargetFeature<"f", "", "", "">;"#,
        r#"def F : SubtargetFeature<"g", "", "", "">;"#,
        "",
    ],
    &[r#"def M : HwMode<"+f", []>;"#, ""],
    &["def Unrelated;", "def Unrelated { int x = 1; }"],
];

struct Session {
    files: fixture::Texts,
    root: Root,
    evaluator: Evaluator,
    forms: Vec<usize>,
}

impl Session {
    fn new() -> Self {
        let (files, root) = fixture::files(&program(""));
        Self { files, root, evaluator: Evaluator::default(), forms: vec![0; STATEMENTS.len()] }
    }

    fn edit(&mut self, statement: usize, form: usize) -> World {
        self.forms[statement] = form % STATEMENTS[statement].len();
        let lines: Vec<_> =
            STATEMENTS.iter().zip(&self.forms).map(|(forms, &form)| forms[form]).collect();
        self.files
            .set(Path::new("main.td"), format!("include \"prelude.td\"\n{}", lines.join("\n")));
        self.evaluator.evaluate(&evaluate::load(&self.files, &self.root), &mut ()).unwrap()
    }
}

fn summary(world: &World, target: &Target) -> String {
    let registers: Vec<_> = target.registers().iter().collect();
    let classes: Vec<_> = target.registers().classes().collect();
    let instructions: Vec<_> = target.instructions().iter().collect();
    let features: Vec<_> = target.subtargets().features().collect();
    let diagnostics = fixture::render(world, &target.diagnostics(world));
    format!("{diagnostics}{:?}", (registers, classes, instructions, features, target.modes()))
}

#[test]
fn an_edit_rebuilds_only_the_part_that_read_it() {
    let mut session = Session::new();
    let before = session.edit(0, 0);
    let old = Target::new(&before).unwrap();
    let after = session.edit(6, 1);
    let new = old.updated(&after, &after.changed_since(&before).unwrap()).unwrap();
    assert!(
        Arc::ptr_eq(&old.registers, &new.registers)
            && Arc::ptr_eq(&old.subtargets, &new.subtargets)
    );
    assert!(!Arc::ptr_eq(&old.instructions, &new.instructions));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_updated_model_equals_a_new_one(edits in prop::collection::vec((0..STATEMENTS.len(), 0..12usize), 16)) {
        let mut session = Session::new();
        let mut world = session.edit(0, 0);
        let mut target = Target::new(&world).unwrap();
        for (statement, form) in edits {
            let next = session.edit(statement, form);
            let fresh = Target::new(&next).unwrap();
            target = next.changed_since(&world).map_or(fresh.clone(), |changed| target.updated(&next, &changed).unwrap());
            prop_assert_eq!(summary(&next, &target), summary(&next, &fresh));
            world = next;
        }
    }
}
