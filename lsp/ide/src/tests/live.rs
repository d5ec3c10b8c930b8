//! After any edits to any kind of file, every answer is that of a new database.

use std::fmt::Write;

use evaluate::{Place, TextRange, TextSize};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use semantics::fixture::Editor;

use crate::analysis::{Position, Snapshot, backend_diagnostics, fixture};
use crate::{cpp, inlay_hints, references, selection};

const TOY: &str = include_str!("../../../../examples/toy/Toy.td");
const SELECTOR: &str = include_str!("../../../../examples/toy/ToyISelDAGToDAG.cpp");
const SUBTARGET: &str = include_str!("../../../../examples/toy/ToySubtarget.h");

const SAMPLES: &str = "
// @sample (i32 (load i32:$p)) => LW
// @sample (sub i32:$a, (i32 1))
// @subtarget -mattr=+mul
// @sample (mul i32:$a, i32:$b)
";

/// Each file with the texts that it may have. `None` deletes it.
fn forms() -> Vec<(&'static str, Vec<Option<String>>)> {
    let texts =
        |texts: &[&str]| texts.iter().map(|&text| Some(text.into())).chain([None]).collect();
    let root = |more: &str| Some(format!("{TOY}include \"Base.td\"\ninclude \"Part.td\"\n{more}"));
    let changed = |text: &str, old: &str, new: &str| {
        assert!(text.contains(old), "the example no longer has `{old}`");
        text.replace(old, new)
    };
    let pattern = "def : Pat<(sub GPR:$a, (i32 1)), (ADDrr GPR:$a, GPR:$a)>;";
    let cast = r#"def User : Base { Instruction Found = !cast<Instruction>("ADD" # rr); }"#;
    vec![
        (
            "toy/Toy.td",
            vec![
                root(SAMPLES),
                root(&format!("{pattern}{SAMPLES}")),
                root(&SAMPLES.replace("=> LW", "=> SW").replace("(i32 1)", "(i32 2)")),
                root(SAMPLES).map(|text| format!("def;\n{text}")),
                root(SAMPLES).map(|text| changed(&text, "defm ADD ", "defm SUM ")),
            ],
        ),
        (
            "toy/Base.td",
            texts(&[
                "class Base {}",
                r#"class Base { string rr = "ri"; }"#,
                "class Base : Missing;",
            ]),
        ),
        // It hides the next one.
        (
            "toy/Part.td",
            texts(&[cast, pattern, "def : Pat<(sub GPR:$a, GPR:$b), (ADDrr GPR:$a)>;"]),
        ),
        ("Part.td", texts(&["def Far;", cast, r#"def SRArr : RegReg<0x00, "sra", sra>;"#])),
        (
            "toy/ToyISelDAGToDAG.cpp",
            texts(&[SELECTOR, &changed(SELECTOR, "  return true;", "  return false;")]),
        ),
        ("toy/ToySubtarget.h", texts(&[SUBTARGET, "class ToySubtarget;"])),
        ("toy/MCTargetDesc/Extra.cpp", texts(&["", "unsigned A = Toy::ADDrr;"])),
    ]
}

fn first_forms() -> Editor {
    let file = |(name, texts): (_, Vec<Option<String>>)| {
        format!("//- {name}\n{}\n", texts[0].as_deref().unwrap())
    };
    fixture::editor(&forms().into_iter().map(file).collect::<String>())
}

/// Diagnostics, hints, references and selections, without the numbers of files or records.
fn answers(editor: &Editor) -> String {
    let snapshot = &Snapshot::new(&editor.database);
    let (world, root) = (snapshot.world(), snapshot.root().file);
    let at = |place: Place| evaluate::fixture::position(world, place);
    let diagnostics = [world.diagnostics(), &backend_diagnostics(snapshot, true)].concat();
    let mut out = evaluate::fixture::render(world, &diagnostics);

    let text = snapshot.text(root);
    let whole = Place { file: root, range: TextRange::up_to(TextSize::of(text)) };
    for hint in inlay_hints::pattern_types(snapshot, whole) {
        writeln!(out, "{:?} {}", hint.offset, hint.label).unwrap();
    }
    for hint in selection::hints(snapshot, whole) {
        let label: String = hint.parts.iter().map(|part| &*part.text).collect();
        writeln!(out, "{:?} {label} {:?}", hint.offset, hint.tooltip).unwrap();
    }
    for (offset, _) in text.match_indices("@sample") {
        let position = Position { file: root, offset: TextSize::new(offset as u32 + 9) };
        let explanation = selection::explain(snapshot, position);
        writeln!(out, "{:?}", explanation.map(|it| it.map(|it| it.markdown()))).unwrap();
    }
    for record in ["ADDrr", "ADDri", "GPR"].into_iter().filter_map(|name| world.def(name)) {
        let place = record.place();
        let position = Position { file: place.file, offset: place.range.start() };
        let found = references::references(snapshot, position).unwrap();
        let found: Vec<_> = found.uses.iter().map(|reference| at(reference.place)).collect();
        writeln!(out, "{found:?} {:?}", cpp::uses(snapshot, record.id())).unwrap();
    }
    out
}

proptest! {
    #![proptest_config(Config { cases: 3, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn answers_after_edits_equal_those_of_a_new_database(
        edits in prop::collection::vec((0..7usize, 0..60usize), 12),
    ) {
        let (forms, mut editor) = (forms(), first_forms());
        answers(&editor);
        for (file, form) in edits {
            let (name, texts) = &forms[file];
            editor.write(fixture::path(name), texts[form % texts.len()].as_deref());
            editor.evaluate();
            let mut fresh = editor.reopened();
            fixture::set_up(&mut fresh);
            prop_assert_eq!(answers(&editor), answers(&fresh), "after an edit of {}", name);
        }
    }
}

/// Else the property would hold whatever the database did with that file.
#[test]
fn every_file_bears_on_the_answers() {
    for (name, texts) in forms() {
        let mut editor = first_forms();
        if name == "Part.td" {
            editor.write(fixture::path("toy/Part.td"), None);
        }
        let with = |text: &Option<String>| {
            editor.write(fixture::path(name), text.as_deref());
            editor.evaluate();
            answers(&editor)
        };
        let distinct: std::collections::BTreeSet<_> = texts.iter().map(with).collect();
        assert!(distinct.len() > 1, "{name}");
    }
}

/// The queries that run for the diagnostics once a file has another text.
fn rerun(editor: &mut Editor, name: &str, old: &str, new: &str) -> Vec<(String, usize)> {
    backend_diagnostics(&Snapshot::new(&editor.database), true);
    let text = editor.database.text_at(&fixture::path(name)).unwrap().replacen(old, new, 1);
    editor.edit(fixture::path(name), &text);
    editor.executed();
    backend_diagnostics(&Snapshot::new(&editor.database), true);
    editor.executed().into_iter().collect()
}

#[test]
fn an_edited_sample_reruns_no_pattern_query_and_no_other_sample() {
    let executed = rerun(&mut first_forms(), "toy/Toy.td", "i32:$a, (i32 1))", "i32:$a, (i32 7))");
    let names: Vec<_> = executed.iter().map(|(name, _)| name.as_str()).collect();
    // The two for diagnostics only find the places again.
    let expected =
        ["answer", "lines", "pattern_warnings", "sample_file", "source", "target_diagnostics"];
    assert_eq!(names, expected);
    assert!(executed.contains(&("answer".into(), 1)));
}

#[test]
fn edited_cpp_is_read_again_alone() {
    let executed = rerun(&mut first_forms(), "toy/ToySubtarget.h", "class", "\nclass");
    assert!(executed.contains(&("cpp_file".into(), 1)), "{executed:?}");
    assert!(executed.iter().all(|(name, _)| name != "compiled_shard"), "{executed:?}");
}

#[test]
fn a_language_error_hides_no_other_finding() {
    let wrong = |n| format!("def : Pat<(sub GPR:$a, (i32 {n})), (ADDrr GPR:$a)>;\n");
    let text = format!("{TOY}{}def Unrelated : Missing;", (0..12).map(wrong).collect::<String>());
    let found = backend_diagnostics(&fixture::Fixture::new(&text).snapshot, true);
    assert_eq!(found.iter().filter(|it| it.code.name == "pattern-operand-count").count(), 12);
}
