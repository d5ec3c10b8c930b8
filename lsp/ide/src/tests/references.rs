//! Carets mark the references, with their role unless that is `Read`.

use expect_test::expect;

use super::{texts, toy};
use crate::analysis::Position;
use crate::analysis::fixture::Fixture;
use crate::hierarchy::{self, Item};
use crate::references::{Role, by_name, highlights, references};

#[track_caller]
fn check(text: &str) {
    let fixture = Fixture::new(text);
    let expected = fixture.annotations().into_iter();
    let expected: Vec<_> = expected.map(|(place, role)| (fixture.show(place), role)).collect();
    let role = |role| if role == Role::Read { String::new() } else { format!("{role:?}") };
    let found = references(&fixture.snapshot, fixture.cursor()).unwrap().uses.into_iter();
    assert_eq!(
        found.map(|it| (fixture.show(it.place), role(it.role))).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_record_through_casts_pastes_and_sequences() {
    check(
        r#"
class R; def sequence;
foreach i = 0...3 in def R#i : R;
//                       ^^^ Declaration
def a { R r = R<|>1; string name = "R1"; } // R1
//            ^^
def b { R r = !cast<R>("R1"); }
//                     ^^^^
foreach i = [1, 2] in def { R r = !cast<R>("R" # i); }
//                                         ^^^^^^^
foreach i = [2, 3] in def { R r = !cast<R>("R" # i); }
def c { dag d = (sequence "R%u", 0, 1); dag e = (sequence "R%u", 2, 3); }
//                        ^^^^^
class ByName<string name> { R r = !cast<R>(name); }
def : ByName<"R1">;
//           ^^^^
class Hides<int R1> { int x = R1; }
"#,
    );
}

#[test]
fn a_defm_stands_for_all_that_it_makes() {
    check(
        r#"
multiclass M { def a; def b; }
//                 ^ Declaration
//                        ^ Declaration
defm <|>X : M;
//   ^ Declaration
defvar v = [Xa, Xb];
//          ^^
//              ^^
"#,
    );
}

#[test]
fn a_field_and_not_its_namesakes() {
    check(
        r#"
class A { int <|>x = 0; int y = x; }
//            ^ Declaration
//                           ^
class B { int x = 0; }
def b : B { let x = 1; }
let x = 2 in def a : A;
//  ^ Write
defvar v = !add(a.x, b.x);
//                ^
"#,
    );
}

#[test]
fn a_template_argument_in_other_files() {
    check(
        "class A<int <|>n> { int x = n; }\n//          ^ Declaration\n//                       ^\n\
           include \"b.td\"\n//- b.td\ndef : A<n = 1>;\n//      ^ Write\n",
    );
}

#[test]
fn operands_and_macros() {
    check(
        r#"
def ins;
def { dag i = (ins 1:$a, 2:$ab); string s = "$<|>a, ${a}, $$a"; }
//                    ^ Declaration
//                                            ^
//                                                 ^
def { dag i = (ins 1:$a); }
"#,
    );
    check("#ifndef <|>G\n//      ^\n#define G\n//      ^ Declaration\n#endif\n");
}

#[test]
fn highlights_stay_in_their_file() {
    let fixture = Fixture::new("include \"b.td\"\ndef : <|>A;\n//- b.td\nclass A;\ndef : A;");
    assert_eq!(highlights(&fixture.snapshot, fixture.cursor()).len(), 1);
    assert_eq!(by_name(&fixture.snapshot, "A").unwrap().uses.len(), 3);
    assert!(by_name(&fixture.snapshot, "B").is_none());
}

fn implementations(fixture: &Fixture) -> Vec<&str> {
    texts(fixture, hierarchy::implementations(&fixture.snapshot, fixture.cursor()))
}

#[test]
fn implementations_are_heirs_and_overrides() {
    let text = "class A { int x = 0; }\nclass B : A { let x = 1; }\ndef c : A;\nclass D<A a> { int y = a.x; }";
    assert_eq!(implementations(&Fixture::new(&text.replacen('A', "<|>A", 1))), ["B", "c"]);
    assert_eq!(implementations(&Fixture::new(&text.replacen('x', "<|>x", 1))), ["x"]);
}

#[test]
fn a_node_leads_to_the_patterns_that_use_it() {
    assert_eq!(implementations(&toy("defvar v = <|>mul;")), ["MULrr", "MAC"]);
    assert_eq!(implementations(&toy("defvar v = <|>SLTrr;")), ["SLT", "def"]);
}

#[test]
fn type_hierarchy() {
    let fixture = Fixture::new(
        "class Top;\nclass <|>Mid : Top;\nclass Low : Mid;\ndef low : Low;\n\
         multiclass M { def a : Mid; def b : Top; }\ndefm X : M;",
    );
    let snapshot = &fixture.snapshot;
    let at = |item: &Item| Position { file: item.place.file, offset: item.place.range.start() };
    let show = |items: &[Item]| {
        items
            .iter()
            .map(|it| format!("{} {}\n", it.name, fixture.show(it.place)))
            .collect::<String>()
    };
    let middle = hierarchy::item_at(snapshot, fixture.cursor()).unwrap();
    let below = hierarchy::subtypes(snapshot, at(&middle));
    let above = hierarchy::supertypes(snapshot, at(&middle), &middle.name);
    let above_record = hierarchy::supertypes(snapshot, at(&below[1]), &below[1].name);
    expect![[r#"
        Top main.td:1:7 `Top`
        --
        Low main.td:3:7 `Low`
        Xa main.td:6:6 `X`
        --
        Mid main.td:2:7 `Mid`
    "#]]
    .assert_eq(&[show(&above), show(&below), show(&above_record)].join("--\n"));
}
