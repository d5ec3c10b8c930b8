//! A run after an edit evaluates little, and gives what a first run would.

use std::cell::Cell;
use std::path::Path;

use proptest::prelude::*;

use super::mutation::{config, edits};
use super::{PROGRAMS, diagnostics, records, value};
use crate::{Cancelled, Diagnostic, Evaluator, Observer, Place, Root, World, fixture, load};

struct Editor {
    files: crate::Texts,
    root: Root,
    evaluator: Evaluator,
}

/// Everything that a world shows.
fn describe(world: &World) -> String {
    let origins = world.defs().map(|record| {
        let chain: Vec<_> =
            record.origin().map(|link| fixture::position(world, link.place)).collect();
        format!("{} {} {chain:?}\n", record.name(), record.is_broken())
    });
    records(world) + &diagnostics(world) + &origins.collect::<String>()
}

impl Editor {
    fn new(text: &str) -> Self {
        let (files, root) = fixture::files(text);
        let mut evaluator = Evaluator::default();
        evaluator.evaluate(&load(&files, &root), &mut ()).unwrap();
        Self { files, root, evaluator }
    }

    fn observe(&mut self, text: &str, observer: &mut dyn Observer) -> Result<World, Cancelled> {
        self.files.set(Path::new("main.td"), text);
        self.evaluator.evaluate(&load(&self.files, &self.root), observer)
    }

    #[track_caller]
    fn edit(&mut self, text: &str) -> World {
        let world = self.observe(text, &mut ()).unwrap();
        let fresh = Evaluator::default().evaluate(&load(&self.files, &self.root), &mut ()).unwrap();
        assert_eq!(describe(&world), describe(&fresh), "after the edit to:\n{text}");
        let single = crate::evaluate(self.files.clone(), &self.root, None);
        assert_eq!(records(&world), records(&single), "after the edit to:\n{text}");
        world
    }

    /// How many statements the edit makes it evaluate.
    #[track_caller]
    fn cost(&mut self, text: &str) -> usize {
        self.edit(text);
        self.evaluator.evaluated_statements()
    }
}

const TARGET: &str = r#"class Reg<int n> { int Number = n; }
class Op { int Size = 4; }
class Pat<dag d> { dag Source = d; }
foreach i = 0...3 in def R#i : Reg<i>;
multiclass Forms { def rr : Op; def : Pat<(R0 !cast<Op>(NAME # "rr"))>; }
let Size = 2 in {
  defm ADD : Forms;
  defm SUB : Forms;
}
def MUL : Op { let Size = 8; }
def : Pat<(MUL R1)>;
def Reader { int Size = MUL.Size; }
"#;

#[test]
fn an_edit_evaluates_only_what_it_reaches() {
    let cost = |old: &str, new: &str| Editor::new(TARGET).cost(&TARGET.replacen(old, new, 1));
    assert_eq!(cost("class Reg", "// A comment moves everything.\nclass Reg"), 0);
    assert_eq!(cost("(MUL R1)", "(MUL R2)"), 1);
    // Every later anonymous number shifts.
    assert_eq!(cost("class Op", "def;\nclass Op"), 1);
    // The pattern only mentions `MUL`, but `Reader` reads it.
    assert_eq!(cost("Size = 8", "Size = 6"), 2);
    assert_eq!(cost("Size = 2", "Size = 1"), 3);
    assert_eq!(cost("Number = n", "Number = !add(n, 1)"), 2);
}

const NUMBERED: &str = r#"class Op; class User<Op op> { Op Used = op; }
multiclass Inner { def _x : Op; def NAME : Op; def _y : User<!cast<Op>(NAME # "_x")>; }
multiclass Outer { defm : Inner; }
defm : Inner;
defm A : Outer;
foreach i = 0...1 in defm B#i : Outer;
"#;

#[test]
fn a_number_in_a_name_follows_the_records_before_it_and_alters_none() {
    let mut editor = Editor::new(NUMBERED);
    let old = editor.edit(NUMBERED);
    let id = old.def("anonymous_1_x").unwrap().id();
    let (_, of_name) = old.logged(|world| world.record(id).name().len());
    let (_, of_class) = old.logged(|world| world.record(id).is_a("Op"));

    let new = editor.edit(&format!("def;\n{NUMBERED}"));
    assert_eq!(editor.evaluator.evaluated_statements(), 1);
    assert_eq!(value(&new, "anonymous_2_y.Used"), "anonymous_2_x");
    assert_eq!(value(&new, "B1anonymous_1_y.Used"), "B1anonymous_1_x");
    let changes = new.changes_since(&old).unwrap();
    assert_eq!(changes.records().len(), 1);
    assert!(changes.reach(&of_name) && !changes.reach(&of_class));
}

/// Each of these meets a name of `NUMBERED` only after some numbers have shifted.
#[test]
fn names_with_numbers_collide_as_their_texts_do() {
    let rivals = [
        "def anonymous_2_x;",
        "def anonymous_2;",
        "def Aanonymous_1_x;",
        "def Reader { Op X = anonymous_2_x; }",
        r#"def Reader { bit X = !exists<Op>("anonymous_2_x"); }"#,
        r#"multiclass M { def _x; def _y { bit X = !exists<Op>("anonymous_3_z"); } def _z : Op; } defm : M;"#,
        r#"multiclass M { def _x : Op; def _y { bit X = !exists<Op>("anonymous_3_x"); } } defm : M;"#,
        r#"multiclass M { def _x : Op; def _y { string X = !cast<string>(!cast<Op>(NAME # "_x")); } } defm : M;"#,
        r#"multiclass M { def _x : Op; def _y { string X = !repr(!cast<Op>(NAME # "_x")); } } defm : M;"#,
        r#"multiclass M { def _x; def _y : User<!cast<Op>(NAME # "_x")>; } defm : M;"#,
        "multiclass M { def 0_x; def _x; def _x; } defm : M;",
    ];
    for rival in rivals {
        for text in [
            format!("{NUMBERED}{rival}"),
            NUMBERED.replace("defm : Inner;\ndefm A", &format!("{rival}\ndefm : Inner;\ndefm A")),
        ] {
            let mut editor = Editor::new(&text);
            editor.files.set("rest.td", text);
            for count in [0, 0, 1, 2, 1, 0, 10, 1] {
                editor.edit(&format!("{}include \"rest.td\"", "def;\n".repeat(count)));
            }
        }
    }
}

#[test]
fn the_changes_list_the_records_that_differ() {
    let mut editor = Editor::new(TARGET);
    let old = editor.edit(TARGET);
    let new = editor.edit(&format!(
        "def;\n{}",
        TARGET.replace("Size = 8", "Size = 6").replace("0...3", "0...2")
    ));
    let changes = new.changes_since(&old).unwrap();
    let name = |&id| new.get_record(id).unwrap_or_else(|| old.record(id)).name();
    let mut names: Vec<_> = changes.records().iter().map(name).collect();
    names.sort();
    // The registers count as altered because the statement that makes them is another.
    assert_eq!(names, ["MUL", "R0", "R1", "R2", "R3", "Reader", "anonymous_0"]);
    assert_eq!(value(&old, "Reader.Size"), "8");
    assert!(fixture::world(TARGET).changes_since(&old).is_none());
}

#[derive(Default)]
struct Watcher {
    looks_left: Cell<Option<usize>>,
    early: Option<Vec<Diagnostic>>,
}

impl Observer for Watcher {
    fn is_cancelled(&self) -> bool {
        self.looks_left.update(|left| left.map(|left| left.saturating_sub(1)));
        self.looks_left.get() == Some(0)
    }

    fn edit_evaluated(&mut self, _: Place, diagnostics: Vec<Diagnostic>) {
        self.early = Some(diagnostics);
    }
}

#[test]
fn a_cancelled_run_keeps_what_it_finished() {
    let edited = TARGET.replace("Size = 4", "Size = 5");
    let whole = Editor::new(TARGET).cost(&edited);
    let mut editor = Editor::new(TARGET);
    assert!(
        editor.observe(&edited, &mut Watcher { looks_left: Some(3).into(), early: None }).is_err()
    );
    assert_eq!(editor.cost(&edited), whole - 3);
}

#[test]
fn the_edited_statement_is_reported_before_the_edit_ripples() {
    let mut watcher = Watcher::default();
    Editor::new(TARGET).observe(&TARGET.replace("Size = 4", "Size = four"), &mut watcher).unwrap();
    assert!(matches!(&watcher.early.unwrap()[..], [only] if only.message == "unknown name `four`"));
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn any_edits_give_the_world_of_a_first_run(program in 0..=PROGRAMS.len(), edits in edits(8), cancel_after in 1..20usize) {
        let original = PROGRAMS.get(program).map_or(TARGET, |program| program.1);
        let (mut editor, mut text) = (Editor::new(original), original.to_owned());
        for (position, edit) in edits.iter().enumerate() {
            // Going back now and then reuses entries from before the last edits.
            text = edit.apply(if position % 3 == 2 { original } else { &text });
            if position % 4 == 1 {
                _ = editor.observe(&text, &mut Watcher { looks_left: Some(cancel_after).into(), early: None });
            } else {
                editor.edit(&text);
            }
        }
        editor.edit(original);
    }

    /// An unchanged file is replayed by stretches, which must notice what changes before them.
    #[test]
    fn an_unchanged_file_follows_the_edits_before_it(program in 0..PROGRAMS.len() + 2, cut in any::<prop::sample::Index>(), edits in edits(6), cancel_after in 1..8usize) {
        let whole = PROGRAMS.iter().map(|it| it.1).chain([TARGET, NUMBERED]).nth(program).unwrap();
        let parse = syntax::parse(whole, &[]);
        let starts: Vec<usize> = parse.cursor().nodes().map(|it| it.range().start().into()).collect();
        let (head, rest) = whole.split_at(*cut.get(&starts));
        let main = |head: &str| format!("{head}\ninclude \"rest.td\"\n");
        let mut editor = Editor::new("");
        editor.files.set("rest.td", rest);
        for (position, edit) in edits.iter().enumerate() {
            editor.edit(&main(head));
            editor.edit(&main(head));
            let edited = main(&format!("{}{}", "def;".repeat(position % 2), edit.apply(head)));
            if position % 3 == 2 {
                _ = editor.observe(&edited, &mut Watcher { looks_left: Some(cancel_after).into(), early: None });
            }
            editor.edit(&edited);
        }
    }
}

#[test]
fn an_edit_of_spliced_text_reaches_its_includer() {
    let mut editor = Editor::new(super::files::SPLICED);
    let main = &fixture::split(super::files::SPLICED)[0].1;
    editor.files.set("numbers.td", "7,");
    assert_eq!(value(&editor.edit(main), "B.L"), "[0, 7, 9]");
    // Each half-typed text splices other includes.
    (0..main.len()).for_each(|end| _ = editor.edit(&main[..end]));
    (0..main.len()).for_each(|start| _ = editor.edit(&main[start..]));
}
