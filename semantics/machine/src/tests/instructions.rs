use expect_test::expect;

use super::{check, model};
use crate::{Constraint, Flag};

#[test]
fn compound_operands_are_flattened() {
    let (world, target) = model(
        r#"def address : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
        def always : OperandWithDefaultOps<i32, (ops (i32 14))>;
        def A : Op<(outs GPR:$d, GPR:$next), (ins address:$a, (address $b, $c):$e, always:$p, variable_ops)> {
          let Constraints = "$a.base = $next,@earlyclobber $d";
          let Defs = [R1, R2];
          let isCall = true;
          let mayLoad = true;
        }"#,
    );
    let instruction = target.instructions().get(world.def("A").unwrap().id()).unwrap();
    let operands = &instruction.operands;
    let starts: Vec<_> = operands.all().iter().map(|it| (&*it.name, it.flat_index)).collect();
    assert_eq!(starts, [("d", 0), ("next", 1), ("a", 2), ("e", 4), ("p", 6)]);
    assert_eq!((operands.outputs().len(), operands.flat_count()), (2, 7));
    assert!(operands.is_variadic() && operands.inputs()[2].has_default);
    assert_eq!(operands.all()[0].parts[0].constraint, Some(Constraint::EarlyClobber));
    assert_eq!(operands.all()[2].parts[0].constraint, Some(Constraint::TiedTo(1)));
    assert_eq!(operands.all()[3].parts[1].alias.as_deref(), Some("c"));
    assert_eq!(instruction.flags().collect::<Vec<_>>(), [Flag::IsCall]);
    assert_eq!((instruction.may_load, instruction.may_store), (Some(true), None));
    let types = target.registers().types().of(instruction.implicit_defs[0]).to_vec();
    assert_eq!(types, [crate::ByMode::uniform(target.value_types().named("i32").unwrap())]);
}

#[test]
fn bad_operands() {
    check(
        "
def pair : Operand<i32> { let MIOperandInfo = (ops GPR, GPR); }
def A : Op<(ins GPR:$d), (ins)>;
def B : Op<(outs), (ins GPR, $b, 1:$c, R0:$d, i32:$e)>;
def C : Op<(outs GPR:$a), (ins GPR:$a)>;
def D : Op<(outs), (ins (pair $a):$p, (pair $b, GPR:$c):$q)>;
def E : Op<(outs), ?>;
",
        expect![[r#"
            main.td:3:13 `ins` error[bad-operand]: `OutOperandList` must start with `outs`, not `ins`
            main.td:4:25 `GPR` error[bad-operand]: this operand needs a name: `GPR:$name`
            main.td:4:30 `$b` error[bad-operand]: this operand needs a class: `Class:$b`
            main.td:4:34 `1:$c` error[bad-operand]: `1` is not an operand class
            main.td:4:40 `R0:$d` error[bad-operand]: `R0` cannot be an operand: it is a register; list it in `Uses` or `Defs`, or give it a register class
            main.td:4:47 `i32:$e` error[bad-operand]: `i32` cannot be an operand: it is a value type; use a register class or an `Operand` of that type
            main.td:5:36 `$a` error[bad-operand]: `C` already has an operand `$a`
              main.td:5:22 `$a` note: the first is here
            main.td:6:25 `(pair $a)` error[bad-operand]: `pair` has 2 parts, but this names 1
            main.td:6:49 `GPR:$c` error[bad-operand]: only a `$name` may stand for a part of an operand
            main.td:7:5 `E` error[bad-operand]: `E` has no `InOperandList`; an empty one is `(ins)`
        "#]],
    );
}

#[test]
fn bad_constraints() {
    check(
        r#"
def pair : Operand<i32> { let MIOperandInfo = (ops GPR:$x, GPR:$y); }
class Tie<string ties> : Op<(outs GPR:$dst, GPR:$e), (ins GPR:$src, GPR:$b, pair:$p)> {
  let Constraints = ties;
}
def A : Tie<"$src = $b">;
def B : Tie<"$dst = $e">;
def C : Tie<"$scr = $dst, $nothing = $e">;
def D : Tie<"$src = $dst, $b = $dst">;
def E : Tie<"$src = $dst, $src = $e">;
def F : Tie<"$p = $dst, $p.z = $e">;
def G : Tie<"$src=$dst">;
def H : Tie<"$src = $dst, @earlyclobber $e">;
def I : Tie<"$src = $dst ,src = $e">;
def J : Tie<"@earlyclobber,$src, = ">;
"#,
        expect![[r#"
            main.td:6:14 `$src = $b` error[bad-constraint]: `$src` and `$b` are both inputs; a tie joins an input to an output
            main.td:7:14 `$dst = $e` error[bad-constraint]: `$dst` and `$e` are both outputs; a tie joins an input to an output
            main.td:8:14 `$scr` error[bad-constraint]: `C` has no operand `$scr`; did you mean `$src`?
              main.td:8:14 `$scr` fix: `$src`
            main.td:8:27 `$nothing` error[bad-constraint]: `C` has no operand `$nothing`; it has `$dst`, `$e`, `$src`, `$b`, `$p`
            main.td:9:32 `$dst` error[bad-constraint]: `$dst` is already tied to `$src`
            main.td:10:27 `$src` error[bad-constraint]: `$src` is already tied
            main.td:11:14 `$p` error[bad-constraint]: `$p` is compound, so name one part; it has `$p.x`, `$p.y`
            main.td:11:25 `$p.z` error[bad-constraint]: `$p` has no part `z`; it has `$p.x`, `$p.y`
            main.td:12:14 `$src=$dst` error[bad-constraint]: LLVM needs a space on each side of this `=`
            main.td:13:26 ` @earlyclobber $e` error[bad-constraint]: LLVM allows no space before `@earlyclobber`
            main.td:14:21 `$dst ` error[bad-constraint]: LLVM allows no space after `$dst`
            main.td:14:27 `src` error[bad-constraint]: an operand name starts with `$`: `$src`
            main.td:15:14 `@earlyclobber` error[bad-constraint]: expected `@earlyclobber $output`
            main.td:15:28 `$src` error[bad-constraint]: expected `$input = $output` or `@earlyclobber $output`
            main.td:15:33 ` = ` error[bad-constraint]: expected an operand on each side of this `=`
        "#]],
    );
}

#[test]
fn an_assembly_string_prints_only_operands() {
    check(
        r#"
def A : Op<(outs GPR:$dst), (ins GPR:$src)> { let AsmString = "a\t$$x \\$y ${dst:m}, $scr $"; }
"#,
        expect![[r#"
            main.td:2:86 `$scr` warning[unknown-asm-operand]: `A` has no operand `$scr`; did you mean `$src`?
              main.td:2:86 `$scr` fix: `$src`
        "#]],
    );
}

#[test]
fn a_broken_record_gets_no_second_error() {
    let world = evaluate::fixture::world(&super::program(
        "def A : Op<(outs Missing:$d), (ins)> { let Constraints = \"$d = $a\"; }",
    ));
    let target = crate::Target::new(&world).unwrap();
    assert!(world.has_errors());
    assert_eq!(evaluate::fixture::render(&world, &target.diagnostics(&world)), "");
}
