//! After any edits the database answers as a new one does, and runs only what an edit reaches.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fixture::Editor;

const LIBRARY: &str = include_str!("../../examples/toy/include/llvm/Target/Target.td");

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
    &["def Unrelated;", "def Unrelated { int x = 1; }", "def; def Unrelated;", "def : Missing;"],
    &[
        "",
        "class AdditionalEncoding { Instruction AliasOf = C; int Size = 1; bits<8> Inst = 1; }",
        "class AdditionalEncoding { Instruction AliasOf = C; int Size = 1; bits<8> Inst = 1; }
         def Second : AdditionalEncoding;",
    ],
];

struct Session {
    editor: Editor,
    forms: Vec<usize>,
}

impl Session {
    fn new() -> Self {
        let text = format!("//- main.td\n//- prelude.td\n{PRELUDE}\n//- Target.td\n{LIBRARY}");
        let mut session = Self { editor: Editor::of(&text), forms: vec![0; STATEMENTS.len()] };
        session.edit(0, 0);
        session
    }

    /// Returns the queries that then run, past those that load the program.
    fn edit(&mut self, statement: usize, form: usize) -> String {
        self.forms[statement] = form % STATEMENTS[statement].len();
        let lines: Vec<_> =
            STATEMENTS.iter().zip(&self.forms).map(|(forms, &form)| forms[form]).collect();
        self.editor.edit("main.td", &format!("include \"prelude.td\"\n{}", lines.join("\n")));
        self.editor.executed();
        self.editor.database.target_diagnostics();
        self.editor.executed().into_keys().collect::<Vec<_>>().join(" ")
    }
}

/// Names records by their names, since two databases number them differently.
fn summary(editor: &Editor) -> String {
    let (world, target) = (editor.database.world(), editor.database.target().unwrap());
    let registers = target.registers().iter().map(|(_, it)| (&it.name, &it.subregisters));
    let classes = target.registers().classes().map(|(_, it)| (&it.name, &it.types, &it.members));
    let instructions = target.instructions().iter().map(|it| {
        let operands = it.operands.all().iter().map(|it| (&it.name, it.parts.len()));
        (world.record(it.record).name(), operands.collect::<Vec<_>>(), it.is_broken)
    });
    let features = target.subtargets().features().map(|(_, it)| &it.name);
    format!(
        "{}{:?}{:?}{:?}{:?}",
        evaluate::fixture::render(world, editor.database.target_diagnostics()),
        registers.collect::<Vec<_>>(),
        classes.collect::<Vec<_>>(),
        instructions.collect::<Vec<_>>(),
        features.collect::<Vec<_>>(),
    )
}

#[test]
fn an_edit_reruns_only_the_part_that_read_it() {
    let mut session = Session::new();
    assert_eq!(session.edit(6, 1), "findings instructions target target_diagnostics");
    assert_eq!(session.edit(7, 1), "findings subtargets target target_diagnostics");
    assert_eq!(session.edit(9, 1), "target_diagnostics");
    assert_eq!(session.edit(9, 2), "target_diagnostics");
}

#[test]
fn a_new_file_can_shadow_an_include() {
    let files = [("a/main.td", "include \"part.td\""), ("b/part.td", "def Old;")];
    let (path, include_folders) = ("a/main.td".into(), vec!["a".into(), "b".into()]);
    let root = crate::RootSettings { path, include_folders, ..Default::default() };
    let mut editor = Editor::new(files.map(|(path, text)| (path.into(), text.into())), root);
    let names = |editor: &Editor| {
        editor.database.world().defs().map(|it| it.name().into_owned()).collect::<Vec<_>>()
    };
    editor.edit("a/part.td", "def New;");
    assert_eq!(names(&editor), ["New"]);
    editor.write("a/part.td", None);
    editor.evaluate();
    assert_eq!(names(&editor), ["Old"]);
}

#[test]
fn a_write_ends_the_work_of_a_reader() {
    let mut editor = Editor::of("def A;");
    let (database, (started, start)) = (editor.database.clone(), std::sync::mpsc::channel());
    let reader = std::thread::spawn(move || {
        let world = database.world();
        started.send(()).unwrap();
        while world.def("A").is_some() {}
    });
    start.recv().unwrap();
    editor.edit("main.td", "def B;");
    assert!(crate::is_cancellation(&*reader.join().unwrap_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_edited_model_equals_a_new_one(edits in prop::collection::vec((0..STATEMENTS.len(), 0..12usize), 16)) {
        let mut session = Session::new();
        for (statement, form) in edits {
            session.edit(statement, form);
            prop_assert_eq!(summary(&session.editor), summary(&session.editor.reopened()));
        }
    }
}
