//! The evaluator, tested through text.

mod diagnostics;
mod files;
mod incremental;
mod limits;
mod mutation;
mod versions;

use expect_test::Expect;

use crate::{World, dump, fixture};

/// A program of ours, with what `llvm-tblgen` 21 prints for it. `.ci/check_expected.sh` holds the
/// stored output against that program.
macro_rules! program {
    ($name:literal) => {
        (
            $name,
            include_str!(concat!("programs/", $name, ".td")),
            include_str!(concat!("programs/", $name, ".records")),
            include_str!(concat!("programs/", $name, ".json")),
        )
    };
}

const PROGRAMS: [(&str, &str, &str, &str); 6] = [
    program!("numbering"),
    program!("inheritance"),
    program!("lookups"),
    program!("bits"),
    program!("operators"),
    program!("mapping"),
];

fn records(world: &World) -> String {
    let mut out = Vec::new();
    dump::text(world, &mut out).unwrap();
    String::from_utf8_lossy(&out).into_owned()
}

fn diagnostics(world: &World) -> String {
    fixture::render(world, world.diagnostics())
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&diagnostics(&fixture::world(text)));
}

/// The value of `Record.Field`.
#[track_caller]
fn value(world: &World, path: &str) -> String {
    let (record, field) = path.split_once('.').unwrap();
    world.def(record).unwrap().get(field).unwrap().to_string()
}

#[test]
fn records_are_those_of_llvm_tblgen() {
    for (name, text, expected, _) in PROGRAMS {
        let world = fixture::world(text);
        assert!(!world.has_errors(), "{name}: {}", diagnostics(&world));
        let actual = records(&world);
        let difference =
            actual.lines().zip(expected.lines()).find(|(actual, expected)| actual != expected);
        assert!(actual == expected, "{name}: {difference:#?}");
    }
}

#[test]
fn json_is_that_of_llvm_tblgen() {
    for (name, text, _, expected) in PROGRAMS {
        let mut actual = Vec::new();
        dump::json(&fixture::world(&format!("//- {name}.td\n{text}")), &mut actual).unwrap();
        assert_eq!(String::from_utf8(actual).unwrap(), expected, "{name}");
    }
}

#[test]
fn a_record_knows_the_chain_that_made_it() {
    let world = fixture::world(
        "multiclass Inner { foreach size = [8] in def _#size; }\n\
         multiclass Outer : Inner;\n\
         foreach name = [\"A\"] in\n  defm name : Outer;\n",
    );
    let chain: Vec<_> = world
        .def("A_8")
        .unwrap()
        .origin()
        .map(|link| format!("{:?} {}", link.kind, fixture::position(&world, link.place)))
        .collect();
    assert_eq!(
        chain,
        [
            "Foreach main.td:3:9",
            "Defm main.td:4:8",
            "Multiclass main.td:2:20",
            "Foreach main.td:1:28",
            "Def main.td:1:46"
        ]
    );
}

/// Each element makes three uses of the sum so far. Walked as a tree, this takes 3^14 steps for
/// each of the records.
#[test]
fn shared_parts_are_substituted_once() {
    let world = fixture::world(
        "class Largest<int floor> { int Value = !foldl(floor, !range(14), most, x, !if(!lt(most, x), x, !and(most, most))); }\n\
         foreach i = 0...199 in def R#i : Largest<i>;",
    );
    assert_eq!(
        (diagnostics(&world), value(&world, "R3.Value"), value(&world, "R199.Value")),
        ("".into(), "13".into(), "199".into())
    );
}

/// The order is that of `!instances<A>()` in `llvm-tblgen`, with `#` for `anonymous_`.
#[test]
fn named_and_anonymous_records_sort_together() {
    let world = fixture::world(
        "class A; def b : A; def anonymous_1x : A; def Z : A; def anonymous : A;\n\
         def anonymous_ : A; def anonymous_9z : A; foreach i = 0...10 in def : A;",
    );
    let names: Vec<_> = world.derived("A").iter().map(|record| record.name()).collect();
    assert_eq!(
        names.join(" ").replace("anonymous_", "#"),
        "Z anonymous # #0 #1 #1x #2 #3 #4 #5 #6 #7 #8 #9 #9z #10 b"
    );
}

#[test]
fn a_mistake_in_a_mapped_body_is_reported_for_each_record() {
    let world = fixture::world(
        "class Shifts<list<int> counts> { list<int> Values = !foreach(count, counts, !shl(1, count)); }\n\
         def A : Shifts<[70]>;\ndef B : Shifts<[70]>;",
    );
    let places = world.diagnostics().iter().map(|it| fixture::position(&world, it.place));
    assert_eq!(places.collect::<Vec<_>>(), ["main.td:2:9", "main.td:3:9"]);
}
