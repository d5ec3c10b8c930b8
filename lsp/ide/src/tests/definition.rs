//! Carets mark the definitions. Where there are several, numbers give their order.

use super::{texts, toy};
use crate::analysis::fixture::Fixture;
use crate::definition::definition;

#[track_caller]
fn check(text: &str) {
    check_fixture(&Fixture::new(text));
}

#[track_caller]
fn check_fixture(fixture: &Fixture) {
    let mut expected = fixture.annotations();
    expected.sort_by(|left, right| left.1.cmp(&right.1));
    let expected: Vec<_> = expected.into_iter().map(|(place, _)| fixture.show(place)).collect();
    let found = definition(&fixture.snapshot, fixture.cursor()).map(|it| it.targets);
    let found: Vec<_> = found.into_iter().flatten().map(|place| fixture.show(place)).collect();
    assert_eq!(found, expected);
}

#[test]
fn classes_multiclasses_and_types_have_names_of_their_own() {
    check("class A;\n//    ^\nmulticlass A { def x; }\ndef A : <|>A;");
    check("class A;\nmulticlass A { def x; }\n//         ^\ndefm A : A<|>, A;");
    check("class A;\n//    ^\nmulticlass A { def x; }\ndefm A : A, A<|>;");
    check("deftype T = int;\n//      ^\nclass C<list<<|>T> l>;");
    check("class A;\nclass B<<|>A a>;\nclass A { int x; }\n//    ^\n");
}

#[test]
fn a_generated_name_gives_its_chain_outermost_first() {
    check(
        r#"
multiclass Inner { foreach size = [8, 16] in def _#size; }
//                                               ^^^^^^ 3
multiclass Outer { defm _r : Inner; }
//                      ^^ 2
defm ADD : Outer;
//   ^^^ 1
defvar x = ADD_r<|>_16;
"#,
    );
}

#[test]
fn inner_scopes_hide_outer_ones() {
    check("def i;\nforeach i = [1] in def { int x = <|>i; }\n//      ^\n");
    check(
        "multiclass M<int n> { defvar m = n; def { defvar m = <|>m; } }\n//                           ^\n",
    );
    check(
        "class A<int x> { list<int> l = !foreach(x, [1], <|>x); }\n//                                      ^\n",
    );
    check("class A<list<int> x> { list<int> l = !foreach(x, <|>x, x); }\n//                ^\n");
    check("defvar s = !foldl(0, [1], sum, x, !add(<|>sum, x));\n//                        ^^^\n");
    check("let x = 1 in { defvar v = 1; }\ndefvar w = <|>v;");
}

#[test]
fn an_inherited_field_hides_a_template_argument_once_its_class_is_read() {
    let base = "class A<int n> { int size = n; }\n";
    check(&format!("{base}class B<int size> : A<<|>size>;\n//          ^^^^\n"));
    check(&format!(
        "{base}//                   ^^^^\nclass B<int size> : A<1> {{ int x = <|>size; }}"
    ));
}

#[test]
fn a_default_does_not_see_its_own_argument() {
    check("defvar n = 1;\n//     ^\nclass A<int n = <|>n>;");
}

#[test]
fn variables_outlive_a_defset_and_cross_includes() {
    check(
        "class A;\nif 1 then { defset list<A> s = { defvar v = 1; }\n//                                      ^\ndefvar w = <|>v; }",
    );
    check("foreach i = [1] in { include \"b.td\" }\n//      ^\n//- b.td\ndefvar v = <|>i;");
}

#[test]
fn named_arguments_and_the_implicit_name() {
    check("class A<int a = 0, int b = 0>;\n//                     ^\ndef : A<<|>b = 1>;");
    check("multiclass M { def <|>NAME#_x; }\n//         ^\n");
}

#[test]
fn let_names_lead_to_the_first_declaration() {
    check("class A { int x; }\n//            ^\nclass B : A { int x; }\ndef : B { let <|>x = 1; }");
    check(
        r#"
class A { int x; }
//            ^ 1
class B { int x; }
//            ^ 2
class Unrelated { int x; }
multiclass M { def a : A; }
let <|>x = 1 in {
  defm M : M;
  foreach i = [1] in def : B;
}
"#,
    );
    check(
        "class A { int x; }\n//            ^\nlet <|>x = 1 in include \"b.td\"\n//- b.td\ndef : A;",
    );
}

#[test]
fn field_access_follows_types() {
    let classes = "class Leaf { int x = 0; }\n//               ^\nclass Other { int x = 0; }\n\
                   class Node { Leaf leaf = Leaf<>; list<Leaf> all = [leaf]; }\n\
                   class Sub : Node;\ndef n : Node;\ndef s : Sub;\n";
    for value in [
        "n.leaf",
        "Node<>.all[0]",
        "!head(!tail(n.all # s.all))",
        "!cast<Node>(\"n\").leaf",
        "!if(1, s, n).leaf",
        "!cond(1: n).leaf",
        "!foreach(it, [s, n], it.leaf)[0]",
    ] {
        check(&format!("{classes}defvar v = {value}.<|>x;"));
    }
    check("def d { int own = 1; }\n//          ^^^\ndefvar v = d.<|>own;");
}

#[test]
fn a_global_after_a_paste_is_only_text() {
    check("def a;\ndefvar v = \"x\" # <|>a;");
    check("defvar a = [1];\n//     ^\ndefvar v = [2] # <|>a;");
}

#[test]
fn a_cast_leads_to_the_records_that_it_found() {
    let records = "class I;\nclass Use<I i> { I used = i; }\nforeach n = [1] in def A#n : I;\n\
                   //                     ^^^\ndef A2 : I;\ndef B1 : I;\n";
    check(&format!("{records}def : Use<!cast<I>(\"A<|>1\")>;"));
    check(&format!(
        "{records}foreach n = [1] in def : Use<!cast<I>(\"<|>A\" # n)> {{ I b = B1; }}"
    ));
    check(&format!("{records}class C<string s> : Use<!ca<|>st<I>(s)>;\ndef : C<\"A1\">;"));
    check(&format!("{records}class C<string s> : Use<!cast<I>(s)>;\ndef : C<\"<|>A1\">;"));
    check(&format!(
        "{records}multiclass M<int n> {{ defvar s = !strconcat(\"A\", \"\" # n); def : Use<!ca<|>st<I>(s)>; }}\n\
         defm : M<1>;"
    ));
}

#[test]
fn a_sequence_leads_to_its_members() {
    let registers = "def sequence;\ndef R0;\ndef R1;\n//  ^^ 2\ndef R2;\ndef R3;\n//  ^^ 1\n";
    check(&format!("{registers}def {{ dag d = (sequence \"R<|>%u\", 3, 0, 2); }}"));
    check(&format!(
        "{registers}class C<int n> {{ dag d = (sequence \"<|>R%u\", n, 1, 2); }}\ndef : C<3>;"
    ));
}

#[test]
fn operands_in_patterns_and_strings() {
    check("def a; def { dag s = (a a:$x); dag r = (a $<|>x); }\n//                         ^\n");
    for text in ["\"op $<|>rd\"", "\"${<|>rd:low}\""] {
        check(&format!(
            "def outs; def {{ string s = {text};\n  dag o = (outs 1:$rd); }}\n//                 ^^\n"
        ));
    }
    check_fixture(&toy(r#"
class Base : Instruction { let OutOperandList = (outs GPR:$to); let InOperandList = (ins GPR:$from); }
//                                                                                            ^^^^
let Constraints = "$fr<|>om = $to" in def TIED : Base;
"#));
}

#[test]
fn includes_and_macros() {
    check("include \"b.td\"\n#ifdef <|>B\n#endif\n//- b.td\n#define B\n//      ^\n");
    let fixture = Fixture::new("include \"b<|>.td\"\n//- b.td\n");
    let targets = definition(&fixture.snapshot, fixture.cursor()).unwrap().targets;
    assert_eq!(fixture.show(targets[0]), "b.td:1:1 ``");
}

#[test]
fn an_inferred_index_leads_to_its_parts() {
    let fixture = toy(r#"
def first : SubRegIndex<128>;
def second : SubRegIndex<128, 128>;
def Quads : RegisterTuples<[first, second], [(add V0), (add V1)]>;
def QUAD : RegisterClass<"Toy", [untyped], 8, (add Quads)> { let Size = 256; }
// second_then_<|>sub_lane1
"#);
    let targets = definition(&fixture.snapshot, fixture.cursor()).unwrap().targets;
    assert_eq!(texts(&fixture, targets), ["second", "sub_lane#lane"]);
}

#[test]
fn broken_code_still_resolves() {
    check("class A { int x; }\n//            ^\ndef a : A {\n  let <|>x =\ndef b : Missing<");
    check("def good;\n//  ^^^^\ndef bad : Missing<(go<|>od 1,");
}

#[test]
fn text_that_is_newer_than_the_evaluation() {
    check_fixture(&Fixture::edited("def a;\n//  ^\n", "defvar v = <|>a;\ndef a;\n//  ^\n"));
    check_fixture(&Fixture::edited("def a;\n", "def a;\nclass New;\n//    ^^^\ndef : <|>New;"));
    check_fixture(&Fixture::edited(
        "class A { int x; }\n//            ^\ndefvar x = 1;\n",
        "// Moved.\nclass A { int x; }\n//            ^\ndefvar x = 1;\nclass B<int x> : A { int y = <|>x; }",
    ));
}
