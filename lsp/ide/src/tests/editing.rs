//! Signature help, inlay hints and quick fixes.

use evaluate::{Place, TextRange};
use expect_test::expect;

use super::{edited, toy, whole_root};
use crate::analysis::fixture::Fixture;
use crate::inlay_hints::{self, Hint};
use crate::quick_fixes::fixes;
use crate::signature_help::signature;

/// The signature, with the active parameter between stars.
fn help(fixture: &Fixture) -> String {
    let Some(signature) = signature(&fixture.snapshot, fixture.cursor()) else {
        return "none\n".to_owned();
    };
    let mut label = signature.label + "\n";
    if let Some(range) = signature.active.map(|index| signature.parameters[index].clone()) {
        label.insert(range.end, '*');
        label.insert(range.start, '*');
    }
    label
}

#[test]
fn signatures_of_templates_and_operators() {
    let uses = [
        "def : A<<|>",
        "def : A<1, <|>\ndef next;",
        "def : A<c = <|>>;",
        "def : A<1, [2, <|>]>;",
        "def : A<!add(1, 2, 3, <|>)>;",
        "def : A<!add(1, 2)<|>>;",
        "def : A<1, []><|>;",
        "defvar v = !cast<A>(<|>",
    ];
    let known = "class A<int a, list<int> b, bit c = 0>;\n";
    expect![[r#"
        A<*int a*, list<int> b, bit c = 0>
        A<int a, *list<int> b*, bit c = 0>
        A<int a, list<int> b, *bit c = 0*>
        A<int a, *list<int> b*, bit c = 0>
        !add(int a, int b, *...*) -> int
        A<*int a*, list<int> b, bit c = 0>
        none
        !cast<type>(*value*) -> type
    "#]]
    .assert_eq(&uses.map(|text| help(&Fixture::new(&format!("{known}{text}")))).concat());
}

#[test]
fn signatures_in_dags() {
    let uses = [
        "def : Pat<(x), (MAC $a, <|>",
        "def : Pat<(x), (!cast<Instruction>(\"LUI\") <|>",
        "def : Pat<(not <|>",
    ];
    expect![[r#"
        (MAC GPR:$sum, *GPR:$ra*, GPR:$rb) -> GPR:$rd
        (LUI *uimm16:$value*) -> GPR:$rd
        (not *$x*)
    "#]]
    .assert_eq(&uses.map(|text| help(&toy(text))).concat());
}

fn with_hints(fixture: &Fixture, hints: Vec<Hint>) -> String {
    edited(
        fixture,
        hints.into_iter().map(|it| (TextRange::empty(it.offset), format!("«{}»", it.label))),
    )
}

#[test]
fn hints_name_the_arguments_that_do_not_name_themselves() {
    let fixture = Fixture::new(
        "class One<int n>;\nclass A<int size, int align, bit flag = 0>;\n\
         class B<int Size> : A<Size, 2, /*flag=*/1>, One<1>;\ndef : A<1, align = 2>;\n",
    );
    let hints = inlay_hints::argument_names(&fixture.snapshot, whole_root(&fixture));
    expect![[r#"
        class One<int n>;
        class A<int size, int align, bit flag = 0>;
        class B<int Size> : A<Size, «align =»2, /*flag=*/1>, One<1>;
        def : A<«size =»1, align = 2>;
    "#]]
    .assert_eq(&with_hints(&fixture, hints));
}

#[test]
fn the_source_and_result_of_a_pattern_are_not_named() {
    let fixture = toy("def : Pat<(ineg GPR:$a), (COPY $a)>;");
    assert_eq!(inlay_hints::argument_names(&fixture.snapshot, whole_root(&fixture)), []);
}

#[test]
fn hints_give_a_type_where_it_changes() {
    let fixture = toy("def : Pat<(i64 (sext (sra GPR:$a, i32:$b))), (COPY (SRLrr $a, $b))>;\n\
         foreach class_ = [GPR, VR] in def : Pat<(ineg class_:$a), (COPY $a)>;");
    let hints = inlay_hints::pattern_types(&fixture.snapshot, whole_root(&fixture));
    expect![[r#"
        include "Toy.td"
        def : Pat<(i64 (sext (sra«: i32» GPR:$a, i32:$b))), (COPY (SRLrr«: i32» $a, $b))>;
        foreach class_ = [GPR, VR] in def : Pat<(ineg class_:$a), (COPY $a)>;
    "#]]
    .assert_eq(&with_hints(&fixture, hints));
}

#[test]
fn a_hint_lists_the_types_of_all_modes_without_their_names() {
    let fixture = toy(r#"def Wide : HwMode<"+wide", []>;
        def Word : ValueTypeByHwMode<[DefaultMode, Wide], [i32, i64]>;
        def WORD : RegisterClass<"Toy", [Word], 32, (add R0)>;
        def : Pat<(ineg WORD:$a), (COPY $a)>;"#);
    let hints = inlay_hints::pattern_types(&fixture.snapshot, whole_root(&fixture));
    let shown = with_hints(&fixture, hints);
    assert!(shown.contains("Pat<(ineg«: i32/i64» WORD:$a), (COPY $a)>"), "{shown}");
}

#[test]
fn a_subregister_index_gets_no_type_hint() {
    let fixture =
        toy("def : Pat<(i32 (sra (i32 (trunc PAIR:$p)), (i32 1))), (EXTRACT_SUBREG $p, sub_hi)>;");
    let hints = inlay_hints::pattern_types(&fixture.snapshot, whole_root(&fixture));
    assert!(
        with_hints(&fixture, hints)
            .contains("PAIR:$p«: i64»)), (i32 1))), (EXTRACT_SUBREG $p, sub_hi)")
    );
}

/// The last line after each fix at the cursor.
fn fixed(text: &str) -> String {
    let fixture = Fixture::new(text);
    let cursor = fixture.cursor();
    let found = fixes(
        &fixture.snapshot,
        Place { file: cursor.file, range: TextRange::empty(cursor.offset) },
    );
    let show = |fix: evaluate::Fix| {
        let text = edited(&fixture, [(fix.place.range, fix.replacement)]);
        format!("{}: {}\n", fix.title, text.lines().last().unwrap())
    };
    found.into_iter().map(show).collect()
}

#[test]
fn quick_fixes() {
    let known = "class R;\nclass Sub : R;\ndef r : R;\nclass A<R reg, int n, bit b = 0>;\n\
                 class B<int n = 0, string s>;\nclass C<Sub s>;\n";
    let mistakes = [
        "def : A<<|>\"r\", 1>;",
        "class D<R any> : C<<|>any>;",
        "def { string s = <|>r; }",
        "def : <|>A<r>;",
        "class D<R reg> : <|>A;",
        "def : <|>B<>;",
        "defvar v = !strcon<|>act(\"a\", \"b\");",
        "def : <|>R",
    ];
    expect![[r#"
        Cast to `R`: def : A<!cast<R>("r"), 1>;
        Cast to `Sub`: class D<R any> : C<!cast<Sub>(any)>;
        Cast to `string`: def { string s = !cast<string>(r); }
        Add argument `n`: def : A<r, 0>;
        Add arguments `reg`, `n`: class D<R reg> : A<reg, 0>;
        Add argument `s`: def : B<s = "">;
        Change to `!strconcat`: defvar v = !strconcat("a", "b");
        Add `;`: def : R;
    "#]]
    .assert_eq(&mistakes.map(|text| fixed(&format!("{known}{text}"))).concat());
    assert_eq!(fixed(&format!("{known}def : <|>A<r, 1>;")), "");
    assert_eq!(fixed(&format!("{known}def : C<<|>r>;")), "");
    let folded = "def s : Sub;\ndefvar all = [r, s];\ndef : C<<|>all[1]>;";
    assert_eq!(fixed(&format!("{known}{folded}")), "");
}

#[test]
fn a_node_with_two_results_gets_no_type_hint() {
    let fixture =
        toy("def both : SDNode<\"ToyISD::BOTH\", SDTypeProfile<2, 1, [SDTCisVT<0, i32>, \
         SDTCisVT<1, i32>]>>;\n\
         def BOTH : FormatR<0x70, (outs GPR:$rd, GPR:$rb), (ins GPR:$ra), \"both\">;\n\
         def : Pat<(both GPR:$a), (BOTH $a)>;");
    let hints = inlay_hints::pattern_types(&fixture.snapshot, whole_root(&fixture));
    assert!(with_hints(&fixture, hints).contains("def : Pat<(both GPR:$a), (BOTH $a)>;"));
}
