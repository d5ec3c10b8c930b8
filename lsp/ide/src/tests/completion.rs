use expect_test::expect;

use super::toy;
use crate::analysis::fixture::Fixture;
use crate::completion::{Completions, complete};

fn completions(fixture: &Fixture) -> Completions {
    complete(&fixture.snapshot, fixture.cursor())
}

fn labels(fixture: &Fixture) -> Vec<String> {
    completions(fixture).items.into_iter().map(|item| item.label).collect()
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(labels(&Fixture::new(text)), expected);
}

#[track_caller]
fn check_first(text: &str, expected: &[&str]) {
    assert_eq!(labels(&toy(text))[..expected.len()], *expected);
}

#[test]
fn parents() {
    let known = "class A;\nclass B;\nmulticlass M { def x; }\ndef d;\n";
    check(&format!("{known}def x : <|>"), &["A", "B"]);
    check(&format!("{known}def x : <|>\ndef y;"), &["A", "B"]);
    check(&format!("{known}defm x : <|>;"), &["M"]);
    check(&format!("{known}defm x : M, <|>;"), &["A", "B", "M"]);
}

#[test]
fn fields_after_let_and_dot() {
    let known =
        "class A { int size; bit inside; }\nclass B { int other; }\ndef a : A { int own; }\n";
    check(&format!("{known}def : A {{ int mine; let <|> }}"), &["mine", "inside", "size"]);
    check(&format!("{known}def : A {{\n  let in<|>\n}}"), &["inside"]);
    check(&format!("{known}let <|> in def : B;"), &["other"]);
    check(&format!("{known}defvar v = a.<|>"), &["inside", "own", "size"]);
}

#[test]
fn only_values_of_the_wanted_type() {
    let known = "class R;\nclass Wide : R;\nclass T;\ndef r : R;\ndef w : Wide;\ndef t : T;\n\
                 class Use<T t, list<R> all, bit flag = 0>;\n";
    check(&format!("{known}def : Use<t, [<|>"), &["r", "w", "R", "Wide"]);
    check(
        &format!("{known}class C<int n, R own> : Use<t, [r, <|>]>;"),
        &["own", "r", "w", "R", "Wide"],
    );
    check(&format!("{known}def : Use<t, [], <|>>;"), &["false", "true", "flag = "]);
    check(&format!("{known}def {{ T x = !if(1, <|>, t); }}"), &["x", "t", "T"]);
    check(&format!("{known}defvar v = !cast<Wide>(\"<|>\");"), &["w"]);
}

#[test]
fn better_matches_come_first() {
    let known = "def xgr; def GR16; def GR8; def gr; def G_R; def other;\n";
    check(&format!("{known}defvar v = GR<|>;"), &["GR8", "GR16", "gr", "xgr", "G_R"]);
}

#[test]
fn a_long_list_is_cut_but_keeps_the_word_at_the_cursor() {
    let fixture =
        Fixture::new("foreach i = 0...999 in def R#i;\ndef R_last;\ndefvar v = R<|>_last;");
    let Completions { items, is_incomplete, range } = completions(&fixture);
    assert_eq!((items.len(), is_incomplete, items[0].label.as_str()), (200, true, "R_last"));
    assert_eq!(&fixture.snapshot.text(fixture.cursor().file)[range], "R_last");
}

#[test]
fn subregister_indices_where_one_belongs() {
    let all = ["sub_hi", "sub_lane0", "sub_lane1", "sub_lane2", "sub_lane3", "sub_lo"];
    let fixture = toy("def : Pat<(i32 (trunc PAIR:$p)), (EXTRACT_SUBREG $p, <|>");
    assert_eq!(labels(&fixture), [&all[..], &["ComposedSubRegIndex", "SubRegIndex"]].concat());
    check_first("def : Pat<(zext GPR:$a), (REG_SEQUENCE PAIR, $a, sub_lo, $a, <|>)>;", &all);
}

#[test]
fn nodes_in_a_source_and_instructions_in_a_result() {
    check_first("def : Pat<(Ad<|>", &["add"]);
    check_first("def : Pat<(add GPR:$a, GPR:$b), (ad<|>", &["ADDri", "ADDrr"]);
    check_first("def : Pat<(add GPR:$a, imm:$b), (ADDri $a, <|>", &["simm16"]);
}

#[test]
fn bound_operand_names() {
    check("def a; class P<dag s, dag r>;\ndef : P<(a a:$x, a:$y), (a $x, $<|>)>;", &["$y", "$x"]);
    check("def a;\ndef { dag o = (a a:$rd); string s = \"op $<|>\"; }", &["rd"]);
}

#[test]
fn operators_and_classes_come_with_their_signatures() {
    let show = |text: &str| {
        let items = completions(&Fixture::new(text)).items.into_iter();
        items
            .map(|it| format!("{} | {:?} | {:?}\n", it.label, it.detail, it.snippet))
            .collect::<String>()
    };
    let shown = [
        show("defvar v = !cas<|>"),
        show("defvar v = !subs<|>(a);"),
        show("class Base<int a, string b, bit c = 0>;\ndef : B<|>"),
    ];
    expect![[r#"
        !cast | Some("!cast<type>(value) -> type") | Some("!cast<${1:type}>(${2:value})")
        !subst | Some("!subst(old, new, value) -> value") | None
        !substr | Some("!substr(string text, int start, int length = rest) -> string") | None
        Base | Some("<int a, string b, bit c = 0>") | Some("Base<${1:a}, ${2:b}>")
    "#]]
    .assert_eq(&shown.concat());
}

#[test]
fn keywords() {
    check("multiclass M {\n  def a;\n  de<|>\n}", &["def", "defm", "defvar", "include"]);
    check("mul<|>", &["multiclass"]);
    check("foreach i = [1] <|>", &["in"]);
    check("class Leaf;\ndef {\n  le<|>\n}", &["let", "Leaf"]);
}

#[test]
fn include_paths() {
    let files = "\n//- first.td\n//- notes.txt\n//- folder/inner.td\n";
    check(&format!("include \"f<|>\"{files}"), &["first.td", "folder/"]);
    check(&format!("include \"folder/<|>{files}"), &["inner.td"]);
}

#[test]
fn nothing_in_comments_numbers_and_new_names() {
    for text in ["// <|>", "defvar v = 1<|>;", "def <|>", "class <|>", "defvar v = \"<|>\";"] {
        check(&format!("def a1;\n{text}"), &[]);
    }
}
