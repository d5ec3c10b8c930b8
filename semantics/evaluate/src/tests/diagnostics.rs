//! Each mistake is reported once, at its place, and the rest goes on.

use expect_test::expect;

use super::{check, value};
use crate::fixture;

#[test]
fn independent_mistakes_are_all_reported() {
    check(
        r#"class Op<int size, string text = ""> { int Size = size; string Text = text; }
def A : Op<"one">;
def B : Op;
def C : Op<1, "", 3>;
def D : Op<1, txet = "">;
def E : Op<1> { let Sise = 2; int Half = !div(Size, 0); }
def F { int Sum = !add(1, A); list<int> Mixed = [1, "two"]; bits<2> Few = 0b111; }
def A;
class Op;
"#,
        expect![[r#"
            main.td:2:12 `"one"` error[type-mismatch]: template argument `size` of `Op` needs an `int`, but `"one"` is a `string`
              main.td:1:14 `size` note: `size` is declared here
            main.td:3:9 `Op` error[missing-argument]: `Op` needs a value for the template argument `size`
              main.td:1:14 `size` note: `size` is declared here
            main.td:4:19 `3` error[bad-argument]: `Op` takes 2 template arguments, but is given more
              main.td:1:7 `Op` note: `Op` is defined here
            main.td:5:15 `txet` error[bad-argument]: `Op` has no template argument `txet`; did you mean `text`?
              main.td:5:15 `txet` fix: `text`
            main.td:6:21 `Sise` error[unknown-field]: `E` has no field `Sise`; did you mean `Size`?
              main.td:6:21 `Sise` fix: `Size`
            main.td:6:42 `!div(Size, 0)` error[bad-operation]: division of 1 by zero
              main.td:6:5 `E` note: in field `Half` of `E`
            main.td:7:27 `A` error[type-mismatch]: expected an `int`, but `A` is a record of class `Op`
            main.td:7:53 `"two"` error[type-mismatch]: expected an `int`, but `"two"` is a `string`
            main.td:7:75 `0b111` error[type-mismatch]: field `Few` needs a `bits<2>`, but `{ 1, 1, 1 }` is a `bits<3>`
            main.td:8:5 `A` error[duplicate-definition]: `A` is already defined
              main.td:2:5 `A` note: the first definition is here
            main.td:9:7 `Op` error[duplicate-definition]: there is already a class `Op`
              main.td:1:7 `Op` note: the first definition is here
        "#]],
    );
}

#[test]
fn misspelt_and_misused_names_get_help() {
    check(
        r#"class Register; multiclass Forms { def rr; }
def Stack : Register;
def A : Registr;
def B { Register R = Stakc; itn I = 0; Register L = Later; Register C = !cast<Register>("Stak"); }
def C : Forms;
defm D : Register;
class E<int width> { int W = widht; }
def Later : Register;
"#,
        expect![[r#"
            main.td:3:9 `Registr` error[unknown-class]: unknown class `Registr`; did you mean `Register`?
              main.td:3:9 `Registr` fix: `Register`
            main.td:4:22 `Stakc` error[unknown-name]: unknown name `Stakc`; did you mean `Stack`?
              main.td:4:22 `Stakc` fix: `Stack`
            main.td:4:29 `itn` error[unknown-class]: unknown type `itn`; did you mean `int`?
              main.td:4:29 `itn` fix: `int`
            main.td:4:53 `Later` error[unknown-name]: unknown name `Later`
              main.td:8:5 `Later` note: `Later` is defined here, after its use
            main.td:4:73 `!cast<Register>("Stak")` error[unknown-record]: `!cast` finds no record named `Stak`; did you mean `Stack`?
              main.td:4:5 `B` note: in field `C` of `B`
            main.td:5:9 `Forms` error[unknown-class]: unknown class `Forms`
              main.td:1:28 `Forms` note: `Forms` is a multiclass, which only `defm` can use
            main.td:6:10 `Register` error[unknown-class]: unknown multiclass `Register`
              main.td:1:7 `Register` note: `Register` is a class; use `def`, or name a multiclass first
            main.td:7:30 `widht` error[unknown-name]: unknown name `widht`; did you mean `width`?
              main.td:7:30 `widht` fix: `width`
        "#]],
    );
}

#[test]
fn the_place_is_the_use_and_the_notes_are_the_chain() {
    check(
        r#"class Op; def MOVE8 : Op;
class Alias<Op target> { Op Target = target; }
multiclass Sized<int size> { def _alias : Alias<!cast<Op>("MOVE" # size)>; }
multiclass Both<int size> { defm _x : Sized<size>; }
defm Byte : Both<8>;
defm Half : Both<16>;
def Word_x_alias;
defm Word : Both<8>;
class Ratio<int n> { int Value = !div(100, n); }
def Zero : Ratio<0>;
def Inside { int Value = Ratio<0>.Value; }
"#,
        expect![[r#"
            main.td:6:6 `Half` error[unknown-record]: `!cast` finds no record named `MOVE16`; did you mean `MOVE8`?
              main.td:3:34 `_alias` note: in field `Target` of `Half_x_alias`
              main.td:4:34 `_x` note: instantiated by this `defm`
            main.td:8:6 `Word` error[duplicate-definition]: `Word_x_alias` is already defined
              main.td:3:34 `_alias` note: in `Word_x_alias`
              main.td:4:34 `_x` note: instantiated by this `defm`
              main.td:7:5 `Word_x_alias` note: the first definition is here
            main.td:10:12 `Ratio<0>` error[bad-operation]: division of 100 by zero
              main.td:9:7 `Ratio` note: in field `Value` of class `Ratio`
              main.td:10:5 `Zero` note: in `Zero`
            main.td:11:26 `Ratio` error[bad-operation]: division of 100 by zero
              main.td:9:7 `Ratio` note: in field `Value` of class `Ratio`
        "#]],
    );
}

#[test]
fn a_value_that_stays_unknown_says_why() {
    check(
        r#"class Field<bits<4> n> { bits<8> Word = {n, n}; }
def TooLarge : Field<300>;
def Unset { int a; int b = !add(a, 1); }
def Cycle { int a; int b = !add(a, 1); let a = b; }
def Index { list<int> l = [1, 2]; int third = l[2]; }
class First<list<int> l> { int x = !head(l); }
def Empty : First<[]>;
def Itself { int a; let a = a; }
"#,
        expect![[r#"
            main.td:2:22 `300` error[unresolved-value]: field `Word` cannot be worked out: 300 does not fit in a `bits<4>`
              main.td:2:5 `TooLarge` note: in field `Word` of `TooLarge`
            main.td:3:28 `!add(a, 1)` error[unresolved-value]: field `b` cannot be worked out: `a` has no value
              main.td:3:5 `Unset` note: in field `b` of `Unset`
            main.td:4:48 `b` error[unresolved-value]: field `a` cannot be worked out: `b` depends on itself
              main.td:4:5 `Cycle` note: in field `a` of `Cycle`
            main.td:5:47 `l[2]` error[unresolved-value]: field `third` cannot be worked out: the index in `[1, 2][2]` is outside a list of 2
              main.td:5:5 `Index` note: in field `third` of `Index`
            main.td:7:5 `Empty` error[unresolved-value]: field `x` cannot be worked out: `!head` is given an empty list
            main.td:8:29 `a` error[self-reference]: `a` is set to itself
        "#]],
    );
}

#[test]
fn asserts_and_dumps() {
    check(
        r#"class Aligned<int n> { assert !eq(!and(n, 3), 0), NAME # " is at " # n; }
def Good : Aligned<8>;
def Bad : Aligned<6>;
multiclass Checked<int n> { assert !gt(n, 0), "needs a size"; def _x; }
defm None : Checked<0>;
foreach i = 1...2 in dump "round " # i;
def Shown { int x = 1; dump !repr([x]); }
assert "yes", "not a number";
"#,
        expect![[r#"
            main.td:3:5 `Bad` error[assertion-failed]: assertion failed: Bad is at 6
              main.td:1:31 `!eq(!and(n, 3), 0)` note: the `assert` is here
            main.td:5:6 `None` error[assertion-failed]: assertion failed: needs a size
              main.td:4:36 `!gt(n, 0)` note: the `assert` is here
            main.td:6:22 `dump` note[dump]: round 1
            main.td:6:22 `dump` note[dump]: round 2
            main.td:7:24 `dump` note[dump]: [1]
            main.td:8:8 `"yes"` error[type-mismatch]: `assert` needs a number, but `"yes"` is a `string`
        "#]],
    );
}

#[test]
fn an_enclosing_let_is_one_mistake() {
    check(
        "class Op { int Size; }\nlet Sise = 2 in {\n  def A : Op;\n  def B : Op;\n}\n",
        expect![[r#"
        main.td:2:5 `Sise` error[unknown-field]: `A` has no field `Sise`; did you mean `Size`?
          main.td:3:7 `A` note: the `let` applies to this record
          main.td:2:5 `Sise` fix: `Size`
    "#]],
    );
}

#[test]
fn what_follows_from_a_mistake_is_not_reported() {
    check(
        r#"class Op { int Size = 0; }
class Wide : Opp { let Size = 8; int Half = !div(Size, 2); }
def W : Wide { let Size = 4; }
def UsesW { Op O = W; int S = W.Size; list<Op> L = [W]; }
defm ADD : Missing<1>;
def UsesAdd { dag D = (ADDrr ADDri); Op O = !cast<Op>("ADD" # "rm"); }
foreach i = Nothing in def Reg#i;
def UsesReg { dag D = (Reg0); }
defvar broken = !div(1, 0);
def UsesBroken { int X = !add(broken, 1); assert broken, "unknown"; }
clas Typo { int x; }
def UsesTypo : Typo;
def StillSeen { int X = Absent; }
"#,
        expect![[r#"
            main.td:2:14 `Opp` error[unknown-class]: unknown class `Opp`; did you mean `Op`?
              main.td:2:14 `Opp` fix: `Op`
            main.td:5:12 `Missing` error[unknown-class]: unknown multiclass `Missing`
            main.td:7:13 `Nothing` error[unknown-name]: unknown name `Nothing`
            main.td:9:17 `!div(1, 0)` error[bad-operation]: division of 1 by zero
            main.td:11:1 `clas` error[syntax]: expected a statement, found `clas`
            main.td:13:25 `Absent` error[unknown-name]: unknown name `Absent`
        "#]],
    );
}

#[test]
fn broken_text_loses_only_its_statement() {
    let text = r#"class Op { int Size = 1; }
def A : Op { let Size = 2 }
def B : Op
def C : Op {
  let Size = 3;
def D : Op { let Size = !add(A.Size, B.Size, C.Size); }
multiclass M {
  def _x : Op;
defm E : M;
"#;
    check(
        text,
        expect![[r#"
        main.td:2:25 `2` error[syntax]: expected `;` after `2`
        main.td:3:9 `Op` error[syntax]: expected `;` or `{` after `Op`
          main.td:4:1 `def` note: this comes next
        main.td:4:12 `{` error[syntax]: this `{` has no matching `}`
          main.td:6:1 `def` note: the body seems to end before this
        main.td:7:14 `{` error[syntax]: this `{` has no matching `}`
          main.td:9:1 `defm` note: the block seems to end before this
    "#]],
    );
    let world = fixture::world(text);
    assert_eq!((value(&world, "D.Size"), value(&world, "E_x.Size")), ("6".into(), "1".into()));
}

#[test]
fn a_missing_include_is_the_only_error() {
    check(
        "include \"absent.td\"\ndef A : Instruction { let Size = i32; }\ndefm B : Forms;\n",
        expect![[r#"
        main.td:1:9 `"absent.td"` error[missing-include]: cannot find `absent.td`; add the folder that holds it with `-I`, or to the include folders in `tdls.toml`
    "#]],
    );
}

#[test]
fn warnings() {
    check(
        r#"class Unused<int used, int idle> { int X = used; }
def Shifted { int X = !shl(1, 64); }
class Feature; def Mul : Feature; def Wide : Feature;
class Op { list<Feature> Predicates = [Wide]; int Size; }
class Requires<list<Feature> all> { list<Feature> Predicates = all; }
let Predicates = [Mul] in {
  def Default : Op;
  def Loses : Op, Requires<[Wide]>;
  def Same : Op, Requires<[Mul]>;
  def SetsAgain : Op, Requires<[Wide]> { let Predicates = [Mul, Wide]; }
}
"#,
        expect![[r#"
            main.td:1:28 `idle` warning[unused-template-argument]: template argument `idle` is never used
            main.td:2:23 `!shl(1, 64)` warning[shift-count]: the shift count of `!shl` is 64, outside 0..63
              main.td:2:5 `Shifted` note: in `Shifted`
            main.td:8:7 `Loses` warning[replaced-predicates]: the enclosing `let Predicates` replaces this record's own list, so it loses `Wide`
              main.td:6:5 `Predicates` note: the `let` is here
        "#]],
    );
}

#[test]
fn valid_text_that_crashes_llvm_has_its_meaning_and_a_warning() {
    let text = r#"class SumTo<int n> { bit Done = !le(n, 0); int Value = !if(Done, 0, !add(n, SumTo<!sub(n, 1)>.Value)); }
def Sum { int Total = SumTo<4>.Value; }
class Mode<bit scaled> { int Scale = 3; bits<2> Bits = !cond(scaled: Scale, true: 0b01); }
def Scaled : Mode<1>;
"#;
    check(
        text,
        expect![[r#"
        main.td:1:77 `SumTo` warning[breaks-llvm-tblgen]: `llvm-tblgen` never ends this recursion, because it makes both arms of an `!if` that tests a field; test a template argument or a `defvar` instead
          main.td:2:23 `SumTo` note: the recursion starts here
        main.td:4:14 `Mode<1>` warning[breaks-llvm-tblgen]: `llvm-tblgen` crashes or loses the value here: this `!cond` gives a `bits<2>`, but `Scale` is an `int`; put a `!cast` on that result
          main.td:3:7 `Mode` note: in field `Bits` of class `Mode`
          main.td:4:5 `Scaled` note: in `Scaled`
    "#]],
    );
    let world = fixture::world(text);
    assert_eq!(
        (value(&world, "Sum.Total"), value(&world, "Scaled.Bits")),
        ("10".into(), "{ 1, 1 }".into())
    );
}

#[test]
fn a_let_of_an_unknown_field_breaks_its_records_and_hides_no_other() {
    let world = crate::fixture::world(
        "class C { int Size = 0; } class D : C { let Sise = 1; }
         def Sound : C; def Inherited : D; let Sze = 1 in def Enclosed : C;
         def Own : C { let Siz = 1; let ize = 2; }",
    );
    let broken: Vec<_> = world.defs().filter(|it| it.is_broken()).map(|it| it.name()).collect();
    assert_eq!(broken, ["Inherited", "Enclosed", "Own"]);
    assert_eq!(world.diagnostics().len(), 4);
}
