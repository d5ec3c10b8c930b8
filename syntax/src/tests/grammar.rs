//! The trees of correct texts, and what the grammar refuses.

use expect_test::{Expect, expect};

use super::{errors, parse, shape};
use crate::ast::AstNode;

fn check(text: &str, expected: Expect) {
    assert_eq!(errors(text), "");
    let statements = parse(text).tree().statements();
    expected.assert_eq(&statements.map(|node| shape(node.syntax()) + "\n").collect::<String>());
}

fn check_values(values: &[&str], expected: Expect) {
    let shapes = values.iter().map(|value| {
        let text = format!("dump {value};");
        assert_eq!(errors(&text), "");
        shape(&parse(&text).syntax().first_child().unwrap().first_child().unwrap()) + "\n"
    });
    expected.assert_eq(&shapes.collect::<String>());
}

#[test]
fn records() {
    check(
        r#"
class A<int n = 1, list<bits<2>> l> : B<n, m = 2>, C<> { field bit b; let x{3-0} = n; }
class Forward;
def : A<1> { defvar v = 1; assert v, "no"; dump v; include "body.td" }
multiclass M<A a> : N { def _x; }
multiclass Alias : M<?>;
defm X : M, A;
"#,
        expect![[r#"
            Class[class A ParameterList[< Parameter[int n = 1] , Parameter[ListType[list < BitsType[bits < 2 >] >] l] >] ParentList[: Parent[B ArgumentList[< n , NamedArgument[m = 2] >]] , Parent[C ArgumentList[< >]]] Body[{ Field[field bit b ;] FieldLet[let x RangeList[{ Range[3 -0] }] = n ;] }]]
            Class[class Forward ;]
            Def[def ParentList[: Parent[A ArgumentList[< 1 >]]] Body[{ Defvar[defvar v = 1 ;] Assert[assert v , "no" ;] Dump[dump v ;] Include[include "body.td"] }]]
            Multiclass[multiclass M ParameterList[< Parameter[A a] >] ParentList[: Parent[N]] Block[{ Def[def _x ;] }]]
            Multiclass[multiclass Alias ParentList[: Parent[M ArgumentList[< ? >]]] ;]
            Defm[defm X ParentList[: Parent[M] , Parent[A]] ;]
        "#]],
    );
}

#[test]
fn other_statements() {
    check(
        r#"
include "a.td"
defset list<A> Set = { def; }
deftype Word = bits<32>;
foreach i = {0-3, 7} in foreach j = 0...i in foreach k = [1] in {}
if a then if b then def X; else { def Y; }
"#,
        expect![[r#"
            Include[include "a.td"]
            Defset[defset ListType[list < A >] Set = Block[{ Def[def ;] }]]
            Deftype[deftype Word = BitsType[bits < 32 >] ;]
            Foreach[foreach i = RangeList[{ Range[0 -3] , 7 }] in Foreach[foreach j = Range[0 ... i] in Foreach[foreach k = List[[ 1 ]] in Block[{ }]]]]
            If[if a then If[if b then Def[def X ;] else Block[{ Def[def Y ;] }]]]
        "#]],
    );
}

#[test]
fn every_form_of_let() {
    check(
        "let a<3-0> = 1, b{3...0} = 2, append c = [1], append = 3 in def { let prepend d = [2]; }",
        expect![[r#"
            Let[let LetItem[a RangeList[< Range[3 -0] >] = 1] , LetItem[b RangeList[{ Range[3 ... 0] }] = 2] , LetItem[append c = List[[ 1 ]]] , LetItem[append = 3] in Def[def Body[{ FieldLet[let prepend d = List[[ 2 ]] ;] }]]]
        "#]],
    );
}

#[test]
fn a_brace_after_a_name_starts_the_body() {
    check(
        "def A {} def B#i {} def C# {} def l[0].name {} defm D# : M;",
        expect![[r#"
        Def[def A Body[{ }]]
        Def[def Paste[B # i] Body[{ }]]
        Def[def Paste[C #] Body[{ }]]
        Def[def FieldAccess[ListSlice[l [ 0 ]] . name] Body[{ }]]
        Defm[defm Paste[D #] ParentList[: Parent[M]] ;]
    "#]],
    );
}

#[test]
fn values() {
    check_values(
        &[
            r#""a" "b""#,
            "a.b[1]{2}.c",
            "a # b.c # 1 #",
            "l[1, 2...3, 4-5, 6 - 7,]",
            "[1, 2,]<int>",
            "{1, ?, 0b10}",
            "C<1, x = 2>.y",
            "(op:$o $a, 1:$b, (?))",
            "(!cast<Op>(n) -1)",
            "([i32, i64] a)",
        ],
        expect![[r#"
            StringLiteral["a" "b"]
            FieldAccess[BitSlice[ListSlice[FieldAccess[a . b] [ 1 ]] RangeList[{ 2 }]] . c]
            Paste[a # FieldAccess[b . c] # 1 #]
            ListSlice[l [ 1 , Range[2 ... 3] , Range[4 -5] , Range[6 - 7] , ]]
            List[[ 1 , 2 , ] < int >]
            Bits[{ 1 , ? , 0b10 }]
            FieldAccess[ClassValue[C ArgumentList[< 1 , NamedArgument[x = 2] >]] . y]
            Dag[( DagArgument[op : $o] DagArgument[$a] , DagArgument[1 : $b] , DagArgument[Dag[( DagArgument[?] )]] )]
            Dag[( DagArgument[Operation[!cast < Op > ( n )]] DagArgument[-1] )]
            Dag[( DagArgument[List[[ i32 , i64 ]]] DagArgument[a] )]
        "#]],
    );
}

#[test]
fn operators() {
    check_values(
        &[
            "!cond(a: 1, true: 2,)",
            "!switch(k, 1: a, 2: b, c)",
            "!sort(x, l, x.key)",
            "!foldl(0, l, sum, x, !add(sum, x, 1))",
            "!instances<A>()",
            "!getop<A>(d)",
            "!getdagop(d)",
        ],
        expect![[r#"
            Operation[!cond ( Arm[a : 1] , Arm[true : 2] , )]
            Operation[!switch ( k , Arm[1 : a] , Arm[2 : b] , c )]
            Operation[!sort ( x , l , FieldAccess[x . key] )]
            Operation[!foldl ( 0 , l , sum , x , Operation[!add ( sum , x , 1 )] )]
            Operation[!instances < A > ( )]
            Operation[!getop < A > ( d )]
            Operation[!getdagop ( d )]
        "#]],
    );
}

#[test]
fn refuses_what_llvm_refuses() {
    let text = r#"
def A : B<1,>;
defvar a = {1,};
defvar b = (op 1,);
defvar c = (op, 1);
defvar d = (1 2);
defvar e = (!if(a, b, c) 2);
defvar f = !add(1);
defvar g = !if(1, 2, 3, 4);
defvar h = !cast(1);
defvar i = !size<int>(1);
defvar j = !foreach(1, l, 2);
defvar k = !cond(1, 2);
defvar l = !switch(k, 1: 2);
defvar m = !nothing(1);
defvar n = l[];
def B { bits<n> b; }
def C { let x<1> = 1; }
class D {};
multiclass E {}
multiclass F;
multiclass G { class H; }
foreach i = [] in let x = 1 in class I;
if 1 then multiclass J { def; }
defm K;
"#;
    expect![[r#"
        2 `>`: expected a value, found `>`
        3 `,`: expected a value after `,`
        4 `)`: expected a value, found `)`
        5 `,`: expected an argument or `)`, found `,`
        6 `1`: expected the operator of the dag, found `1`
        7 `!if`: expected the operator of the dag, found `!if`
        8 `!add`: `!add` takes at least 2 operands, not 1
        9 `!if`: `!if` takes 3 operands, not 4
        10 `(`: expected `<`, found `(`
        11 `<`: expected `(`, found `<`
        12 `1`: expected the name of a variable, found `1`
        13 `,`: expected `:`, found `,`
        14 `)`: expected `,` and a default value, found `)`
        15 `!nothing`: unknown operator `!nothing`
        16 `]`: expected a value, found `]`
        17 `n`: expected the number of bits, found `n`
        18 `<`: expected `=`, found `<`
        19 `;`: no `;` is allowed after a body's `}`
        20 `}`: a multiclass needs at least one statement
        21 `;`: expected `{`, found `;`
        22 `class`: `class` is not allowed inside `multiclass`
        23 `class`: `class` is not allowed inside `foreach`
        24 `multiclass`: `multiclass` is not allowed inside `if`
        25 `;`: expected `:`, found `;`
    "#]]
    .assert_eq(&errors(text));
}
