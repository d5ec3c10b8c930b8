use expect_test::expect;

use super::{edited, toy};
use crate::analysis::fixture::Fixture;
use crate::rename::{prepare, rename};

/// The root after renaming to `new`, or the refusal.
fn outcome(fixture: &Fixture, new_name: &str) -> String {
    match rename(&fixture.snapshot, fixture.cursor(), new_name) {
        Ok(places) => {
            let own = places.iter().filter(|place| place.file == fixture.snapshot.root().file);
            edited(fixture, own.map(|place| (place.range, new_name.to_owned())))
        }
        Err(refusal) => refusal.to_string(),
    }
}

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(outcome(&Fixture::new(before), "new"), after);
}

fn refusals(texts: &[&str], new_name: &str) -> String {
    texts.iter().map(|text| outcome(&Fixture::new(text), new_name) + "\n").collect()
}

#[test]
fn each_kind_of_name() {
    check(
        "class <|>A; def A : A; class B<A a = A>;",
        "class new; def A : new; class B<new a = A>;",
    );
    check(
        "def <|>a { string s = \"a\"; } defvar v = a;",
        "def new { string s = \"a\"; } defvar v = new;",
    );
    check(
        "class A { int x; } let <|>x = 1 in def a : A; defvar x = a.x;",
        "class A { int new; } let new = 1 in def a : A; defvar x = a.new;",
    );
    check(
        "class A<int n> { int x = <|>n; } def : A<n = 1>;",
        "class A<int new> { int x = new; } def : A<new = 1>;",
    );
    check("foreach <|>i = [1] in def R#i;", "foreach new = [1] in def R#new;");
    check("multiclass M { def a; } defm X : <|>M;", "multiclass new { def a; } defm X : new;");
    check("#ifndef <|>G\n#define G\n#endif\n", "#ifndef new\n#define new\n#endif\n");
}

#[test]
fn across_files() {
    let fixture = Fixture::new("include \"b.td\"\ndef : <|>A;\n//- b.td\nclass A;\n");
    let places = rename(&fixture.snapshot, fixture.cursor(), "B").unwrap();
    let places: Vec<_> = places.into_iter().map(|place| fixture.show(place)).collect();
    assert_eq!(places, ["main.td:2:7 `A`", "b.td:1:7 `A`"]);
}

#[test]
fn an_operand_of_a_pattern() {
    let fixture = toy("def : Pat<(sra GPR:$<|>a, GPR:$b), (SRLrr $a, $b)>;");
    let range = prepare(&fixture.snapshot, fixture.cursor()).unwrap();
    assert_eq!(&fixture.snapshot.text(fixture.cursor().file)[range], "a");
    assert!(outcome(&fixture, "in").contains("(sra GPR:$in, GPR:$b), (SRLrr $in, $b)"));
    assert_eq!(outcome(&fixture, "b"), "Cannot rename: `b` already has a meaning at main.td:2.");
}

#[test]
fn refuses_and_says_where() {
    let texts = [
        "foreach i = [1] in def R#i;\ndefvar v = <|>R1;",
        "multiclass M { def a; }\ndefm X : M;\ndefvar v = <|>Xa;",
        "multiclass M { def a; def b; }\ndefm <|>X : M;",
        "class C;\ndef <|>R1 : C;\ndefvar v = !cast<C>(\"R1\");",
        "class C;\ndef <|>R1 : C;\nforeach i = [1] in def { C c = !cast<C>(\"R\"#i); }",
        "def sequence;\ndef <|>R1;\ndef { dag d = (sequence \"R%u\", 1, 1); }",
        "class C { int x = 0; }\ndef <|>R1 : C;\nclass D<string s> { int y = !cast<C>(s # 1).x; }\ndef : D<\"R\">;",
        "def <|>R1;\ndef { code c = [{ return Toy::R1; }]; }",
        "class <|>C;\ndef { string FilterClass = \"C\"; }",
        "class <|>C;\n#ifdef OTHER\ndef : C;\n#endif\n",
        "class A { int <|>x; }\nclass B { int x; }\ndef both : A, B;",
        "class A { int <|>x; }\nclass B { int x; }\nlet x = 1 in { def : A; def : B; }",
        "class A { int <|>x; }\ndefvar v = unknown.x;",
        "def ins;\ndef I { dag InOperandList = (ins 1:$rd); bits<4> <|>rd; }",
        "def ins;\ndef I { dag InOperandList = (ins 1:$<|>rd); }",
        "//- target/main.td\ninclude \"shared.td\"\ndef : <|>C;\n//- shared.td\nclass C;",
        "include \"shared.td\"\ndef : <|>C;\n//- shared.td\nclass C;\n//- other.td\ninclude \"shared.td\"\ndef : C;",
        "def a <|>;",
    ];
    expect![[r#"
        Cannot rename: `R1` is built from parts at main.td:1.
        Cannot rename: `Xa` is built from parts at main.td:1.
        Cannot rename: several names are built from the text at main.td:2.
        Cannot rename: `R1` is used in a string at main.td:3.
        Cannot rename: `R1` is built from parts at main.td:3.
        Cannot rename: `R1` is built from parts at main.td:3.
        Cannot rename: it would cause an error at main.td:4 (`!cast` finds no record named `R1`).
        Cannot rename: `R1` is used in C++ code at main.td:2.
        Cannot rename: `C` is used in a string at main.td:2.
        Cannot rename: `C` appears in text that the preprocessor skips at main.td:3.
        Cannot rename: in `both`, `x` is also the field declared at main.td:2.
        Cannot rename: `x` shares a `let` with another class's field at main.td:3.
        Cannot rename: `x` may be meant by the unresolved name at main.td:2.
        Cannot rename: `rd` encodes the operand `$rd` of `I` at main.td:2.
        Cannot rename: `$rd` may also be used by the parents, fields or strings of the statement at main.td:2.
        Cannot rename: `C` is in a file that other roots may include, at shared.td:1.
        Cannot rename: `C` is also used by another root, at other.td:2.
        Cannot rename: there is no name here that is known.
    "#]].assert_eq(&refusals(&texts, "new"));
}

#[test]
fn refuses_a_name_that_is_taken() {
    let texts = [
        "def taken;\ndef <|>a;",
        "class taken;\nclass <|>A;",
        "class A { int taken = 0; }\nclass B<int <|>n> : A { int x = n; }",
        "defvar taken = 1;\nclass B<int <|>n> {\n  int x = taken;\n}",
        "class A { int <|>x; }\nclass B { int taken; }\ndef : A, B;",
    ];
    expect![[r#"
        Cannot rename: `taken` already has a meaning at main.td:1.
        Cannot rename: `taken` already has a meaning at main.td:1.
        Cannot rename: `taken` already has a meaning at main.td:1.
        Cannot rename: `taken` already has a meaning at main.td:3.
        Cannot rename: `taken` already has a meaning at main.td:2.
    "#]]
    .assert_eq(&refusals(&texts, "taken"));
    for invalid in ["let", "a b", "12", "", "NAME"] {
        assert!(refusals(&["def <|>a;"], invalid).contains("is not a valid name"));
    }
}
